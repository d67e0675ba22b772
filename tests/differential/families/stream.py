"""Streams and their consumer groups."""

from weakref import WeakKeyDictionary

from harness.draw import Draw
from harness.family import Family
from harness.normalisers import Normaliser, at, clock_milliseconds, each, fields, ignored
from harness.pair import Pair
from harness.procedures import generated_id
from harness.replies import Reply, is_aggregate, items

# IDs lie ahead of the clock, so that `*` follows the last one and no idempotent ID expires.
FIRST_MS = 4_000_000_000_000
MAX = b"%d" % (2**64 - 1)
ODD_IDS = [b"", b"0", b"0-0", b"0-1", b"1-", b"-1", b"1-2-3", b"x", b"1--1", b" 1", b"+1-01", b"-",
           b"+", b"(", b"1-*", b"1\x00x", b"%d" % 2**64, b"1" * 128, MAX, MAX + b"-" + MAX]

# How many IDs each key has been offered in this run.
offered: WeakKeyDictionary[Draw, dict[bytes, int]] = WeakKeyDictionary()


def numbered_id(number: int) -> bytes:
    return b"%d-%d" % (FIRST_MS + number // 3 * 50, number % 3 * 200)


def new_id(draw: Draw) -> bytes:
    counts = offered.setdefault(draw, {})
    counts[draw.key] = counts.get(draw.key, 0) + 1
    draw.elements += 1
    return numbered_id(counts[draw.key])


def old_id(draw: Draw) -> bytes:
    if draw.chance(0.02):
        return draw.pick(ODD_IDS)
    last = offered.get(draw, {}).get(draw.key, 0)
    crowd = draw.crowds.get(draw.key)
    reach = draw.random.choice([3, 10, 30, crowd.size if crowd else 10])
    chosen = numbered_id(max(last + 1 - draw.random.randint(0, reach), 0))
    return chosen.split(b"-")[0] if draw.chance(0.1) else chosen


def shorter(draw: Draw) -> bytes:
    """A length that falls as a burst shrinks its key."""
    crowd = draw.crowds.get(draw.key)
    draw.bulk()
    return b"%d" % draw.random.randint(0, crowd.size if crowd else 30)


def dump(pair: Pair, key: bytes) -> None:
    pair.send("XINFO", "STREAM", key, "FULL", "COUNT", 0)


def is_set(reply: Reply) -> Reply:
    return reply == -1


def when_listed(normalise: Normaliser) -> Normaliser:
    return lambda reply: normalise(reply) if is_aggregate(reply) else reply


def per_stream(normalise: Normaliser) -> Normaliser:
    """For the entries in XREADGROUP's reply, which is an array of pairs or a map."""
    return lambda reply: each(at(1, normalise) if isinstance(reply, list)
                              else when_listed(normalise))(reply)


def summary_or_list(reply: Reply) -> Reply:
    is_summary = any(isinstance(item, int) for item in items(reply))
    return reply if is_summary else each(at(2, clock_milliseconds))(reply)


family = Family("stream", dump=dump)
family.define(
    new_id=new_id,
    id=old_id,
    odd_id=lambda draw: draw.pick(ODD_IDS[:-2]),
    shorter=shorter,
    # Around the size whose listpack form changed in Redis 8.8.
    disputed=lambda draw: b"d" * draw.random.randint(16377, 16379),
    group="12@ 'g' | 4@ 'h' | 'g\x00' | ''",
    consumer="3@ 'ann' | 3@ 'bob' | 'cy' | ''",
    entry="6@ 'f' value | 2@ 'f' value 'n' integer | (member value)+",
    start="3@ '-' | 3@ id | '('~id",
    end="3@ '+' | 3@ id | '('~id",
    references="KEEPREF | DELREF | 2@ ACKED",
    exact="MAXLEN ['='] (5..60 | count) | MINID ['='] id",
    rough="(MAXLEN '~' (0..200 | count) | MINID '~' id) [LIMIT (count | 50..300)]",
    trim="exact | 2@ rough",
    idle="4@ 0 | 50000 | 1000000000 | 9223372036854775807 | -1",
    token="IDMP ('p' | 'q') 0..9 | IDMPAUTO ('p' | 'q')",
    claim_option="IDLE (100000 | -5) | TIME (0..3 | -1) | RETRYCOUNT integer | FORCE | JUSTID",
)
family.forms("""
    24 XADD key [NOMKSTREAM] new_id entry
    1 XADD key (odd_id entry | new_id 'f' disputed)
    2 XADD key new_id entry; XADD same_key '*' entry
    1 XADD key 4000000000000~'-*' entry
    4 XADD key new_id entry; XADD same_key token '*' ('f' 0..3 | 'f' 1 'n' 2 | 'n' 2 'f' 1)
    1 XADD key (token | IDMP '' 1 | IDMP 'p' '' | IDMPAUTO '') [token] 5 entry
    1 XADD 'fresh:1' '*' entry; XADD 'fresh:1' '*' entry; DEL 'fresh:1'
    1 XCFGSET key {IDMP-DURATION (100 | 200 | integer) | IDMP-MAXSIZE (2..5 | integer)}
    2 XLEN key
    3 XRANGE key start end COUNT count
    3 XREVRANGE key end start COUNT count
    2 XREAD COUNT 1..5 STREAMS key (4@ id | '$' | '+' | '>')
    2 XREAD COUNT 1..5 [BLOCK (1 | -1 | 'x')] STREAMS key key (id | '+') (id | '$')
    1 XREAD (NOACK | CLAIM 1 | GROUP 'g' 'ann') STREAMS key id
    3 XDEL key id+
    3 XDELEX key [references] IDS #id [references]
    1 XSETID key (id | new_id) {ENTRIESADDED (integer | 100000) | MAXDELETEDID id}
    8 XGROUP CREATE key group (0 | id | '$') {MKSTREAM | ENTRIESREAD (0 | -1 | -2)}
    2 XGROUP SETID key group (0 | id | '$' | '-') [ENTRIESREAD (0 | -1 | 'x')]
    1 XGROUP CREATECONSUMER key group consumer
    10 XREADGROUP GROUP group consumer COUNT 1..9 {NOACK | CLAIM idle} STREAMS key '>'
    6 XREADGROUP GROUP group consumer COUNT 1..200 STREAMS key '>'
    3 XREADGROUP GROUP group consumer COUNT 1..9 [CLAIM 0] STREAMS key (0 | 4@ id | '$' | '+')
    2 XREADGROUP GROUP group consumer COUNT 1..3 [BLOCK 1] STREAMS key key ('>' | 0) '>'
    4 XACK key group id+
    3 XACKDEL key group [references] IDS #id
    4 XNACK key group (SILENT | FAIL | FATAL) [FORCE] IDS #id {RETRYCOUNT integer | FORCE}
    5 XCLAIM key group consumer idle id+ {claim_option | claim_option | LASTID id}
    4 XAUTOCLAIM key group consumer idle start {COUNT (1..3 | count) | JUSTID}
    2 XPENDING key group
    4 XPENDING key group [IDLE idle] start end count [consumer]
    3 XINFO STREAM key [FULL [COUNT (1..3 | -1 | 'x')]]
    4 XINFO GROUPS key
    2 XINFO CONSUMERS key group
    2 XTRIM key [references] (MAXLEN '~' shorter | MINID '~' id) LIMIT 100..200
""")
family.forms("2 XIDMPRECORD key ('p' | 'q' | '') (6@ 0..9 | '') id", mangle=False)
family.forms("""
    XRANGE key start end
    XREVRANGE key end start
    XREAD STREAMS key id
    XREADGROUP GROUP group consumer [CLAIM idle] STREAMS key ('>' | 0)
    XINFO STREAM key FULL COUNT 0
""", whole=True)
family.forms("""
    3 XADD key {references | trim | NOMKSTREAM} new_id entry
    1 XADD key new_id entry; XADD same_key token MAXLEN 0..9 '*' entry
    2 XTRIM key {references | trim}
    1 XGROUP DESTROY key group
    1 XGROUP DELCONSUMER key group consumer
""", destroys=True)
family.growth("XADD key new_id (9@ 'f' member | 'g' member)")
family.shrinkage("""
    2 XTRIM key [references] MAXLEN ['~'] shorter
    1 XDEL key id*
""")
family.procedure("XADD", generated_id, when=lambda command: command[1:3] == [b"fresh:1", b"*"])

# Neither a consumer's times nor the count of retries is logged, and the tree is not a radix tree.
consumer_in_full = fields({b"seen-time": ignored, b"active-time": ignored,
                           b"pending": each(at(1, clock_milliseconds))})
group_in_full = fields({b"pending": each(at(2, clock_milliseconds)),
                        b"consumers": each(consumer_in_full)})
family.normalise("XINFO|STREAM", fields({
    b"radix-tree-nodes": ignored, b"iids-duplicates": ignored,
    b"groups": when_listed(each(group_in_full))}))
family.normalise("XINFO|CONSUMERS", each(fields({b"idle": ignored, b"inactive": is_set})))
family.normalise("XPENDING", summary_or_list)
family.normalise("XREADGROUP", per_stream(each(at(2, clock_milliseconds))))
