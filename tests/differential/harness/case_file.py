"""Reads cases: `## name` starts one, and each line is a step in redis-cli's quoting."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from .replies import Command

WORD = re.compile(rb'''"((?:\\.|[^"\\])*)"|'((?:\\'|[^'])*)'|(\S+)''')
ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|[nrtba])|\\(.)")


@dataclass
class Case:
    name: str
    steps: list[Command]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[2] or codecs.decode(escape[0], "unicode_escape").encode("latin-1")


def _split(line: bytes) -> Command:
    return [ESCAPE.sub(_unescaped, double) or single.replace(b"\\'", b"'") or bare
            for double, single, bare in WORD.findall(line)]


def read_cases(path: Path) -> list[Case]:
    cases: list[Case] = []
    for line in path.read_bytes().splitlines():
        if line.startswith(b"## "):
            cases.append(Case(line.split()[1].decode(), []))
        elif line.strip() and not line.startswith(b"#"):
            cases[-1].steps.append(_split(line))
    return cases
