"""One flipped byte in each kind of file. SPILLWAY_FLIPS and SPILLWAY_SEED choose more, or others.

Every reply must be right or an error, every error must name the file and the way back, and that way
must lead to all of the data.
"""

import os
import random
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from backup_support import DirectoryTest, Running, wait_until
from harness import Failure
from harness.connection import Word
from harness.replies import Reply, Scalar, is_error

FLIPS = int(os.environ.get("SPILLWAY_FLIPS", 3))
SEED = int(os.environ.get("SPILLWAY_SEED", 1))
WAY_BACK = "store rebuild|[Rr]estore"
# Headers and footers are a small share of a file, and each has code of its own.
EDGE_BYTES = 100

Question = tuple[Word, ...]


def ask(server: Running, question: Question) -> Reply:
    reply: Any = server.link.call(*question)
    return sorted(reply) if question[0] == "KEYS" and not is_error(reply) else reply


def questions_about(server: Running) -> Iterator[Question]:
    yield from [("DBSIZE",), ("KEYS", "*")]
    for key in server.run("KEYS", "*"):
        yield "PEXPIRETIME", key
        # A stream's dump has the time when a consumer was last seen.
        yield ("XRANGE", key, "-", "+") if key.startswith(b"stream") else ("DUMP", key)


class DamageTest(DirectoryTest):
    def setUp(self) -> None:
        """Leaves a crashed directory with a base, two incr files and commits to replay."""
        super().setUp()
        self.sound = self.root / "sound"
        server = self.start(directory=self.sound)
        server.fill()
        server.rewrite_log()
        self.change(server, "before the restart")
        server.stop()
        server = self.start(directory=self.sound)
        self.change(server, "in the store")
        server.run("DEBUG", "SPILL")
        for _ in range(3):
            self.change(server, "only in the log")
        self.answers = {question: ask(server, question) for question in questions_about(server)}
        # Until an empty commit vouches for the last, damage to that looks like a torn write.
        incr = max(self.sound.rglob("*.incr.aof"))
        wait_until(lambda: bool(re.search(rb"#commit \d+ \d+ 0 [^#*]*\Z", incr.read_bytes())))
        server.kill()
        self.tool("backup", "create", "--dir", self.sound, "--to", self.vault)

    def change(self, server: Running, text: str) -> None:
        server.set_many(range(10), text)
        server.run("RPUSH", "list:3000", text)
        server.run("HSET", "hash:3", text, 1)

    def test_damage_is_never_served_and_the_way_back_works(self) -> None:
        manifest = (self.sound / "store/CURRENT").read_text().strip()
        for pattern in ("*.sst", manifest, "CURRENT", "*.incr.aof", "*.base.rdb", "*.manifest"):
            outcomes: Counter[str] = Counter()
            for flip in range(FLIPS):
                path, offset, mask = self.damage(pattern, random.Random(f"{SEED} {flip}"), flip)
                with self.subTest(seed=SEED, flip=flip, file=path.name, offset=offset, mask=mask):
                    outcome = self.serve_from_damaged(path)
                    outcomes[f"{outcome}, {self.find_way_back(path, outcome != 'right')}"] += 1
            print(pattern, dict(outcomes))
            self.assertNotEqual(set(outcomes), {"right, harmless"}, pattern)

    def damage(self, pattern: str, draw: random.Random, flip: int) -> tuple[Path, int, int]:
        shutil.rmtree(self.data, ignore_errors=True)
        shutil.copytree(self.sound, self.data, ignore=shutil.ignore_patterns("spillway.*"))
        path = draw.choice(sorted(self.data.rglob(pattern)))
        contents = bytearray(path.read_bytes())
        offsets = range(len(contents.rstrip(b"\0")))
        regions = [offsets, offsets[-EDGE_BYTES:], offsets[:EDGE_BYTES], offsets]
        offset = draw.choice(regions[flip % len(regions)])
        mask = draw.choice([1 << draw.randrange(8), draw.randrange(1, 256)])
        contents[offset] ^= mask
        path.write_bytes(contents)
        return path, offset, mask

    def assert_explains(self, error: str, path: Path) -> None:
        self.assertIn(path.name, error)
        self.assertRegex(error, WAY_BACK)

    def serve_from_damaged(self, path: Path) -> str:
        try:
            server = Running(self.data, [])
        except Failure as failure:
            self.assertIn("exited with status 1", str(failure))
            self.assert_explains(str(failure).splitlines()[-1], path)
            return "no start"
        outcome = "right"
        with closing(server):
            for question, answer in self.answers.items():
                reply = ask(server, question)
                if isinstance(reply, Scalar) and reply.text.startswith(b"IOERR"):
                    self.assert_explains(reply.text.decode(errors="replace"), path)
                    outcome = "error replies"
                else:
                    self.assertTrue(reply == answer, f"{question} gave {reply!r:.300}")
        return outcome

    def find_way_back(self, path: Path, noticed: bool) -> str:
        report = self.check()
        if report["sound"]:
            self.assertFalse(noticed, "the check misses what the server met")
            # Then the second copy must be whole too.
            way = "harmless"
        else:
            self.assertIn(path.name, report["faults"][0]["fault"])
            way = re.findall("BGREWRITEAOF|rebuild|restore", report["way_back"])[0]

        if way in ("harmless", "rebuild"):
            self.tool("store", "rebuild", "--dir", self.data)
        else:
            self.assert_explains(self.refusal("store", "rebuild", "--dir", self.data), path)
        if way == "restore":
            self.tool("restore", "--from", self.vault, "--dir", self.data, "--replace")
        with closing(Running(self.data, [])) as server:
            if way == "BGREWRITEAOF":
                server.rewrite_log()
            for question, answer in self.answers.items():
                self.assertTrue(ask(server, question) == answer, f"{question} after {way}")
        self.assertTrue(self.check()["sound"])
        return way

    def check(self) -> Any:
        return self.tool("store", "check", "--dir", self.data, code=None)
