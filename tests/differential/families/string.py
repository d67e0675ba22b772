"""Strings and counters."""

from harness.draw import Draw
from harness.family import Family
from harness.pair import Pair

family = Family("string", dump=lambda pair, key: pair.send("GET", key))


def chunk(draw: Draw) -> bytes:
    crowd = draw.crowds.get(draw.key)
    return draw.random.randbytes(draw.bulk() * max(crowd.padding_bytes if crowd else 0, 8))


def offset(draw: Draw) -> bytes:
    crowd = draw.crowds.get(draw.key)
    is_large = crowd and draw.key == draw.focus
    reach = crowd.size * max(crowd.padding_bytes, 8) if crowd and is_large else 50
    return b"%d" % draw.random.randint(0, reach)


def huge(draw: Draw) -> bytes:
    """About as long as an assigned string may be without chunks."""
    size = 2**20 + draw.random.choice([0, 1, 5000])
    return draw.random.randbytes(3000).ljust(size - 3000, b"\x00") + draw.random.randbytes(3000)


def delete_by_digest(pair: Pair, command: list[bytes]) -> None:
    digest = pair.call("DIGEST", command[1])
    pair.call(*command[:3], digest if isinstance(digest, bytes) else b"0" * 16)


family.define(
    chunk=chunk,
    offset=offset,
    huge=huge,
    position="3@ index | offset | '-'~offset",
    content="6@ value | integer | float",
    expiry="EX seconds | PX milliseconds | EXAT unix_seconds | PXAT unix_milliseconds",
    # Redis's MSETEX keeps an overdue key, and counts it in DBSIZE.
    future="EX seconds | PX milliseconds | PXAT 4102444800001",
    digest="0123456789abcdef | 2d06800538d394c2 | 2D06800538D394C2",
    comparison="(IFEQ | IFNE) value",
    digest_comparison="(IFDEQ | IFDNE) (4@ digest | 123)",
    text="('a' | 'b' | 'ab' | 'cab' | 'bca' | '')~(0..999)~('abc' | 'ba' | '')~(0..99)",
)
family.forms("""
    6 GET key
    2 MGET key+
    2 STRLEN key
    4 (3@ GETRANGE | SUBSTR) key position position
    3 APPEND key value
    3 SETRANGE key (12@ offset | not_integer | -1 | 536870912 | 9223372036854775807) value
    1 DIGEST key
    3 GETEX key [4@ expiry | PERSIST]
    1 SETNX key content
    1 MSETNX (key content)+
    3 (INCR | DECR) key
    3 (INCRBY | DECRBY) key integer
    3 INCRBYFLOAT key float
    2 INCREX key {BYINT integer | LBOUND integer | UBOUND integer | SATURATE | expiry [ENX]}
    2 INCREX key BYFLOAT float {LBOUND float | UBOUND float | SATURATE | PERSIST}
    1 SET 'fresh:0' content; OBJECT ENCODING 'fresh:0'; DEL 'fresh:0'
    1 MSET 'lcs:a' text 'lcs:b' text; LCS 'lcs:a' 'lcs:b' {LEN | IDX | MINMATCHLEN index}
    1 LCS 'lcs:a' (3@ 'lcs:b' | 'lcs:missing') IDX {WITHMATCHLEN | MINMATCHLEN 0..3}
""")
family.forms("""
    4 SET key content
    6 SET key content {(NX | XX | comparison) | GET | (4@ expiry | KEEPTTL)}
    1 SET key content (NX | XX | GET | KEEPTTL | comparison | expiry)+
    1 SET key content {digest_comparison | (NX | XX | comparison) | expiry}
    1 SETEX key seconds content
    1 PSETEX key milliseconds content
    1 GETSET key content
    1 GETDEL key
    2 MSET (key content)+
    2 MSETEX #(key content) {(NX | XX) | (future | KEEPTTL)}
    2 DELEX key [comparison | digest_comparison]
    1 DELEX key (IFDEQ | IFDNE) OWN-DIGEST
""", destroys=True)
family.forms("(SET key huge [GET | KEEPTTL | future] | (APPEND | GETSET | MSET) key huge);"
             " (APPEND same_key value | SETRANGE same_key offset value | INCR same_key);"
             " DIGEST same_key; GETRANGE same_key -9000 -1; DEL same_key", destroys=True)
# With GET and a malformed digest, Redis sends two replies.
family.forms("SET key content GET (IFDEQ | IFDNE) digest", destroys=True, mangle=False)
family.growth("""
    3 APPEND key chunk
    1 SETRANGE key offset chunk
""")
family.procedure("DELEX", delete_by_digest, when=lambda command: command[3:] == [b"OWN-DIGEST"])
