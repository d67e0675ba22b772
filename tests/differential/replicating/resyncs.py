"""When a replica goes on from where it was, and when it must not."""

from harness.connection import HOST

from .copies import expect_copies
from .node import Node, expect
from .rig import Rig, scenario


def count(primary: Node) -> None:
    """A write that shows if it is applied twice, or in another database."""
    with primary.connect() as link:
        link.call("SELECT", 5)
        link.call("INCR", "counter")


def survive_cuts(rig: Rig, primary: Node, replica: Node) -> None:
    relay = rig.attach(replica, primary)
    count(primary)
    replica.catch_up(primary)
    # In the middle of a transaction, and of a command.
    relay.cut_after(150)
    primary.call("EVAL", "for i = 1, 20 do redis.call('incr', 'counter') end", 0)
    expect_copies(primary, replica)
    expect(primary.syncs(), (1, 1))


@scenario()
def we_resume_after_a_dropped_link(rig: Rig) -> None:
    survive_cuts(rig, rig.peer(), rig.spillway())


@scenario("others")
def the_peer_resumes_after_a_dropped_link(rig: Rig) -> None:
    survive_cuts(rig, rig.spillway(), rig.peer())


@scenario()
def we_resume_after_our_restart_or_kill(rig: Rig) -> None:
    primary, replica = rig.peer(), rig.spillway()
    rig.attach(replica, primary)
    endings = [replica.kill, replica.stop, replica.kill, replica.kill]
    for number, end in enumerate(endings, 1):
        count(primary)
        replica.catch_up(primary)
        if number == len(endings):
            replica.do("DEBUG", "SPILL")
        end()
        count(primary)
        replica.start()
        expect_copies(primary, replica)
        expect(primary.syncs(), (1, number))


@scenario()
def everyone_resumes_after_our_promotion(rig: Rig) -> None:
    old, heir, sibling, child = rig.peer(), rig.spillway(), rig.peer(), rig.peer()
    rig.attach(heir, old)
    late = rig.attach(sibling, old)
    rig.attach(child, heir)
    # It must not send a PING that the heir lacks.
    old.do("CONFIG", "SET", "repl-ping-replica-period", 3600)
    late.stall()
    count(old)
    heir.catch_up(old)
    heir.do("REPLICAOF", "NO", "ONE")
    heir.call("INCR", "counter")
    for node in old, sibling:
        node.follow(heir.port)
    expect_copies(heir, old, sibling, child)
    expect(heir.syncs(), (1, 3))


@scenario()
def replicas_resume_after_our_clean_restart(rig: Rig) -> None:
    primary, replica = rig.spillway(appendfsync="everysec"), rig.peer()
    rig.attach(replica, primary)
    count(primary)
    primary.restart(kill=False)
    count(primary)
    expect_copies(primary, replica)
    expect(primary.syncs(), (0, 1))


@scenario("spillway")
def a_replica_ahead_of_the_new_primary_starts_afresh(rig: Rig) -> None:
    old, heir, ahead = rig.spillway(), rig.spillway(), rig.spillway()
    rig.attach(heir, old).stall()
    rig.attach(ahead, old)
    old.do("SET", "lost", 1)
    ahead.catch_up(old)
    heir.do("REPLICAOF", "NO", "ONE")
    # Their offsets are the same again, and their data is not.
    heir.do("SET", "kept", 1)
    for node in ahead, old:
        node.follow(heir.port)
    expect_copies(heir, ahead, old)
    expect(heir.syncs(), (2, 0))


@scenario("spillway")
def a_replica_that_has_written_as_a_primary_starts_afresh(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.spillway()
    rig.attach(replica, primary)
    count(primary)
    replica.catch_up(primary)
    # The config file still names the primary.
    replica.do("REPLICAOF", "NO", "ONE")
    count(replica)
    replica.restart(kill=True)
    expect_copies(primary, replica)
    expect(primary.syncs(), (2, 0))


@scenario("spillway")
def a_write_behind_replicaof_in_a_transaction_does_not_stay(rig: Rig) -> None:
    old, heir = rig.spillway(), rig.spillway()
    rig.attach(heir, old)
    heir.do("REPLICAOF", "NO", "ONE")
    with old.connect() as link:
        link.call("MULTI")
        link.call("REPLICAOF", HOST, heir.port)
        link.call("SET", "stray", 1)
        link.call("EXEC")
    expect_copies(heir, old)


@scenario("spillway")
def a_replica_that_the_backlog_has_left_behind_starts_afresh(rig: Rig) -> None:
    primary, replica = rig.spillway(repl_backlog_size="16kb"), rig.spillway()
    rig.attach(replica, primary)
    replica.kill()
    primary.until(connected_slaves=0)
    primary.do("SET", "large", "x" * 1_000_000)
    replica.start()
    expect_copies(primary, replica)
    expect(primary.syncs(), (2, 0))
