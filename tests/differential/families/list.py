"""Lists."""

from harness import pools
from harness.draw import Draw
from harness.family import Family

family = Family("list", dump=lambda pair, key: pair.send("LRANGE", key, "0", "-1"))


def narrow_index(draw: Draw) -> bytes:
    """Redis's LSET looks only at the low 32 bits of its index."""
    index = pools.index(draw)
    return index if len(index) < 10 else b"not an index"


family.define(
    narrow_index=narrow_index,
    end="LEFT | RIGHT",
    # Short, because nobody else will push.
    timeout="12@ 0.001 | 0.0001 | -1 | 1e100 | 'inf' | 'nan' | 'soon' | ''",
    rank="3@ 1..3 | 3@ '-'~(1..3) | integer",
)
family.forms("""
    8 (LPUSH | RPUSH) key value+
    2 (LPUSHX | RPUSHX) key value+
    3 (LPOP | RPOP) key
    2 (LPOP | RPOP) key count
    2 LLEN key
    3 LINDEX key index
    3 LSET key narrow_index value
    3 LINSERT key (BEFORE | AFTER) value value
    3 LREM key (3@ 0 | 3@ rank | integer) value
    4 LPOS key value {RANK rank | COUNT (0 | count) | MAXLEN (count | index)}
    2 LRANGE key 0..20 0..40
    1 LTRIM key 0..3 '-'~(1..4)
    3 LMOVE key (2@ key | same_key) end end
    1 RPOPLPUSH key (2@ key | same_key)
    2 LMPOP #key end [COUNT count]
    1 LMPOP integer key+ end {COUNT count | COUNT count}
""")
# Only this key's encoding is compared exactly. See `timeless_encoding`.
family.define(encoding="OBJECT ENCODING 'fresh:0'")
family.forms("""
    1 RPUSH 'fresh:0' value+ value+; encoding; LPUSH 'fresh:0' value; encoding; DEL 'fresh:0'
""", mangle=False)
family.forms("3 LRANGE key index index", whole=True)
family.forms("1 LTRIM key index index", destroys=True)
# A mangled timeout could be 0.
family.forms("""
    1 (BLPOP | BRPOP) key+ timeout
    1 BLMPOP timeout #key end [COUNT count]
    1 BLMOVE key (2@ key | same_key) (20@ end | UP) end timeout
    1 BRPOPLPUSH key (2@ key | same_key) timeout
""", mangle=False)
family.growth("""
    3 (LPUSH | RPUSH) key value*
    1 LINSERT key (BEFORE | AFTER) value value
""")
family.shrinkage("""
    2 (LPOP | RPOP) key bulk
    1 LMPOP 1 key end COUNT bulk
    1 LTRIM key bulk '-'~bulk
    1 LREM key (0 | rank) value
""")
