"""Small groups of keys that clients fight over, each with a sequential model.

In a request, `@` stands for the group's name, and `#` for a value that nobody else writes.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from linearizability import Model, Words

Text = str | None
# Enough elements beside those in use for a value to have many pages.
PADDING = [f"padding:{number:040}" for number in range(400)]
FIELDS = ("x", "y", "z")
# It has no blank, since requests are split at those.
SWAP = ("local\ta,b=redis.call('GET',KEYS[1]),redis.call('GET',KEYS[2]);"
        "redis.call('MSET',KEYS[1],b\tor'',KEYS[2],a\tor'');return(a)")


@dataclass(frozen=True)
class Kind:
    name: str
    setup: Words
    initial: Hashable
    requests: Sequence[str]
    model: Model


def strings(state: tuple[Text, Text], request: Words) -> tuple[Hashable, object]:
    values: dict[str, Text] = dict(zip(("@a", "@b"), state))
    reply: object = "OK"
    match request:
        case ("GET", key):
            reply = values[key]
        case ("MGET", *keys):
            reply = [values[key] for key in keys]
        case ("EXISTS", *keys):
            reply = sum(values[key] is not None for key in keys)
        case ("SET", key, value) | ("SETEX", key, _, value):
            values[key] = value
        case ("MSET", first, value, second, other):
            values |= {first: value, second: other}
        case ("GETSET", key, value):
            reply, values[key] = values[key], value
        case ("APPEND", key, value):
            values[key] = longer = (values[key] or "") + value
            reply = len(longer)
        case ("DEL", key):
            reply, values[key] = int(values[key] is not None), None
        case ("RENAME", source, _) if values[source] is None:
            reply = "ERR no such key"
        case ("RENAME", source, target):
            values |= {target: values[source], source: None}
        case ("EVAL", _, _, first, second):
            reply = values[first]
            values |= {first: values[second] or "", second: values[first] or ""}
    return tuple(values.values()), reply


def counters(state: tuple[int | None, ...], request: Words) -> tuple[Hashable, object]:
    """The fields of a hash, or the scores of a sorted set."""
    counts = dict(zip(FIELDS, state))
    reply: object
    match request:
        case ("HMGET" | "ZMSCORE", _, *fields):
            reply = [None if counts[field] is None else str(counts[field]) for field in fields]
        case ("HINCRBY", _, field, step) | ("ZINCRBY", _, step, field):
            counts[field] = (counts[field] or 0) + int(step)
            reply = counts[field] if request[0] == "HINCRBY" else str(counts[field])
        case ("HSET", _, field, value) | ("ZADD", _, value, field):
            reply, counts[field] = int(counts[field] is None), int(value)
        case ("HDEL" | "ZREM", _, field):
            reply, counts[field] = int(counts[field] is not None), None
        case ("HLEN" | "ZCARD", _):
            reply = len(PADDING) + sum(count is not None for count in state)
    return tuple(counts.values()), reply


def queue(state: tuple[str, ...], request: Words) -> tuple[Hashable, object]:
    match request:
        case ("LINDEX", _, index):
            return state, state[int(index)]
        case ("LMOVE", *_):
            return (*state[1:], state[0]), state[0]
        case ("MULTI", ";", "RPUSH", _, value, ";", "LPOP", _, ";", "EXEC"):
            return (*state[1:], value), [len(state) + 1, state[0]]
    raise ValueError(request)


def _each_field(*requests: str) -> list[str]:
    return [request.replace("?", field) for request in requests for field in FIELDS]


_PADDED = tuple(word for member in PADDING for word in (member, "1"))

STRINGS = Kind("strings", ("DEL", "@a"), (None, None), [
    "GET @a", "GET @b", "MGET @a @b", "MGET @b @a", "EXISTS @a @b", "SET @a #", "SETEX @b 9000 #",
    "MSET @a # @b #", "GETSET @b #", "APPEND @a #", "DEL @a", "DEL @b", "RENAME @a @b",
    f"EVAL {SWAP} 2 @a @b"], strings)
LIST = Kind("list", ("RPUSH", "@", *PADDING), tuple(PADDING), [
    "LINDEX @ 0", "LINDEX @ -1", "LMOVE @ @ LEFT RIGHT", "MULTI ; RPUSH @ # ; LPOP @ ; EXEC"],
    queue)
KINDS = [
    STRINGS,
    Kind("hash", ("HSET", "@", *_PADDED), (None,) * 3,
         _each_field("HMGET @ x y z", "HINCRBY @ ? 1", "HSET @ ? #", "HDEL @ ?", "HLEN @"),
         counters),
    Kind("zset", ("ZADD", "@", *reversed(_PADDED)), (None,) * 3,
         _each_field("ZMSCORE @ x y z", "ZINCRBY @ 1 ?", "ZADD @ # ?", "ZREM @ ?", "ZCARD @"),
         counters),
    LIST,
]
