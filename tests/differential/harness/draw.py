"""The state from which random words are drawn."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from .replies import Command


@dataclass
class Crowd:
    """The members that a burst gives one key: those numbered below `size`."""

    size: int
    padding_bytes: int
    # Growth and shrinkage deal from this, so that each meets every member once.
    deck: list[int] = field(default_factory=list)


class Draw:
    def __init__(self, random: Random, key_owners: list[str]) -> None:
        self.random = random
        self.key_owners = key_owners  # The families of this run that have keys.
        self.serials = itertools.count(1)
        self.crowds: dict[bytes, Crowd] = {}
        self.focus: bytes | None = None  # The key of the burst that is under way.
        # The rest is about the form being drawn.
        self.family = ""
        self.key = b""  # Its first key, once that is drawn.
        self.words: Command = []
        self.resizing = False  # It is a form of growth or shrinkage,
        self.elements = 0  # and has asked for this many.

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, words: list[bytes]) -> bytes:
        return words[int(self.random.random() * len(words))]

    def bulk(self) -> int:
        """How many elements one command of growth or shrinkage takes on."""
        crowd = self.crowds.get(self.key)
        count = self.random.randint(1, min(crowd.size // 8, 200) if crowd else 40)
        self.elements += count
        return count


# Makes one word, or several.
Pool = Callable[[Draw], bytes | list[bytes]]
