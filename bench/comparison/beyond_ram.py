"""About eight times more data than memory, and no help from the page cache."""

from dataclasses import replace

from . import files, usage
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import DataSet, Load, fill
from .products import MIB, Conditions
from .server import settle
from .trial import Readings, Suite, Trial, one_at_a_time

KEYS = 10_000_000
VALUE_BYTES = 200
MEMORY_BYTES = 256 * MIB
# However small the scale, a server needs room for itself.
MEMORY_BYTES_MIN = 64 * MIB
PIPELINE = 16
SECONDS = 15

_LOAD = Figure("load", THROUGHPUT, 2)
_DISK = Figure("disk-space", Unit("MiB", 0))
_PEAK_MEMORY = Figure("peak-memory", Unit("x budget", 2), value_max=1.15)
# Reads come first, so that they see the data as loading left it.
_LOADS = {
    Figure(name, THROUGHPUT, target): Load(commands, PIPELINE, distribution, SECONDS)
    for name, commands, distribution, target in [
        ("uniform-reads", ("get",), "uniform", 1.2),
        ("zipfian-reads", ("get",), "zipfian", 2),
        ("zipfian-half-writes", ("get", "set"), "zipfian", 2),
        ("uniform-overwrites", ("set",), "uniform", 0.6),
    ]
}


def budget_bytes(trial: Trial) -> int:
    return max(trial.scaled(MEMORY_BYTES), MEMORY_BYTES_MIN)


def _measure(trial: Trial) -> Readings:
    data = DataSet(trial.scaled(KEYS), VALUE_BYTES)
    memory_bytes = budget_bytes(trial)
    conditions = Conditions(sync_each_write=False, memory_bytes=memory_bytes)
    with trial.fresh_server(conditions) as server, files.kept_out_of_page_cache(server.data):
        yield _LOAD, trial.generator.run(server, data, fill(PIPELINE)).throughput()
        settle(server, quiet_seconds=2)
        yield _DISK, Reading(files.disk_bytes(server.data) / MIB)

        for figure in filter(_LOADS.__contains__, trial.wanted):
            load = _LOADS[figure].lasting(trial.seconds)
            trial.adapt(server, replace(conditions, read_only="set" not in load.commands))
            settle(server)
            if "get" in load.commands:
                warm_up = replace(load, commands=("get",))
                trial.generator.run(server, data, warm_up)
            yield figure, trial.generator.run(server, data, load).throughput()
        yield _PEAK_MEMORY, Reading(usage.peak_resident_bytes(server.running_pid()) / memory_bytes)


SUITE = Suite("beyond-ram", ["kvrocks"], [_LOAD, *_LOADS, _PEAK_MEMORY, _DISK],
              one_at_a_time(_measure))
