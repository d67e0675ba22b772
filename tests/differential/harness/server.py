"""A server process, on a loopback port of its own and in a temporary directory."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from . import Failure
from .connection import HOST, TIMEOUT_SECONDS, Connection
from .replies import is_error, text

LOG_LINES_SHOWN = 40


def reserve_port() -> socket.socket:
    """While it is open, a server can listen on its port, but the kernel gives that to nobody."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    return holder


class Server:
    """Not running until `start`. `close` kills it and removes its files."""

    def __init__(self, name: str, program: Path, options: Sequence[str]) -> None:
        self.name = name
        self._holder = reserve_port()
        self.port: int = self._holder.getsockname()[1]
        self._temporary = tempfile.TemporaryDirectory(prefix="spillway-differential-",
                                                      ignore_cleanup_errors=True)
        self.directory = Path(self._temporary.name)
        self._log = self.directory / "server.log"
        self._arguments = [str(program.absolute()), "--dir", str(self.directory), "--bind", HOST,
                           "--save", "", "--enable-debug-command", "yes", *options]
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._process = subprocess.Popen([*self._arguments, "--port", str(self.port)],
                                             stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                             process_group=0)
        self._await("start", self._is_ready)

    def stop(self) -> None:
        assert self._process
        self._process.terminate()
        if self._exit_status(TIMEOUT_SECONDS) != 0:
            raise Failure(self.describe("did not stop cleanly"))

    def kill(self) -> None:
        if self._process and self._process.returncode is None:
            # With its group, or a child that Redis has forked would go on writing.
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def revive(self) -> None:
        if not self._is_ready():
            self.kill()
            self.start()

    def close(self) -> None:
        self.kill()
        self._holder.close()
        self._temporary.cleanup()

    def rewrite_log(self) -> None:
        """Returns once a base file holds everything written so far."""
        with closing(Connection(self.port)) as link:
            def shows(*fields: bytes) -> bool:
                return set(fields) <= set(text(link.call("INFO", "persistence")).split())

            def is_idle() -> bool:
                return shows(b"aof_rewrite_in_progress:0", b"aof_rewrite_scheduled:0")

            self._await("finish a rewrite", is_idle)
            refused = is_error(link.call("BGREWRITEAOF"))
            self._await("finish a rewrite", is_idle)
            if refused or not shows(b"aof_last_bgrewrite_status:ok"):
                raise Failure(self.describe("failed to rewrite its log"))

    def describe(self, trouble: str) -> str:
        status = self._exit_status(1)
        state = "It is still running" if status is None else f"It exited with status {status}"
        log = self._log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        return "\n  ".join([f"{self.name} {trouble}. {state}. Its log ends:", *log])

    def _exit_status(self, timeout_seconds: float) -> int | None:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(timeout_seconds)
        return None

    def _is_ready(self) -> bool:
        with suppress(OSError), closing(Connection(self.port)) as link:
            return not is_error(link.call("EXISTS", "ready"))
        return False

    def _await(self, goal: str, reached: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not reached():
            if self._exit_status(0.005) is not None or time.monotonic() > deadline:
                raise Failure(self.describe(f"did not {goal}"))
