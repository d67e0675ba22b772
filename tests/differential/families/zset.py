"""Sorted sets."""

import math
import struct

from harness.draw import Draw
from harness.family import Family
from harness.pair import Pair
from harness.pools import real
from harness.procedures import random_sample, scan_to_end
from harness.replies import Command, Reply, Scalar, is_aggregate, is_error, items, text, with_items
from harness.rules import always, mentions

family = Family("zset", dump=lambda pair, key: pair.send("ZRANGE", key, "0", "-1", "WITHSCORES"),
                needs=["set"])

# Where the stored form of a score, or the printed one, changes.
EDGE_SCORES = [2.0**bits for bits in (0, 7, 15, 23, 31, 39, 47, 52, 53, 62, 63)] + [
    10.0**power for power in (-7, -6, -4, 4, 22, 23, 25)]
# Its scores are all 0, as ranges by member require of a large set.
LEX_KEY = b"zset:3"


def score(draw: Draw) -> bytes:
    if draw.key == LEX_KEY:
        return b"0"
    if draw.chance(0.85):
        return real(draw)
    number: float = struct.unpack("d", draw.random.randbytes(8))[0]
    if draw.chance(0.7) or math.isnan(number):
        edge = draw.random.choice(EDGE_SCORES)
        number = draw.random.choice([1, -1]) * draw.random.choice(
            [edge, edge - 1, edge + 0.5, math.nextafter(edge, 0), edge * draw.random.random()])
    return repr(number or 0.0).encode()


def unsigned_zeros(reply: Reply) -> Reply:
    """Redis keeps the sign of a zero in some encodings only."""
    if is_aggregate(reply):
        return with_items(reply, [unsigned_zeros(item) for item in items(reply)])
    if reply == Scalar(b",", b"-0"):
        return Scalar(b",", b"0")
    return b"0" if reply == b"-0" else reply


def where_defined(pair: Pair, command: Command) -> None:
    """Among unequal scores, a range by member is compared only in a listpack, and whole."""
    key = command[2 if command[0].upper() == b"ZRANGESTORE" else 1]
    ends = [pair.redis.call("ZRANGE", key, end, end, "WITHSCORES") for end in ("0", "-1")]
    scores = {float(text(word)) for end in ends if not is_error(end) for word in _words(end)[1:]}
    if len(scores) <= 1 or (pair.redis.call("OBJECT", "ENCODING", key) == b"listpack"
                            and not mentions(b"LIMIT")(command)):
        pair.call(*command)


def _words(reply: Reply) -> list[Reply]:
    return [word for item in items(reply) for word in _words(item)] if is_aggregate(reply) else [
        reply]


def operands(weight: str) -> str:
    return " | ".join(["2@ #source [aggregate]"] + [
        f"1@ {count}{' source' * count} {{WEIGHTS{f' {weight}' * count} | aggregate}}"
        for count in (1, 2, 3)])


