"""Scripts, pub/sub and Bloom filters, hot and synced."""

from collections.abc import Sequence
from hashlib import sha1

from . import hot, rounds
from .figures import THROUGHPUT, Figure, Unit
from .load import DataSet, Load, fill
from .products import SPILLWAY
from .trial import Results, Suite, Trial

PIPELINE = 16
READ_SECONDS = 3
WRITE_SECONDS = 5
PUBLISHERS = 10
FILTER_CAPACITY = 10_000_000

_READ_SCRIPT = "return redis.call('GET', KEYS[1])"
_WRITE_SCRIPT = """
if redis.call('EXISTS', KEYS[1]) == 1 then
  return redis.call('SET', KEYS[1], ARGV[1])
end
"""


def _evalsha(script: str, rest: str) -> tuple[str]:
    return (f"EVALSHA {sha1(script.encode()).hexdigest()} 1 {{key}} {rest}",)


_LOADS = {
    **{Figure(f"publish-{subscribers}", Unit("messages/s", 0, more_is_better=True), 1):
       Load((f"PUBLISH channel {'m' * hot.VALUE_BYTES} -> integer",), PIPELINE,
            seconds=READ_SECONDS, connections=PUBLISHERS, subscribers=subscribers)
       for subscribers in (1, 10, 100)},
    Figure("evalsha-read", THROUGHPUT, 1):
        Load(_evalsha(_READ_SCRIPT, "-> value"), PIPELINE, seconds=READ_SECONDS),
    Figure("evalsha-write", THROUGHPUT, 1):
        Load(_evalsha(_WRITE_SCRIPT, "{value} -> ok"), PIPELINE, seconds=WRITE_SECONDS,
             writes=True),
}
# The peers' builds have no Bloom filters.
_FILTER_LOADS = {
    Figure("bf-exists", THROUGHPUT):
        Load(("BF.EXISTS filter {key} -> integer", "BF.EXISTS filter {number} -> integer"),
             PIPELINE, seconds=READ_SECONDS),
    Figure("bf-add", THROUGHPUT):
        Load(("BF.ADD filter {number} -> integer",), PIPELINE, seconds=WRITE_SECONDS, writes=True),
}


def _measure(trials: Sequence[Trial]) -> Results:
    data = DataSet(trials[0].scaled(hot.KEYS), hot.VALUE_BYTES)
    if trials[0].wants(*_LOADS):
        with rounds.side_by_side(trials, hot.all_in_memory(data)) as contenders:
            for contender in contenders:
                contender.run(data, fill(pipeline=64))
                for script in (_READ_SCRIPT, _WRITE_SCRIPT):
                    contender.connection.call("SCRIPT", "LOAD", script)
            rounds.rest(contenders)
            yield from rounds.race_each(contenders, data, _LOADS)

    if trials[0].product.name == SPILLWAY and trials[0].wants(*_FILTER_LOADS):
        with rounds.side_by_side(trials[:1], hot.all_in_memory(data)) as (ours,):
            ours.connection.call("BF.RESERVE", "filter", "0.01", str(FILTER_CAPACITY))
            ours.run(data, Load(("BF.ADD filter {key} -> integer",), 64, "sequential"))
            rounds.rest([ours])
            yield from rounds.race_each([ours], data, _FILTER_LOADS)


SUITE = Suite("features", hot.PEERS, [*_LOADS, *_FILTER_LOADS], _measure)
