"""Single collections that are each larger than memory, with no help from the page cache."""

import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median

from . import BenchmarkError, aged_queue, beyond_ram, client, files, usage
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import FIRST_KEY, DataSet, Load, Run, fill
from .products import MIB, Conditions
from .server import Server, settle
from .trial import Readings, Suite, Trial, one_at_a_time

ELEMENTS = 3_000_000
# With its ten-digit number, an element has 100 bytes.
VALUE_BYTES = 90
FIRST_READ_SAMPLES = 9
RECLAIM_SECONDS_MAX = 120
STORE_LEFT_PERCENT_MAX = 10


@dataclass(frozen=True)
class _Collection:
    key: str
    add: str
    count: str
    walk: str


_COLLECTIONS = [
    _Collection("zset", "ZADD zset {number} {id}{value}", "ZCARD", "ZRANGE zset 0 -1 WITHSCORES"),
    _Collection("hash", "HSET hash {id} {value}", "HLEN", "HGETALL hash"),
    _Collection("list", "RPUSH list {id}{value}", "LLEN", "LRANGE list 0 -1"),
    _Collection("stream", "XADD stream 1{id}-0 f {value}", "XLEN", "XRANGE stream - +"),
]
# {place} is a random element's, and {member} is the sorted set's there.
_FIRST_READS = {
    "hget": "HGET hash {place:010}",
    "zrank": "ZRANK zset {member}",
    "zrange": "ZRANGE zset {place} {place}",
    "zcount": "ZCOUNT zset {low} {high}",
    "hrandfield": "HRANDFIELD hash",
    "lindex": "LINDEX list {place}",
    "xrange": "XRANGE stream 1{place:010} + COUNT 1",
}
_COLD_READS = Load(("HGET hash {id} -> value", "ZSCORE zset {id}{value} -> string",
                    "ZRANK zset {id}{value} -> integer", "LINDEX list {index} -> string",
                    "XRANGE stream 1{id} + COUNT 1 -> array"), pipeline=32, connections=1)
# Over many connections, or each read that takes longer than their spacing would delay all the next.
_HOT_READS = Load(("get",), pipeline=1, seconds=5, connections=20, requests_per_second=2000)

_MS = Unit("ms", 2)
_BUILD = {each: Figure(f"build-{each.key}", THROUGHPUT) for each in _COLLECTIONS}
_PEAK = {stage: Figure(f"peak-{stage}", Unit("x budget", 2), value_max=1.15)
         for stage in ("built", "read", "walked", "copied", "intersected", "deleted")}
_FIRST = {name: Figure(f"first-{name}", Unit("x HGET", 2), value_max=5) for name in _FIRST_READS}
_FIRST["hget"] = Figure("first-hget", _MS)
_HOT_ALONE = Figure("reader-alone", Unit("ms p99", 2))
_HOT_BESIDE_COLD = Figure("reader-beside-cold", Unit("ms p99", 2), value_max=1)
_COLD = Figure("reader-cold", THROUGHPUT)
_RENAME = Figure("rename", _MS, value_max=20)
_DEL = Figure("del", _MS, value_max=20)
_DISK = Figure("disk-before-del", Unit("MiB", 0))
_RECLAIM = Figure("disk-wait", Unit("s", 1))
_STORE_LEFT = Figure("disk-left-in-store", Unit("%", 1), value_max=STORE_LEFT_PERCENT_MAX)
_DISK_LEFT = Figure("disk-left-with-log", Unit("%", 1))


@dataclass(frozen=True)
class _Subject:
    trial: Trial
    server: Server
    data: DataSet

    def run(self, load: Load, data: DataSet | None = None) -> Run:
        return self.trial.generator.run(self.server, data or self.data, load)

    def time_ms(self, *words: str) -> float:
        with client.connect(self.server.port) as connection:
            connection.call("PING")
            began = time.perf_counter()
            reply = connection.call(*words)
            elapsed = time.perf_counter() - began
        if not reply:
            raise BenchmarkError(f"{words[0]} {words[1]} found nothing")
        return elapsed * 1000

    def expect(self, reply: int, *words: str) -> None:
        client.expect(self.server.port, reply, *words)

    def restart(self) -> None:
        self.server.stop()
        files.drop_from_page_cache(self.server.data)
        self.server.start(FIRST_KEY)

    def peak(self, stage: str) -> tuple[Figure, Reading]:
        """Since the last call or restart, with the background work that is still to come."""
        settle(self.server, quiet_seconds=2)
        peak_bytes = usage.peak_resident_bytes(self.server.running_pid())
        usage.reset_peak_resident_bytes(self.server.running_pid())
        return _PEAK[stage], Reading(peak_bytes / beyond_ram.budget_bytes(self.trial))

    def store_bytes(self) -> int:
        return max(1, files.disk_bytes(self.server.data / "store"))


def _build(subject: _Subject) -> Readings:
    for each, figure in _BUILD.items():
        # One connection keeps the order.
        yield figure, subject.run(Load((each.add,), 500, "sequential", connections=1)).throughput()
    yield subject.peak("built")
    subject.restart()
    for each in _COLLECTIONS:
        subject.expect(subject.data.keys, each.count, each.key)


