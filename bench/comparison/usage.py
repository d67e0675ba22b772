"""What a process has used, as /proc tells it."""

import os
from contextlib import suppress
from pathlib import Path

# Places in /proc/PID/stat, counted from the field after the command's name.
_GROUP = 2
_OWN_AND_REAPED_CHILDRENS_TICKS = slice(11, 15)


def cpu_seconds(process_group: int) -> float:
    """User and system time of all threads and children, running or ended."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            fields = (path / "stat").read_bytes().rpartition(b")")[2].split()
            if int(fields[_GROUP]) == process_group:
                ticks += sum(map(int, fields[_OWN_AND_REAPED_CHILDRENS_TICKS]))
    return ticks / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid: int) -> int:
    return _status_bytes(pid, "VmRSS")


def peak_resident_bytes(pid: int) -> int:
    return _status_bytes(pid, "VmHWM")


def reset_peak_resident_bytes(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def _status_bytes(pid: int, name: str) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{name}:")[2].split()[0]) * 1024
