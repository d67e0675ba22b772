#!/usr/bin/python3
"""Runs applications built on other people's clients, while their keys keep spilling to disk.

Each is a program that takes the server's port, does real work in database 0, and fails if a result
is wrong. The server is that of the differential tests, whose folder must be in PYTHONPATH.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from threading import Event

from harness import Failure
from harness.connection import Connection
from harness.replies import is_error, text
from harness.server import Server

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 120
SPILL_INTERVAL_SECONDS = 0.02
FILLER_BYTES = 64 * 1024


@dataclass(frozen=True)
class Application:
    command: tuple[str | Path, ...]
    installed: bool
    needs: str


def _python(script: str, installed: object, package: str) -> Application:
    return Application((sys.executable, HERE / script), bool(installed), f"Debian's {package}")


def _node(script: str) -> Application:
    return Application(("node", HERE / "node" / script), (HERE / "node/node_modules").is_dir(),
                       "Node.js 20, and `npm ci` in tests/clients/node")


APPLICATIONS = {
    "redis-cli": _python("redis_cli_modes.py", shutil.which("redis-cli"), "redis-tools"),
    "redis-py": _python("redis_py_shop.py", find_spec("redis"), "python3-redis"),
    "exporter": _python("exporter_scrape.py", shutil.which("prometheus-redis-exporter"),
                        "prometheus-redis-exporter"),
    "celery": _python("celery_tasks.py", find_spec("celery") and find_spec("redis"),
                      "python3-celery and python3-redis"),
    "sidekiq": Application(("ruby", HERE / "sidekiq_jobs.rb"), bool(shutil.which("sidekiq")),
                           "Debian's ruby-sidekiq"),
    "bullmq": _node("bullmq_jobs.js"),
    "ioredis": _node("ioredis_chat.js"),
    "node-redis": _node("node_redis_cache.js"),
}


def call(link: Connection, *words: str | bytes) -> bytes:
    if is_error(reply := link.call(*words)):
        raise Failure(f"{words[0]!r} failed: {reply!r}")
    return text(reply)


def keys_read_from_disk(link: Connection) -> int:
    fields = dict(re.findall(rb"(\w+):(\d+)", call(link, "INFO", "storage")))
    return int(fields[b"fetched_keys"]) + int(fields[b"blocking_reads"])


def keep_spilling(port: int, done: Event) -> None:
    with closing(Connection(port)) as link:
        call(link, "SELECT", "9")
        while not done.wait(SPILL_INTERVAL_SECONDS):
            call(link, "SET", f"filler:{time.monotonic_ns()}", os.urandom(FILLER_BYTES))
            call(link, "DEBUG", "SPILL")


def exit_status(application: Application, port: int) -> int:
    with subprocess.Popen([*application.command, str(port)], process_group=0) as process:
        try:
            return process.wait(TIMEOUT_SECONDS)
        finally:
            # With any workers that it has left.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def check(name: str, program: Path) -> None:
    began, done = time.monotonic(), Event()
    with closing(Server("spillway", program, ["--maxmemory", "64mb"])) as server:
        server.start()
        with ThreadPoolExecutor() as threads:
            spiller = threads.submit(keep_spilling, server.port, done)
            try:
                if exit_status(APPLICATIONS[name], server.port) != 0:
                    raise Failure(server.describe("served an application that failed"))
            finally:
                done.set()
            spiller.result()
        with closing(Connection(server.port)) as link:
            if (reads := keys_read_from_disk(link)) == 0:
                raise Failure("no key was read back from disk")
        server.stop()
    print(f"{name}: passed in {time.monotonic() - began:.1f} s, with {reads} keys read from disk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, required=True, help="the spillway-server program")
    parser.add_argument("--only", nargs="+", choices=APPLICATIONS, default=list(APPLICATIONS))
    options = parser.parse_args()
    failed = []
    for name in options.only:
        if not APPLICATIONS[name].installed:
            print(f"Skipped: the test of {name} needs {APPLICATIONS[name].needs}.")
            continue
        try:
            check(name, options.server)
        except (Failure, OSError, subprocess.TimeoutExpired) as error:
            print(f"{name}: {error}")
            failed.append(name)
        sys.stdout.flush()
    if failed:
        sys.exit(f"Failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
