"""Commands for keys of any type, and for whole databases."""

from harness.family import Family
from harness.normalisers import clock_milliseconds, clock_seconds, unordered
from harness.procedures import random_sample, scan_to_end

family = Family()

family.define(
    key="any_key",
    database="8@ 0 | 4@ 1 | 15 | 16 | -1 | not_integer",
    condition="(NX | XX | GT | LT) [4@ | XX | GT | LT]",
    type="'string' | 'hash' | 'list' | 'set' | 'zset' | 'stream' | STRING | 'bogus'",
)
family.forms("""
    12 (EXISTS | TOUCH) key+
    12 TYPE key
    20 OBJECT ENCODING key
    30 (TTL | PTTL | EXPIRETIME | PEXPIRETIME) key
    10 PERSIST key
    10 COPY key key {DB database | REPLACE}
    4 KEYS pattern
    4 DBSIZE
    3 RANDOMKEY
    4 SCAN (20@ 0 | 'abc' | 18446744073709551616) {MATCH pattern | COUNT count | TYPE type}
""")
family.forms("""
    10 (DEL | UNLINK) key
    2 (DEL | UNLINK) key+
    10 (RENAME | RENAMENX) key key
    5 MOVE key database
    8 EXPIRE key seconds [condition]
    8 PEXPIRE key milliseconds [condition]
    8 EXPIREAT key unix_seconds [condition]
    8 PEXPIREAT key unix_milliseconds [condition]
    1 PEXPIRE key 1; !sleep 3; TYPE same_key
    1 (8@ SELECT 0 | SELECT database | SWAPDB database database | (FLUSHDB | FLUSHALL) [ASYNC])
""", destroys=True)
# A key goes away and comes back, so that large ones are moved without being lost.
family.forms("""
    3 RENAME key 'spare:0'; RENAME 'spare:0' same_key
    3 COPY key 'spare:0' REPLACE; DEL same_key; RENAMENX 'spare:0' same_key
    3 PEXPIREAT key 4102444800000
""")

family.normalise("KEYS", unordered)
family.normalise("TTL EXPIRETIME", clock_seconds)
family.normalise("PTTL PEXPIRETIME", clock_milliseconds)
family.procedure("SCAN", scan_to_end(cursor_index=1))
family.procedure("RANDOMKEY", random_sample(lambda _: [b"KEYS", b"*"]))
