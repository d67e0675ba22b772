"""The pools of words that every family's forms may name."""

from functools import lru_cache
from random import Random

from .draw import Crowd, Draw, Pool
from .normalisers import FIXED_TIMES_MS

KEYS_PER_FAMILY = 4
WRONG_KEY_CHANCE = 0.04
EDGE_CHANCE = 0.08

NOT_NUMBERS = [b"", b"abc", b" 1", b"1 ", b"1x", b"-", b"--1", b"1\x00"]
NOT_INTEGERS = NOT_NUMBERS + b"""1.5 1e3 +1 01 -0 0x10 9223372036854775808 -9223372036854775809
    18446744073709551616""".split()
EDGE_INTEGERS = [b"%d" % (sign * 2**bits + step) for bits in (7, 12, 15, 23, 31, 32, 53)
                 for sign in (1, -1) for step in (-1, 0)]
EXTREME_INTEGERS = [b"%d" % n for n in (2**63 - 1, 2**63 - 2, 1 - 2**63, -2**63, 2**62, -2**62)]
EDGE_FLOATS = NOT_NUMBERS + b"""inf -inf +inf Infinity nan 1e308 -1e308 1.7976931348623157e308 1e400
    1e5000 5e-324 1e-400 1e17 1e21 1e-7 9007199254740993 0.1 3.0 .5 5. +2 1E2 0x10 007 1e""".split()
BAD_TIMES = NOT_INTEGERS + [b"0", b"-1", b"-1000", b"%d" % (2**63 - 1), b"%d" % -2**63]

NUMERIC_MEMBERS = b"0 1 2 3 -1 7 127 128 -4097 32768 2147483648 -9223372036854775808".split()
SHORT_MEMBERS = b"a b c d e aa ab b1 B 1 2 10".split()
ODD_MEMBERS = [b"", b"\x00", b"a\x00b", b"\xff\xfe", b"a\r\nb", b"a b", "é中".encode(), b"01", b"-0",
               b"1.5", b"9223372036854775807", b"9223372036854775808", b"m" * 64, b"m" * 65]
