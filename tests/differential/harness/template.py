"""Compiles the notation of forms, which README.md describes."""

import re
from collections.abc import Callable, Mapping

from .draw import Draw, Pool
from .pools import key_of

# Appends to `draw.words`.
Emitter = Callable[[Draw], None]

TOKEN = re.compile(r"'[^']*'|\d+@|[][(){}|+*#~]|[^][(){}|+*#~'\s]+|\S")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
OPTION_CHANCE = 0.4


def compile_template(template: str, names: Mapping[str, Emitter]) -> Emitter:
    parser = _Parser(template, names)
    return _choice(parser.alternatives(""))


def from_pool(pool: Pool) -> Emitter:
    def emit(draw: Draw) -> None:
        made = pool(draw)
        draw.words += [made] if isinstance(made, bytes) else made

    return emit


def _choice(alternatives: list[Emitter]) -> Emitter:
    if len(alternatives) == 1:
        return alternatives[0]
    return lambda draw: draw.random.choice(alternatives)(draw)


def _sequence(parts: list[Emitter]) -> Emitter:
    def emit(draw: Draw) -> None:
        for part in parts:
            part(draw)

    return emit


def _optional(part: Emitter) -> Emitter:
    return lambda draw: part(draw) if draw.chance(OPTION_CHANCE) else None


def _any_order(parts: list[Emitter]) -> Emitter:
    options = [_optional(part) for part in parts]
    return lambda draw: _sequence(draw.random.sample(options, len(options)))(draw)


def _repeated(part: Emitter, in_bulk: bool, counted: bool) -> Emitter:
    def emit(draw: Draw) -> None:
        times = draw.bulk() if in_bulk else draw.random.choice([1, 1, 2, 2, 3, 5])
        if counted:
            miscounted = draw.chance(0.03) and not in_bulk
            stated = draw.random.choice([0, -1, times - 1, times + 1]) if miscounted else times
            draw.words.append(b"%d" % stated)
        for _ in range(times):
            part(draw)

    return emit


def _glued(left: Emitter, right: Emitter) -> Emitter:
    def emit(draw: Draw) -> None:
        start = len(draw.words)
        left(draw)
        right(draw)
        draw.words[start:] = [b"".join(draw.words[start:])]

    return emit


class _Parser:
    def __init__(self, template: str, names: Mapping[str, Emitter]) -> None:
        self._template = template
        self._names = names
        self._tokens: list[str] = ["", *reversed(TOKEN.findall(template))]

    def alternatives(self, closer: str) -> list[Emitter]:
        found: list[Emitter] = []
        while not found or self._accept("|"):
            weight = int(self._tokens.pop()[:-1]) if self._tokens[-1].endswith("@") else 1
            parts = []
            while self._tokens[-1] not in ("|", closer):
                parts.append(self._term())
            found += [parts[0] if len(parts) == 1 else _sequence(parts)] * weight
        self._tokens.pop()
        return found

    def _accept(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def _term(self) -> Emitter:
        counted = self._accept("#")
        term = self._atom()
        while self._accept("~"):
            term = _glued(term, self._atom())
        in_bulk = self._accept("*")
        repeats = in_bulk or self._accept("+") or counted
        return _repeated(term, in_bulk, counted) if repeats else term

    def _atom(self) -> Emitter:
        token = self._tokens.pop()
        if token in CLOSERS:
            inner = self.alternatives(CLOSERS[token])
            if token == "{":
                return _any_order(inner)
            return _optional(_choice(inner)) if token == "[" else _choice(inner)
        if token in self._names:
            return self._names[token]
        if token.startswith("key:"):
            return from_pool(lambda draw: key_of(draw, token.removeprefix("key:")))
        if bounds := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", token):
            low, high = map(int, bounds.groups())
            return from_pool(lambda draw: b"%d" % draw.random.randint(low, high))
        if token in ")]}|+*#~'" or token[0].islower():
            raise ValueError(f"{token or 'the end'!r} is no pool or literal, in: {self._template}")
        literal = token.strip("'").encode()
        return lambda draw: draw.words.append(literal)
