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
    fields: int | None = None


@dataclass(frozen=True)
class Load:
    # As spillway-bench's --command takes them.
    commands: tuple[str, ...]
    pipeline: int
    distribution: str = "uniform"
    # With neither, it makes one sequential pass over the keys.
    seconds: float | None = None
    requests: int | None = None
    connections: int = CONNECTIONS
    requests_per_second: int | None = None
    # The commands follow one another, instead of being drawn at random.
    in_order: bool = False
    writes: bool = False
    # Whether a null can be a right reply.
    may_miss: bool = False
    # With any, a run counts the messages that they get, in place of its requests.
    subscribers: int = 0

    def lasting(self, seconds: float | None) -> "Load":
        return self if seconds is None else replace(self, seconds=seconds)


def fill(pipeline: int) -> Load:
    return Load(("set",), pipeline, "sequential", writes=True)


@dataclass(frozen=True)
class Run:
    requests: int
    seconds: float
    p99_ms: float
    server_cpu_seconds: float
    client_cpu_seconds: float
    checkpoints: int

    def throughput(self) -> Reading:
        return Reading(
            value=self.requests / self.seconds,
            p99_ms=self.p99_ms,
            server_cpu_us=self.server_cpu_seconds * 1e6 / self.requests,
            client_cpu_us=self.client_cpu_seconds * 1e6 / self.requests,
            checkpoints=self.checkpoints,
        )


@dataclass(frozen=True)
class LoadGenerator:
    program: Path
    threads: int
    zipfian_ranks: int | None

    def run(self, server: Server, data: DataSet, load: Load) -> Run:
        options = {
            "host": client.HOST,
            "port": server.port,
            "connections": load.connections,
            "threads": 1 if load.subscribers else min(self.threads, load.connections),
            "subscribers": load.subscribers or None,
            "pipeline": load.pipeline,
            "keys": data.keys,
            "fields": data.fields,
            "value-size": data.value_bytes,
            "distribution": load.distribution,
            "zipfian-ranks": self.zipfian_ranks,
            "seconds": load.seconds,
            "requests": load.requests,
            "rate": load.requests_per_second,
            "timeout": client.PATIENCE_SECONDS,
        }
        words = [str(self.program), "--json", *(["--in-order"] if load.in_order else [])]
        words += [f"--{name}={value}" for name, value in options.items() if value is not None]
        words += [f"--command={command}" for command in load.commands]

        checkpoints_before = server.checkpoints()
        cpu_before = server.cpu_seconds()
        run = subprocess.run(words, stdout=subprocess.PIPE, check=False)
        if run.returncode != 0:
            raise BenchmarkError(f"{self.program.name} failed")
        cpu_seconds = server.cpu_seconds() - cpu_before
        result = json.loads(run.stdout)
        if result["misses"] and not load.may_miss:
            raise BenchmarkError(f"{result['misses']} reads missed keys that had been written")
        return Run(
            requests=result["messages" if load.subscribers else "requests"],
            seconds=result["seconds"],
            p99_ms=result["latency_us"]["p99"] / 1000,
            server_cpu_seconds=cpu_seconds,
            client_cpu_seconds=result["client_cpu_us_per_request"] * result["requests"] / 1e6,
            checkpoints=server.checkpoints() - checkpoints_before,
        )
