"""A server's files, which it may create and delete at any moment."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

EVICTION_INTERVAL_SECONDS = 0.1


def disk_bytes(folder: Path) -> int:
    blocks_by_inode = {}
    for path in _paths(folder):
        with suppress(FileNotFoundError):
            status = os.stat(path)
            blocks_by_inode[status.st_ino] = status.st_blocks
    return sum(blocks_by_inode.values()) * 512


def drop_from_page_cache(folder: Path) -> None:
    for path in _paths(folder):
        with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def kept_out_of_page_cache(folder: Path) -> Iterator[None]:
    done = Event()

    def evict_until_done() -> None:
        while not done.wait(EVICTION_INTERVAL_SECONDS):
            drop_from_page_cache(folder)

    with ThreadPoolExecutor() as threads:
        evictor = threads.submit(evict_until_done)
        try:
            yield
        finally:
            done.set()
        evictor.result()


def _paths(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from (os.path.join(parent, name) for name in names)
