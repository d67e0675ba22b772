"""Finds what the tests need from outside the project."""

import os
import sys
from pathlib import Path


def folder_in(variable: str) -> Path:
    return Path(os.environ.get(variable) or sys.exit(f"{variable} must be set: see README.md."))


def redis_program() -> Path:
    return folder_in("SPILLWAY_PEERS") / "redis/bin/redis-server"
