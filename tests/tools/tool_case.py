"""What the tests of the `spillway` command share. They run the real programs."""

import base64
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from harness.connection import HOST, Connection, Word
from harness.replies import Reply, is_error
from harness.server import Server

BIN = Path(os.environ["SPILLWAY_BIN"])
DEBIAN_REDIS = Path(shutil.which("redis-server") or "redis-server")
FAR_FUTURE_MS = 4102444800000
EVERY_BYTE = bytes(range(256))

Argument = str | bytes | Path
Commands = Sequence[Sequence[Word]]


def from_json(value: Any) -> bytes:
    """Undoes the tool's encoding of bytes."""
    if isinstance(value, str):
        return value.encode()
    if "pieces" in value:
        return b"".join(map(from_json, value["pieces"]))
    return base64.b64decode(value["base64"], validate=True)


def plain_rdb(*records: bytes) -> bytes:
    """A file without a checksum."""
    return b"REDIS0009" + b"".join(records) + b"\xff" + bytes(8)


def short(text: bytes) -> bytes:
    """An RDB string of under 64 bytes."""
    return bytes([len(text)]) + text


class ToolCase(unittest.TestCase):
    maxDiff = 2000

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="spillway-tool-")))

    def write(self, name: str, contents: bytes) -> Path:
        (self.folder / name).write_bytes(contents)
        return self.folder / name

    def run_tool(self, *arguments: Argument, status: int = 0) -> subprocess.CompletedProcess[bytes]:
        result = subprocess.run([BIN / "spillway", *arguments], capture_output=True,
                                stdin=subprocess.DEVNULL, timeout=300)
        self.assertEqual(result.returncode, status, (result.stdout[:500], result.stderr))
        return result

    def report(self, *arguments: Argument, status: int = 0) -> Any:
        return json.loads(self.run_tool(*arguments, "--json", status=status).stdout)

    def lines(self, *arguments: Argument) -> list[Any]:
        return [json.loads(line) for line in self.run_tool(*arguments).stdout.splitlines()]

    def refusal(self, *arguments: Argument) -> str:
        return self.run_tool(*arguments, status=1).stderr.decode()

    def assert_same(self, found: dict[Any, Any], expected: dict[Any, Any]) -> None:
        """Key by key, since a diff of the whole would take minutes."""
        self.assertEqual(found.keys(), expected.keys())
        for key, value in found.items():
            self.assertTrue(value == expected[key], f"{key}: {value!r:.900} {expected[key]!r:.900}")

    def folder_in(self, variable: str) -> Path:
        if not os.environ.get(variable):
            print(f"\nSkipped: {self.id()} needs the folder that {variable} names.")
            self.skipTest(f"{variable} is not set")
        return Path(os.environ[variable])

    def peer(self, name: str) -> Path:
        return self.folder_in("SPILLWAY_PEERS") / name / "bin" / f"{name}-server"

    def server(self, program: Path, *options: str) -> Server:
        """It has yet to be started."""
        return self.enterContext(closing(Server(program.name, program, options)))

    def spillway(self, *options: str) -> Server:
        return self.server(BIN / "spillway-server", "--maxmemory", "128mb", *options)

    def started(self, server: Server, commands: Commands = ()) -> Server:
        server.start()
        self.send(server, commands)
        return server

    def send(self, server: Server, commands: Commands) -> list[Reply]:
        with closing(Connection(server.port)) as link:
            replies = [link.call(*command) for command in commands]
        self.assertEqual(list(filter(is_error, replies)), [])
        return replies

    def loaded(self, dump: Path, program: Path = DEBIAN_REDIS) -> Server:
        server = self.server(program)
        shutil.copy(dump, server.directory / "dump.rdb")
        return self.started(server)

    def saved(self, commands: Commands, *options: str) -> Path:
        """The dump that Debian's Redis writes after these commands."""
        server = self.started(self.server(DEBIAN_REDIS, *options), [*commands, ["SAVE"]])
        server.kill()
        return server.directory / "dump.rdb"

    def pipe(self, commands: bytes, server: Server) -> None:
        result = subprocess.run(["redis-cli", "-h", HOST, "-p", str(server.port), "--pipe"],
                                input=commands, capture_output=True)
        self.assertIn(b"errors: 0,", result.stdout, result.stderr[:500])
