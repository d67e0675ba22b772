#!/usr/bin/env python3
"""Runs clang-tidy on sources, several joined into one translation unit.

Nearly all of clang-tidy's time goes on system headers, which a unit has only once.
Usage: tools/tidy.py BUILD_FOLDER SOURCE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Warnings are left to g++.
CLANG_TIDY = ["clang-tidy", "--quiet", "--extra-arg=-w", "--extra-arg=-ferror-limit=0",
              f"--config-file={Path(__file__).resolve().parent.parent / '.clang-tidy'}"]
UNIT_SOURCES_MAX = 24

# clang-format starts what a namespace holds in the first column. A definition that these miss
# costs only time: a source that does not compile in its unit is checked again alone.
DEFINITION = re.compile(
    r"^(?!namespace|template)[\w\[][^(={;\n]*?[ &*](\w+)(?:\[\w*\])? ?(?:[(={]|: |final)", re.M)
CONSTANT = re.compile(r"k[A-Z]\w*")


@dataclass
class Source:
    path: Path
    flags: list[str]
    text: str
    names: set[str]


def read_sources(build: Path, paths: list[Path]) -> list[Source]:
    commands = {Path(entry["file"]).resolve(): shlex.split(entry["command"])
                for entry in json.loads((build / "compile_commands.json").read_text())}
    sources = []
    for index, path in enumerate(paths):
        text = path.read_text().removesuffix("\n") + "\n"
        # Constants are numbered, because many files have a table of the same name.
        for name in filter(CONSTANT.fullmatch, set(DEFINITION.findall(text))):
            text = re.sub(rf"(?<!\w|:)((?:[a-z_]+::)?{name})\b", rf"\1_{index}", text)
        command = commands.get(path)
        flags = command[1:command.index("-o")] if command else []
        sources.append(Source(path, flags, text, set(DEFINITION.findall(text))))
    return sources


def pack(sources: list[Source]) -> list[list[Source]]:
    """A unit's sources have the same flags, and define different names. The largest is first."""
    units: list[list[Source]] = []
    for source in sources:
        for unit in units:
            if source.flags and len(unit) < UNIT_SOURCES_MAX and all(
                    other.flags == source.flags and other.names.isdisjoint(source.names)
                    for other in unit):
                unit.append(source)
                break
        else:
            units.append([source])
    return sorted(units, key=len, reverse=True)


def run_clang_tidy(*arguments: str) -> str:
    """Returns nothing if all is well."""
    run = subprocess.run([*CLANG_TIDY, *arguments], capture_output=True, text=True)
    return f"{run.stdout}{run.stderr}\n" if run.returncode else ""


def check(build: Path, unit: list[Source]) -> str:
    """Returns the findings."""
    if len(unit) == 1:
        return run_clang_tidy("-p", str(build), str(unit[0].path))
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("".join(source.text for source in unit))
        joined.flush()
        folders = [f"-iquote{source.path.parent}" for source in unit]
        findings = run_clang_tidy(joined.name, "--", *unit[0].flags, *folders)
    places = [f"{source.path}:{line + 1}"
              for source in unit for line in range(source.text.count("\n"))]
    findings = re.sub(rf"{re.escape(joined.name)}:(\d+)",
                      lambda place: places[int(place[1]) - 1], findings)

    broken = re.findall(r"^(.+?):\d+:\d+: error: .*\[clang-diagnostic-error\]", findings, re.M)
    if not broken:
        return findings
    alone = [source for source in unit if str(source.path) in broken] or unit
    rest = [source for source in unit if source not in alone]
    print(f"Checking alone, which is slow: {shlex.join(str(source.path) for source in alone)}")
    return "".join(check(build, part) for part in [*([source] for source in alone), rest] if part)


def main() -> int:
    build, *paths = (Path(argument).resolve() for argument in sys.argv[1:])
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda unit: check(build, unit), pack(read_sources(build, paths))):
            print(findings, end="", flush=True)
            failed = failed or bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