family.define(
    score=score,
    bound="6@ score | 3@ '('~score | 2@ '-inf' | 2@ '+inf' | '(-inf' | '(inf'",
    scores="3@ bound bound | '-inf' bound | bound '+inf' | '+inf' bound",
    lex="4@ '['~member | 4@ '('~member | '-' | '+' | member",
    lexes="3@ lex lex | '-' lex | lex '+' | '+' lex",
    limit="LIMIT (4@ count | index) (4@ count | -1)",
    few="LIMIT (4@ count | index) 0..5",
    conditions="{(NX | XX) | (GT | LT) | CH}",
    source="4@ key | key:set",
    weight="6@ -3..3 | float | 'inf'",
    aggregate="AGGREGATE (SUM | MIN | MAX | COUNT)",
    operands=operands("weight"),
    # Others could store a zero with a sign.
    stored_operands=operands("(1..3 | 1.1 | 'inf')"),
    timeout="9@ 0.001 | -1 | 'soon'",
)
family.forms("""
    12 ZADD key (score member)+
    6 ZADD key conditions (score member)+
    3 ZADD key conditions INCR score member
    1 ZADD key (NX | XX | GT | LT | CH | INCR)+ (score member)+
    4 ZINCRBY key score member
    4 ZREM key member+
    2 ZCARD key
    3 ZSCORE key member
    2 ZMSCORE key member+
    5 (ZRANK | ZREVRANK) key member [WITHSCORE]
    4 ZCOUNT key scores
    3 ZLEXCOUNT key lexes
    3 ZRANGE key scores BYSCORE few {REV | WITHSCORES}
    2 ZRANGE key lexes BYLEX few [REV]
    2 ZRANDMEMBER key [count [WITHSCORES]]
    1 ZRANDMEMBER key -9..9 [WITHSCORES]
    3 (ZPOPMIN | ZPOPMAX) key [0..3]
    2 ZMPOP #key (MIN | MAX) [COUNT 0..3]
    1 ZREMRANGEBYRANK key 0..3 0..5
""")
family.forms("""
    1 (BZPOPMIN | BZPOPMAX) key+ timeout
    1 BZMPOP timeout #key (MIN | MAX) [COUNT 0..3]
""", mangle=False)
family.forms("""
    4 ZRANGE key index index {REV | WITHSCORES}
    2 ZREVRANGE key index index [WITHSCORES]
    3 ZRANGE key scores BYSCORE {REV | WITHSCORES | limit}
    2 ZRANGE key lexes BYLEX {REV | limit}
    1 ZRANGE key index index (BYSCORE | BYLEX | REV | WITHSCORES | limit)+
    3 (ZRANGEBYSCORE | ZREVRANGEBYSCORE) key scores {WITHSCORES | limit}
    3 (ZRANGEBYLEX | ZREVRANGEBYLEX) key lexes [limit]
    1 ZSCAN key 0 {MATCH pattern | COUNT count}
    4 (ZUNION | ZINTER) operands [4@ WITHSCORES]
    2 ZDIFF #source [WITHSCORES]
    1 ZDIFF 7 key source source source source source source WITHSCORES
    2 ZINTERCARD #source [LIMIT count]
    1 (ZUNIONSTORE | ZINTERSTORE) 'stored:0' stored_operands; ZSCAN 'stored:0' 0
    1 ZRANGESTORE 'stored:0' key index index; OBJECT ENCODING 'stored:0'; ZSCAN 'stored:0' 0
""", whole=True)
family.forms("""
    1 (ZPOPMIN | ZPOPMAX) key count
    1 ZMPOP #key (MIN | MAX) COUNT count
    1 ZREMRANGEBYRANK key index index
    1 ZREMRANGEBYSCORE key scores
    1 ZREMRANGEBYLEX key lexes
    1 ZRANGESTORE key key (index index | scores BYSCORE [limit] | lexes BYLEX [limit]) [REV]
    2 (ZUNIONSTORE | ZINTERSTORE) key stored_operands
    1 ZDIFFSTORE key #source
""", destroys=True, whole=True)
family.growth("ZADD key (score member)*")
family.shrinkage("""
    6 ZREM key member*
    1 (ZPOPMIN | ZPOPMAX) key bulk
    1 ZREMRANGEBYRANK key 20 bulk
""")
family.normalise("""ZADD ZINCRBY ZSCORE ZMSCORE ZRANK ZREVRANK ZRANGE ZREVRANGE ZRANGEBYSCORE
    ZREVRANGEBYSCORE ZPOPMIN ZPOPMAX BZPOPMIN BZPOPMAX ZMPOP BZMPOP ZUNION ZINTER ZDIFF""",
                 unsigned_zeros)
family.procedure("ZRANGEBYLEX ZREVRANGEBYLEX ZLEXCOUNT ZREMRANGEBYLEX", where_defined,
                 when=lambda command: len(command) > 3)
family.procedure("ZRANGE ZRANGESTORE", where_defined,
                 when=lambda command: len(command) > 3 and mentions(b"BYLEX")(command))
family.procedure("ZSCAN", scan_to_end(2, paired=always))
family.procedure("ZRANDMEMBER", random_sample(
    lambda command: [b"ZRANGE", command[1], b"0", b"-1", *command[3:]],
    paired=lambda command: len(command) > 3))
