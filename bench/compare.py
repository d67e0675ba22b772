#!/usr/bin/env python3
"""Starts Spillway and its peers, and compares them. See docs/benchmark.md."""

import json
import signal
import subprocess
import sys
from collections.abc import Sequence

from comparison import (BenchmarkError, beyond_ram, dumps, endurance, families, features,
                        footprint, hot, huge, replication, report)
from comparison.figures import Comparison
from comparison.load import LoadGenerator
from comparison.options import DEFAULT_BIN, ROOT, Options, parse_options
from comparison.products import SPILLWAY
from comparison.trial import Suite, Trial

SUITES = [hot.SUITE, beyond_ram.SUITE, footprint.SUITE, families.SUITE, huge.SUITE,
          features.SUITE, dumps.SUITE, replication.SUITE, endurance.SUITE]
BENCH_PROGRAM = "spillway-bench"


def require_programs(options: Options, suites: Sequence[Suite]) -> None:
    products = [product for suite in suites for product in options.products(suite)]
    ours = [options.bin / BENCH_PROGRAM]
    if dumps.SUITE in suites:
        ours.append(options.bin / dumps.TOOL_PROGRAM)
    for product in products:
        program = options.program(product)
        if product.name == SPILLWAY:
            ours.append(program)
        elif not program.is_file():
            raise BenchmarkError(f"{program} is missing. Install it as docs/benchmark.md says, "
                                 "name its folder with --peers, or leave it out with --servers")
    if options.bin == DEFAULT_BIN and not options.bin.is_dir():
        subprocess.run([ROOT / "tools" / "build.sh"], stdout=sys.stderr, check=True)
    for program in ours:
        if not program.is_file():
            raise BenchmarkError(f"{program} is missing. Run tools/build.sh, or use --bin")


def run_suite(options: Options, suite: Suite) -> report.SuiteResult:
    generator = LoadGenerator(options.bin / BENCH_PROGRAM, options.client_threads,
                              options.zipfian_ranks)
    comparisons = {figure: Comparison(figure) for figure in suite.figures}
    trials = [Trial(product, options.program(product), options.overrides_for(product), generator,
                    options.scratch, options.figures(suite), options.scale, options.seconds)
              for product in options.products(suite)]
    for trial, figure, reading in suite.measure(trials):
        comparisons[figure].readings[trial.product.name] = reading
        print(f"{suite.name}, {trial.product.name}, {figure.name}:",
              report.format_value(figure, reading), file=sys.stderr)
    settings = {trial.product.name: trial.settings for trial in trials}
    taken = [comparison for comparison in comparisons.values() if comparison.readings]
    return report.SuiteResult(suite.name, settings, taken)


def main() -> None:
    options = parse_options(SUITES)
    suites = [suite for suite in SUITES if options.figures(suite) and options.products(suite)]
    require_programs(options, suites)
    results = (run_suite(options, suite) for suite in suites)
    if options.json:
        suites_json = {result.name: report.as_json(result) for result in results}
        print(json.dumps({"scale": options.scale, "seconds": options.seconds,
                          "zipfian_ranks": options.zipfian_ranks, "suites": suites_json}, indent=2))
        return
    for result in results:
        print(f"\n{report.as_table(result)}", flush=True)
    if options.scale != 1 or options.seconds:
        print("The targets are meant for a run without --scale and --seconds.")


if __name__ == "__main__":
    # Unwinding stops the server and removes its folder.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        main()
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")
    except KeyboardInterrupt:
        sys.exit("compare.py: interrupted")
