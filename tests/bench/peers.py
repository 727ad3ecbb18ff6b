"""What a team would use in place of dejalog. Each returns only the ten best threads' titles."""

import json
import math
import re
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from client import Dejalog, Json, Link, batches


class Engine(Protocol):
    def store(self, threads: Iterable[Json]) -> None: ...
    def ask(self, log: str) -> object: ...
    def close(self) -> None: ...


def text_of(thread: Json) -> str:
    return "\n".join([thread["body"] or "", *(comment["body"] for comment in thread["comments"])])


class Served:
    """An engine behind HTTP, which many clients can ask at once."""

    port: int
    path: str
    link: Link

    def request(self, log: str) -> bytes:
        raise NotImplementedError

    def ask(self, log: str) -> object:
        return self.link.call("POST", self.path, self.request(log))


class ServedDejalog(Dejalog, Served):
    path = "/api/v1/match"

    def request(self, log: str) -> bytes:
        return json.dumps({"log": log}).encode()


class OpenSearch(Served):
    """more_like_this over an index that splits words at every symbol."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.link = Link(port)
        self.index = f"/dejalog-bench-{time.time_ns()}"
        self.path = f"{self.index}/_search"
        analyzer = {"default": {"type": "pattern", "pattern": "[^\\p{L}\\p{N}]+"}}
        self.link.call(
            "PUT", self.index, {"settings": {"number_of_replicas": 0, "analysis": {"analyzer": analyzer}}}
        )

    def store(self, threads: Iterable[Json]) -> None:
        for batch in batches(threads):
            documents = (json.dumps({"title": t["title"], "text": text_of(t)}) for t in batch)
            self.link.call(
                "POST", f"{self.index}/_bulk", "".join(f'{{"index":{{}}}}\n{d}\n' for d in documents).encode()
            )
        self.link.call("POST", f"{self.index}/_refresh")

    def request(self, log: str) -> bytes:
        like = {"like": log, "fields": ["title", "text"], "max_query_terms": 50, "minimum_should_match": 1}
        query = {"more_like_this": like | {"min_term_freq": 1, "min_doc_freq": 1}}
        return json.dumps({"query": query, "_source": ["title"], "track_total_hits": False}).encode()

    def close(self) -> None:
        self.link.call("DELETE", self.index)


class PlainFts5:
    """An OR of the log's 32 rarest words, ranked by bm25(), in this process."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="dejalog-bench-")
        self.db = sqlite3.connect(f"{self.folder.name}/plain.db")
        self.db.execute("CREATE VIRTUAL TABLE threads USING fts5 (title, text)")
        self.threads_with: Counter[str] = Counter()

    @staticmethod
    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W_]+", text.lower()))

    def store(self, threads: Iterable[Json]) -> None:
        for batch in batches(threads):
            rows = [(thread["title"], text_of(thread)) for thread in batch]
            self.threads_with.update(word for row in rows for word in self.words(" ".join(row)))
            with self.db:
                self.db.executemany("INSERT INTO threads VALUES (?, ?)", rows)

    def ask(self, log: str) -> object:
        rarest = sorted(self.words(log), key=lambda word: self.threads_with[word] or math.inf)[:32]
        expression = " OR ".join(f'"{word}"' for word in rarest) or '""'
        sql = "SELECT title FROM threads WHERE threads MATCH ? ORDER BY rank LIMIT 10"
        return self.db.execute(sql, (expression,)).fetchall()

    def close(self) -> None:
        self.db.close()
        self.folder.cleanup()
