#!/usr/bin/env python3
"""Writes the fuzzers' first inputs, in a folder for each target.

Usage: tests/fuzz/seeds.py FOLDER [FOLDER_OF_PUBLIC_FILES]
"""

import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[2]
COMMAND = b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$12\r\nhello world!\r\n"
TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n" + COMMAND + b"*1\r\n$4\r\nEXEC\r\n"
GROUPS = (b"XADD s0 1 f 1\nXADD s0 4000000000000 f 2\nXGROUP CREATE s0 g 0\nXGROUP CREATE s0 h 0\n"
          b"XREADGROUP GROUP g bob STREAMS s0 >\n")

# By their ending: whose seeds they are, and after which byte.
PUBLIC_FILES = [("rdb", "rdb", b""), ("aof", "aof", b"f"), ("manifest", "aof", b"m")]

WRITTEN = {
    "resp": [COMMAND, b"*0\r\n*-1\r\nSET 'a b' \"\\x41\\n\"\r\n",
             b"%1\r\n+OK\r\n~2\r\n:1\r\n_\r\n=5\r\ntxt:a\r\n$-1\r\n"],
    "glob": [b"h?l*o\nhello", b"*[a-c][^\\]x]\\*\nzbq*"],
    "config": [b"user a on >b ~* +@all\r\nrename-command get ''\n# note\nsave 1 2\nsave 3 4\n",
               b"loadmodule redisbloom.so ERROR_RATE 0.1\nreplicaof a 1\ndir a\ndir 'b c'\n"],
    "acl": [b"on\n>secret\n~a*\n%R~b\n&a\n+@all\n-config\n+config|get\n-@dangerous",
            b"nopass\nresetchannels\n+select|0\n(%W~a* +set)\n(\nallkeys\n+@read\n)\n-cluster",
            b"reset\nallcommands\nallchannels\nclearselectors\n#" + b"0a" * 32],
    "rdb": [b"REDIS0010\xfa\x01a\x01b\xfe\0\x00\x01k\x01v\x01\x01l\x02\xc0\x01\x01b\xff"
            + bytes(8)],
    "aof": [b"f#TS:1\r\n" + COMMAND + TRANSACTION,
            b"c" + COMMAND + b"\xf0" + TRANSACTION + b"\xf0\xf8" + COMMAND,
            b"mfile a.rdb seq 1 type b\n# note\nfile \"a b\" seq 2 type i startoffset 0\n"],
    "hyperloglog": [b"s\x80\x83\x3f\x41\x00\xfc", b"d\x41\x10\x04",
                    b"rHYLL\x01" + bytes(11) + b"\x7f\xff"],
    "lua": [b"\x93\x01\xa1a\x82\xa1k\xcb\x3f\xf8" + bytes(6) + b"\xd1\xff\x00\xc3",
            b'{"a": [1.5e3, null, true, "\\ud83d\\ude00\\n"], "b": {}}',
            b">!4 b i2 s B c0 d x\n\1\0\0\2ab\0\2cd" + bytes(16)],
    # The comparison with Redis has no family for these.
    "commands": [b"BF.RESERVE k 0.01 2 EXPANSION 2\nBF.MADD k a b c d e\nBF.SCANDUMP k 0\n"
                 b"BF.INSERT j CAPACITY 9 NONSCALING ITEMS a\nBF.LOADCHUNK k 2 a\nBF.INFO k\n",
                 b"CF.RESERVE k 4 BUCKETSIZE 2 EXPANSION 2\nCF.INSERT k ITEMS a a a a a b c\n"
                 b"CF.DEL k a\nCF.COMPACT k\nCF.LOADCHUNK k 2 a\nCF.SCANDUMP k 1\n",
                 b"CMS.INITBYDIM k 4 2\nCMS.INCRBY k a 3\nCMS.MERGE k 1 k WEIGHTS 2\n"
                 b"CMS.INITBYPROB j 0.1 0.1\nCMS.QUERY k a\n",
                 b"TOPK.RESERVE k 3 4 2 0.9\nTOPK.ADD k a b c d\nTOPK.INCRBY k e 5\nTOPK.LIST k\n",
                 b"XADD k 1-1 a 1\nXADD k IDMP p t * a 2\nXGROUP CREATE k g 0\n"
                 b"XREADGROUP GROUP g c STREAMS k >\nXNACK k g FAIL IDS 1 1-1\n"],
}


def quoted(word: bytes) -> bytes:
    if re.fullmatch(rb"[!#-&(-~]+", word):
        return word
    return b'"' + re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\x%02x" % ord(byte[0]), word) + b'"'


def random_commands() -> Iterator[bytes]:
    """Short runs of the forms that the comparison with Redis draws from."""
    sys.path.append(str(ROOT / "tests/differential"))
    families = importlib.import_module("harness.catalogue").load_families()
    owners = [name for name, family in families.items() if family.key_type]
    draw = importlib.import_module("harness.draw").Draw(Random(1), owners)
    for family in families.values():
        for _ in range(60):
            forms = draw.random.choices(family.ordinary, k=16)
            lines = (b" ".join(map(quoted, words)) for form in forms for words in form.draw(draw))
            # Fewer keys, so that the commands meet.
            text = re.sub(rb"\b([a-z]+):(\d+)\b",
                          lambda key: key[1][:1] + (b"1" if key[2] == b"1" else b"0"),
                          b"\n".join(line for line in lines if len(line) < 200))
            yield (GROUPS if family.key_type == "stream" else b"") + text


def documented_settings() -> Iterator[bytes]:
    text = (ROOT / "docs/settings.md").read_bytes()
    for name, value in re.findall(rb"^\| `([a-z-]+)` \| `([^`]*)`", text, re.M):
        yield name + b" " + value + b"\n"
    for name in set(re.findall(rb"`([a-z]+(?:-[a-z]+)+)`", text)):
        yield name + b" 1\n"


def main() -> None:
    folder, *public = map(Path, sys.argv[1:])
    seeds = {target: list(inputs) for target, inputs in WRITTEN.items()}
    seeds["commands"] += random_commands()
    seeds["config"] += documented_settings()
    for ending, target, kind in PUBLIC_FILES:
        seeds[target] += (kind + path.read_bytes()
                          for source in public for path in source.rglob(f"*.{ending}"))
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()
