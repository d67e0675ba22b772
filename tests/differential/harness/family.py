"""What a module in families/ declares."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .draw import Draw, Pool
from .normalisers import Normaliser
from .pair import Pair, Procedure
from .pools import POOLS
from .replies import Command
from .rules import Condition, Rules, always
from .template import Emitter, compile_template, from_pool

# Sends to both servers the commands that show all that a key holds.
Dump = Callable[[Pair, bytes], None]


@dataclass(frozen=True)
class Form:
    family: "Family"
    steps: list[Emitter]
    destroys: bool = False
    whole: bool = False
    mangle: bool = True
    multi: bool = True

    def draw(self, draw: Draw) -> list[Command]:
        draw.family, draw.key, draw.elements = self.family.name, b"", 0
        commands = []
        for step in self.steps:
            draw.words = []
            step(draw)
            commands.append(draw.words)
        return commands


class Family:
    """`key_type` is what TYPE says of its keys, which are named after the module: hash:0 and so on.

    One family of each type has a `dump`. The families that it `needs` run beside it, less often.
    """

    def __init__(self, key_type: str | None = None, dump: Dump | None = None,
                 needs: Sequence[str] = ()) -> None:
        self.name = ""
        self.key_type = key_type
        self.dump = dump
        self.needs = [*needs, "string", "generic"]
        self.ordinary: list[Form] = []
        self.growing: list[Form] = []
        self.shrinking: list[Form] = []
        self.normalisers = Rules[Normaliser]()
        self.procedures = Rules[Procedure]()
        self._names = {name: from_pool(pool) for name, pool in POOLS.items()}

    def define(self, **pools: str | Pool) -> None:
        """Names templates or functions, for later ones and for this family's forms."""
        for name, pool in pools.items():
            self._names[name] = (compile_template(pool, self._names) if isinstance(pool, str)
                                 else from_pool(pool))

    def forms(self, lines: str, destroys: bool = False, whole: bool = False, mangle: bool = True,
              multi: bool = True) -> None:
        """One form a line, after its weight if that is not 1.

        A form that `destroys` much of a key rests during a burst. One that reads a `whole` key is
        drawn less often for a large one. Without `multi`, it is never put in a transaction.
        """
        self.ordinary += self._compile(lines, destroys=destroys, whole=whole, mangle=mangle,
                                       multi=multi)

    def growth(self, lines: str) -> None:
        """Forms that add one element to `key`, or as many as `*` or `bulk` asks for."""
        self.growing += self._compile(lines)

    def shrinkage(self, lines: str) -> None:
        self.shrinking += self._compile(lines)

    def normalise(self, names: str, normaliser: Normaliser, when: Condition = always) -> None:
        """Errors and nulls are always compared as they are."""
        self.normalisers.add(names, normaliser, when)

    def procedure(self, names: str, procedure: Procedure, when: Condition = always) -> None:
        """Such a command runs outside the pipeline, and is never put in a transaction."""
        self.procedures.add(names, procedure, when)

    def _compile(self, lines: str, **traits: bool) -> list[Form]:
        forms = []
        for weight, line in re.findall(r"^\s*(?:(\d+) +)?(\S.*)", lines, re.MULTILINE):
            steps = [compile_template(step, self._names) for step in line.split(";")]
            forms += [Form(self, steps, **traits)] * int(weight or 1)
        return forms