def _first_reads(subject: _Subject) -> Readings:
    times_ms: dict[str, list[float]] = {name: [] for name in _FIRST_READS}
    for _ in range(FIRST_READ_SAMPLES):
        for name, command in _FIRST_READS.items():
            place = random.randrange(subject.data.keys)
            member = client.call(subject.server.port, "ZRANGE", "zset", str(place), str(place))
            low, high = sorted(random.randrange(10**9, 10**10) for _ in range(2))
            subject.restart()
            times_ms[name].append(subject.time_ms(*(
                word.format(place=place, member=member, low=low, high=high)
                for word in command.split())))
    hget_ms = median(times_ms.pop("hget"))
    yield _FIRST["hget"], Reading(hget_ms)
    for name, samples in times_ms.items():
        yield _FIRST[name], Reading(median(samples) / hget_ms)


def _read_beside_cold(subject: _Subject) -> Readings:
    hot_keys = DataSet(100, VALUE_BYTES)
    hot_reads = _HOT_READS.lasting(subject.trial.seconds)
    subject.run(fill(pipeline=1), hot_keys)
    settle(subject.server, quiet_seconds=2)
    yield _HOT_ALONE, Reading(subject.run(hot_reads, hot_keys).p99_ms)
    with ThreadPoolExecutor() as threads:
        cold = threads.submit(subject.run, _COLD_READS.lasting(hot_reads.seconds))
        beside_cold = subject.run(hot_reads, hot_keys)
    yield _HOT_BESIDE_COLD, Reading(beside_cold.p99_ms)
    yield _COLD, cold.result().throughput()
    yield subject.peak("read")


def _walk(subject: _Subject) -> Readings:
    for each in _COLLECTIONS:
        subject.run(Load((f"{each.walk} -> array",), pipeline=1, requests=1, connections=1))
    yield subject.peak("walked")


def _copy_and_intersect(subject: _Subject) -> Readings:
    for each in _COLLECTIONS:
        subject.expect(1, "COPY", each.key, f"{each.key}-copy")
        subject.expect(subject.data.keys, each.count, f"{each.key}-copy")
    yield subject.peak("copied")
    subject.expect(subject.data.keys, "ZINTERSTORE", "both", "2", "zset", "zset-copy")
    yield subject.peak("intersected")


def _rename_and_delete(subject: _Subject) -> Readings:
    settle(subject.server, quiet_seconds=2)
    disk_bytes, store_bytes = files.disk_bytes(subject.server.data), subject.store_bytes()
    yield _DISK, Reading(disk_bytes / MIB)
    keys = [each.key for each in _COLLECTIONS]
    yield _RENAME, Reading(max(subject.time_ms("RENAME", key, f"{key}-old") for key in keys))
    yield _DEL, Reading(max(subject.time_ms("DEL", f"{key}-old") for key in keys))
    client.call(subject.server.port, "DEL", "both", *(f"{key}-copy" for key in keys))

    began = time.monotonic()
    while (100 * subject.store_bytes() > STORE_LEFT_PERCENT_MAX * store_bytes
           and time.monotonic() - began < RECLAIM_SECONDS_MAX * min(subject.trial.scale * 10, 1)):
        time.sleep(0.1)
    yield _RECLAIM, Reading(time.monotonic() - began)
    yield subject.peak("deleted")
    yield _STORE_LEFT, Reading(100 * subject.store_bytes() / store_bytes)
    yield _DISK_LEFT, Reading(100 * files.disk_bytes(subject.server.data) / disk_bytes)


_BUILT = [*_BUILD.values(), _PEAK["built"]]
# What is done with the collections once they are built, and the figures that each yields.
_STAGES: dict[Callable[[_Subject], Readings], Sequence[Figure]] = {
    _first_reads: list(_FIRST.values()),
    _read_beside_cold: [_HOT_ALONE, _HOT_BESIDE_COLD, _COLD, _PEAK["read"]],
    _walk: [_PEAK["walked"]],
    _copy_and_intersect: [_PEAK["copied"], _PEAK["intersected"]],
    _rename_and_delete: [_RENAME, _DEL, _PEAK["deleted"], _DISK, _RECLAIM, _STORE_LEFT, _DISK_LEFT],
}


def _measure(trial: Trial) -> Readings:
    elements = trial.scaled(ELEMENTS)
    data = DataSet(elements, VALUE_BYTES, fields=elements)
    conditions = Conditions(sync_each_write=True, memory_bytes=beyond_ram.budget_bytes(trial))
    stages = [stage for stage, figures in _STAGES.items() if trial.wants(*figures)]
    if stages or trial.wants(*_BUILT):
        with trial.fresh_server(conditions) as server, files.kept_out_of_page_cache(server.data):
            for stage in (_build, *stages):
                yield from stage(_Subject(trial, server, data))
    if trial.wants(*aged_queue.FIGURES):
        yield from aged_queue.measure(trial, conditions, data)


SUITE = Suite(
    "huge", [],
    [*_BUILT, *(figure for figures in _STAGES.values() for figure in figures), *aged_queue.FIGURES],
    one_at_a_time(_measure))
