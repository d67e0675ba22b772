"""Finds the families, by listing their folder."""

import importlib
from collections.abc import Iterable
from pathlib import Path

from .family import Family
from .pair import Comparison
from .rules import Rules

FOLDER = Path(__file__).parent.parent / "families"


def load_families() -> dict[str, Family]:
    families: dict[str, Family] = {}
    for name in sorted(path.stem for path in FOLDER.glob("[a-z]*.py")):
        families[name] = importlib.import_module(f"families.{name}").family
        families[name].name = name
    return families


def comparison_for(families: Iterable[Family], protocol: int) -> Comparison:
    comparison = Comparison(Rules(), Rules(), protocol)
    for family in families:
        comparison.normalisers.extend(family.normalisers)
        comparison.procedures.extend(family.procedures)
    return comparison
