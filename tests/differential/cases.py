#!/usr/bin/env python3
"""Runs the command sequences in $SPILLWAY_SHARED/cases on Spillway and on Redis 8.8.

Each runs in RESP2 and RESP3, hot and with a spill after every command.
"""

import argparse
import itertools
import sys
from contextlib import closing
from pathlib import Path

from harness import Failure, events
from harness.case_file import Case, read_cases
from harness.catalogue import comparison_for, load_families
from harness.pair import Comparison, Pair
from harness.server import Server
from harness.surroundings import folder_in, redis_program

ANSWERED_BY_PUSHES = {b"UNSUBSCRIBE", b"PUNSUBSCRIBE", b"SUNSUBSCRIBE"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", type=Path, required=True, help="spillway-server")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="the cases with this text in their name, or with this command")
    parser.add_argument("files", type=Path, nargs="*", help="other cases than the shared ones")
    return parser.parse_args()


def command_names(case: Case) -> set[bytes]:
    return {step[0].upper() for step in case.steps}


def run_case(case: Case, subject: Server, reference: Server, comparison: Comparison,
             cold: bool) -> None:
    with closing(Pair(subject, reference, comparison)) as pair:
        pair.call("FLUSHALL")
        comparison.history.clear()
        for step in case.steps:
            if comparison.protocol == 3 and step[0].upper() in ANSWERED_BY_PUSHES:
                pair.expect(step, pair.spillway.call_for_pushes(*step),
                            pair.redis.call_for_pushes(*step))
            else:
                events.perform(pair, step)
            pair.flush()
            if cold:
                events.perform(pair, events.SPILL)


def count_failures(cases: list[Case], subject: Server, reference: Server) -> int:
    families = load_families().values()
    failures = 0
    for case in cases:
        for cold, protocol in itertools.product([False, True], [2, 3]):
            try:
                run_case(case, subject, reference, comparison_for(families, protocol), cold)
            except Failure as failure:
                state = "cold" if cold else "hot"
                print(f"{case.name} ({state}, RESP{protocol}) failed: {failure}\n")
                failures += 1
                subject.revive()
                break
    return failures


def main() -> int:
    options = parse_options()
    redis = redis_program()
    files = options.files or sorted(folder_in("SPILLWAY_SHARED").glob("cases/*.txt"))
    cases = [case for case in itertools.chain.from_iterable(map(read_cases, files))
             if options.only in case.name or options.only.upper().encode() in command_names(case)]

    with (closing(Server("Redis", redis, [])) as reference,
          closing(Server("Spillway", options.server, [])) as subject):
        reference.start()
        subject.start()
        failures = count_failures(cases, subject, reference)
    print(f"{len(cases) - failures} of {len(cases)} cases agree.")
    return 0 if cases and not failures else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as trouble:
        sys.exit(str(trouble))
