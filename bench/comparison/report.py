"""Results as a table or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from .figures import Comparison, Figure, Reading
from .products import SPILLWAY, Settings

_HEADINGS = ["server", "result", "p99 ms", "CPU us", "client us", "checkpoints", "ratio", "target",
             ""]
_NAME_COLUMNS = 2


@dataclass(frozen=True)
class SuiteResult:
    name: str
    settings: dict[str, Settings]
    comparisons: Sequence[Comparison]


def format_value(figure: Figure, reading: Reading) -> str:
    return f"{reading.value:,.{figure.unit.decimals}f} {figure.unit.name}"


def as_table(result: SuiteResult) -> str:
    rows = [[result.name, *_HEADINGS]]
    for comparison in result.comparisons:
        for place, (server, reading) in enumerate(comparison.readings.items()):
            rows.append([
                comparison.figure.name if place == 0 else "",
                server,
                format_value(comparison.figure, reading),
                _cell("{:.2f}", reading.p99_ms),
                _cell("{:.2f}", reading.server_cpu_us),
                _cell("{:.2f}", reading.client_cpu_us),
                _cell("{}", reading.checkpoints),
                *(_verdict(comparison) if server == SPILLWAY else ["", "", ""]),
            ])
    columns = [column for column in zip(*rows) if any(column[1:])]
    aligned = [
        [(str.ljust if place < _NAME_COLUMNS else str.rjust)(cell, max(map(len, column)))
         for cell in column]
        for place, column in enumerate(columns)
    ]
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*aligned))


def as_json(result: SuiteResult) -> dict[str, object]:
    return {
        "settings": result.settings,
        "workloads": {
            comparison.figure.name: {
                "unit": comparison.figure.unit.name,
                "servers": {name: asdict(reading) for name, reading in comparison.readings.items()},
                "ratio": comparison.ratio(),
                "target_ratio_min": comparison.figure.ratio_min,
                "target_value_max": comparison.figure.value_max,
                "met": comparison.met(),
            }
            for comparison in result.comparisons
        },
    }


def _verdict(comparison: Comparison) -> list[str]:
    figure = comparison.figure
    return [
        _cell("{:.2f}x", comparison.ratio()),
        _cell("{:g}x", figure.ratio_min) or _cell("<= {:g}", figure.value_max),
        {True: "met", False: "MISSED", None: ""}[comparison.met()],
    ]


def _cell(form: str, number: float | None) -> str:
    return "" if number is None else form.format(number)
