"""Checking, importing and exporting RDB files, and backing up what they held."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from . import BenchmarkError, client, files, footprint, hot, huge, rounds, usage
from .figures import Figure, Reading, Unit
from .load import FIRST_KEY, DataSet, Load
from .products import MIB, SPILLWAY, Conditions
from .server import Server, settle
from .trial import Readings, Results, Suite, Trial

TOOL_PROGRAM = "spillway"
CHANGED_SHARE = 0.01

_SECONDS = Unit("s", 2)
_MEMORY = Unit("MiB", 0)
_CHECK = Figure("check", _SECONDS, 2)
_IMPORT = Figure("import", _SECONDS, 1)
_IMPORT_PEAK = Figure("import-peak", _MEMORY, value_max=256)
_EXPORT = Figure("export", _SECONDS, 1)
_EXPORT_PEAK = Figure("export-peak", _MEMORY, value_max=256)
_BACKUPS = [_FIRST_BACKUP, _FIRST_BACKUP_SIZE, _SECOND_BACKUP, _SECOND_BACKUP_SIZE] = [
    Figure("backup-first", _SECONDS),
    Figure("backup-first-size", Unit("MiB", 1)),
    Figure("backup-second", _SECONDS),
    Figure("backup-second-size", Unit("% of first", 1), value_max=10),
]
_FIGURES = [_CHECK, _IMPORT, _IMPORT_PEAK, _EXPORT, _EXPORT_PEAK, *_BACKUPS]

_CONDITIONS = Conditions(sync_each_write=False, memory_bytes=1024 * MIB)


@dataclass(frozen=True)
class _Shape:
    name: str
    items: int
    value_bytes: int
    add: str
    change: str
    count: tuple[str, ...]

    def figure(self, figure: Figure) -> Figure:
        return replace(figure, name=f"{self.name}-{figure.name}")

    def data(self, trial: Trial) -> DataSet:
        return DataSet(trial.scaled(self.items), self.value_bytes)

    def expect_whole(self, trial: Trial, server: Server) -> None:
        client.expect(server.port, self.data(trial).keys, *self.count)


_ZADD = "ZADD zset {number} {id}{value} -> integer"
_SHAPES = [
    _Shape("small", footprint.KEYS, hot.VALUE_BYTES, "set", "SETRANGE {key} 10 {number}",
           ("DBSIZE",)),
    _Shape("huge", huge.ELEMENTS, huge.VALUE_BYTES, _ZADD, _ZADD, ("ZCARD", "zset")),
]


def _run(*words: str | Path) -> tuple[Reading, Reading]:
    """The seconds that a program takes, and its highest resident size."""
    os.sync()
    with TemporaryFile("w+", errors="replace") as output:
        began = time.monotonic()
        process = subprocess.Popen(words, stdout=output, stderr=output)
        try:
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.monotonic() - began
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            process.kill()
        if process.returncode != 0:
            output.seek(0)
            raise BenchmarkError(f"{' '.join(map(str, words))} failed:\n{output.read()}")
    return Reading(seconds), Reading(used.ru_maxrss / 1024)


def _fill_and_save(trial: Trial, shape: _Shape, server: Server, dump: Path) -> Reading:
    trial.generator.run(server, shape.data(trial), Load((shape.add,), 256, "sequential"))
    began = time.monotonic()
    client.call(server.port, "SAVE")
    seconds = time.monotonic() - began
    if not dump.exists():
        dump.hardlink_to(server.data / "dump.rdb")
    return Reading(seconds)


def _measure_peer(trial: Trial, shape: _Shape, dump: Path) -> Readings:
    with trial.fresh_server(replace(_CONDITIONS, logged=False)) as server:
        yield _EXPORT, _fill_and_save(trial, shape, server, dump)
        server.kill()
        if trial.wants(shape.figure(_CHECK)):
            checker = trial.program.with_name(f"{trial.product.name}-check-rdb")
            yield _CHECK, _run(checker, server.data / "dump.rdb")[0]
        if trial.wants(shape.figure(_IMPORT), shape.figure(_IMPORT_PEAK)):
            yield _IMPORT, Reading(server.start(FIRST_KEY))
            yield _IMPORT_PEAK, Reading(usage.peak_resident_bytes(server.running_pid()) / MIB)
            shape.expect_whole(trial, server)


def _back_up_twice(trial: Trial, shape: _Shape, server: Server) -> Readings:
    vault = server.data.with_name("vault")

    def stop_and_back_up() -> Reading:
        settle(server, quiet_seconds=rounds.QUIET_SECONDS)
        server.stop()
        return _run(trial.program.with_name(TOOL_PROGRAM), "backup", "create",
                    "--dir", server.data, "--to", vault)[0]

    yield _FIRST_BACKUP, stop_and_back_up()
    first_bytes = files.disk_bytes(vault)
    yield _FIRST_BACKUP_SIZE, Reading(first_bytes / MIB)
    server.start(FIRST_KEY)
    changes = Load((shape.change,), 16, requests=trial.scaled(round(shape.items * CHANGED_SHARE)))
    trial.generator.run(server, shape.data(trial), changes)
    yield _SECOND_BACKUP, stop_and_back_up()
    yield _SECOND_BACKUP_SIZE, Reading(100 * (files.disk_bytes(vault) / first_bytes - 1))


def _measure_ours(trial: Trial, shape: _Shape, dump: Path) -> Readings:
    tool = trial.program.with_name(TOOL_PROGRAM)
    with trial.fresh_server(_CONDITIONS) as server:
        if not dump.exists():
            _fill_and_save(trial, shape, server, dump)
        server.kill()
        shutil.rmtree(server.data)
        yield _CHECK, _run(tool, "rdb", "check", dump)[0]
        yield from zip((_IMPORT, _IMPORT_PEAK),
                       _run(tool, "rdb", "import", dump, "--dir", server.data))
        if trial.wants(shape.figure(_EXPORT), shape.figure(_EXPORT_PEAK)):
            exported = server.data.with_name("exported.rdb")
            yield from zip((_EXPORT, _EXPORT_PEAK),
                           _run(tool, "rdb", "export", exported, "--dir", server.data))
            _run(tool, "rdb", "check", exported)
        server.start(FIRST_KEY)
        shape.expect_whole(trial, server)
        if trial.wants(*map(shape.figure, _BACKUPS)):
            yield from _back_up_twice(trial, shape, server)


def _measure(trials: Sequence[Trial]) -> Results:
    for shape in _SHAPES:
        if not trials[0].wants(*map(shape.figure, _FIGURES)):
            continue
        with TemporaryDirectory(prefix="spillway-compare-", dir=trials[0].scratch) as folder:
            # Spillway comes last, and reads the file of the first peer.
            for trial in sorted(trials, key=lambda trial: trial.product.name == SPILLWAY):
                measure = _measure_ours if trial.product.name == SPILLWAY else _measure_peer
                for figure, reading in measure(trial, shape, Path(folder, "dump.rdb")):
                    yield trial, shape.figure(figure), reading


SUITE = Suite("files", ["redis", "valkey"],
              [shape.figure(figure) for shape in _SHAPES for figure in _FIGURES], _measure)
