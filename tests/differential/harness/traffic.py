"""Decides what a random run does next."""

from collections.abc import Callable, Sequence
from random import Random

from . import events
from .draw import Crowd, Draw
from .family import Family, Form
from .mangling import mangle
from .pair import Pair
from .pools import keys_of
from .replies import Command, is_error, text

MANGLE_CHANCE = 0.06
TRANSACTION_CHANCE = 0.015
CHOSEN_FAMILY_WEIGHT = 12
COMMANDS_BETWEEN_SWEEPS = 100
COMMANDS_BETWEEN_BURSTS = 700
COMMANDS_AT_FULL_SIZE = 300
WHOLE_READ_ELEMENTS = 150

# Elements and their bytes: past Redis's compact encodings, past a packed value, and three levels.
CROWDS = [(40, 0), (150, 0), (150, 50), (600, 0), (600, 30), (40, 2000), (2000, 0), (1500, 400),
          (5000, 80)]

# Each with the mean number of commands from one time to the next.
DISTURBANCES = [
    ([events.SPILL], 250),
    ([events.REWRITE], 5000),
    ([events.KILL], 5000),
    ([events.STOP], 10000),
    ([events.REWRITE, events.KILL], 20000),
]


class Traffic:
    """Draws from the `chosen` families, and less often from the `supporting` ones."""

    def __init__(self, pair: Pair, seed: int, chosen: Sequence[Family],
                 supporting: Sequence[Family], calm: bool, checkup: Callable[[], None]) -> None:
        self._pair = pair
        self._families = [*chosen] * CHOSEN_FAMILY_WEIGHT + [*supporting]
        self._key_owners = [family for family in [*chosen, *supporting] if family.key_type]
        self._resizable = [family for family in self._families if family.growing]
        self._draw = Draw(Random(seed), [family.name for family in self._key_owners])
        # Apart from the commands' own, so that a calm run sends the same commands.
        self._fate = None if calm else Random(f"disturbances {seed}")
        self._checkup = checkup
        self._commands = 0
        self._has_multi = not is_error(pair.spillway.call("MULTI"))
        pair.spillway.call("DISCARD")

    def run(self, commands: int) -> None:
        """Those that grow and shrink a key come on top of `commands`."""
        random = self._draw.random
        while self._commands < commands:
            for _ in range(min(COMMANDS_BETWEEN_BURSTS, commands - self._commands)):
                self._step(random.choice(self._families))
            if self._commands < commands:
                self._burst(random.choice(self._resizable))
        self._compare_contents()

    def _burst(self, family: Family) -> None:
        draw = self._draw
        key = draw.focus = draw.pick(keys_of(family.name))
        crowd = draw.crowds[key] = Crowd(*draw.random.choice(CROWDS))
        self._sweep()
        self._resize(family, family.growing, crowd.size)
        self._disturb([events.SPILL], 2)
        for _ in range(COMMANDS_AT_FULL_SIZE):
            self._step(family if draw.chance(0.8) else draw.random.choice(self._families))
            self._disturb([events.SPILL], 100)
        self._compare_contents()
        if family.shrinking and draw.chance(0.8):
            crowd.deck.clear()
            self._resize(family, family.shrinking, crowd.size * draw.random.uniform(0.85, 1.05))
        draw.focus = None

    def _resize(self, family: Family, forms: list[Form], elements: float) -> None:
        draw = self._draw
        done = 0
        while done < elements:
            draw.resizing = True
            self._perform(draw.random.choice(forms).draw(draw))
            draw.resizing = False
            added = max(draw.elements, 1)
            done += added
            if draw.chance(30 * added / elements):
                self._step(family)

    def _step(self, family: Family) -> None:
        if self._has_multi and self._draw.chance(TRANSACTION_CHANCE):
            self._perform(self._transaction(family))
        else:
            self._perform(self._commands_of(self._form_of(family)))
        self._commands += 1
        if self._commands % COMMANDS_BETWEEN_SWEEPS == 0:
            self._sweep()
        for disturbance in DISTURBANCES:
            self._disturb(*disturbance)

    def _form_of(self, family: Family) -> Form:
        while True:
            form = self._draw.random.choice(family.ordinary)
            if not (form.destroys and self._draw.focus and self._draw.chance(0.99)):
                return form

    def _commands_of(self, form: Form) -> list[Command]:
        commands = form.draw(self._draw)
        crowd = self._draw.crowds.get(self._draw.key)
        if form.whole and crowd and not self._draw.chance(WHOLE_READ_ELEMENTS / crowd.size):
            return []
        if form.mangle and len(commands) == 1 and self._draw.chance(MANGLE_CHANCE):
            return [mangle(self._draw, commands[0])]
        return commands

    def _transaction(self, family: Family) -> list[Command]:
        draw = self._draw
        forms = [self._form_of(family if draw.chance(0.7) else draw.random.choice(self._families))
                 for _ in range(draw.random.randint(0, 8))]
        body = [command for form in forms if form.multi and len(form.steps) == 1
                for command in self._commands_of(form)
                if not self._pair.comparison.procedures.find(command)]
        return [[b"MULTI"], *body, [b"EXEC" if draw.chance(0.95) else b"DISCARD"]]

    def _sweep(self) -> None:
        """Deletes keys of the wrong type, or else most commands would soon get WRONGTYPE."""
        self._pair.flush()
        for family in self._key_owners:
            for key in keys_of(family.name):
                key_type = text(self._pair.redis.call("TYPE", key)).decode()
                if key_type not in (family.key_type, "none"):
                    self._pair.send("DEL", key)
                if key_type != family.key_type and key != self._draw.focus:
                    self._draw.crowds.pop(key, None)

    def _disturb(self, steps: list[Command], one_in: int) -> None:
        if self._fate and self._fate.random() * one_in < 1:
            self._perform(steps)

    def _perform(self, steps: list[Command]) -> None:
        for step in steps:
            if self._fate or step != events.SPILL:
                events.perform(self._pair, step)

    def _compare_contents(self) -> None:
        self._pair.compare_last_events()
        self._checkup()
        self._pair.forget_last_events()
