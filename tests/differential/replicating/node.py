"""A server that keeps its config file when it is restarted."""

import signal
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import Failure
from harness.connection import HOST, TIMEOUT_SECONDS, Connection, Word
from harness.replies import OK, Reply, Scalar, is_error, text
from harness.report import show_reply
from harness.server import Server


@dataclass(frozen=True)
class Program:
    name: str
    path: Path
    sentinel: Path | None = None
    # It has every command and option that the families send.
    current: bool = False


DEBIAN = Program("Debian's Redis", Path("/usr/bin/redis-server"), Path("/usr/bin/redis-sentinel"))


def until(goal: str, reached: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        # Sentinel closes clients when it changes a server's role.
        with suppress(ConnectionError):
            if reached():
                return
        if time.monotonic() > deadline:
            raise Failure(f"Waited in vain until {goal}.")
        time.sleep(0.01)


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise Failure(f"Expected {expected!r:.500}, but found {actual!r:.500}.")


def expect_error(reply: Reply, code: str) -> None:
    if not (isinstance(reply, Scalar) and is_error(reply) and reply.text.startswith(code.encode())):
        raise Failure(f"Expected the error {code}, but found {show_reply(reply)}.")


class Node(Server):
    def __init__(self, name: str, program: Program, settings: Mapping[str, object]) -> None:
        super().__init__(name, program.path, [])
        self.program = program
        self.password = ""
        config = self.directory / "server.conf"
        config.write_text("".join(f"{name.replace('_', '-')} {value}\n"
                                  for name, value in settings.items()))
        self._arguments.insert(1, str(config))

    def connect(self) -> "closing[Connection]":
        link = Connection(self.port)
        if self.password:
            link.call("AUTH", self.password)
        return closing(link)

    def call(self, *words: Word) -> Reply:
        with self.connect() as link:
            return link.call(*words)

    def do(self, *words: Word) -> None:
        expect(self.call(*words), OK)

    def info(self) -> dict[str, str]:
        lines = text(self.call("INFO")).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def shows(self, **fields: object) -> bool:
        return {(name, str(value)) for name, value in fields.items()} <= self.info().items()

    def until(self, **fields: object) -> None:
        until(f"{self.name} shows {fields}", lambda: self.shows(**fields))

    def syncs(self) -> tuple[int, int]:
        """How many full and partial ones it has granted."""
        info = self.info()
        return int(info["sync_full"]), int(info["sync_partial_ok"])

    def follow(self, port: int) -> None:
        """Also after a restart."""
        self.do("REPLICAOF", HOST, port)
        self.do("CONFIG", "REWRITE")

    def catch_up(self, primary: "Node") -> None:
        def is_level() -> bool:
            info = primary.info()
            return self.shows(master_link_status="up", master_replid=info["master_replid"],
                              slave_repl_offset=info["master_repl_offset"])

        until(f"{self.name} has caught up with {primary.name}", is_level)

    def restart(self, kill: bool) -> None:
        # One that has died by itself must not pass for one that was killed.
        self.call("PING")
        (self.kill if kill else self.stop)()
        self.start()

    def freeze(self) -> None:
        assert self._process
        self._process.send_signal(signal.SIGSTOP)

    def _is_ready(self) -> bool:
        with suppress(OSError):
            return self.info().get("loading", "0") == "0"
        return False
