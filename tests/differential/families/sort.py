"""SORT and SORT_RO."""

from harness.family import Family

family = Family(needs=["list", "set", "zset", "hash"])

family.define(
    copy="COPY (key:list | key:set | key:zset) 'copy:0'",
    direction="ASC | 2@ DESC",
    limit="LIMIT index (count | -1)",
    weights="'weight:*' | 'row:*->weight' | 'none:*' | 'row:*' | 'weight:*->weight'",
    names="'name:*' | 'row:*->name'",
    get="GET (3@ '#' | 2@ weights | 2@ names | 'name:1' | 'name:*->' | 'hash:*->1' | 'list:*')",
    word="4@ 0..9 | 2@ ('a' | 'b' | 'aa' | 'ab' | 'B' | '') | float",
    number="3@ 0..9 | -20..20 | float",
)
family.forms("""
    4 MSET ('weight:'~(0..9 | value) (30@ -3..3 | float))+
    3 MSET ('name:'~(0..9 | value) value)+
    3 HSET 'row:'~(0..9 | value) 'weight' -3..3 'name' value
    1 DEL ('weight:' | 'name:' | 'row:')~(0..9)
    3 DEL 'few:0'; RPUSH 'few:0' number+ number+
    3 DEL 'few:1'; RPUSH 'few:1' word+ word+
    8 (SORT | SORT_RO) ('few:0' | 'few:1') {direction | limit | BY (weights | 'nosort') | get+}
    2 SORT_RO 'few:0' {direction | STORE 'sorted:0'}
""")
# Under ALPHA, Redis compares only up to a zero byte unless it stores, and leaves equal weights in
# the order of their list only without LIMIT. A mangled form could run into either.
family.forms("""
    3 (SORT | SORT_RO) ('few:0' | 'few:1') ALPHA {direction | BY 'weight:*' | get}
    3 SORT ('few:0' | 'few:1') ALPHA {direction | BY names | get} STORE 'sorted:1'
    1 SORT 'few:1' ALPHA {direction | limit} STORE 'few:1'; LRANGE 'few:1' 0 -1
""", mangle=False)
# Redis's SORT changes the encoding of a sorted set, so other families' keys are sorted as copies.
family.forms("""
    8 copy; (SORT | SORT_RO) 'copy:0' {direction | limit | BY weights | get+}; DEL 'copy:0'
    6 copy; SORT 'copy:0' (ALPHA | BY weights | 2@ BY 'nosort') {direction | limit | get} \
        STORE 'copy:0'; LRANGE 'copy:0' 0 -1; DEL 'copy:0'
""", whole=True, mangle=False)
