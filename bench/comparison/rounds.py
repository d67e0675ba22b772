"""Measures servers that are all up in short turns, so that the machine's drift hits them alike.

A server is frozen outside its turns. So its background work goes on in its own next turn, as it
would in one long run, and never in another's.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median

from . import client
from .figures import Figure, Reading
from .load import DataSet, Load, Run
from .products import Conditions
from .server import Server, settle
from .trial import Results, Trial

ROUNDS_MIN = 3
TURN_SECONDS_MAX = 1
# Spillway begins a checkpoint within this long of the last write.
QUIET_SECONDS = 3


@dataclass(frozen=True)
class Contender:
    trial: Trial
    server: Server
    # Already accepted, so that a request can wait on it while the server is frozen.
    connection: client.Connection

    def run(self, data: DataSet, load: Load) -> Run:
        with self.server.blamed():
            return self.trial.generator.run(self.server, data, load)

    def take_turn(self, data: DataSet, load: Load) -> Run:
        with self.server.blamed():
            # Waking to a write, it does not mistake the time that it was frozen for idleness.
            self.connection.send(*(("SET", "turn", "1") if load.writes else ("PING",)))
            self.server.thaw()
            self.connection.receive()
        run = self.run(data, load)
        self.server.freeze()
        # The kernel would write its files during another's turn.
        os.sync()
        return run


@contextmanager
def side_by_side(trials: Sequence[Trial], conditions: Conditions) -> Iterator[list[Contender]]:
    with ExitStack() as stack:
        contenders = []
        for trial in trials:
            server = stack.enter_context(trial.fresh_server(conditions))
            connection = stack.enter_context(client.connect(server.port))
            contenders.append(Contender(trial, server, connection))
        yield contenders


def rest(contenders: Sequence[Contender], quiet_seconds: float = QUIET_SECONDS) -> None:
    """Lets all finish their background work, and leaves them frozen."""
    servers = [contender.server for contender in contenders]
    for server in servers:
        server.thaw()
    settle(*servers, quiet_seconds=quiet_seconds)
    for server in servers:
        server.freeze()
    os.sync()


def race(contenders: Sequence[Contender], data: DataSet, load: Load) -> list[Reading]:
    """One reading for each of the contenders, who must be frozen. Each runs `load.seconds`."""
    assert load.seconds is not None
    rounds = max(ROUNDS_MIN, round(load.seconds / TURN_SECONDS_MAX))
    turn = load.lasting(load.seconds / rounds)
    turns: list[list[Run]] = [[] for _ in contenders]
    for first in range(rounds):
        for step in range(len(contenders)):
            place = (first + step) % len(contenders)
            turns[place].append(contenders[place].take_turn(data, turn))
    # A median would leave out the few turns that hold a checkpoint or a rewrite.
    return [(_total if load.writes else _middle)(runs).throughput() for runs in turns]


def race_each(contenders: Sequence[Contender], data: DataSet,
              loads: Mapping[Figure, Load]) -> Results:
    """Takes the wanted figures in order. The contenders must have rested."""
    trial = contenders[0].trial
    written = False
    for figure in filter(trial.wanted.__contains__, loads):
        if written:
            rest(contenders)
        load = loads[figure].lasting(trial.seconds)
        for contender, reading in zip(contenders, race(contenders, data, load)):
            yield contender.trial, figure, reading
        written = load.writes


def _middle(turns: Sequence[Run]) -> Run:
    return sorted(turns, key=lambda turn: turn.requests / turn.seconds)[len(turns) // 2]


def _total(turns: Sequence[Run]) -> Run:
    return Run(
        requests=sum(turn.requests for turn in turns),
        seconds=sum(turn.seconds for turn in turns),
        p99_ms=median(turn.p99_ms for turn in turns),
        server_cpu_seconds=sum(turn.server_cpu_seconds for turn in turns),
        client_cpu_seconds=sum(turn.client_cpu_seconds for turn in turns),
        checkpoints=sum(turn.checkpoints for turn in turns),
    )
