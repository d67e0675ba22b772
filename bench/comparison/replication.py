"""What a replica costs, how closely it follows, and how soon it is whole."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import median

from . import BenchmarkError, client, footprint, hot, rounds
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import DataSet, Load, fill
from .products import Conditions
from .server import Server, settle
from .trial import Readings, Suite, Trial, one_at_a_time

LAG_SAMPLE_SECONDS = 0.1

_ALONE = Figure("writes-alone", THROUGHPUT)
_REPLICATED = Figure("writes-replicated", THROUGHPUT)
_COST = Figure("replica-cost", Unit("x CPU", 2), value_max=1.15)
_LAG_MEDIAN = Figure("lag-median", Unit("ms", 1))
_LAG_WORST = Figure("lag-worst", Unit("ms", 1), value_max=1000)
_FULL_SYNC = Figure("full-sync", Unit("s", 2), 1)

_WRITES = Load(("set",), pipeline=64, seconds=6, writes=True)


def _conditions(data: DataSet) -> Conditions:
    return replace(hot.all_in_memory(data), replicated=True)


def _seconds_until(done: Callable[[], bool]) -> float:
    began = time.monotonic()
    while not done():
        if (waited := time.monotonic() - began) > client.PATIENCE_SECONDS:
            raise BenchmarkError(f"the replica did not catch up in {client.PATIENCE_SECONDS} s")
        time.sleep(max(0.001, waited / 100))
    return time.monotonic() - began


def _status(server: Server, name: str) -> str:
    return client.info(server.port, "replication")[name]


def _sync_seconds(primary: Server, replica: Server) -> float:
    client.call(replica.port, "REPLICAOF", client.HOST, str(primary.port))
    return _seconds_until(lambda: _status(replica, "master_link_status") == "up")


def _lag_ms(primary: Server, replica: Server) -> float:
    """How long the replica takes to reach where the primary is now."""
    offset = int(_status(primary, "master_repl_offset"))
    return 1000 * _seconds_until(lambda: int(_status(replica, "slave_repl_offset")) >= offset)


def _lags_ms(primary: rounds.Contender, replica: Server, data: DataSet, load: Load) -> list[float]:
    lags_ms = []
    with ThreadPoolExecutor() as threads:
        writer = threads.submit(primary.run, data, load)
        while not writer.done():
            time.sleep(LAG_SAMPLE_SECONDS)
            lags_ms.append(_lag_ms(primary.server, replica))
        writer.result()
    return [*lags_ms, _lag_ms(primary.server, replica)]


def _follow_writes(trial: Trial) -> Readings:
    data = DataSet(trial.scaled(hot.KEYS), hot.VALUE_BYTES)
    load = _WRITES.lasting(trial.seconds)
    with (rounds.side_by_side([trial, trial], _conditions(data)) as (alone, primary),
          trial.fresh_server(_conditions(data)) as replica):
        _sync_seconds(primary.server, replica)
        for contender in (alone, primary):
            contender.run(data, fill(pipeline=64))
        _lag_ms(primary.server, replica)
        rounds.rest([alone, primary])
        if trial.wants(_ALONE, _REPLICATED, _COST):
            without, with_one = rounds.race([alone, primary], data, load)
            yield _ALONE, without
            yield _REPLICATED, with_one
            if not without.server_cpu_us or not with_one.server_cpu_us:
                raise BenchmarkError("the run was too short to count CPU time")
            yield _COST, Reading(with_one.server_cpu_us / without.server_cpu_us)

        primary.server.thaw()
        _lag_ms(primary.server, replica)
        if trial.wants(_LAG_MEDIAN, _LAG_WORST):
            lags_ms = _lags_ms(primary, replica, data, load)
            yield _LAG_MEDIAN, Reading(median(lags_ms))
            yield _LAG_WORST, Reading(max(lags_ms))
        client.expect(replica.port, int(primary.connection.call("DBSIZE")[0]), "DBSIZE")
        if client.info(primary.server.port)["sync_full"] != "1":
            raise BenchmarkError("the replica fell so far behind that it began again")


def _sync_in_full(trial: Trial) -> Readings:
    data = DataSet(trial.scaled(footprint.KEYS), hot.VALUE_BYTES)
    with (trial.fresh_server(_conditions(data)) as primary,
          trial.fresh_server(_conditions(data)) as replica):
        trial.generator.run(primary, data, fill(pipeline=256))
        settle(primary, quiet_seconds=rounds.QUIET_SECONDS)
        seconds = _sync_seconds(primary, replica)
        client.expect(replica.port, data.keys, "DBSIZE")
        trial.generator.run(replica, data, Load(("get",), pipeline=16, seconds=0.5))
    yield _FULL_SYNC, Reading(seconds)


_FOLLOWING = [_ALONE, _REPLICATED, _COST, _LAG_MEDIAN, _LAG_WORST]


def _measure(trial: Trial) -> Readings:
    if trial.wants(*_FOLLOWING):
        yield from _follow_writes(trial)
    if trial.wants(_FULL_SYNC):
        yield from _sync_in_full(trial)


SUITE = Suite("replication", ["redis", "valkey"], [*_FOLLOWING, _FULL_SYNC],
              one_at_a_time(_measure))
