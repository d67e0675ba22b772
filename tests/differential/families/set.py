"""Sets."""

from harness.family import Family
from harness.normalisers import unordered
from harness.procedures import random_removal, random_sample, scan_to_end

family = Family("set", dump=lambda pair, key: pair.send("SMEMBERS", key))

family.define(limit="LIMIT count")
family.forms("""
    30 SADD key member+
    10 SREM key member+
    8 SMOVE key key member
    2 SMOVE key same_key member
    5 SCARD key
    8 SISMEMBER key member
    5 SMISMEMBER key member+
    3 SPOP key
    3 SPOP key count
""")
family.forms("""
    6 SMEMBERS key
    5 SRANDMEMBER key [count | -20..-1]
    4 SSCAN key (20@ 0 | 7 | 'abc') {MATCH pattern | COUNT count}
    1 SSCAN key 0 (NOVALUES | TYPE 'set')
    15 (SUNION | SINTER | SDIFF) key+
    5 SINTERCARD #key [limit] [9@ | limit]
    1 SINTERCARD integer key+ [limit]
    9 (SUNIONSTORE | SINTERSTORE | SDIFFSTORE) 'result:0' key+; SMEMBERS 'result:0'
    9 (SUNIONSTORE | SINTERSTORE | SDIFFSTORE) 'result:0' key+; OBJECT ENCODING 'result:0'
    2 SUNIONSTORE key same_key key
""", whole=True)
family.forms("6 (SUNIONSTORE | SINTERSTORE | SDIFFSTORE) key key+", destroys=True)
family.growth("SADD key member*")
family.shrinkage("""
    3 SREM key member*
    SPOP key bulk
""")

family.normalise("SMEMBERS SUNION SINTER SDIFF", unordered)
family.procedure("SSCAN", scan_to_end(cursor_index=2))
family.procedure("SPOP", random_removal)
family.procedure("SRANDMEMBER", random_sample(lambda command: [b"SMEMBERS", command[1]]))
