"""The whole data, on its way to a replica or to a file."""

import subprocess

from harness import Failure
from harness.connection import HOST
from harness.replies import OK, Reply

from .copies import contents, expect_contents, expect_copies
from .node import DEBIAN, Node, expect, until
from .rig import Rig, scenario
from .workload import Workload, run_all

MIB = 1024 * 1024
VALUE_BYTES = 128 * 1024


def fill(node: Node, mebibytes: int) -> int:
    """Returns the number of keys."""
    keys = mebibytes * MIB // VALUE_BYTES
    with node.connect() as link:
        for key in range(keys):
            expect(link.call("SET", key, b"%8d" % key * (VALUE_BYTES // 8)), OK)
    return keys


@scenario("others")
def the_old_data_is_served_until_more_than_maxmemory_has_arrived(rig: Rig) -> None:
    primary = rig.peer(appendonly="no", rdbcompression="no", repl_diskless_sync="no")
    replica = rig.spillway(maxmemory="64mb")
    keys = fill(primary, 96)
    replica.do("SET", "old", 1)
    old: Reply = [1, 1]
    new: Reply = [0, keys]

    def glance() -> Reply:
        seen = run_all(replica, [[b"MULTI"], [b"EXISTS", b"old"], [b"DBSIZE"], [b"EXEC"]])[-1]
        if seen not in (old, new):
            raise Failure(f"The replica holds neither the old data nor the new, but {seen!r}.")
        return seen

    relay = rig.relay(primary)
    relay.stall(48 * MIB)
    replica.follow(relay.port)
    until("half has been sent", relay.stalled)
    expect(glance(), old)
    replica.restart(kill=True)
    expect(glance(), old)

    # A checkpoint now stores a part of the new data.
    checkpoints = replica.info()["checkpoints"]
    relay.resume()
    until("the load is under way", lambda: replica.info()["checkpoints"] != checkpoints)
    relay.stall()
    replica.restart(kill=True)
    glance()

    relay.resume()
    until("the new data is there", lambda: glance() == new)
    relay.stall()
    replica.restart(kill=True)
    expect(glance(), new)
    relay.resume()
    expect_copies(primary, replica)


@scenario()
def writes_during_a_long_full_sync_overflow_to_disk(rig: Rig) -> None:
    primary = rig.spillway(maxmemory="64mb", repl_backlog_size="1mb", appendfsync="everysec",
                           client_output_buffer_limit="replica 4mb 0 0")
    replica = rig.peer(appendonly="no")
    fill(primary, 1)
    relay = rig.relay(primary)
    relay.stall(MIB // 2)
    replica.follow(relay.port)
    until("half has been sent", relay.stalled)
    fill(primary, 40)
    info = primary.info()
    expect(int(info["repl_backlog_histlen"]) > 24 * MIB, True)
    expect(int(info["mem_replication_backlog"]) < 12 * MIB, True)
    relay.resume()
    expect_copies(primary, replica)
    expect(primary.syncs(), (1, 0))


@scenario("spillway")
def a_full_sync_between_us_keeps_what_only_redis_8_has(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.spillway()
    first = primary.call("XADD", "log", "IDMP", "producer", "token", "*", "f", 1)
    primary.call("BF.ADD", "seen", "item")
    rig.attach(replica, primary)
    replica.do("REPLICAOF", "NO", "ONE")
    expect(replica.call("XADD", "log", "IDMP", "producer", "token", "*", "f", 1), first)
    expect(replica.call("BF.EXISTS", "seen", "item"), 1)


@scenario("others")
def redis_cli_takes_a_dump_that_the_peer_loads(rig: Rig) -> None:
    primary, heir = rig.spillway(), rig.peer(appendonly="no")
    # The client does not say whose it is, and Valkey has its own form for a field's expiry.
    workload = Workload(rig.seed, None if rig.other.current else rig.start(DEBIAN, hz=100))
    workload.write(primary, 1000)
    workload.settle(primary)
    heir.kill()
    subprocess.run([rig.other.path.with_name("redis-cli"), "-h", HOST, "-p", str(primary.port),
                    "--rdb", heir.directory / "dump.rdb"], check=True, capture_output=True,
                   timeout=60)
    heir.start()
    expect_contents(heir, contents(primary))
    primary.until(connected_slaves=0)
