"""Loads that a server must bear within its memory: crowds, idle readers, mass expiry and time."""

import math
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from . import BenchmarkError, beyond_ram, client, soak, usage
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import DataSet, Load, Run, fill
from .products import MIB, Conditions
from .server import Server, settle
from .trial import Readings, Suite, Trial, one_at_a_time

# More than memory holds.
KEYS = 2_000_000
VALUE_BYTES = 200
CONNECTIONS = 10_000
IDLE_READERS = 1000
# What each of them asks for: more than its socket's buffers take.
IDLE_REPLY_BYTES = 8 * MIB
EXPIRING_KEYS = 5_000_000
EXPIRY_SLICES = 10

_BYSTANDER_KEYS = DataSet(100, VALUE_BYTES)
_BYSTANDER = Load(("get",), pipeline=1, seconds=1, connections=20, requests_per_second=2000)

_P99 = Unit("ms p99", 2)
_PEAK = {part: Figure(f"{part}-peak", Unit("x budget", 2), value_max=1.15)
         for part in ("connections", "idle-readers", "expiry")}
_CROWD = Figure("connections-mixed", THROUGHPUT)
_BESIDE_IDLE = Figure("idle-readers-bystander", _P99, value_max=10)
_DRAIN = Figure("expiry-drain", Unit("s", 0), value_max=20)
_BESIDE_EXPIRY = Figure("expiry-bystander", _P99, value_max=10)


@dataclass(frozen=True)
class _Subject:
    trial: Trial
    server: Server

    def run(self, data: DataSet, load: Load) -> Run:
        return self.trial.generator.run(self.server, data, load)

    def count(self, section: str, name: str) -> int:
        return int(client.info(self.server.port, section)[name])

    def bystander_p99_ms(self, is_over: Callable[[], bool]) -> float:
        """That of the worst second, for a few hot reads."""
        worst = self.run(_BYSTANDER_KEYS, _BYSTANDER).p99_ms
        deadline = time.monotonic() + client.PATIENCE_SECONDS
        while not is_over():
            if time.monotonic() > deadline:
                raise BenchmarkError(f"it was not over within {client.PATIENCE_SECONDS} s")
            worst = max(worst, self.run(_BYSTANDER_KEYS, _BYSTANDER).p99_ms)
        return worst

    def peak(self, part: str) -> tuple[Figure, Reading]:
        peak_bytes = usage.peak_resident_bytes(self.server.running_pid())
        return _PEAK[part], Reading(peak_bytes / beyond_ram.budget_bytes(self.trial))


@contextmanager
def _with_memory_full(trial: Trial) -> Iterator[tuple[_Subject, DataSet]]:
    data = DataSet(trial.scaled(KEYS), VALUE_BYTES)
    conditions = Conditions(sync_each_write=True, memory_bytes=beyond_ram.budget_bytes(trial))
    with trial.fresh_server(conditions) as server:
        subject = _Subject(trial, server)
        subject.run(data, fill(pipeline=64))
        settle(server)
        yield subject, data


def _crowd(trial: Trial) -> Readings:
    connections = trial.scaled(CONNECTIONS)
    with _with_memory_full(trial) as (subject, data):
        # The comparison needs connections of its own.
        subject.server.reconfigure({"maxclients": str(connections + 100)})
        load = Load(("9:get", "1:set"), pipeline=1, seconds=15, connections=connections)
        yield _CROWD, subject.run(data, load).throughput()
        yield subject.peak("connections")


def _idle_readers(trial: Trial) -> Readings:
    value_bytes, gets = IDLE_REPLY_BYTES // 128, 128
    with _with_memory_full(trial) as (subject, _), ExitStack() as stack:
        client.call(subject.server.port, "SET", "large", "x" * value_bytes)
        readers = [stack.enter_context(client.connect(subject.server.port))
                   for _ in range(trial.scaled(IDLE_READERS))]
        for reader in readers:
            reader.link.sendall(b"GET large\r\n" * gets + b"INCR served\r\n")
        yield _BESIDE_IDLE, Reading(subject.bystander_p99_ms(
            lambda: client.call(subject.server.port, "GET", "served") == str(len(readers))))
        yield subject.peak("idle-readers")
        if any(readers[0].receive() != ["x" * value_bytes] for _ in range(gets)):
            raise BenchmarkError("a reply changed while it waited to be read")


def _mass_expiry(trial: Trial) -> Readings:
    with _with_memory_full(trial) as (subject, data):
        part = DataSet(trial.scaled(EXPIRING_KEYS // EXPIRY_SLICES), 64)

        def write_slice(number: int, due_ms: int) -> float:
            command = f"SET expiring:{number}:{{id}} {{value}} PXAT {due_ms} -> ok"
            return subject.run(part, Load((command,), 64, "sequential")).seconds

        # One that never falls due shows how long the others will take to write.
        due = math.ceil(time.time() + 2 + 2 * EXPIRY_SLICES * write_slice(EXPIRY_SLICES, 10**14))
        for number in range(EXPIRY_SLICES):
            write_slice(number, 1000 * due + 1000 * number // EXPIRY_SLICES)
        if time.time() > due:
            raise BenchmarkError("the keys fell due before all were written")
        subject.run(_BYSTANDER_KEYS, _BYSTANDER)
        time.sleep(max(0.0, due - time.time()))

        yield _BESIDE_EXPIRY, Reading(subject.bystander_p99_ms(
            lambda: subject.count("stats", "expired_keys") >= EXPIRY_SLICES * part.keys))
        yield _DRAIN, Reading(time.time() - due)
        client.expect(subject.server.port, data.keys + part.keys, "DBSIZE")
        yield subject.peak("expiry")


_PARTS: dict[Callable[[Trial], Readings], Sequence[Figure]] = {
    _crowd: [_CROWD, _PEAK["connections"]],
    _idle_readers: [_BESIDE_IDLE, _PEAK["idle-readers"]],
    _mass_expiry: [_DRAIN, _BESIDE_EXPIRY, _PEAK["expiry"]],
    soak.measure: soak.FIGURES,
}


def _measure(trial: Trial) -> Readings:
    # spillway-bench inherits it.
    _, descriptors_max = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors_max, descriptors_max))
    for part, figures in _PARTS.items():
        if trial.wants(*figures):
            yield from part(trial)


SUITE = Suite("endurance", [], [figure for figures in _PARTS.values() for figure in figures],
              one_at_a_time(_measure), by_default=False)
