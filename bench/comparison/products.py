"""The servers that can be compared, and the settings that show each at its best."""

import os
from collections.abc import Callable
from dataclasses import dataclass

MIB = 1024 * 1024
SPILLWAY = "spillway"

Settings = dict[str, str]


@dataclass(frozen=True)
class Conditions:
    """What a suite asks of every server alike."""

    sync_each_write: bool
    memory_bytes: int
    read_only: bool = False
    logged: bool = True
    replicated: bool = False


@dataclass(frozen=True)
class Product:
    name: str
    # Under the folder of our programs for Spillway, and under that of the peers for the rest.
    program: str
    settings: Callable[[Conditions], Settings]
    # The INFO field that counts the background work which a write run should include.
    checkpoint_counter: str
    # Whether it restarts sooner after a BGREWRITEAOF.
    replays_whole_log: bool = False
    by_default: bool = True


def _log_settings(conditions: Conditions) -> Settings:
    return {
        "appendonly": "yes" if conditions.logged else "no",
        "appendfsync": "always" if conditions.sync_each_write else "everysec",
    }


def _spillway_settings(conditions: Conditions) -> Settings:
    return _log_settings(conditions) | {"maxmemory": str(conditions.memory_bytes)}


_REDIS_REPLICATION = {
    "repl-diskless-sync": "yes",
    "repl-diskless-sync-delay": "0",
    "repl-diskless-load": "swapdb",
    "rdbcompression": "no",
    "client-output-buffer-limit": "replica 0 0 0",
}


def _redis_settings(conditions: Conditions) -> Settings:
    return _log_settings(conditions) | {
        "save": "",
        "auto-aof-rewrite-min-size": "1gb",
        "auto-aof-rewrite-percentage": "100",
    } | (_REDIS_REPLICATION if conditions.replicated else {})


_CORES = len(os.sched_getaffinity(0))


def _threaded_redis_settings(conditions: Conditions) -> Settings:
    # One core is left for the client.
    return _redis_settings(conditions) | {"io-threads": str(min(max(_CORES - 1, 2), 8))}


def _kvrocks_settings(conditions: Conditions) -> Settings:
    memory_mib = conditions.memory_bytes // MIB
    return {
        # Workers block on disk reads, so reads want many. Writers contend, so writes want few.
        "workers": str(min(_CORES * (8 if conditions.read_only else 1), 256)),
        "rocksdb.write_options.sync": "yes" if conditions.sync_each_write else "no",
        "rocksdb.block_cache_size": str(memory_mib * 3 // 4),
        "rocksdb.write_buffer_size": str(memory_mib // 8),
        "rocksdb.max_write_buffer_number": "2",
        "rocksdb.block_size": "4096",
        "rocksdb.compression": "no",
        # Spent logs are otherwise kept for replicas, and would count as disk space.
        "rocksdb.wal_ttl_seconds": "0",
        "rocksdb.wal_size_limit_mb": "0",
    }


def _redis_family(name: str, threads_pay: bool) -> list[Product]:
    program = f"{name}/bin/{name}-server"
    return [
        Product(name, program, _redis_settings, "aof_rewrites", replays_whole_log=True),
        Product(f"{name}-threads", program, _threaded_redis_settings, "aof_rewrites",
                replays_whole_log=True, by_default=threads_pay),
    ]


PRODUCTS = {
    product.name: product
    for product in [
        Product(SPILLWAY, "spillway-server", _spillway_settings, "checkpoints"),
        *_redis_family("redis", threads_pay=True),
        # Its I/O threads spin, and on two cores they take the client's.
        *_redis_family("valkey", threads_pay=_CORES > 2),
        Product("kvrocks", "kvrocks/bin/kvrocks", _kvrocks_settings, "flush_count"),
    ]
}
