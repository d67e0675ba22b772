"""Sends the same commands to the server under test and to Redis, and compares the replies."""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from . import Failure
from .connection import Connection, Word, encode, to_command
from .normalisers import Normaliser, agree
from .notifications import Heard, subscribe
from .replies import OK, QUEUED, Command, Reply, WrongShape, is_error, is_null, items, text
from .report import show_command, show_history, show_mismatch
from .rules import Rules
from .server import Server

# Takes the place of sending a command to both servers, and must leave them with the same data.
Procedure = Callable[["Pair", Command], None]

HISTORY_LENGTH = 100_000


@dataclass
class Comparison:
    """How replies are compared. It outlasts the connections."""

    normalisers: Rules[Normaliser]
    procedures: Rules[Procedure]
    protocol: int = 2
    pipeline: int = 100
    history: deque[Command] = field(default_factory=lambda: deque(maxlen=HISTORY_LENGTH))
    # Grows with the longest time between the two servers' runs of one command.
    clock_slack_ms: float = 1000
    replies: int = 0


class Pair:
    """A connection to each server. A procedure may use `spillway` and `redis` on their own."""

    def __init__(self, subject: Server, reference: Server, comparison: Comparison,
                 recorded: bool = True) -> None:
        self.subject = subject
        self.reference = reference
        self.comparison = comparison
        self.spillway = Connection(subject.port, comparison.protocol)
        self.redis = Connection(reference.port, comparison.protocol)
        self.in_transaction = False
        self._recorded = recorded
        self._unsent: list[Command] = []
        self._queued: list[Command] = []
        self._listening = False
        self._heard = Heard([], [])

    def listen(self) -> None:
        """From now on compares the keyspace events of each command too. It takes RESP3."""
        self._listening = True
        for link in self.spillway, self.redis:
            subscribe(link)

    def compare_last_events(self) -> None:
        """Otherwise they are compared once the next reply has shown where they end."""
        if self._listening and not self.in_transaction:
            self.send("PING")
        self.flush()

    def forget_last_events(self) -> None:
        self._heard = Heard([], [])

    def close(self) -> None:
        self.spillway.close()
        self.redis.close()

    def reconnect(self) -> None:
        """Makes new connections, to the database that was selected."""
        database = re.findall(rb" db=(\d+)", text(self.redis.call("CLIENT", "INFO")))[0]
        self.close()
        self.spillway = Connection(self.subject.port, self.comparison.protocol)
        self.redis = Connection(self.reference.port, self.comparison.protocol)
        for link in self.spillway, self.redis:
            link.call("SELECT", database)
        self.forget_last_events()
        if self._listening:
            self.listen()

    def run(self, command: Command) -> None:
        """Runs the command's procedure if it has one, or else adds it to the pipeline."""
        procedure = self.comparison.procedures.find(command)
        if procedure:
            self.flush()
        if not procedure or self.in_transaction:
            return self.send(*command)
        started = time.monotonic()
        try:
            procedure(self, command)
        except WrongShape as error:
            self.fail(command, f"  {error}")
        except OSError as error:
            self.fail(command, self.subject.describe(f"or Redis gave no reply: {error}"))
        self._allow_for(started)
        self.record(command)
        self.comparison.replies += 1

    def send(self, *words: Word) -> None:
        self._unsent.append(to_command(words))
        if len(self._unsent) >= self.comparison.pipeline:
            self.flush()

    def call(self, *words: Word) -> Reply:
        """Compares at once, and returns Redis's reply."""
        self._unsent.append(to_command(words))
        return self.flush()[-1]

    def flush(self) -> list[Reply]:
        """Compares all that is in the pipeline, and returns Redis's replies."""
        commands, self._unsent = self._unsent, []
        if not commands:
            return []
        started = time.monotonic()
        requests = b"".join(map(encode, commands))
        self.spillway.send(requests)
        self.redis.send(requests)
        replies = []
        for index, command in enumerate(commands):
            heard = Heard(command, [*self._queued, command])
            expected = self._read(self.reference, self.redis, commands, index, heard.expected)
            actual = self._read(self.subject, self.spillway, commands, index, heard.actual)
            if command[0].upper() == b"XREAD":
                self._heard.ran.append(command)
            self._heard.check(self._expect_events)
            self._heard = heard
            if actual != expected:
                self._allow_for(started)
                self._compare(command, actual, expected)
            self._follow_transaction(command, expected)
            self.record(command)
            replies.append(expected)
        self._allow_for(started)
        self.comparison.replies += len(commands)
        return replies

    def record(self, step: Command) -> None:
        if self._recorded:
            self.comparison.history.append(step)

    def expect(self, command: Command, actual: Reply, expected: Reply) -> None:
        if not agree(actual, expected, self.comparison.clock_slack_ms):
            self.fail(command, show_mismatch(self.subject.name, actual, expected))

    def fail(self, command: Command, trouble: str) -> NoReturn:
        where = " (in a transaction)" if self.in_transaction else ""
        history = show_history(self.comparison.history, command)
        raise Failure(f"{show_command(command)}{where}\n{trouble}\n{history}")

    def _expect_events(self, command: Command, actual: Reply, expected: Reply) -> None:
        if actual != expected:
            mismatch = show_mismatch(self.subject.name, actual, expected)
            self.fail(command, f"  Its keyspace events differ.\n{mismatch}")

    def _allow_for(self, started: float) -> None:
        # Once for the command that sets a time, once for the one that reads it, and a rounding.
        slack_ms = 2000 * (time.monotonic() - started) + 1000
        self.comparison.clock_slack_ms = max(self.comparison.clock_slack_ms, slack_ms)

    def _read(self, server: Server, link: Connection, commands: list[Command], index: int,
              later_pushes: list[Reply]) -> Reply:
        try:
            return link.read(later_pushes)
        except OSError as error:
            trouble = server.describe(f"gave no reply: {error}")
        if commands[index + 1:]:
            trouble += "\nA later command in the pipeline may be the cause: try --pipeline 1."
        self.fail(commands[index], trouble)

    def _compare(self, command: Command, actual: Reply, expected: Reply) -> None:
        if any(is_error(reply) or is_null(reply) for reply in (actual, expected)):
            return self.expect(command, actual, expected)
        try:
            if command[0].upper() == b"EXEC" and len(items(actual)) == len(self._queued):
                for inner in zip(self._queued, items(actual), items(expected)):
                    self._compare(*inner)
                return
            normalise = self.comparison.normalisers.find(command)
            if normalise and actual != expected:
                actual, expected = normalise(actual), normalise(expected)
        except WrongShape:
            pass  # They are shown as they came.
        self.expect(command, actual, expected)

    def _follow_transaction(self, command: Command, reply: Reply) -> None:
        name = command[0].upper()
        if not self.in_transaction:
            self.in_transaction = name == b"MULTI" and reply == OK
        elif reply == QUEUED:
            self._queued.append(command)
        elif name == b"EXEC" or (name in (b"DISCARD", b"RESET") and not is_error(reply)):
            self.in_transaction = False
            self._queued = []
