"""A replica takes over: at FAILOVER, or when Sentinel finds its primary gone."""

import itertools
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

import redis

from harness.connection import HOST
from harness.replies import items, text

from .copies import expect_copies, named
from .node import Node, expect, expect_error, until
from .rig import Rig, scenario

GROUP = "main"


def hand_over(primary: Node, heir: Node) -> None:
    """While a client writes."""
    counted = 0
    until("it is online", lambda: "online" in primary.info().get("slave0", ""))
    with primary.connect() as link:
        link.call("DEL", "counter")
        while isinstance(reply := link.call("INCR", "counter"), int):
            counted = reply
            if counted == 100:
                primary.do("FAILOVER", "TO", HOST, heir.port)
        expect_error(reply, "READONLY")
    heir.until(role="master")
    primary.until(master_failover_state="no-failover")
    expect(heir.call("INCR", "counter"), counted + 1)
    expect_copies(heir, primary)


@scenario()
def failover_loses_no_write_either_way(rig: Rig) -> None:
    ours, theirs = rig.spillway(), rig.peer()
    theirs.follow(ours.port)
    theirs.catch_up(ours)
    hand_over(ours, theirs)
    hand_over(theirs, ours)
    expect((ours.syncs(), theirs.syncs()), ((1, 1), (0, 1)))


@scenario("spillway")
def a_failover_that_does_not_happen_lets_writes_go_on(rig: Rig) -> None:
    primary, replica = rig.spillway(), rig.spillway()
    expect_error(primary.call("FAILOVER"), "ERR FAILOVER requires connected replicas")
    rig.attach(replica, primary).stall()
    primary.call("INCR", "counter")
    primary.do("FAILOVER", "TIMEOUT", 50)
    expect(primary.call("INCR", "counter"), 2)
    primary.do("FAILOVER")
    primary.until(master_failover_state="waiting-for-sync")
    primary.do("FAILOVER", "ABORT")
    expect(primary.call("INCR", "counter"), 3)

    primary.do("FAILOVER", "TO", HOST, replica.port, "FORCE", "TIMEOUT", 50)
    replica.until(role="master")
    expect_copies(replica, primary)
    expect(primary.call("EXISTS", "counter"), 0)


def start_sentinels(rig: Rig, primary: Node) -> list[Node]:
    assert rig.other.sentinel
    program = replace(rig.other, name="Sentinel", path=rig.other.sentinel)
    sentinels = [rig.start(program) for _ in range(3)]
    for sentinel in sentinels:
        # Its pauses of up to ten seconds, shortened.
        sentinel.do("SENTINEL", "DEBUG", "INFO-PERIOD", 300, "PUBLISH-PERIOD", 300)
        sentinel.do("SENTINEL", "MONITOR", GROUP, HOST, primary.port, 2)
        sentinel.do("SENTINEL", "SET", GROUP, "down-after-milliseconds", 2000,
                    "failover-timeout", 4000)
    return sentinels


def agreed_primary(sentinels: list[Node], nodes: list[Node]) -> Node | None:
    """Once each sentinel knows the other two, and sees the other nodes follow it."""
    views = set()
    for sentinel in sentinels:
        view = named(sentinel.call("SENTINEL", "MASTER", GROUP))
        replicas = map(named, items(sentinel.call("SENTINEL", "REPLICAS", GROUP)))
        followers = sum((each[b"flags"], each[b"master-link-status"], each[b"master-port"])
                        == (b"slave", b"ok", view[b"port"]) for each in replicas)
        views.add((int(text(view[b"port"])), view[b"num-other-sentinels"], followers))
    return next((node for node in nodes if views == {(node.port, b"2", len(nodes) - 1)}), None)


@contextmanager
def writing(sentinels: list[Node], acknowledged: list[int]) -> Iterator[None]:
    """A client that knows only the sentinels adds numbers to a set."""
    finder = redis.Sentinel([(HOST, each.port) for each in sentinels], socket_timeout=10)
    client = finder.master_for(GROUP)
    done = threading.Event()

    def write() -> None:
        for number in itertools.count():
            with suppress(redis.ConnectionError, redis.TimeoutError):
                if client.pipeline(False).sadd("numbers", number).wait(1, 1000).execute()[1]:
                    acknowledged.append(number)
            if done.wait(0.002):
                return

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            yield
        finally:
            done.set()
            writer.result()


@scenario("others")
def sentinels_replace_a_killed_primary_and_bring_it_back(rig: Rig) -> None:
    nodes = [rig.spillway(appendfsync="everysec") for _ in range(3)]
    old, *replicas = nodes
    for replica in replicas:
        replica.follow(old.port)
    sentinels = start_sentinels(rig, old)
    until("the sentinels have found everyone", lambda: agreed_primary(sentinels, nodes) is old)

    acknowledged: list[int] = []

    def await_writes() -> None:
        goal = len(acknowledged) + 50
        until("writes are acknowledged", lambda: len(acknowledged) >= goal)

    with writing(sentinels, acknowledged):
        await_writes()
        old.kill()
        await_writes()
        old.start()
        until("the old primary follows", lambda: agreed_primary(sentinels, nodes) in replicas)
        await_writes()

    heir, = (node for node in nodes if node.shows(role="master"))
    stored = {int(text(member)) for member in items(heir.call("SMEMBERS", "numbers"))}
    expect(set(acknowledged) - stored, set())
    expect_copies(heir, *(node for node in nodes if node is not heir))
    # Sentinel has had it rewrite its config file.
    old.restart(kill=True)
    old.until(role="slave", master_port=heir.port)
