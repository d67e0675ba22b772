"""Finds what a family has declared about a command, by the command's name."""

from collections.abc import Callable
from typing import Generic, TypeVar

from .replies import Command

Condition = Callable[[Command], bool]
T = TypeVar("T")


def always(_: Command) -> bool:
    return True


def mentions(word: bytes) -> Condition:
    return lambda command: any(word.upper() == other.upper() for other in command)


class Rules(Generic[T]):
    def __init__(self) -> None:
        self._by_name: dict[bytes, list[tuple[Command, Condition, T]]] = {}

    def add(self, names: str, rule: T, when: Condition) -> None:
        """`names` has spaces between commands, and writes a subcommand as XINFO|STREAM."""
        for name in names.upper().encode().split():
            first, *rest = name.split(b"|")
            self._by_name.setdefault(first, []).append((rest, when, rule))

    def extend(self, other: "Rules[T]") -> None:
        for name, rules in other._by_name.items():
            self._by_name.setdefault(name, []).extend(rules)

    def find(self, command: Command) -> T | None:
        for rest, when, rule in self._by_name.get(command[0].upper(), ()):
            if [word.upper() for word in command[1:1 + len(rest)]] == rest and when(command):
                return rule
        return None
