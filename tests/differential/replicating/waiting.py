"""What WAIT, WAITAOF and min-replicas-to-write promise a writer."""

from harness.replies import OK

from .node import expect, expect_error, until
from .rig import Rig, scenario

PATIENCE_MS = 30_000


@scenario()
def wait_counts_only_replicas_that_have_the_write(rig: Rig) -> None:
    primary, prompt, late = rig.spillway(appendfsync="no"), rig.spillway(), rig.peer()
    rig.attach(prompt, primary)
    relay = rig.attach(late, primary)
    with primary.connect() as link:
        link.call("SET", "key", 1)
        expect(link.call("WAIT", 2, PATIENCE_MS), 2)
        relay.stall()
        link.call("SET", "key", 2)
        expect(link.call("WAIT", 1, PATIENCE_MS), 1)
        expect(link.call("WAIT", 2, 100), 1)
        relay.resume()
        expect(link.call("WAIT", 2, PATIENCE_MS), 2)
    expect(late.call("GET", "key"), b"2")


@scenario()
def wait_does_not_count_a_replica_that_is_still_syncing(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.peer()
    relay = rig.relay(primary)
    with primary.connect() as link:
        link.call("SET", "key", "x" * 10_000)
        relay.stall(5000)
        replica.follow(relay.port)
        until("the file has left", lambda: "online" in primary.info().get("slave0", ""))
        expect(link.call("WAIT", 1, 100), 0)
        relay.resume()
        expect(link.call("WAIT", 1, PATIENCE_MS), 1)
    expect(replica.call("STRLEN", "key"), 10_000)


@scenario()
def what_we_acknowledge_survives_our_kill(rig: Rig) -> None:
    primary, replica = rig.peer(), rig.spillway(appendfsync="no")
    relay = rig.attach(replica, primary)
    with primary.connect() as link:
        for _ in range(20):
            link.call("INCR", "counter")
            expect(link.call("WAIT", 1, PATIENCE_MS), 1)
    relay.stall()
    replica.restart(kill=True)
    expect(replica.call("GET", "counter"), b"20")


@scenario("spillway")
def waitaof_waits_for_both_disks_under_each_policy(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.spillway()
    relay = rig.attach(replica, primary)
    with primary.connect() as link:
        for policy in "always", "everysec", "no":
            for node in primary, replica:
                node.do("CONFIG", "SET", "appendfsync", policy)
            relay.stall()
            link.call("INCR", "counter")
            expect(link.call("WAITAOF", 1, 0, PATIENCE_MS), [1, 0])
            expect(link.call("WAITAOF", 1, 1, 50), [1, 0])
            relay.resume()
            expect(link.call("WAITAOF", 1, 1, PATIENCE_MS), [1, 1])


@scenario("others")
def waitaof_counts_across_programs(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.peer(appendfsync="always")
    rig.attach(replica, primary)
    with primary.connect() as link:
        link.call("INCR", "counter")
        if replica.call("COMMAND", "DOCS", "waitaof") == []:
            # Such a replica never says what it has synced.
            expect(link.call("WAIT", 1, PATIENCE_MS), 1)
            return expect(link.call("WAITAOF", 1, 1, 50), [1, 0])
        expect(link.call("WAITAOF", 1, 1, PATIENCE_MS), [1, 1])
    replica.do("REPLICAOF", "NO", "ONE")
    rig.attach(primary, replica)
    with replica.connect() as link:
        link.call("INCR", "counter")
        expect(link.call("WAITAOF", 1, 1, PATIENCE_MS), [1, 1])


@scenario("spillway")
def writes_need_enough_replicas(rig: Rig) -> None:
    primary = rig.spillway(min_replicas_to_write=1, min_replicas_max_lag=1)
    replica = rig.spillway(min_replicas_to_write=1)
    expect_error(primary.call("SET", "key", 1), "NOREPLICAS")
    expect_error(primary.call("EVAL", "return redis.call('set', 'key', 1)", 0), "NOREPLICAS")
    rig.attach(replica, primary)
    until("a write is taken", lambda: primary.call("SET", "key", 1) == OK)
    replica.catch_up(primary)
    expect(replica.call("GET", "key"), b"1")
    # Its link stays open, and its acknowledgements end.
    replica.freeze()
    primary.until(connected_slaves=1, min_slaves_good_slaves=0)
    expect_error(primary.call("SET", "key", 2), "NOREPLICAS")
    expect(primary.call("GET", "key"), b"1")
