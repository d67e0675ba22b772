"""What a scenario is given: servers that are closed when it ends."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Literal

from .node import Node, Program
from .relay import Relay

# Redis would wait five seconds for more replicas, lose its data when killed, and block for 100 ms
# at the least.
PEER_SETTINGS = {"repl_diskless_sync_delay": 0, "appendonly": "yes", "hz": 100}


class Rig(ExitStack):
    """The peer may be Spillway too."""

    def __init__(self, own: Program, other: Program, seed: int) -> None:
        super().__init__()
        self.own = own
        self.other = other
        self.seed = seed
        self.nodes: list[Node] = []

    def start(self, program: Program, **settings: object) -> Node:
        node = Node(f"{program.name} #{len(self.nodes) + 1}", program, settings)
        self.nodes.append(self.enter_context(closing(node)))
        node.start()
        return node

    def spillway(self, **settings: object) -> Node:
        return self.start(self.own, **settings)

    def peer(self, **settings: object) -> Node:
        return self.start(self.other, **(PEER_SETTINGS | settings))

    def relay(self, primary: Node) -> Relay:
        return self.enter_context(closing(Relay(primary.port)))

    def attach(self, replica: Node, primary: Node) -> Relay:
        relay = self.relay(primary)
        replica.follow(relay.port)
        replica.catch_up(primary)
        return relay


Play = Callable[[Rig], None]
# Which peers a scenario is played with.
Peers = Literal["all", "others", "spillway"]


@dataclass(frozen=True)
class Scenario:
    play: Play
    peers: Peers


SCENARIOS: list[Scenario] = []


def scenario(peers: Peers = "all") -> Callable[[Play], Play]:
    def register(play: Play) -> Play:
        SCENARIOS.append(Scenario(play, peers))
        return play

    return register
