"""Checks that replicas hold what their primary holds, in terms that every version shares."""

import re

from harness import Failure
from harness.connection import Connection
from harness.replies import Reply, is_error, items, pairs, text

from .node import Node, until

Contents = dict[tuple[str, bytes], object]

COUNTS_AGREE = """
redis.call('select', ARGV[1])
for _, key in ipairs(redis.call('keys', '*')) do
  local is_hash = redis.call('type', key).ok == 'hash'
  if is_hash and redis.call('hlen', key) ~= #redis.call('hkeys', key) then return 0 end
end
return 1
"""


def named(reply: Reply) -> dict[bytes, Reply]:
    return {text(name): value for name, value in pairs(reply)}


def _hash(link: Connection, key: bytes) -> object:
    fields = sorted(named(link.call("HGETALL", key)).items())
    reply = link.call("HPEXPIRETIME", key, "FIELDS", len(fields), *(name for name, _ in fields))
    return fields, [-1] * len(fields) if is_error(reply) else reply


def _stream(link: Connection, key: bytes) -> object:
    """Redis replicates neither a consumer's times, nor what reading its history changes."""
    stream = named(link.call("XINFO", "STREAM", key, "FULL", "COUNT", 0))
    groups = [(group[b"name"], group[b"last-delivered-id"],
               [items(entry)[:2] for entry in items(group[b"pending"])])
              for group in map(named, items(stream[b"groups"]))]
    return stream[b"last-generated-id"], stream[b"entries-added"], groups, stream[b"entries"]


def _value(link: Connection, key: bytes) -> object:
    match text(link.call("TYPE", key)):
        case b"string":
            return link.call("GET", key)
        case b"list":
            return link.call("LRANGE", key, 0, -1)
        case b"set":
            return sorted(map(text, items(link.call("SMEMBERS", key))))
        case b"zset":
            members = pairs(link.call("ZRANGE", key, 0, -1, "WITHSCORES"))
            return [(member, float(text(score))) for member, score in members]
        case b"hash":
            return _hash(link, key)
        case b"stream":
            return _stream(link, key)
    return link.call("DUMP", key)


def _databases(node: Node) -> list[str]:
    return [name[2:] for name in node.info() if re.fullmatch(r"db\d+", name)]


def contents(node: Node) -> Contents:
    found: Contents = {}
    with node.connect() as link:
        for index in _databases(node):
            link.call("SELECT", index)
            for key in map(text, items(link.call("KEYS", "*"))):
                found[index, key] = link.call("PEXPIRETIME", key), _value(link, key)
        for library in map(named, items(link.call("FUNCTION", "LIST", "WITHCODE"))):
            found["functions", text(library[b"library_name"])] = library[b"library_code"]
    return found


def _difference(actual: object, expected: object) -> str:
    left, right = repr(actual), repr(expected)
    place = next((index for index, both in enumerate(zip(left, right)) if both[0] != both[1]), 0)
    start = max(place - 200, 0)
    return f"  it has   {left[start:place + 200]}\n  expected {right[start:place + 200]}"


def expect_contents(node: Node, expected: Contents) -> None:
    actual = contents(node)
    for key in sorted(actual.keys() | expected.keys()):
        if actual.get(key) != expected.get(key):
            raise Failure(f"{node.name} differs in {key}:\n"
                          + _difference(actual.get(key), expected.get(key)))


def expect_copies(primary: Node, *replicas: Node) -> None:
    def is_tidy() -> bool:
        """Redis hides a hash's overdue fields, and has them deleted some time later."""
        return all(primary.call("EVAL", COUNTS_AGREE, 0, index) == 1
                   for index in _databases(primary))

    until("the primary has deleted what is overdue", is_tidy)
    expected = contents(primary)
    for replica in replicas:
        replica.catch_up(primary)
        expect_contents(replica, expected)
