"""What many hot keys cost in memory, and in time to restart."""

from . import BenchmarkError, client, hot, usage
from .figures import Figure, Reading, Unit
from .load import FIRST_KEY, DataSet, Load, fill
from .server import ALLOCATOR_DECAY_SECONDS, Server, settle
from .trial import Readings, Suite, Trial, one_at_a_time

KEYS = 10_000_000

_MEMORY = Figure("memory", Unit("bytes/key", 1), value_max=130)
_AFTER_STOP = Figure("restart-after-stop", Unit("s", 3), 20)
_AFTER_KILL = Figure("restart-after-kill", Unit("s", 3), 4)


def _restart(trial: Trial, server: Server, data: DataSet) -> Reading:
    """A quick restart counts only if the data came back."""
    seconds = server.start(FIRST_KEY)
    if (keys := client.call(server.port, "DBSIZE")) != str(data.keys):
        raise BenchmarkError(f"{keys} keys of {data.keys} are there after a restart")
    trial.generator.run(server, data, Load(("get",), pipeline=16, seconds=0.5))
    return Reading(seconds)


def _measure(trial: Trial) -> Readings:
    data = DataSet(trial.scaled(KEYS), hot.VALUE_BYTES)
    if _MEMORY in trial.wanted or _AFTER_STOP in trial.wanted:
        with trial.fresh_server(hot.all_in_memory(data)) as server:
            trial.generator.run(server, data, fill(pipeline=64))
            if _MEMORY in trial.wanted:
                settle(server, quiet_seconds=ALLOCATOR_DECAY_SECONDS)
                yield _MEMORY, Reading(usage.resident_bytes(server.running_pid()) / data.keys)
            if _AFTER_STOP in trial.wanted:
                if trial.product.replays_whole_log:
                    server.rewrite_log()
                server.stop()
                yield _AFTER_STOP, _restart(trial, server, data)

    if _AFTER_KILL in trial.wanted:
        with trial.fresh_server(hot.all_in_memory(data)) as server:
            trial.generator.run(server, data, fill(pipeline=64))
            server.kill()
            yield _AFTER_KILL, _restart(trial, server, data)


SUITE = Suite("footprint", ["redis", "valkey"], [_MEMORY, _AFTER_STOP, _AFTER_KILL],
              one_at_a_time(_measure))
