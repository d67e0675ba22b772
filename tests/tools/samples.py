"""Data of every type that Redis 7.0 has."""

from tool_case import EVERY_BYTE, FAR_FUTURE_MS, Commands

LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)"
LONG_STRING = "é".encode() * 600_000 + EVERY_BYTE * 5000

# Both groups have entries pending that were trimmed or deleted since.
STREAMS: Commands = [
    *(("XADD", "stream", f"{ms}-1", "n", str(ms), "bytes", "") for ms in range(1, 10)),
    ["XGROUP", "CREATE", "stream", "busy", 0],
    ["XGROUP", "CREATE", "stream", "slow", 0],
    ["XGROUP", "CREATE", "stream", "unused", "$"],
    ["XGROUP", "CREATECONSUMER", "stream", "slow", "idle"],
    ["XREADGROUP", "GROUP", "busy", "bob", "COUNT", 4, "STREAMS", "stream", ">"],
    ["XREADGROUP", "GROUP", "busy", "alice", "STREAMS", "stream", ">"],
    ["XREADGROUP", "GROUP", "slow", "carol", "COUNT", 2, "STREAMS", "stream", ">"],
    ["XCLAIM", "stream", "busy", "alice", 0, "3-1", "RETRYCOUNT", 7],
    ["XDEL", "stream", "5-1", "9-1"],
    ["XTRIM", "stream", "MINID", 3],
    ["XGROUP", "CREATE", "stream:empty", "group", "$", "MKSTREAM"],
    ["XADD", "stream:trimmed", "5-5", "a", "b"],
    ["XGROUP", "CREATE", "stream:trimmed", "group", 0],
    ["XREADGROUP", "GROUP", "group", "dave", "STREAMS", "stream:trimmed", ">"],
    ["XTRIM", "stream:trimmed", "MAXLEN", 0],
]

ALL_TYPES: Commands = [
    ["SET", "user:1", "plain"],
    ["SET", "user:2", -12345, "PXAT", FAR_FUTURE_MS],
    ["SET", "", ""],
    ["SET", EVERY_BYTE, EVERY_BYTE],
    ["SET", "long", LONG_STRING],
    ["RPUSH", "list", *range(20_000)],
    ["SADD", "set", "a", "b", EVERY_BYTE],
    ["SADD", "set:numbers", 3, 1, 2],
    ["HSET", "hash", "name", "value", EVERY_BYTE, 7],
    ["PEXPIREAT", "hash", FAR_FUTURE_MS],
    ["ZADD", "zset", "-inf", "low", "0.1", "tenth", "5e-324", "tiny", "inf", "high"],
    *STREAMS,
    ["FUNCTION", "LOAD", LIBRARY],
    ["SELECT", 3],
    ["SET", "user:1", "elsewhere"],
]
ALL_TYPES_KEYS = 14
