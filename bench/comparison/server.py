"""The life of one server on loopback, in a folder of its own."""

import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import BenchmarkError, client, usage
from .client import PATIENCE_SECONDS
from .products import Product, Settings

SETTLING_SECONDS_MAX = 120
SAMPLE_SECONDS = 0.5
IDLE_CORES = 0.05
# jemalloc takes this long to give freed pages back.
ALLOCATOR_DECAY_SECONDS = 10


class ServerFailure(BenchmarkError):
    """It already names the server."""


class Server:
    def __init__(self, product: Product, program: Path, settings: Settings, folder: Path) -> None:
        self.product = product
        self.port = client.free_port()
        self.data = folder / "data"
        self.data.mkdir()
        self._log = folder / "log"
        self._program = program
        self._settings = {"bind": client.HOST, "port": str(self.port), "dir": str(self.data)}
        self._settings |= settings
        self._process: subprocess.Popen[bytes] | None = None

    def running_pid(self) -> int:
        assert self._process is not None
        if self._process.poll() is not None:
            raise BenchmarkError(f"the server exited with status {self._process.returncode}")
        return self._process.pid

    def start(self, key: str) -> float:
        """Returns the seconds until a GET of the key was answered."""
        command = [str(self._program)]
        for name, value in self._settings.items():
            command += [f"--{name}", value]
        began = time.monotonic()
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log,
                                             stderr=log, process_group=0)
        while time.monotonic() - began < PATIENCE_SECONDS:
            try:
                client.call(self.port, "GET", key)
                return time.monotonic() - began
            except ConnectionError:
                self.running_pid()
            except client.ErrorReply as error:
                if not str(error).startswith("LOADING"):
                    raise
            # Within 1% of the answer, without pestering a server that is loading.
            time.sleep(max(0.001, (time.monotonic() - began) / 100))
        raise BenchmarkError(f"no answer within {PATIENCE_SECONDS} s of starting")

    def stop(self) -> None:
        assert self._process is not None
        self._process.terminate()
        if status := self._process.wait(PATIENCE_SECONDS):
            raise BenchmarkError(f"a clean stop ended with status {status}")

    def kill(self) -> None:
        if self._process is not None and self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def freeze(self) -> None:
        os.killpg(self.running_pid(), signal.SIGSTOP)

    def thaw(self) -> None:
        os.killpg(self.running_pid(), signal.SIGCONT)

    def reconfigure(self, settings: Settings) -> None:
        for name, value in settings.items() - self._settings.items():
            client.call(self.port, "CONFIG", "SET", name, value)
        self._settings |= settings

    def cpu_seconds(self) -> float:
        with self.blamed():
            return usage.cpu_seconds(self.running_pid())

    def checkpoints(self) -> int:
        return int(self._info(self.product.checkpoint_counter))

    def rewrite_log(self) -> None:
        self._await_rewrite()
        client.call(self.port, "BGREWRITEAOF")
        self._await_rewrite()

    def _await_rewrite(self) -> None:
        while self._info("aof_rewrite_in_progress") != "0":
            time.sleep(0.1)

    def _info(self, name: str) -> str:
        if (value := client.info(self.port).get(name)) is None:
            raise BenchmarkError(f"INFO has no field {name}")
        return value

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Adds this server's name and the end of its log to a failure."""
        try:
            yield
        except ServerFailure:
            raise
        except (BenchmarkError, ConnectionError, TimeoutError, subprocess.TimeoutExpired) as error:
            with self._log.open(errors="replace") as log:
                tail = "".join(deque(log, 10))
            raise ServerFailure(f"{self.product.name}: {error}. Its log ends:\n{tail}") from error


def settle(*servers: Server, quiet_seconds: float = SAMPLE_SECONDS) -> None:
    """Waits for background work to end, so that one run does not pay for the last."""
    deadline = time.monotonic() + SETTLING_SECONDS_MAX
    quiet_since = time.monotonic()
    used = [server.cpu_seconds() for server in servers]
    while time.monotonic() < min(quiet_since + quiet_seconds, deadline):
        time.sleep(SAMPLE_SECONDS)
        before, used = used, [server.cpu_seconds() for server in servers]
        if any(now - then > SAMPLE_SECONDS * IDLE_CORES for then, now in zip(before, used)):
            quiet_since = time.monotonic()
