"""The command line."""

import argparse
import math
import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from .figures import Figure
from .products import PRODUCTS, SPILLWAY, Product, Settings
from .trial import Suite

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_BIN = ROOT / "build" / "bin"


@dataclass(frozen=True)
class Options:
    bin: Path
    peers: Path
    scratch: Path
    suites: list[str] | None
    servers: list[str] | None
    workloads: list[str] | None
    overrides: list[tuple[str, str, str]]
    seconds: float | None
    scale: float
    client_threads: int
    zipfian_ranks: int | None
    json: bool

    def figures(self, suite: Suite) -> list[Figure]:
        if not (suite.name in self.suites if self.suites else suite.by_default):
            return []
        return [figure for figure in suite.figures
                if any(fnmatch(figure.name, pattern) for pattern in self.workloads or ["*"])]

    def products(self, suite: Suite) -> list[Product]:
        products = [PRODUCTS[name] for name in (SPILLWAY, *suite.peers)]
        return [product for product in products
                if (product.name in self.servers if self.servers else product.by_default)]

    def program(self, product: Product) -> Path:
        return (self.bin if product.name == SPILLWAY else self.peers) / product.program

    def overrides_for(self, product: Product) -> Settings:
        return {name: value for server, name, value in self.overrides if server == product.name}


def parse_options(suites: Sequence[Suite]) -> Options:
    workloads = {suite.name: [figure.name for figure in suite.figures] for suite in suites}
    parser = argparse.ArgumentParser(
        description="Starts Spillway and its peers, and compares them with the targets.",
        epilog="workloads:\n" + "".join(
            textwrap.fill(" ".join(names), 100, initial_indent=f"  {suite}: ",
                          subsequent_indent="    ", break_on_hyphens=False) + "\n"
            for suite, names in workloads.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--bin", type=_path, default=DEFAULT_BIN, metavar="DIR",
        help="where our programs are (default: build/bin)")
    add("--peers", type=_path, metavar="DIR",
        default=os.environ.get("SPILLWAY_PEERS") or "~/.cache/spillway/peers",
        help="holds redis/bin, valkey/bin and kvrocks/bin (default: $SPILLWAY_PEERS, or else "
             "~/.cache/spillway/peers)")
    add("--scratch", type=_path, default="/var/tmp", metavar="DIR",
        help="a folder on the disk to measure (default: %(default)s)")
    add("--suites", nargs="+", choices=workloads, metavar="NAME",
        help="any of: %(choices)s (default: all but endurance)")
    add("--servers", nargs="+", choices=PRODUCTS, metavar="NAME", help="any of: %(choices)s")
    add("--workloads", nargs="+", metavar="NAME", help="names from below, or patterns: '*-p64'")
    add("--set", dest="overrides", type=_override, action="append", default=[],
        metavar="SERVER:NAME=VALUE", help="change a setting of one server; may be repeated")
    add("--seconds", type=_positive, help="the length of every timed run and warm-up")
    add("--scale", type=_positive, default=1.0, help="multiplies key counts and the memory budget")
    add("--client-threads", type=int, default=1, metavar="N", help="for spillway-bench")
    add("--zipfian-ranks", type=int, metavar="N", help="for spillway-bench")
    add("--json", action="store_true", help="print JSON instead of tables")

    options = Options(**vars(parser.parse_args()))
    chosen = [figure.name for suite in suites for figure in options.figures(suite)]
    for pattern in options.workloads or []:
        if not any(fnmatch(name, pattern) for name in chosen):
            parser.error(f"no workload of the chosen suites matches {pattern!r}; see --help")
    if not any(options.figures(suite) and options.products(suite) for suite in suites):
        parser.error("none of the chosen servers takes part in the chosen workloads")
    if not options.scratch.is_dir():
        parser.error(f"{options.scratch} is not a folder")
    return options


def _path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def _override(text: str) -> tuple[str, str, str]:
    server, _, setting = text.partition(":")
    name, equals, value = setting.partition("=")
    if server not in PRODUCTS or not name or not equals:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not SERVER:NAME=VALUE with a server from {', '.join(PRODUCTS)}")
    return server, name, value
