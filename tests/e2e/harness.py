"""Drives the real binary: as a command, and as a server on loopback."""

import contextlib
import http.client
import json
import os
import pty
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DEJALOG_BUILD", ROOT / "build"))
BINARY = BUILD / "dejalog"
SAMPLES = ROOT / "docs" / "samples"
SANITIZE = os.environ.get("DEJALOG_SANITIZE", "")
SANITIZER_REPORT = re.compile(
    r"^==\d+==ERROR: \w+Sanitizer|^WARNING: ThreadSanitizer|^\S+\.[ch]:\d+:\d+: runtime error", re.M
)
PATIENCE = 120


def wait_for(condition, what, seconds=60):
    """Polls until `condition()` is true, and returns what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def thread(number, title, body, *comments, **fields):
    """A thread in GitHub's shape. A comment is (login, body) or (login, body, association)."""
    posts = [
        {
            "id": number * 1000 + i,
            "user": {"login": login},
            "author_association": association[0] if association else "NONE",
            "created_at": f"2025-03-02T{i // 60:02}:{i % 60:02}:00Z",
            "body": text,
        }
        for i, (login, text, *association) in enumerate(comments, 1)
    ]
    opening = {"user": {"login": "reporter"}, "created_at": "2025-03-01T09:00:00Z", "state": "open"}
    return {"number": number, "title": title, "body": body, **opening, "comments": posts, **fields}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", "-C", str(folder), *identity, "-c", "init.defaultBranch=main", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit_all(folder):
    """Commits everything in `folder`, making it a repository first if it is none."""
    if not (Path(folder) / ".git").exists():
        git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Update")
    return git(folder, "rev-parse", "HEAD")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()


class Server:
    """A running `dejalog serve`, on a port that the system chose."""

    def __init__(self, dejalog, flags, env):
        self.log = dejalog.folder / f"server-{len(dejalog.servers)}.log"
        command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--rate-limit", "0", *map(str, flags)]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env={**dejalog.env, **env}, cwd=dejalog.folder
            )
        self.port = int(wait_for(self._announced, "the server's address").group(1))
        self.url = f"http://127.0.0.1:{self.port}"

    def _announced(self):
        assert self.process.poll() is None, self.output()
        return re.search(r"http://127\.0\.0\.1:(\d+)\D", self.output())

    def output(self):
        return self.log.read_text(errors="replace")

    def call(self, method, path, body=None, token=None, headers=None):
        """A dict or list is sent as JSON; text and bytes as they are."""
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        if isinstance(body, dict | list):
            body, sent["Content-Type"] = json.dumps(body), "application/json"
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            link.request(
                method, path, body.encode() if isinstance(body, str) else body, sent | (headers or {})
            )
            reply = link.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            link.close()

    def ok(self, method, path, body=None, token=None):
        reply = self.call(method, path, body, token)
        assert reply.status < 300, reply.body
        return reply.json if reply.body else None

    def match(self, log="", token=None, **request):
        return self.ok("POST", "/api/v1/match", {"log": log, **request}, token)

    def put(self, token, repo, *threads, **request):
        return self.ok("POST", "/api/v1/issues", {"repo": repo, "issues": list(threads), **request}, token)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Stops it as a service manager would, and checks that it left cleanly."""
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(PATIENCE) == 0, self.output()
        assert not SANITIZER_REPORT.search(self.output()), self.output()


class Dejalog:
    """The program, with a folder, a home and a database of its own."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.db = folder / "kb.db"
        self.servers = []
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "DEJALOG_DB": str(self.db)}
        self.env["ASAN_OPTIONS"] = self.env["UBSAN_OPTIONS"] = self.env["TSAN_OPTIONS"] = "exitcode=99"

    def run(self, *arguments, stdin="", expect=0, env=None, cwd=None):
        """Runs a subcommand and checks its exit code, unless `expect` is None."""
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**self.env, **(env or {})},
            cwd=cwd or self.folder,
            timeout=PATIENCE,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def run_on_terminal(self, *arguments, env=None):
        """What it shows when its output and its errors go to a terminal."""
        ours, theirs = pty.openpty()
        env = {**self.env, "TERM": "xterm", **(env or {})}
        command = [BINARY, *map(str, arguments)]
        shown = b""
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env, cwd=self.folder):
            os.close(theirs)
            with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
                while chunk := os.read(ours, 65536):
                    shown += chunk
        os.close(ours)
        return shown.decode()

    def match(self, log, *flags):
        done = self.run("match", "--json", *flags, stdin=log, expect=None)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def ingest(self, repo, *threads, flags=()):
        """Stores threads by way of a JSON Lines file of their own."""
        path = self.folder / f"threads-{time.monotonic_ns()}.jsonl"
        path.write_text("".join(json.dumps(one) + "\n" for one in threads))
        return self.run("ingest", "--repo", repo, *flags, path)

    def token(self, role="maintainer", name=None):
        return self.run("token", "create", "--role", role, name or role).stdout.strip()

    def serve(self, *flags, env=None):
        self.servers.append(Server(self, flags, env or {}))
        return self.servers[-1]

    def close(self):
        for server in self.servers:
            server.stop()