LONG_MEMBERS = [Random(size).randbytes(size // 2) + b"z" * (size - size // 2)
                for size in (127, 128, 300, 1000, 4095, 4096, 9000, 20000)]
PATTERNS = [b"", *rb"* * a* *1 ? *:[0-2] [^a]* *\:* m*7* [ a".split()]


def keys_of(family: str) -> list[bytes]:
    return [b"%b:%d" % (family.encode(), index) for index in range(KEYS_PER_FAMILY)]


def _noted(draw: Draw, name: bytes) -> bytes:
    draw.key = draw.key or name
    return name


def any_key(draw: Draw) -> bytes:
    if draw.focus and draw.chance(0.3):
        return _noted(draw, draw.focus)
    return _noted(draw, draw.pick(keys_of(draw.random.choice(draw.key_owners))))


def key_of(draw: Draw, family: str) -> bytes:
    """Mostly one of the family's own keys. Now and then it is another's, or a missing one."""
    own = keys_of(family)
    if draw.focus in own and (draw.resizing or draw.chance(0.4 if draw.key else 0.85)):
        return _noted(draw, draw.focus or b"")
    if draw.chance(WRONG_KEY_CHANCE):
        return any_key(draw) if draw.chance(0.8) else _noted(draw, b"stray:0")
    return _noted(draw, draw.pick(own))


def _edge_integer(draw: Draw) -> bytes:
    return draw.pick(draw.random.choice([NOT_INTEGERS, EDGE_INTEGERS, EXTREME_INTEGERS]))


def integer(draw: Draw) -> bytes:
    return _edge_integer(draw) if draw.chance(0.2) else b"%d" % draw.random.randint(-20, 20)


def _reach(draw: Draw) -> int:
    crowd = draw.crowds.get(draw.key)
    return crowd.size if crowd and draw.chance(0.5) else 8


def index(draw: Draw) -> bytes:
    reach = _reach(draw)
    edge = draw.chance(EDGE_CHANCE)
    return _edge_integer(draw) if edge else b"%d" % draw.random.randint(-reach, reach)


def count(draw: Draw) -> bytes:
    """Never hugely negative, which would ask a command such as SRANDMEMBER for a huge reply."""
    if draw.chance(EDGE_CHANCE):
        return draw.pick(NOT_INTEGERS + [b"-1", b"-5", b"2147483648", b"%d" % (2**63 - 1)] * 3)
    return b"%d" % draw.random.randint(0, max(5, _reach(draw) // 10))


def real(draw: Draw) -> bytes:
    if draw.chance(EDGE_CHANCE) and not draw.resizing:
        return draw.pick(EDGE_FLOATS)
    reach = _reach(draw)
    if draw.chance(0.6):
        return b"%d" % draw.random.randint(-reach, reach)
    return b"%.*f" % (draw.random.choice([1, 2, 17]), draw.random.uniform(0.1, reach)
                      * draw.random.choice([1, -1]))


@lru_cache(maxsize=100_000)
def _numbered_member(number: int, padding_bytes: int, numeric: bool) -> bytes:
    if numeric and not padding_bytes:
        return b"%d" % (number * 7 - 100)
    return (b"m%d" % number).ljust(padding_bytes * (2 + number % 5) // 4, b"abc"[number % 3:][:1])


def _crowd_member(draw: Draw, crowd: Crowd, dealt: bool) -> bytes:
    if dealt and not crowd.deck:
        crowd.deck = draw.random.sample(range(crowd.size), crowd.size)
    number = crowd.deck.pop() if dealt else draw.random.randrange(crowd.size)
    return _numbered_member(number, crowd.padding_bytes, draw.key.endswith(b":0"))


def _element(draw: Draw, dealt: bool) -> bytes:
    """Key 0 of a family mostly gets integers and key 1 short words, so they stay compact."""
    crowd = draw.crowds.get(draw.key)
    if crowd and (draw.resizing or draw.chance(0.6 if draw.key == draw.focus else 0.1)):
        return _crowd_member(draw, crowd, dealt)
    if draw.key.endswith((b":0", b":1")) and draw.chance(0.995):
        return draw.pick(NUMERIC_MEMBERS if draw.key.endswith(b":0") else SHORT_MEMBERS)
    if draw.chance(0.03):
        return draw.pick(LONG_MEMBERS)
    return draw.pick(draw.random.choice([SHORT_MEMBERS, NUMERIC_MEMBERS, ODD_MEMBERS]))


def _duration(unit_ms: int) -> Pool:
    """Long, and far from every other, so that no reply depends on the moment of a command."""
    return lambda draw: draw.pick(BAD_TIMES) if draw.chance(EDGE_CHANCE) else b"%d" % (
        draw.random.randint(100, 10_000_000) * 100_000 // unit_ms)


def _moment(unit_ms: int) -> Pool:
    return lambda draw: draw.pick(BAD_TIMES + [b"1"] * 9) if draw.chance(EDGE_CHANCE) else b"%d" % (
        (FIXED_TIMES_MS.start + draw.random.choice([0, 1, 499, 500, 999, 1000, 5000])) // unit_ms)


POOLS: dict[str, Pool] = {
    "key": lambda draw: key_of(draw, draw.family),
    "any_key": any_key,
    "same_key": lambda draw: draw.key,
    "member": lambda draw: _element(draw, dealt=draw.resizing),
    "value": lambda draw: _element(draw, dealt=False),
    "integer": integer,
    "not_integer": lambda draw: draw.pick(NOT_INTEGERS),
    "index": index,
    "count": count,
    "bulk": lambda draw: b"%d" % draw.bulk(),
    "float": real,
    "serial": lambda draw: b"%d" % next(draw.serials),
    "pattern": lambda draw: draw.pick(PATTERNS),
    "seconds": _duration(1000),
    "milliseconds": _duration(1),
    "unix_seconds": _moment(1000),
    "unix_milliseconds": _moment(1),
}
