"""Procedures for commands whose replies are random, or depend on a cursor."""

import time
from collections.abc import Callable

from .pair import Pair, Procedure
from .replies import Command, Reply, is_aggregate, is_error, is_null, items, pairs, text, with_items
from .report import show_reply
from .rules import Condition

SCAN_CALLS_MAX = 100_000
SCRATCH_KEY = b"differential-scratch"
CLOCK_LAG_MS = 100


def outline(reply: Reply) -> Reply:
    """The kinds and lengths of a reply, without its strings and doubles."""
    if is_aggregate(reply):
        return with_items(reply, [outline(item) for item in items(reply)])
    if isinstance(reply, int) or is_error(reply) or is_null(reply):
        return reply
    return type(reply).__name__.encode()


def _elements(reply: Reply, paired: bool) -> list[tuple[bytes, ...]]:
    if paired:
        return [(text(name), text(value)) for name, value in pairs(reply)]
    return [(text(item),) for item in (items(reply) if is_aggregate(reply) else [reply])]


def scan_to_end(cursor_index: int, paired: Condition = lambda _: False) -> Procedure:
    """Walks each server's cursor to its end, and compares the sets of what they returned."""
    def walk(pair: Pair, command: Command, call: Callable[..., Reply]) -> Reply:
        words = list(command)
        found: set[tuple[bytes, ...]] = set()
        for _ in range(SCAN_CALLS_MAX):
            reply = call(*words)
            if is_error(reply):
                return reply
            cursor, batch = items(reply)
            found.update(_elements(batch, paired(command)))
            if cursor == b"0":
                # Where another cursor than 0 starts is each server's own affair.
                from_start = command[cursor_index] == b"0"
                return [list(element) for element in sorted(found) if from_start]
            words[cursor_index] = text(cursor)
        pair.fail(command, f"  The cursor has not ended after {SCAN_CALLS_MAX} calls.")

    return lambda pair, command: pair.expect(
        command, walk(pair, command, pair.spillway.call), walk(pair, command, pair.redis.call))


def random_sample(population: Callable[[Command], Command],
                  paired: Condition = lambda _: False) -> Procedure:
    """For a read such as `SRANDMEMBER key [count]`. Redis's reply to `population` lists all that
    may be returned. The reply must be as long as Redis's, and repeat only if the count is negative.
    """
    def procedure(pair: Pair, command: Command) -> None:
        actual, expected = pair.spillway.call(*command), pair.redis.call(*command)
        if outline(actual) != outline(expected):
            pair.expect(command, actual, expected)
        if is_error(actual) or is_null(actual):
            return
        chosen = _elements(actual, paired(command))
        allowed = _elements(pair.redis.call(*population(command)), paired(command))
        if not set(chosen) <= set(allowed):
            pair.fail(command, f"  {show_reply(actual)} has what the key does not hold.")
        if len(set(chosen)) < len(chosen) and not command[2].startswith(b"-"):
            pair.fail(command, f"  {show_reply(actual)} repeats itself.")

    return procedure


def random_removal(pair: Pair, command: Command) -> None:
    """For SPOP. Redis removes the members that Spillway chose."""
    actual = pair.spillway.call(*command)
    if is_error(actual) or is_null(actual) or not _elements(actual, False):
        return pair.expect(command, actual, pair.redis.call(*command))
    # What Redis would have answered, it shows on a copy.
    pair.redis.call("COPY", command[1], SCRATCH_KEY)
    expected = pair.redis.call(command[0], SCRATCH_KEY, *command[2:])
    pair.redis.call("DEL", SCRATCH_KEY)
    if outline(actual) != outline(expected):
        pair.expect(command, actual, expected)
    chosen = [member for member, in _elements(actual, False)]
    if pair.redis.call("SREM", command[1], *chosen) != len(chosen):
        pair.fail(command, f"  {show_reply(actual)} repeats, or has what the key did not hold.")


def generated_id(pair: Pair, command: Command) -> None:
    """For XADD with `*`. Redis is given the ID that Spillway chose, and refuses one too low."""
    started_ms = int(time.time() * 1000)
    actual = pair.spillway.call(*command)
    if not isinstance(actual, bytes):
        return pair.expect(command, actual, pair.redis.call(*command))
    stream = pair.redis.call("XINFO", "STREAM", command[1])
    last_id = b"0-0" if is_error(stream) else next(
        text(value) for name, value in pairs(stream) if name == b"last-generated-id")
    last_ms, last_sequence = map(int, last_id.split(b"-"))
    successor = divmod((last_ms << 64) + last_sequence + 1, 1 << 64)
    allowed = {b"%d-%d" % max((now_ms, 0), successor)
               for now_ms in range(started_ms - CLOCK_LAG_MS, int(time.time() * 1000) + 1)}
    if actual not in allowed:
        pair.fail(command, f"  {show_reply(actual)} follows neither the clock nor {last_id!r}.")
    star = command.index(b"*", 2)
    pair.expect(command, actual, pair.redis.call(*command[:star], actual, *command[star + 1:]))
