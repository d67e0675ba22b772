"""redis-cli loads keys with --pipe, lists them with --scan, and finds the biggest."""

import re
import subprocess
import sys

USERS = 3000
ELEMENTS = 2000


def cli(*words: str, commands: str = "") -> str:
    return subprocess.run(["redis-cli", "-h", "127.0.0.1", "-p", sys.argv[1], "-e", *words],
                          input=commands, text=True, stdout=subprocess.PIPE, check=True).stdout


def biggest(mode: str) -> dict[str, tuple[str, int]]:
    cli("DEBUG", "SPILL")
    found = re.findall(r"Biggest +(\w+) found '?\"(.*)\"'? has (\d+)", cli(mode))
    return {kind: (key, int(size)) for kind, key, size in found}


KINDS = {"list": "RPUSH {} {}", "set": "SADD {} m{}", "hash": "HSET {} f{} v",
         "zset": "ZADD {} 1 m{}", "stream": "XADD {} * f {}"}
commands = [f"SET user:{user} {user}" for user in range(USERS)]
commands.append(f"SET big:string {'x' * ELEMENTS}")
for kind, add in KINDS.items():
    commands.append(add.format(f"small:{kind}", 0))
    commands += [add.format(f"big:{kind}", element) for element in range(ELEMENTS)]
summary = cli("--pipe", commands="".join(f"{command}\r\n" for command in commands))
assert f"errors: 0, replies: {len(commands)}" in summary, summary

cli("DEBUG", "SPILL")
listed = set(cli("--scan", "--pattern", "user:*").split())
assert listed == {f"user:{user}" for user in range(USERS)}, len(listed)

by_elements = biggest("--bigkeys")
assert by_elements == {kind: (f"big:{kind}", ELEMENTS) for kind in [*KINDS, "string"]}, by_elements
by_memory = biggest("--memkeys")
assert by_memory.keys() == by_elements.keys(), by_memory
for kind, (key, size) in by_memory.items():
    assert key == f"big:{kind}" and size >= ELEMENTS, by_memory
