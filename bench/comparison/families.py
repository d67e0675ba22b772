"""Each family of commands, hot and synced, on many small keys and on one huge key."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from . import client, rounds
from .family_table import FAMILIES, Family, Layout
from .figures import THROUGHPUT, Figure, Reading, Unit
from .load import Load
from .products import MIB, Conditions
from .rounds import Contender
from .server import ALLOCATOR_DECAY_SECONDS
from .trial import Results, Suite, Trial

# Far more than any data set takes, so that nothing is spilled.
MEMORY_BYTES = 4096 * MIB
# Of the data set. Writing it first keeps a server's fixed costs out of the memory figure.
BALLAST_SHARE = 0.2


@dataclass(frozen=True)
class _Case:
    """One family in one shape. Each has servers of its own."""

    family: Family
    shape: str

    def loads(self) -> dict[Figure, Load]:
        own = self.family.small_only if self.shape == "small" else self.family.huge_only
        return {Figure(self._name(name), THROUGHPUT, 1): load
                for name, load in {**own, **self.family.loads}.items()}

    def memory(self) -> Figure:
        return Figure(self._name("memory"), Unit(f"bytes/{self.family.element}", 2), 1)

    def figures(self) -> list[Figure]:
        return [*self.loads(), *([self.memory()] if self.shape in self.family.weighed else [])]

    def layout(self, prefix: str, scale: float) -> Layout:
        size = self.family.small_key_elements
        # A whole number of the pieces that a huge key is filled with.
        keys = 8 * max(1, round(self.family.elements * scale / size / 8))
        return Layout(prefix, *((keys, size) if self.shape == "small" else (1, keys * size)))

    def fill(self, contenders: Sequence[Contender], layout: Layout) -> None:
        for contender in contenders:
            contender.server.thaw()
            for data, load in self.family.fill(layout):
                contender.run(data, load)

    def _name(self, workload: str) -> str:
        return f"{self.family.name}-{self.shape}-{workload}"


_CASES = [_Case(family, shape) for family in FAMILIES for shape in ("small", "huge")]


def _allocated_bytes(contender: Contender) -> int:
    """The resident size would hide what grows into pages that were freed before."""
    contender.server.thaw()
    allocated = int(client.info(contender.server.port)["used_memory"])
    contender.server.freeze()
    return allocated


def _measure(trials: Sequence[Trial]) -> Results:
    wanted, scale = trials[0].wanted, trials[0].scale
    conditions = Conditions(sync_each_write=True,
                            memory_bytes=max(trials[0].scaled(MEMORY_BYTES), MEMORY_BYTES))
    with ExitStack() as stack:
        # All are up at once, so that they share the waits for memory to settle.
        cases = [(case, stack.enter_context(rounds.side_by_side(trials, conditions)))
                 for case in _CASES if any(figure in wanted for figure in case.figures())]
        everyone = [contender for _, contenders in cases for contender in contenders]
        weighed = [(case, contenders) for case, contenders in cases if case.memory() in wanted]
        quiet_seconds = ALLOCATOR_DECAY_SECONDS if weighed else rounds.QUIET_SECONDS

        for case, contenders in weighed:
            case.fill(contenders, case.layout("rest", scale * BALLAST_SHARE))
        if weighed:
            rounds.rest(everyone, quiet_seconds)
        before = {contender.server: _allocated_bytes(contender) for contender in everyone}
        for case, contenders in cases:
            case.fill(contenders, case.layout("data", scale))
        rounds.rest(everyone, quiet_seconds)

        for case, contenders in cases:
            layout = case.layout("data", scale)
            for contender in contenders if case.memory() in wanted else []:
                # At a tiny scale a server may even shrink.
                grown = max(1, _allocated_bytes(contender) - before[contender.server])
                yield contender.trial, case.memory(), Reading(grown / (layout.keys * layout.size))
            yield from rounds.race_each(contenders, layout.data(), {
                figure: replace(load, commands=tuple(map(layout.spell, load.commands)))
                for figure, load in case.loads().items()})


SUITE = Suite("families", ["redis", "valkey"],
              [figure for case in _CASES for figure in case.figures()], _measure)
