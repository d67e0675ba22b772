"""All keys in memory, and each write synced."""

from .figures import THROUGHPUT, Figure
from .load import DataSet, Load, fill
from .products import MIB, Conditions
from .trial import Readings, Suite, Trial

KEYS = 1_000_000
VALUE_BYTES = 64
# Far more than a key takes, so that none is spilled.
MEMORY_BYTES_PER_KEY = 1024
PEERS = ("redis", "redis-threads", "valkey", "valkey-threads")

_PIPELINES = (1, 16, 64)
# Name, commands, seconds, and the target at each pipeline.
_MIXES = [
    ("get", ("get",), 4, (0.95, 1.6, 2.5)),
    ("mixed", ("90:get", "10:set"), 12, (1.3, 2, 2.5)),
    ("set", ("set",), 12, (1.3, 2, 2.5)),
]
_LOADS = {
    Figure(f"{name}-p{pipeline}", THROUGHPUT, target): Load(commands, pipeline, seconds=seconds)
    for name, commands, seconds, targets in _MIXES
    for pipeline, target in zip(_PIPELINES, targets)
}


def all_in_memory(data: DataSet) -> Conditions:
    return Conditions(sync_each_write=True,
                      memory_bytes=max(data.keys * MEMORY_BYTES_PER_KEY, 1024 * MIB))


def _measure(trial: Trial) -> Readings:
    data = DataSet(trial.scaled(KEYS), VALUE_BYTES)
    with trial.fresh_server(all_in_memory(data)) as server:
        trial.generator.run(server, data, fill(pipeline=64))
        for figure in trial.wanted:
            server.settle()
            yield figure, trial.generator.run(server, data, _LOADS[figure].lasting(trial.seconds))


SUITE = Suite("hot", PEERS, list(_LOADS), _measure)
