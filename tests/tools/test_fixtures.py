"""The public files, judged by Redis 8.8 and Valkey."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from harness import Failure
from harness.server import Server
from server_contents import contents
from tool_case import ToolCase

# Redis 8.8 and Valkey load this one, and then die reading it.
UNREADABLE = "redis-7.2/listpack-boundary.rdb"
# Valkey keeps the wrong length that this one states for a stream.
MISCOUNTED = "stream_listpacks_1.rdb"
# A group here has a deleted entry pending, from before streams noted what was deleted.
UNNOTED_DELETION = "redis-6.2/all-types.rdb"


class FixtureTest(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.fixtures = self.folder_in("SPILLWAY_SHARED") / "fixtures"

    def load(self, peer: str, source: Path) -> dict[Any, Any] | None:
        """Nothing if the peer refuses it."""
        is_dump = source.suffix == ".rdb"
        options = ["--appendonly", "no" if is_dump else "yes"]
        with closing(Server(peer, self.peer(peer), options)) as server:
            if source.is_dir():
                shutil.copytree(source, server.directory / "appendonlydir")
            else:
                name = "dump.rdb" if is_dump else "appendonly.aof"
                shutil.copy(source, server.directory / name)
            try:
                server.start()
            except Failure:
                return None
            found = contents(server)
        # Redis 6.2 logs this key's time to live, and not its expiry.
        for key in found:
            if key[1] == b"log:restored":
                found[key].pop()
        if source.name == MISCOUNTED:
            found[0, b"trim"][0].update({b"length": 118, b"entries-added": 118})
        return found

    def test_what_a_peer_loads_is_imported_and_exported_to_the_same_contents(self) -> None:
        self.peer("redis")
        sources = sorted([*self.fixtures.glob("*/*/*.rdb"), *self.fixtures.glob("*/*/*.aof"),
                          *self.fixtures.glob("*/*/aof-*/")])
        judged = 0
        for source in sources:
            name = str(source.relative_to(self.fixtures))
            peers = ["valkey"] if "valkey-" in name else ["redis", "valkey"]
            for peer in [] if name.endswith(UNREADABLE) else peers:
                if (expected := self.load(peer, source)) is not None:
                    with self.subTest(name):
                        self.judge(source, peer, expected)
                    judged += 1
                    break
        self.assertGreaterEqual(judged, 80)

    def judge(self, source: Path, peer: str, expected: dict[Any, Any]) -> None:
        directory, exported = self.folder / "data", self.folder / "out.rdb"
        shutil.rmtree(directory, ignore_errors=True)
        group = "rdb" if source.suffix == ".rdb" else "aof"
        if group == "rdb":
            self.run_tool("rdb", "check", source)
            self.lines("rdb", "dump", source)
            self.judge_resp(source, peer, expected)
        if "array" in source.name or "vectorset" in source.name:
            self.assertIn("offset", self.refusal(group, "import", source, "--dir", directory))
            return
        self.run_tool(group, "check", source)
        self.run_tool(group, "import", source, "--dir", directory)
        self.run_tool("rdb", "export", exported, "--dir", directory, "--for", peer, "--replace")
        self.assert_same(self.load(peer, exported) or {}, expected)
        if group == "rdb":
            self.run_tool("rdb", "diff", source, exported)

    def judge_resp(self, source: Path, peer: str, expected: dict[Any, Any]) -> None:
        with closing(Server(peer, self.peer(peer), [])) as server:
            server.start()
            self.pipe(self.run_tool("rdb", "dump", source, "--format", "resp").stdout, server)
            found = contents(server)
        if source.match(UNNOTED_DELETION):
            found[0, b"stream:full"][0][b"max-deleted-entry-id"] = b"0-0"
        self.assert_same(found, expected)

    def test_a_stream_that_peers_die_of_is_made_readable(self) -> None:
        exported = self.folder / "out.rdb"
        self.run_tool("rdb", "import", self.fixtures / "generated" / UNREADABLE,
                      "--dir", self.folder)
        self.run_tool("rdb", "export", exported, "--dir", self.folder)
        self.assertGreater(len(str(self.load("redis", exported))), 16378)
