#!/usr/bin/env python3
"""Sends seeded random commands to Spillway and to Redis 8.8, and compares every reply."""

import argparse
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from harness import Failure
from harness.catalogue import comparison_for, load_families
from harness.contents import compare_contents, hand_over
from harness.family import Family
from harness.normalisers import timeless_encoding, ignored
from harness.pair import Pair
from harness.rules import always
from harness.server import Server
from harness.surroundings import redis_program
from harness.traffic import Traffic


def parse_options(families: dict[str, Family]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, required=True, help="spillway-server")
    parser.add_argument("--families", type=lambda names: names.split(","), default=list(families),
                        help=f"some of {','.join(families)} (default: all)")
    parser.add_argument("--seed", type=int, default=1,
                        help="an odd one speaks RESP3 and compares keyspace events, and every "
                             "other pair ends with a rewrite")
    parser.add_argument("--runs", type=int, default=1, help="how many seeds, from --seed up")
    parser.add_argument("--commands", type=int, default=20000, help="in each run")
    parser.add_argument("--pipeline", type=int, default=100, help="1 finds the cause of a crash")
    parser.add_argument("--calm", action="store_true", help="no spills, rewrites or restarts")
    parser.add_argument("--no-encodings", action="store_true", help="ignore OBJECT ENCODING")
    parser.add_argument("--no-events", action="store_true", help="leave keyspace events off")
    parser.add_argument("--config", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
                        help="a setting for both servers")
    options = parser.parse_args()
    if unknown := set(options.families) - set(families):
        parser.error(f"there is no family {', '.join(sorted(unknown))}")
    return options


def run(options: argparse.Namespace, families: dict[str, Family], seed: int, protocol: int) -> int:
    """Returns the number of replies compared."""
    chosen = [families[name] for name in options.families]
    needed = {name for family in chosen for name in family.needs} - set(options.families)
    everyone = list(families.values())
    comparison = comparison_for(everyone, protocol)
    comparison.pipeline = options.pipeline
    if options.no_encodings:
        comparison.normalisers.add("OBJECT|ENCODING", ignored, always)
    # Redis remembers more of a value's past than Spillway does: see docs/commands.md.
    comparison.normalisers.add("OBJECT|ENCODING", timeless_encoding,
                               lambda command: command[2:] != [b"fresh:0"])
    settings = [word for name, value in options.config for word in (f"--{name}", value)]
    logging = ["--appendonly", "yes", *settings]

    with ExitStack() as stack:
        reference, subject, heir = (stack.enter_context(closing(server)) for server in (
            Server("Redis", redis_program(), settings),
            Server("Spillway", options.server, logging),
            Server("Redis on Spillway's log", redis_program(), logging)))
        reference.start()
        subject.start()
        pair = stack.enter_context(closing(Pair(subject, reference, comparison)))
        if protocol == 3 and not options.no_events:
            pair.listen()
        Traffic(pair, seed, chosen, [families[name] for name in sorted(needed)], options.calm,
                lambda: compare_contents(subject, reference, comparison, everyone, encodings=True)
                ).run(options.commands)
        hand_over(subject, heir, rewrite=seed % 4 >= 2)
        compare_contents(heir, reference, comparison, everyone, encodings=False)
    return comparison.replies


def main() -> int:
    families = load_families()
    options = parse_options(families)
    for seed in range(options.seed, options.seed + options.runs):
        protocol = 2 + seed % 2
        title = f"Seed {seed} (RESP{protocol})"
        started = time.monotonic()
        try:
            replies = run(options, families, seed, protocol)
        except Failure as failure:
            print(f"{title} failed: {failure}")
            return 1
        seconds = time.monotonic() - started
        print(f"{title}: {replies} replies agree, in {seconds:.1f} s", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
