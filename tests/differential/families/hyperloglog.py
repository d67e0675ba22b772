"""HyperLogLogs, down to their bytes."""

from harness.draw import Draw
from harness.family import Family

# Other families must leave these keys alone: of several elements, Redis adds those that come before
# it finds a value corrupt, and Spillway adds none.
family = Family()

REGISTERS = 16384
STALE_COUNT = bytes(7) + b"\x80"


def _zeros(length: int) -> bytes:
    return (0x4000 | length - 1).to_bytes(2, "big") if length else b""


def sparse(draw: Draw) -> bytes:
    """Short runs that could be joined, which PFADD alone seldom makes. Some miss the total."""
    runs = b""
    left = REGISTERS
    for _ in range(draw.random.choice([0, 10, 2900, 8000])):
        length = draw.random.randint(1, min(4, left))
        runs += bytes([draw.random.choice([0, 0x80, 0x80, 0x84]) | length - 1])
        left -= length
        if left < 10:
            break
    rest = _zeros(left + draw.random.choice([0] * 8 + [-1, -left]))
    junk = draw.pick([b""] * 10 + [b"\x80", b"\x00", _zeros(REGISTERS)])
    return b"HYLL\x01\x00\x00\x00" + draw.pick([STALE_COUNT] * 4 + [b"7" * 8]) + runs + rest + junk


def dense(draw: Draw) -> bytes:
    size = REGISTERS * 6 // 8 + draw.random.choice([0] * 8 + [-1, 1])
    return b"HYLL\x00\x00\x00\x00" + STALE_COUNT + draw.random.randbytes(size)


family.define(
    sparse=sparse,
    dense=dense,
    element="member | 3@ 0..1000000000",
    made="6@ sparse | 2@ dense | 'HYLL' | 'HYLL000000000000' | ''",
    use="4@ PFADD 'made:0' element | PFCOUNT 'made:0' [key] | PFDEBUG (DECODE | TODENSE) 'made:0'"
        " | PFMERGE 'made:0' [key]",
)
family.forms("""
    20 PFADD key element+
    4 PFADD key element*
    1 PFADD key
    8 PFCOUNT key
    3 PFCOUNT key+
    6 DIGEST key
    2 PFDEBUG (4@ ENCODING | 2@ DECODE | NOTHING) key
    2 PFMERGE 'merged:0' key+; DIGEST 'merged:0'; PFCOUNT 'merged:0'; DEL 'merged:0'
    2 SET 'made:0' made; use; use; use; use; DIGEST 'made:0'
    1 PEXPIREAT key 4102444800001
""")
family.forms("""
    2 PFMERGE key+
    2 DEL key
    1 PFDEBUG (12@ TODENSE | GETREG) key; DIGEST same_key; DEL same_key
""", destroys=True)
family.growth("PFADD key member*")
