"""Hashes, and the expiry of their fields."""

from harness.family import Family
from harness.normalisers import (clock_milliseconds, clock_seconds, timeless_encoding, unordered,
                                 unordered_pairs)
from harness.pair import Pair
from harness.procedures import random_sample, scan_to_end
from harness.replies import Command, Reply, items, text
from harness.rules import mentions

# It is made afresh by each form that uses it, so its order and encoding are compared exactly.
FRESH_KEY = b"fresh:0"


def dump(pair: Pair, key: bytes) -> None:
    pair.send("HGETALL", key)
    names = sorted(map(text, items(pair.call("HKEYS", key))))
    pair.send("HLEN", key)
    pair.send("HPEXPIRETIME", key, "FIELDS", len(names), *names)


def any_listpack(reply: Reply) -> Reply:
    """Redis says listpackex even after a command that changed no field's expiry."""
    return b"listpack" if reply == b"listpackex" else timeless_encoding(reply)


def list_in_order(pair: Pair, command: Command) -> None:
    if pair.redis.call("OBJECT", "ENCODING", FRESH_KEY) == b"hashtable":
        return pair.send(*command)
    pair.expect(command, pair.spillway.call(*command), pair.redis.call(*command))


def population(command: Command) -> Command:
    return [b"HGETALL" if mentions(b"WITHVALUES")(command) else b"HKEYS", command[1]]


family = Family("hash", dump=dump)

family.define(
    # Spillway escapes a value that starts with this byte.
    marked=lambda draw: b"\xc1" + draw.random.randbytes(draw.random.choice([0, 5, 6, 7])),
    content="12@ value | 3@ integer | 2@ float | marked",
    fields="FIELDS #member",
    pairs="FIELDS #(member content)",
    condition="NX | XX | GT | LT",
    expiry="EX seconds | PX milliseconds | EXAT unix_seconds | PXAT unix_milliseconds",
    # A time that has passed makes Redis convert the hash for values that it then drops.
    future="EX 1000000 | PX 2000000000 | EXAT 4102444801 | PXAT 4102444800000",
    letter="'a' | 'b' | 'c' | 'd' | 'e' | 'f'",
    moment="4102444800000..4102444800002",
    edge="70368744177 | 70368744178 | 70368744177663 | 70368744177664",
    loose="3@ FIELDS | 2@ FIELDS 1 'a' | FIELDS integer | 'a' | condition | EX | PERSIST | KEEPTTL"
          " | FNX | FXX | PXAT moment",
)
family.forms("""
    8 HSET key (member content)+
    1 HMSET key (member content)+
    2 HSETNX key member content
    4 HGET key member
    2 HMGET key member+
    1 HEXISTS key member
    1 HSTRLEN key member
    2 HLEN key
    3 HDEL key member+
    3 HINCRBY key member integer
    3 HINCRBYFLOAT key member float
    1 HRANDFIELD key
    2 HEXPIRE key seconds [condition] fields
    2 HPEXPIRE key milliseconds [condition] fields
    2 HEXPIREAT key unix_seconds [condition] fields [condition]
    3 HPEXPIREAT key unix_milliseconds [condition] fields
    1 (HEXPIREAT | HPEXPIREAT) 'missing:0' edge fields
    2 HPERSIST key fields
    5 (HTTL | HPTTL | HEXPIRETIME | HPEXPIRETIME) key fields
    2 HGETDEL key fields
    3 HGETEX key [4@ expiry | PERSIST] fields
    1 HGETEX key fields (expiry | PERSIST)
    4 HSETEX key {(FNX | FXX) | (3@ future | KEEPTTL)} pairs
    1 HSETEX key FIELDS #(letter 0..9) {(FNX | FXX) | expiry}
    1 HPEXPIREAT key moment loose+ [loose+]
    1 (HGETEX | HSETEX) key loose+ [loose+]
""")
# Redis counts an overdue field until a command meets it.
family.forms("HSETEX key PX 1 FIELDS 1 'brief' 1; !sleep 3; HGET same_key 'brief'", mangle=False,
             multi=False)
family.forms("""
    2 HGETALL key
    1 HKEYS key
    1 HVALS key
    2 HRANDFIELD key (3@ count | '-'~(1..20)) [WITHVALUES]
    2 HSCAN key (20@ 0 | 'abc') {MATCH pattern | COUNT count | NOVALUES}
""", whole=True)
family.define(
    change="""2@ HSET 'fresh:0' letter 0..9 | HDEL 'fresh:0' letter | HINCRBY 'fresh:0' letter 1
        | 3@ HPEXPIREAT 'fresh:0' moment FIELDS #letter | HPERSIST 'fresh:0' FIELDS #letter
        | HSETEX 'fresh:0' [KEEPTTL | PXAT moment] FIELDS #(letter 0..9)""",
)
family.forms("; ".join(["2 HSET 'fresh:0' (letter 0..9)+", "OBJECT ENCODING 'fresh:0'",
                        *["change"] * 5, "HGETALL 'fresh:0'", "DEL 'fresh:0'"]), mangle=False)
family.growth("""
    4 HSET key (member value)*
    1 HSET key member value; HPEXPIREAT same_key moment FIELDS #member
    1 HSETEX key PXAT moment FIELDS #(member value)
""")
family.shrinkage("""
    4 HDEL key member*
    1 HGETDEL key FIELDS #member
""")

family.normalise("HGETALL", unordered_pairs)
family.normalise("HKEYS HVALS", unordered)
family.normalise("HTTL HEXPIRETIME", clock_seconds)
family.normalise("HPTTL HPEXPIRETIME", clock_milliseconds)
family.normalise("OBJECT|ENCODING", any_listpack, when=lambda command: FRESH_KEY not in command)
family.procedure("HGETALL", list_in_order, when=mentions(FRESH_KEY))
family.procedure("HSCAN", scan_to_end(2, paired=lambda command: not mentions(b"NOVALUES")(command)))
family.procedure("HRANDFIELD", random_sample(population, paired=mentions(b"WITHVALUES")))
