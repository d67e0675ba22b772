"""All keys in memory, and each write synced."""

from collections.abc import Sequence

from . import rounds
from .figures import THROUGHPUT, Figure
from .load import DataSet, Load, fill
from .products import MIB, Conditions
from .trial import Results, Suite, Trial

KEYS = 1_000_000
VALUE_BYTES = 64
# Far more than a key takes, so that none is spilled.
MEMORY_BYTES_PER_KEY = 1024
PEERS = ("redis", "redis-threads", "valkey", "valkey-threads")

_PIPELINES = (1, 16, 64)
# Name, commands, seconds, and the target at each pipeline.
_MIXES = [
    ("get", ("get",), 5, (0.95, 1.6, 2.5)),
    ("mixed", ("90:get", "10:set"), 12, (1.3, 2, 2.5)),
    ("set", ("set",), 12, (1.3, 2, 2.5)),
]
_LOADS = {
    Figure(f"{name}-p{pipeline}", THROUGHPUT, target):
        Load(commands, pipeline, seconds=seconds, writes=name != "get")
    for name, commands, seconds, targets in _MIXES
    for pipeline, target in zip(_PIPELINES, targets)
}


def all_in_memory(data: DataSet) -> Conditions:
    return Conditions(sync_each_write=True,
                      memory_bytes=max(data.keys * MEMORY_BYTES_PER_KEY, 1024 * MIB))


def _measure(trials: Sequence[Trial]) -> Results:
    data = DataSet(trials[0].scaled(KEYS), VALUE_BYTES)
    with rounds.side_by_side(trials, all_in_memory(data)) as contenders:
        for contender in contenders:
            contender.run(data, fill(pipeline=64))
        rounds.rest(contenders)
        yield from rounds.race_each(contenders, data, _LOADS)


SUITE = Suite("hot", PEERS, list(_LOADS), _measure)
