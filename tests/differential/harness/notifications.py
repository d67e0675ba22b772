"""Keyspace notifications. In RESP3 a connection hears those of each command after its reply."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .connection import Connection, encode
from .replies import Command, Reply, items, text

EVERY_LETTER = "AKEnmocSTIV"

# Redis looks up their keys more often than Spillway does, or in an order of its own.
LOOSE_MISSES = {b"XREAD", b"SORT", b"SORT_RO"}


def subscribe(link: Connection) -> None:
    """Keys then expire only when a command meets them, so each event has a command."""
    link.send(encode([b"PSUBSCRIBE", b"__*"]))
    link.call("CONFIG", "SET", "notify-keyspace-events", EVERY_LETTER)
    link.call("DEBUG", "SET-ACTIVE-EXPIRE", 0)


@dataclass
class Heard:
    """What each server has pushed after its reply to one command."""

    command: Command
    # All that may have caused them: the commands of a transaction, and the next one if it blocked.
    ran: list[Command]
    actual: list[Reply] = field(default_factory=list)
    expected: list[Reply] = field(default_factory=list)

    def check(self, expect: Callable[[Command, Reply, Reply], None]) -> None:
        if self.actual != self.expected:
            expect(self.command, self._normalised(self.actual), self._normalised(self.expected))

    def _normalised(self, pushes: list[Reply]) -> Reply:
        events = [b" ".join(map(text, items(push)[2:])) for push in pushes]
        deletions = [event for event in events if event.endswith(b" del")]
        if deletions and self.command[0] == b"HGET":
            # Redis announces nothing else if the field that it finds overdue was the last.
            return [*deletions]
        if LOOSE_MISSES.isdisjoint(command[0].upper() for command in self.ran):
            return [*events]
        misses = {event for event in events if b"keymiss" in event}
        return [*sorted(misses), *(event for event in events if event not in misses)]
