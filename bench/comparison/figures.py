"""What is measured, and how it is judged."""

from dataclasses import dataclass, field

from .products import SPILLWAY


@dataclass(frozen=True)
class Unit:
    name: str
    decimals: int
    more_is_better: bool = False


THROUGHPUT = Unit("req/s", 0, more_is_better=True)


@dataclass(frozen=True)
class Figure:
    name: str
    unit: Unit
    # Targets for Spillway: how many times better than the best peer, or a value of its own.
    ratio_min: float | None = None
    value_max: float | None = None


@dataclass(frozen=True)
class Reading:
    """One server's value for a figure. The rest describes a run; CPU is for each request."""

    value: float
    p99_ms: float | None = None
    server_cpu_us: float | None = None
    client_cpu_us: float | None = None
    checkpoints: int | None = None


@dataclass
class Comparison:
    figure: Figure
    readings: dict[str, Reading] = field(default_factory=dict)

    def ratio(self) -> float | None:
        """How many times better Spillway is than the best peer, if both were measured."""
        peers = [reading.value for name, reading in self.readings.items() if name != SPILLWAY]
        if not peers or SPILLWAY not in self.readings:
            return None
        ours = self.readings[SPILLWAY].value
        return ours / max(peers) if self.figure.unit.more_is_better else min(peers) / ours

    def met(self) -> bool | None:
        if self.figure.value_max is not None and SPILLWAY in self.readings:
            return self.readings[SPILLWAY].value <= self.figure.value_max
        if self.figure.ratio_min is not None and (ratio := self.ratio()) is not None:
            return ratio >= self.figure.ratio_min
        return None
