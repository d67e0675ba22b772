"""Histories of many clients, while their keys spill, return and are checkpointed.

SPILLWAY_CALLS and SPILLWAY_SEED choose a longer run, or another.
"""

import itertools
import os
import random
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from backup_support import DirectoryTest, Running
from harness.connection import Connection, encode, to_command
from harness.replies import Reply, Scalar, is_null
from linearizability import Call, Words, unexplained
from subjects import KINDS, LIST, STRINGS, Kind

CALLS = int(os.environ.get("SPILLWAY_CALLS", 10_000))
SEED = int(os.environ.get("SPILLWAY_SEED", 1))
CLIENTS = 8
GROUPS_OF_A_KIND = 10
# The clients move from group to group together, so each is cold by the time that they return.
CALLS_AT_A_GROUP = 25
# A run goes on until each of these has happened so often.
EVENTS_MIN = {"checkpoints": 20, "spilled_keys": 100, "fetched_keys": 100, "spilled_pages": 100}


@dataclass
class Group:
    kind: Kind
    name: str
    history: list[list[Call]] = field(default_factory=lambda: [[] for _ in range(CLIENTS)])

    def commands(self, request: Words) -> list[bytes]:
        lines = " ".join(request).replace("@", self.name).split(" ; ")
        return [encode(to_command(line.split(" "))) for line in lines]

    def unexplained(self) -> list[Call]:
        return unexplained(self.kind.model, self.kind.initial, self.history)


def plain(reply: Reply) -> object:
    if isinstance(reply, list):
        return list(map(plain, reply))
    if isinstance(reply, Scalar):
        return None if is_null(reply) else reply.text.decode()
    return reply.decode() if isinstance(reply, bytes) else reply


class Traffic:
    def __init__(self, server: Running) -> None:
        self.server = server
        self.groups = [Group(kind, f"{kind.name}:{number}")
                       for number in range(GROUPS_OF_A_KIND) for kind in KINDS]
        self.serials = itertools.count(1)
        self.calls = 0
        self.ended = False
        for group in self.groups:
            server.run(*(word.replace("@", group.name) for word in group.kind.setup))

    def call_until_ended(self, client: int) -> None:
        draw = random.Random(f"{SEED} {client}")
        with closing(Connection(self.server.port)) as link:
            while not self.ended:
                pipeline = [self.choose(draw) for _ in range(draw.choice([1, 1, 2, 4]))]
                began = time.monotonic_ns()
                link.send(b"".join(b"".join(group.commands(words)) for group, words in pipeline))
                for group, words in pipeline:
                    replies = [link.read() for _ in range(words.count(";") + 1)]
                    call = Call(words, plain(replies[-1]), began, time.monotonic_ns())
                    group.history[client].append(call)

    def choose(self, draw: random.Random) -> tuple[Group, Words]:
        self.calls = serial = next(self.serials)
        group = self.groups[(serial // CALLS_AT_A_GROUP + draw.randrange(2)) % len(self.groups)]
        request = draw.choice(group.kind.requests).replace("#", str(1000 * serial))
        return group, tuple(request.split(" "))

    def disturb(self, draw: random.Random) -> None:
        """Presses on memory for checkpoints in the background, and now and then empties it."""
        self.server.set_many((draw.randrange(500) for _ in range(20)), "x" * 5000)
        if draw.randrange(12) == 0:
            self.server.run("DEBUG", "SPILL")

    def events(self) -> dict[str, int]:
        lines = self.server.run("INFO", "storage").decode().splitlines()
        fields = dict(line.split(":", 1) for line in lines if ":" in line)
        return {name: int(fields[name]) for name in [*EVENTS_MIN, "fetched_pages"]}

    def is_enough(self) -> bool:
        return self.calls >= CALLS and all(
            count >= EVENTS_MIN.get(name, 0) for name, count in self.events().items())


class HistoryTest(DirectoryTest):
    def record(self, *options: str) -> list[Group]:
        traffic = Traffic(self.start("--maxmemory", "8mb", "--maxmemory-policy", "allkeys-random",
                                     *options))
        draw = random.Random(SEED)
        with ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(traffic.call_until_ended, each) for each in range(CLIENTS)]
            try:
                while not traffic.is_enough() and not any(client.done() for client in clients):
                    traffic.disturb(draw)
                    self.drop_tables_from_page_cache()
            finally:
                traffic.ended = True
            for client in clients:
                client.result()
        print(f"seed {SEED}: {traffic.calls} calls,", traffic.events())
        for group in traffic.groups:
            self.assertEqual(group.unexplained(), [], group.name)
        return traffic.groups

    def drop_tables_from_page_cache(self) -> None:
        """A page that the kernel has is read on the spot, with no other client in between."""
        for table in (self.data / "store").glob("*.sst"):
            with suppress(FileNotFoundError), table.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def test_history_is_linearizable_when_each_write_is_synced(self) -> None:
        self.record("--appendfsync", "always")

    def test_history_is_linearizable_under_everysec_but_not_with_one_stale_read(self) -> None:
        groups = self.record("--appendfsync", "everysec", "--appendonly", "no")
        # Each step takes the list's head away for good, or for hundreds of steps.
        group = next(group for group in groups if group.kind is LIST)
        steps = [(call.ended, client, place) for client, calls in enumerate(group.history)
                 for place, call in enumerate(calls) if call.request[0] == "LMOVE"]
        (_, early_client, early), *_, (_, client, late) = sorted(steps)[:20]
        calls = group.history[client]
        calls[late] = stale = replace(calls[late], reply=group.history[early_client][early].reply)
        self.assertIn(stale, group.unexplained())


class CheckerTest(unittest.TestCase):
    def explains(self, *clients: list[tuple[int, int, str, object]]) -> bool:
        history = [[Call(tuple(request.split()), reply, began, ended)
                    for began, ended, request, reply in calls] for calls in clients]
        return not unexplained(STRINGS.model, STRINGS.initial, history)

    def test_read_beside_a_write_may_see_it_or_not(self) -> None:
        for seen in ("1", None):
            self.assertTrue(self.explains([(0, 3, "SET @a 1", "OK")], [(1, 2, "GET @a", seen)]))

    def test_stale_read_is_rejected(self) -> None:
        self.assertFalse(self.explains([(0, 1, "SET @a 1", "OK")], [(2, 3, "GET @a", None)]))

    def test_read_from_the_future_is_rejected(self) -> None:
        self.assertFalse(self.explains([(2, 3, "SET @a 1", "OK")], [(0, 1, "GET @a", "1")]))

    def test_value_that_is_seen_and_then_not_is_rejected(self) -> None:
        self.assertFalse(self.explains([(0, 9, "SET @a 1", "OK")], [(1, 2, "GET @a", "1")],
                                       [(3, 4, "GET @a", None)]))

    def test_lost_update_is_rejected(self) -> None:
        self.assertFalse(self.explains([(0, 1, "APPEND @a 1", 1)], [(0, 1, "APPEND @a 2", 1)]))

    def test_half_of_a_write_is_rejected(self) -> None:
        self.assertFalse(self.explains([(0, 1, "MSET @a 1 @b 1", "OK")],
                                       [(0, 1, "MGET @a @b", ["1", None])]))

    def test_pipeline_out_of_order_is_rejected(self) -> None:
        self.assertFalse(self.explains([(0, 1, "SET @a 1", "OK"), (0, 1, "GET @a", None)]))
