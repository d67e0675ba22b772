"""What a suite is, and what it is given to measure one product with."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from .figures import Figure, Reading
from .load import FIRST_KEY, LoadGenerator
from .products import Conditions, Product, Settings
from .server import Server


@dataclass
class Trial:
    product: Product
    program: Path
    overrides: Settings
    generator: LoadGenerator
    scratch: Path
    # The figures to take.
    wanted: Sequence[Figure]
    scale: float
    # Replaces the length of every timed run.
    seconds: float | None
    # What the server was started with, for the report.
    settings: Settings = field(default_factory=dict)

    def wants(self, *figures: Figure) -> bool:
        return any(figure in self.wanted for figure in figures)

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    @contextmanager
    def fresh_server(self, conditions: Conditions) -> Iterator[Server]:
        self.settings = self._settings_under(conditions)
        # The disk must not still be busy with what the last server left.
        os.sync()
        with TemporaryDirectory(prefix="spillway-compare-", dir=self.scratch) as folder:
            server = Server(self.product, self.program, self.settings, Path(folder))
            try:
                with server.blamed():
                    server.start(FIRST_KEY)
                    yield server
            finally:
                server.kill()

    def adapt(self, server: Server, conditions: Conditions) -> None:
        """Gives a running server its best settings for new conditions."""
        server.reconfigure(self._settings_under(conditions))

    def _settings_under(self, conditions: Conditions) -> Settings:
        return self.product.settings(conditions) | self.overrides


Readings = Iterator[tuple[Figure, Reading]]
Results = Iterator[tuple[Trial, Figure, Reading]]
Measure = Callable[[Sequence[Trial]], Results]


@dataclass(frozen=True)
class Suite:
    name: str
    peers: Sequence[str]
    figures: Sequence[Figure]
    # Yields at least the wanted figures, and any others that it takes on the way.
    measure: Measure
    by_default: bool = True


def one_at_a_time(measure: Callable[[Trial], Readings]) -> Measure:
    return lambda trials: ((trial, *taken) for trial in trials for taken in measure(trial))
