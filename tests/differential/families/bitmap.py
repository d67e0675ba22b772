"""Bits and bit fields."""

from harness.draw import Draw
from harness.family import Family

family = Family("string")

CHUNK_BITS = 8 * 1008


def _reach_bits(draw: Draw) -> int:
    crowd = draw.crowds.get(draw.key)
    is_large = crowd and draw.key == draw.focus
    return 8 * crowd.size * max(crowd.padding_bytes, 8) if crowd and is_large else 200


def _bit(draw: Draw) -> int:
    """Often near the edge of a chunk."""
    bit = draw.random.randint(0, _reach_bits(draw))
    if bit > CHUNK_BITS and draw.chance(0.4):
        return bit - bit % CHUNK_BITS + draw.random.randint(-64, 8)
    return bit


def stripes(draw: Draw) -> bytes:
    """Long runs of zeros and of ones, for BITPOS to pass over."""
    size = draw.bulk() * 20
    return draw.pick([b"\x00" * size, b"\xff" * size, draw.random.randbytes(size)])


family.define(
    bit=lambda draw: b"%d" % _bit(draw),
    byte=lambda draw: b"%d" % (_bit(draw) // 8),
    slot=lambda draw: b"#%d" % (_bit(draw) // 64),
    stripes=stripes,
    offset="30@ bit | not_integer | -1 | 4294967296 | 9223372036854775807 | '#1'",
    flag="12@ 1 | 6@ 0 | 2 | -1 | not_integer",
    byte_index="2@ index | byte | '-'~byte",
    bit_index="2@ index | bit | '-'~bit",
    type="12@ 'i'~1..64 | 12@ 'u'~1..63 | 6@ 'i'~1..9 | 6@ 'u'~1..9 | 3@ 'i64' | 3@ 'u63'"
         " | ('u64' | 'i65' | 'i0' | 'I8' | 'u' | 'u08' | 8 | '')",
    field="type (8@ offset | 4@ slot | 0..16 | '#'~(-1 | '' | 'x' | 4294967296 | 0..3))",
    operand="3@ integer | -300..300 | -9223372036854775808..9223372036854775807",
    overflow="OVERFLOW (4@ WRAP | 8@ SAT | 6@ FAIL | NONE)",
    operator="AND | OR | XOR | DIFF | DIFF1 | ANDOR | ONE",
)
family.forms("""
    8 SETBIT key offset flag
    4 GETBIT key offset
    2 BITCOUNT key
    3 BITCOUNT key byte_index byte_index [BYTE]
    3 BITCOUNT key bit_index bit_index BIT
    3 BITPOS key flag [byte_index]
    3 BITPOS key flag byte_index byte_index [BYTE]
    3 BITPOS key flag bit_index bit_index BIT
    8 BITFIELD key ([overflow] (GET field | SET field operand | INCRBY field operand))+
    2 BITFIELD_RO key (12@ GET field | overflow | SET field operand)+
    1 (BITFIELD | BITFIELD_RO) key
    1 GETRANGE key byte_index byte_index
    1 SETRANGE key byte stripes
""")
family.forms("""
    4 BITOP operator 'bitop:0' key+; DIGEST 'bitop:0'; BITCOUNT 'bitop:0'
    1 BITOP NOT 'bitop:0' key; DIGEST 'bitop:0'; BITPOS 'bitop:0' 0 byte_index
    1 BITOP operator 'bitop:0' key 'bitop:0'; DIGEST 'bitop:0'
""")
family.forms("""
    3 BITOP operator key key+
    1 BITOP NOT key (4@ key | key+)
    1 DEL key
""", destroys=True)
# A result of more than a mebibyte is built in chunks.
family.forms("SETBIT 'wide:0' 8388608..9000000 1; BITOP (operator | NOT) 'wide:1' 'wide:0' [key];"
             " DIGEST 'wide:1'; BITCOUNT 'wide:1' bit_index bit_index BIT; BITPOS 'wide:1' flag;"
             " DEL 'wide:0' 'wide:1'", destroys=True)
family.growth("""
    6 SETBIT key bit 1
    2 BITFIELD key (SET 'i64' bit -9223372036854775808..9223372036854775807)*
    1 SETRANGE key byte stripes
""")
