#!/usr/bin/env python3
"""Writes kb/rank/common.tsv: the words and pairs of words that are common in any tracker.

Each tracker counts alike, whatever its size, and a term must appear in several, so that no one
project's vocabulary is taken for common.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from client import Json, read_lines

PRIOR_THREADS = 2000  # as in kb/rank/rarity.c
THREADS_A_TRACKER = 1500
FEWEST_TRACKERS = 3
LEAST_SHARE = 0.002
MOST_WORDS, MOST_PAIRS = 3000, 2500
WORD = re.compile(r"\b[a-z_][a-z0-9_]+\b")


def terms_of(thread: Json) -> set[str]:
    opening = f"{thread['title']}\n{thread['body'] or ''}".lower()
    terms = {word for comment in thread["comments"] for word in WORD.findall(comment["body"].lower())}
    for line in opening.splitlines():
        words = WORD.findall(line)
        terms.update(words, map(" ".join, zip(words, words[1:], strict=False)))
    return terms


def shares_in(tracker: Path) -> dict[str, float]:
    threads = list(read_lines(tracker))
    sample = threads[:: max(1, len(threads) // THREADS_A_TRACKER)]
    counts = Counter(term for thread in sample for term in terms_of(thread))
    return {term: count / len(sample) for term, count in counts.items() if count / len(sample) >= LEAST_SHARE}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trackers", nargs="+", type=Path, help="JSON Lines, a thread a line")
    trackers = parser.parse_args().trackers
    shares = defaultdict(list)
    for tracker in trackers:
        for term, share in shares_in(tracker).items():
            shares[term].append(share)
    # The tracker that has a term most is left out: there it may be the project's name or template.
    threads = {
        term: round(PRIOR_THREADS * (sum(found) - max(found)) / (len(trackers) - 1))
        for term, found in shares.items()
        if len(found) >= FEWEST_TRACKERS
    }
    commonest = sorted(threads, key=lambda term: (-threads[term], term))
    words = [term for term in commonest if " " not in term][:MOST_WORDS]
    pairs = [term for term in commonest if " " in term][:MOST_PAIRS]
    print(f"# In how many of {PRIOR_THREADS} threads a term appears. Written by tests/bench/common_words.py.")
    for term in sorted(words + pairs):
        print(f"{term}\t{threads[term]}")


if __name__ == "__main__":
    main()
