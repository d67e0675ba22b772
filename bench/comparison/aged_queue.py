"""Whether a long queue slows down with use."""

from dataclasses import replace

from . import client, files, rounds
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import DataSet, Load
from .products import Conditions
from .trial import Readings, Trial

PAIRS = 50_000_000

_FRESH = Figure("queue-fresh", THROUGHPUT)
_AGED = Figure("queue-aged", THROUGHPUT)
# The margin is for noise.
_SLOWDOWN = Figure("queue-slowdown", Unit("x", 2), value_max=1.1)
FIGURES = [_FRESH, _AGED, _SLOWDOWN]

_PUSH = "RPUSH queue {id}{value} -> integer"
_CHURN = Load((_PUSH, "LPOP queue -> string"), pipeline=64, in_order=True, writes=True)


def measure(trial: Trial, conditions: Conditions, backlog: DataSet) -> Readings:
    """Races two servers with the same backlog, of which one has long been pushed and popped."""
    with (rounds.side_by_side([trial, trial], conditions) as (fresh, aged),
          files.kept_out_of_page_cache(fresh.server.data),
          files.kept_out_of_page_cache(aged.server.data)):
        for contender in (fresh, aged):
            contender.run(backlog, Load((_PUSH,), 64, "sequential", writes=True))
        aged.run(backlog, replace(_CHURN, requests=2 * trial.scaled(PAIRS)))
        rounds.rest([fresh, aged])
        # Or only the aged one would meet a rewrite of its log during the race.
        for contender in (fresh, aged):
            contender.server.thaw()
            client.call(contender.server.port, "BGREWRITEAOF")
        rounds.rest([fresh, aged])
        at_start, later = rounds.race([fresh, aged], backlog, _CHURN.lasting(trial.seconds or 12))
    yield _FRESH, at_start
    yield _AGED, later
    yield _SLOWDOWN, Reading(at_start.value / later.value)
