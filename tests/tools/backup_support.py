"""Real servers and the real `spillway` command, for the tests of stores and backups."""

import hashlib
import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from harness.connection import Connection, Word
from harness.replies import is_error
from harness.server import Server

BIN = Path(os.environ["SPILLWAY_BIN"])

Argument = str | int | Path


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.01)


def moment() -> str:
    """Now, in Unix seconds, and apart from what comes before and after."""
    time.sleep(0.02)
    now = time.time()
    time.sleep(0.02)
    return f"{now:.3f}"


def flip(path: Path, offset: int | None = None) -> None:
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if offset is None else offset] ^= 1
    path.write_bytes(data)


def largest(folder: Path, pattern: str) -> Path:
    return max(folder.rglob(pattern), key=lambda path: path.stat().st_size)


def fingerprints(folder: Path) -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest()
            for path in folder.rglob("*") if path.is_file()}


class Running(Server):
    """A started server whose directory outlives it."""

    def __init__(self, directory: Path, options: Iterable[Argument]) -> None:
        directory.mkdir(exist_ok=True)
        self.socket = directory.with_suffix(".sock")
        super().__init__("spillway", BIN / "spillway-server",
                         ["--dir", str(directory), "--unixsocket", str(self.socket),
                          "--maxmemory", "256mb", *map(str, options)])
        self.start()
        self.link = Connection(self.port)

    def close(self) -> None:
        self.link.close()
        super().close()

    def run(self, *words: Word) -> Any:
        reply = self.link.call(*words)
        assert not is_error(reply), reply
        return reply

    def set_many(self, numbers: Iterable[int], value: str) -> None:
        self.run("MSET", *(word for number in numbers for word in (f"key:{number}", value)))

    def fill(self) -> None:
        """Small and paged values of every type, with and without times to live."""
        run = self.run
        for size in (3, 3000):
            members = [f"member:{number}" for number in range(size, 0, -1)]
            run("HSET", f"hash:{size}", *(word for member in members for word in (member, "v")))
            run("HEXPIRE", f"hash:{size}", 9000, "FIELDS", 1, "member:2")
            run("RPUSH", f"list:{size}", *members)
            run("SADD", f"set:{size}", *members)
            run("SADD", f"numbers:{size}", *range(size))
            run("ZADD", f"zset:{size}", *(word for name in members for word in (name[7:], name)))
            run("SETRANGE", f"string:{size}", 0, "x" * size * 400)
            run("EVAL", "for i = 1, ARGV[1] do redis.call('XADD', KEYS[1], '*', 'f', i) end",
                1, f"stream:{size}", size)
            run("XGROUP", "CREATE", f"stream:{size}", "group", 0)
            run("XREADGROUP", "GROUP", "group", "reader", "STREAMS", f"stream:{size}", ">")
            run("BF.RESERVE", f"bloom:{size}", "0.01", size * 10)
            run("BF.MADD", f"bloom:{size}", *members)
            run("CF.INSERT", f"cuckoo:{size}", "ITEMS", *members)
            run("CMS.INITBYDIM", f"cms:{size}", size, 4)
            run("TOPK.RESERVE", f"topk:{size}", 2)
            run("TOPK.ADD", f"topk:{size}", *members)
            run("EXPIRE", f"list:{size}", 9000)

    def contents(self) -> dict[bytes, Any]:
        """Each key with its value and expiry, bar the time when a consumer was last seen."""
        def value(key: bytes) -> Any:
            if not key.startswith(b"stream"):
                return self.run("DUMP", key)
            return self.run("XRANGE", key, "-", "+"), self.run("XPENDING", key, "group")

        return {key: (value(key), self.run("PEXPIRETIME", key)) for key in self.run("KEYS", "*")}

    def strings(self) -> dict[str, str]:
        return {key.decode(): self.run("GET", key).decode() for key in self.run("KEYS", "*")}


class DirectoryTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="spillway-")))
        self.data = self.root / "data"
        self.vault = self.root / "vault"

    def start(self, *options: Argument, directory: Path | None = None) -> Running:
        server = Running(directory or self.data, options)
        self.addCleanup(server.close)
        return server

    def tool(self, *words: Argument, code: int | None = 0, password: str = "") -> Any:
        done = subprocess.run([BIN / "spillway", *map(str, words), "--json"], capture_output=True,
                              text=True, env={**os.environ, "SPILLWAY_PASSWORD": password})
        codes = (0, 1) if code is None else (code,)
        self.assertIn(done.returncode, codes, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def refusal(self, *words: Argument) -> Any:
        return self.tool(*words, code=1)["error"]
