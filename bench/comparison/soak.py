"""Half an hour of mixed traffic on ten times more data than memory."""

import math
from statistics import median

from . import beyond_ram, files, usage
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import DataSet, Load
from .products import Conditions
from .server import Server, settle
from .trial import Readings, Trial

SECONDS = 30 * 60
WINDOW_SECONDS = 10
WINDOWS_MIN = 6
REQUESTS_PER_SECOND = 20_000
DATA_TO_MEMORY = 10
VALUE_BYTES = 200
FIELDS = 4
# The values, fields and scores of the five keys that have one number.
BYTES_OF_A_NUMBER = VALUE_BYTES + FIELDS * (2 * VALUE_BYTES + 38)

_PEAK = Figure("soak-peak", Unit("x budget", 2), value_max=1.15)
_RATE = Figure("soak-rate", THROUGHPUT)
_LATENCY = Figure("soak-latency", Unit("ms p99", 2))
_DRIFT = Figure("soak-latency-drift", Unit("x", 2), value_max=1.5)
_DISK = Figure("soak-disk-peak", Unit("x data", 2), value_max=6)
_GROWTH = Figure("soak-disk-growth", Unit("x", 2), value_max=1.25)
FIGURES = [_PEAK, _RATE, _LATENCY, _DRIFT, _DISK, _GROWTH]


def _each_field(words: str) -> str:
    return " ".join(words.replace("FIELD", f"{field:010}") for field in range(FIELDS))


_FILL = [
    "set",
    "HSET hash:{id} " + _each_field("FIELD {value}"),
    "RPUSH list:{id} " + _each_field("{value}"),
    "SADD set:{id} " + _each_field("FIELD"),
    "ZADD zset:{id} " + _each_field("{number} FIELD"),
    "ZADD ranking {number} {id}",
    "RPUSH queue {id}",
]
# Half of the requests write, and none makes the data grow for long.
_MIX = (
    "15:get", "15:set",
    "15:HGET hash:{id} {field} -> value", "10:HSET hash:{id} {field} {value} -> integer",
    "8:LINDEX list:{id} {index} -> value", "8:LSET list:{id} {index} {value} -> ok",
    "4:SISMEMBER set:{id} {field} -> integer", "1:SADD set:{id} {field} -> integer",
    "1:SREM set:{id} {field} -> integer",
    "4:ZSCORE zset:{id} {field} -> string", "3:ZADD zset:{id} {number} {field} -> integer",
    "2:ZRANK ranking {id} -> integer", "1:ZADD ranking {number} {id} -> integer",
    "2:XREVRANGE events + - COUNT 5 -> array",
    "4:XADD events MAXLEN ~ 50000 * {id} {value} -> string",
    "2:LMOVE queue queue LEFT RIGHT -> string",
    "5:SET session:{id} {value} EX 60 -> ok",
)


def _fill(trial: Trial, server: Server, data: DataSet) -> None:
    for command in _FILL:
        trial.generator.run(server, data, Load((command,), 64, "sequential"))
    server.rewrite_log()
    settle(server, quiet_seconds=2)


def measure(trial: Trial) -> Readings:
    memory_bytes = beyond_ram.budget_bytes(trial)
    data_bytes = DATA_TO_MEMORY * memory_bytes
    data = DataSet(data_bytes // BYTES_OF_A_NUMBER, VALUE_BYTES, FIELDS)
    seconds = trial.seconds or SECONDS
    windows = max(WINDOWS_MIN, math.ceil(seconds / WINDOW_SECONDS))
    traffic = Load(_MIX, pipeline=4, distribution="zipfian", seconds=seconds / windows,
                   requests_per_second=REQUESTS_PER_SECOND)

    with trial.fresh_server(Conditions(sync_each_write=True, memory_bytes=memory_bytes)) as server:
        _fill(trial, server, data)
        # So that each half of the run has several rewrites, and not one of them the only one.
        server.reconfigure({"auto-aof-rewrite-percentage": "20",
                            "auto-aof-rewrite-min-size": str(memory_bytes)})
        runs, disk_bytes = [], []
        with files.kept_out_of_page_cache(server.data):
            for _ in range(windows):
                runs.append(trial.generator.run(server, data, traffic))
                disk_bytes.append(files.disk_bytes(server.data))
        yield _PEAK, Reading(usage.peak_resident_bytes(server.running_pid()) / memory_bytes)

    p99s_ms = [run.p99_ms for run in runs]
    third, half = windows // 3, windows // 2
    yield _RATE, Reading(sum(run.requests for run in runs) / sum(run.seconds for run in runs),
                         checkpoints=sum(run.checkpoints for run in runs))
    yield _LATENCY, Reading(median(p99s_ms))
    yield _DRIFT, Reading(median(p99s_ms[-third:]) / median(p99s_ms[:third]))
    yield _DISK, Reading(max(disk_bytes) / data_bytes)
    yield _GROWTH, Reading(max(disk_bytes[half:]) / max(disk_bytes[:half]))
