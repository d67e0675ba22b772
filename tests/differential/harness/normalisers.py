"""Functions that take from a reply whatever two right servers may answer differently."""

from collections.abc import Callable

from .replies import Clock, Reply, is_aggregate, items, pairs, with_items

Normaliser = Callable[[Reply], Reply]

# The absolute times that commands name lie in this day, which no relative time reaches.
FIXED_TIMES_MS = range(4_102_444_800_000, 4_102_531_200_000)


def unordered(reply: Reply) -> Reply:
    return with_items(reply, sorted(items(reply), key=repr))


def unordered_pairs(reply: Reply) -> Reply:
    """For a map, or an array in which names and values alternate."""
    if any(isinstance(item, list) for item in items(reply)[:1]):
        return unordered(reply)
    return with_items(reply, [item for pair in sorted(pairs(reply), key=repr) for item in pair])


def _clock(reply: Reply, unit_ms: int) -> Reply:
    if is_aggregate(reply):
        return with_items(reply, [_clock(item, unit_ms) for item in items(reply)])
    if isinstance(reply, int) and reply >= 0 and reply * unit_ms not in FIXED_TIMES_MS:
        return Clock(reply * unit_ms)
    return reply


def clock_seconds(reply: Reply) -> Reply:
    """Lets each integer differ as the servers' clocks do. Negative codes stay exact."""
    return _clock(reply, 1000)


def clock_milliseconds(reply: Reply) -> Reply:
    return _clock(reply, 1)


def ignored(_: Reply) -> Reply:
    return b"(ignored)"


def timeless_encoding(reply: Reply) -> Reply:
    """Leaves out how a string was made, and how a list came to be split into nodes."""
    if reply == b"quicklist":
        return b"listpack"
    return b"(a string's)" if reply in (b"int", b"embstr", b"raw") else reply


def each(normalise: Normaliser) -> Normaliser:
    return lambda reply: with_items(reply, [normalise(item) for item in items(reply)])


def at(index: int, normalise: Normaliser) -> Normaliser:
    """Applies to one item of an aggregate, if it has that many."""
    return lambda reply: with_items(reply, [
        normalise(item) if place == index else item for place, item in enumerate(items(reply))])


def fields(by_name: dict[bytes, Normaliser]) -> Normaliser:
    """Applies to the named values of a map, or of an array that stands for one."""
    return lambda reply: with_items(reply, [
        item for name, value in pairs(reply) for item in (
            name, by_name[name](value) if isinstance(name, bytes) and name in by_name else value)])


def agree(left: Reply, right: Reply, slack_ms: float) -> bool:
    if left == right:
        return True
    if isinstance(left, Clock) and isinstance(right, Clock):
        return abs(left.milliseconds - right.milliseconds) <= slack_ms
    return (is_aggregate(left) and is_aggregate(right)
            and with_items(left, []) == with_items(right, [])
            and len(items(left)) == len(items(right))
            and all(agree(*both, slack_ms) for both in zip(items(left), items(right))))
