"""All that a server holds, in a form that compares equal across servers."""

from contextlib import closing
from typing import Any

from harness.connection import Connection
from harness.replies import is_error, items, pairs, text
from harness.server import Server

# What depends on how a stream is laid out, or on when commands ran.
INCIDENTAL = {b"radix-tree-keys", b"radix-tree-nodes", b"recorded-first-entry-id", b"seen-time",
              b"active-time", b"iids-added", b"iids-duplicates", b"pids-tracked", b"iids-tracked"}


def contents(server: Server) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    with closing(Connection(server.port)) as link:
        for database in range(16):
            link.call("SELECT", database)
            for key in map(text, items(link.call("KEYS", "*"))):
                found[database, key] = [_value(link, key), link.call("PEXPIRETIME", key)]
        libraries = items(link.call("FUNCTION", "LIST", "WITHCODE"))
        found["libraries"] = sorted(text(items(library)[-1]) for library in libraries)
    return found


def _value(link: Connection, key: bytes) -> Any:
    match text(link.call("TYPE", key)):
        case b"string":
            return link.call("GET", key)
        case b"list":
            return link.call("LRANGE", key, 0, -1)
        case b"set":
            return set(map(text, items(link.call("SMEMBERS", key))))
        case b"zset":
            scored = pairs(link.call("ZRANGE", key, 0, -1, "WITHSCORES"))
            return [(member, float(text(score))) for member, score in scored]
        case b"hash":
            fields = sorted((text(name), value) for name, value in pairs(link.call("HGETALL", key)))
            times = link.call("HPEXPIRETIME", key, "FIELDS", len(fields), *dict(fields))
            return fields, [-1] * len(fields) if is_error(times) else times
        case b"stream":
            return _essentials(link.call("XINFO", "STREAM", key, "FULL", "COUNT", 0))
        case b"array":
            return link.call("DUMP", key)
        case b"vectorset":
            return link.call("VCARD", key)
        case other:
            raise AssertionError(f"{key!r} has the type {other!r}")


def _essentials(info: Any) -> dict[bytes, Any]:
    return {name: list(map(_essentials, value)) if name in (b"groups", b"consumers") else value
            for name, value in zip(info[::2], info[1::2]) if name not in INCIDENTAL}
