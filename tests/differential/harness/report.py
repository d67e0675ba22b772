"""Puts commands and replies into words, in redis-cli's quoting."""

import re
from collections.abc import Sequence

from .replies import Aggregate, Clock, Command, Reply, Scalar, is_aggregate, items

WORD_BYTES_SHOWN = 70
ITEMS_SHOWN = 24
COMMANDS_SHOWN = 30
KEY_NAME = re.compile(rb"[a-z_]+:\w")
TOUCH_EVERY_KEY = {b"FLUSHALL", b"FLUSHDB", b"SWAPDB", b"SELECT"}


def _quoted(word: bytes) -> str:
    shown = re.sub(rb'[^ !#-\[\]-~]', lambda byte: b"\\x%02x" % byte[0][0], word[:WORD_BYTES_SHOWN])
    return f'"{shown.decode()}"' + (f"...({len(word)} bytes)" if word[WORD_BYTES_SHOWN:] else "")


def _abridged(shown: list[str], count: int) -> str:
    return " ".join(shown) + (f" ...({count} in all)" if count > len(shown) else "")


def show_command(command: Command) -> str:
    shown = [word.decode() if re.fullmatch(rb"[!#-&(-~]{1,70}", word) else _quoted(word)
             for word in command[:ITEMS_SHOWN]]
    return _abridged(shown, len(command))


def show_reply(reply: Reply) -> str:
    if isinstance(reply, bytes):
        return _quoted(reply)
    if isinstance(reply, int):
        return f":{reply}"
    if isinstance(reply, Scalar):
        return repr(reply.marker + reply.text)[2:-1][:1000]
    if isinstance(reply, Clock):
        return f"(about {reply.milliseconds} ms)"
    marker = reply.marker.decode() if isinstance(reply, Aggregate) else ""
    shown = [show_reply(item) for item in items(reply)[:ITEMS_SHOWN]]
    return f"{marker}[{_abridged(shown, len(items(reply)))}]"


def _first_difference(actual: Reply, expected: Reply, path: str = "") -> str:
    if is_aggregate(actual) and is_aggregate(expected):
        for index, (left, right) in enumerate(zip(items(actual), items(expected))):
            if left != right and not (isinstance(left, Clock) and isinstance(right, Clock)):
                return _first_difference(left, right, f"{path}[{index}]")
    elif isinstance(actual, bytes) and isinstance(expected, bytes):
        start = next((index for index, both in enumerate(zip(actual, expected))
                      if both[0] != both[1]), min(len(actual), len(expected)))
        if start >= WORD_BYTES_SHOWN:
            actual, expected, path = actual[start:], expected[start:], f"{path}[byte {start}:]"
    return path and f"\n  at {path}: {show_reply(actual)}, not {show_reply(expected)}"


def show_mismatch(name: str, actual: Reply, expected: Reply) -> str:
    return (f"  {name}: {show_reply(actual)}\n  Redis: {show_reply(expected)}"
            + _first_difference(actual, expected))


def show_history(history: Sequence[Command], command: Command) -> str:
    """The last commands that named a key of `command`, and the events among them."""
    keys = set(filter(KEY_NAME.match, command[1:])) or set(command[1:2])
    lines: list[str] = []
    for earlier in reversed(history):
        name = earlier[0].upper()
        if name.startswith(b"!") or name in TOUCH_EVERY_KEY or not keys.isdisjoint(earlier[1:]):
            line = show_command(earlier)
            if not (name.startswith(b"!") and lines[-1:] == [line]):
                lines.append(line)
            if len(lines) == COMMANDS_SHOWN:
                break
    return "\n  ".join(["Before it, oldest first:", *reversed(lines)])
