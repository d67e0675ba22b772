"""Runs of spillway-bench."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from . import BenchmarkError, client
from .figures import Reading
from .server import Server

CONNECTIONS = 50
FIRST_KEY = "key:0000000000"


@dataclass(frozen=True)
class DataSet:
    keys: int
    value_bytes: int


@dataclass(frozen=True)
class Load:
    # As spillway-bench's --command takes them.
    commands: tuple[str, ...]
    pipeline: int
    distribution: str = "uniform"
    # None makes one sequential pass over the keys.
    seconds: float | None = None

    def lasting(self, seconds: float | None) -> "Load":
        return self if seconds is None else replace(self, seconds=seconds)


def fill(pipeline: int) -> Load:
    return Load(("set",), pipeline, "sequential")


@dataclass(frozen=True)
class LoadGenerator:
    program: Path
    threads: int
    zipfian_ranks: int | None

    def run(self, server: Server, data: DataSet, load: Load) -> Reading:
        options = {
            "host": client.HOST,
            "port": server.port,
            "connections": CONNECTIONS,
            "threads": self.threads,
            "pipeline": load.pipeline,
            "keys": data.keys,
            "value-size": data.value_bytes,
            "distribution": load.distribution,
            "zipfian-ranks": self.zipfian_ranks,
            "seconds": load.seconds,
        }
        words = [str(self.program), "--json"]
        words += [f"--{name}={value}" for name, value in options.items() if value is not None]
        words += [f"--command={command}" for command in load.commands]

        checkpoints_before = server.checkpoints()
        cpu_before = server.cpu_seconds()
        run = subprocess.run(words, stdout=subprocess.PIPE, check=False)
        if run.returncode != 0:
            raise BenchmarkError(f"{self.program.name} failed")
        cpu_seconds = server.cpu_seconds() - cpu_before
        result = json.loads(run.stdout)
        if result["misses"]:
            raise BenchmarkError(f"{result['misses']} reads missed keys that had been written")
        return Reading(
            value=result["requests_per_second"],
            p99_ms=result["latency_us"]["p99"] / 1000,
            server_cpu_us=cpu_seconds * 1e6 / result["requests"],
            client_cpu_us=result["client_cpu_us_per_request"],
            checkpoints=server.checkpoints() - checkpoints_before,
        )
