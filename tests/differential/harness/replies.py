"""RESP replies as values that keep every distinction of the wire."""

from dataclasses import dataclass
from typing import Union

Command = list[bytes]


@dataclass(frozen=True)
class Scalar:
    """A status, error, null, double and so on, with the byte that starts it on the wire."""

    marker: bytes
    text: bytes


@dataclass(frozen=True)
class Aggregate:
    """A RESP3 set, push or map. A map's keys and values alternate."""

    marker: bytes
    items: list["Reply"]


@dataclass(frozen=True)
class Clock:
    """What a normaliser makes of a number that depends on when a server ran a command."""

    milliseconds: int


Reply = Union[bytes, int, Scalar, Aggregate, Clock, list["Reply"]]

OK = Scalar(b"+", b"OK")
QUEUED = Scalar(b"+", b"QUEUED")


class WrongShape(Exception):
    """A reply is not of the kind that its reader expects."""


def is_error(reply: Reply) -> bool:
    return isinstance(reply, Scalar) and reply.marker == b"-"


def is_null(reply: Reply) -> bool:
    return isinstance(reply, Scalar) and reply.marker in b"_$*"


def is_aggregate(reply: Reply) -> bool:
    return isinstance(reply, (list, Aggregate))


def items(reply: Reply) -> list[Reply]:
    if isinstance(reply, list):
        return reply
    if isinstance(reply, Aggregate):
        return reply.items
    raise WrongShape(f"{reply!r:.200} is not an aggregate")


def with_items(reply: Reply, replacement: list[Reply]) -> Reply:
    """An aggregate of the same kind as `reply`."""
    return Aggregate(reply.marker, replacement) if isinstance(reply, Aggregate) else replacement


def pairs(reply: Reply) -> list[tuple[Reply, Reply]]:
    """Reads a map, a flat array, or an array of arrays of two."""
    flat = items(reply)
    if flat and isinstance(flat[0], list):
        flat = [item for pair in flat for item in items(pair)]
    if len(flat) % 2:
        raise WrongShape(f"{reply!r:.200} does not hold pairs")
    return list(zip(flat[::2], flat[1::2]))


def text(reply: Reply) -> bytes:
    if isinstance(reply, bytes):
        return reply
    if isinstance(reply, Scalar) and reply.marker in b"+,=":
        return reply.text
    raise WrongShape(f"{reply!r:.200} is not text")


def number(reply: Reply) -> int:
    if isinstance(reply, int):
        return reply
    raise WrongShape(f"{reply!r:.200} is not an integer")
