"""What a suite is, and what it is given to measure one product with."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from . import BenchmarkError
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
                server.start(FIRST_KEY)
                yield server
            except (BenchmarkError, ConnectionError, TimeoutError,
                    subprocess.TimeoutExpired) as error:
                raise BenchmarkError(
                    f"{self.product.name}: {error}. Its log ends:\n{server.log_tail()}") from error
            finally:
                server.kill()

    def adapt(self, server: Server, conditions: Conditions) -> None:
        """Gives a running server its best settings for new conditions."""
        server.reconfigure(self._settings_under(conditions))

    def _settings_under(self, conditions: Conditions) -> Settings:
        return self.product.settings(conditions) | self.overrides


Readings = Iterator[tuple[Figure, Reading]]


@dataclass(frozen=True)
class Suite:
    name: str
    peers: Sequence[str]
    figures: Sequence[Figure]
    # Yields at least the wanted figures, and any others that it takes on the way.
    measure: Callable[[Trial], Readings]
