#!/usr/bin/python3
"""Has Spillway replicate with itself, Redis and Valkey, and fail over under Sentinel."""

import argparse
import importlib
import re
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness.surroundings import folder_in
from replicating.node import DEBIAN, Program
from replicating.rig import SCENARIOS, Rig, Scenario

# The slowest first.
MODULES = ["random_writes", "failovers", "full_syncs", "resyncs", "following", "waiting"]
PEERS = ["spillway", "debian", "redis", "valkey"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, required=True, help="spillway-server")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS[:2],
                        help="the last two are found in SPILLWAY_PEERS")
    parser.add_argument("--only", default="", help="a regular expression for the scenarios' names")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=4, help="scenarios at a time")
    return parser.parse_args()


def find_peer(name: str, own: Program) -> Program:
    if name == "spillway":
        return own
    if name == "debian":
        return DEBIAN
    folder = folder_in("SPILLWAY_PEERS") / name / "bin"
    return Program(name.title(), folder / "redis-server", folder / "redis-sentinel",
                   current=name == "redis")


def play(scenario: Scenario, own: Program, peer: Program, seed: int) -> bool:
    title = f"{scenario.play.__name__} ({peer.name})"
    started = time.monotonic()
    with Rig(own, peer, seed) as rig:
        try:
            scenario.play(rig)
        except Exception:
            logs = "\n".join(node.describe("took part") for node in rig.nodes)
            print(f"FAILED {title}, seed {seed}\n{traceback.format_exc()}{logs}", flush=True)
            return False
    print(f"{time.monotonic() - started:5.1f} s  {title}", flush=True)
    return True


def main() -> int:
    options = parse_options()
    for module in MODULES:
        importlib.import_module(f"replicating.{module}")
    own = Program("Spillway", options.server, current=True)
    peers = [find_peer(name, own) for name in options.peers]
    with ProcessPoolExecutor(options.jobs) as pool:
        plays = [pool.submit(play, scenario, own, peer, options.seed)
                 for scenario in SCENARIOS if re.search(options.only, scenario.play.__name__)
                 for peer in peers
                 if scenario.peers in ("all", "spillway" if peer == own else "others")]
    passed = sum(each.result() for each in plays)
    print(f"{passed} of {len(plays)} scenarios passed")
    return 0 if 0 < passed == len(plays) else 1


if __name__ == "__main__":
    sys.exit(main())
