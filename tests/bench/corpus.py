"""Made-up threads with a realistic vocabulary, for benchmarks that need more than a tracker has.

Words follow Zipf's law with a long tail, so that the vocabulary keeps growing with the corpus as a
real one does. The head is the project's list of common words, or the words of real threads.
"""

import itertools
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from client import Json

COMMON = Path(__file__).resolve().parents[2] / "kb" / "rank" / "common.tsv"
SYLLABLES = [c + v for c in "bcdfghklmnprstvwz" for v in "aeiou"]
STREAM_WORDS = 2_000_000
TAIL_SHARE = 0.03
TAIL_WORDS = 20_000_000
EXCEPTIONS = ("RuntimeError", "ValueError", "TypeError", "ImportError", "AssertionError", "OSError")


def common_words() -> Counter[str]:
    rows = (line.split("\t") for line in COMMON.read_text().splitlines() if not line.startswith("#"))
    return Counter({word: int(count) ** 2 for word, count in rows if " " not in word})


def words_of(threads: Iterable[Json]) -> Counter[str]:
    """As often as the threads that use them: filler then competes with those threads for rare words."""
    texts = (" ".join([t["title"], t["body"] or "", *(c["body"] for c in t["comments"])]) for t in threads)
    return Counter(word for text in texts for word in set(re.findall(r"\b[A-Za-z_]\w{1,40}\b", text)))


def coined(number: int) -> str:
    parts: list[str] = []
    while number or len(parts) < 2:
        number, digit = divmod(number, len(SYLLABLES))
        parts.append(SYLLABLES[digit])
    return "".join(parts)


class Corpus:
    def __init__(self, vocabulary: Counter[str], seed: int = 1) -> None:
        self.random = random.Random(seed)
        self.words = sorted(vocabulary)
        self.weights = list(itertools.accumulate(vocabulary[word] for word in self.words))
        self.stream: list[str] = []

    def rare(self) -> str:
        """Uniform in the logarithm of the rank, which is Zipf's law."""
        return coined(int(TAIL_WORDS ** self.random.random()))

    def text(self, count: int) -> str:
        if len(self.stream) < count:
            self.stream = self.random.choices(self.words, cum_weights=self.weights, k=STREAM_WORDS)
            for _ in range(int(STREAM_WORDS * TAIL_SHARE)):
                self.stream[self.random.randrange(STREAM_WORDS)] = self.rare()
        taken = self.stream[-count:]
        del self.stream[-count:]
        return " ".join(taken)

    def traceback(self) -> str:
        frames = "".join(
            f'  File "/srv/{self.rare()}/{self.rare()}.py", '
            f"line {self.random.randrange(2000)}, in {self.rare()}\n"
            f"    return {self.text(1)}({self.text(1)})\n"
            for _ in range(self.random.randint(2, 8))
        )
        message = self.text(self.random.randint(5, 14))
        return f"Traceback (most recent call last):\n{frames}{self.random.choice(EXCEPTIONS)}: {message}\n"

    def thread(self, number: int) -> Json:
        day = (
            f"20{self.random.randint(15, 25)}-{self.random.randint(1, 12):02}-{self.random.randint(1, 28):02}"
        )
        body = "\n".join(self.text(18) + "." for _ in range(self.random.randint(2, 9)))
        if self.random.random() < 0.6:
            body += f"\n\n```\n{self.traceback()}```\n"
        comments = [
            {"user": {"login": self.rare()}, "created_at": f"{day}T12:0{i}:00Z", "body": self.text(40) + "."}
            for i in range(self.random.randint(0, 5))
        ]
        return {
            "number": number,
            "title": self.text(self.random.randint(5, 11)),
            "body": body,
            "state": self.random.choice(("open", "closed", "closed", "closed")),
            "created_at": f"{day}T09:00:00Z",
            "user": {"login": self.rare()},
            "comments": comments,
        }

    def threads(self, first: int, count: int) -> Iterator[Json]:
        return (self.thread(number) for number in range(first, first + count))


def logs_in(threads: Iterable[Json]) -> list[str]:
    """The code blocks of opening posts that have an error in them: what people would paste."""
    blocks = (
        block for t in threads for block in re.findall(r"```\w*\r?\n(.*?)```", t["body"] or "", re.S)[:1]
    )
    return [block for block in blocks if re.search(r"(?i)error|exception|panic|fail", block)]
