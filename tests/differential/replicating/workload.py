"""Random writes of every type, with scripts, functions and short expiries."""

from collections.abc import Iterator
from random import Random

from harness.catalogue import load_families
from harness.connection import encode, to_command
from harness.draw import Crowd, Draw
from harness.family import Form
from harness.pools import keys_of
from harness.replies import Command, Reply, is_error, text

from .node import Node, until

FAMILIES = list(load_families().values())
KEY_OWNERS = [family for family in FAMILIES if family.key_type]
BRIEF_MS = 30
# A stream with a string of this size needs a newer RDB version: see docs/rdb.md.
DISPUTED_BYTES = 16378
# Some peers round it to 0.
ENDLESS_TIMEOUT = b"0.0001"
# With these, Redis and Valkey may change more than they tell their replicas, of any make. A range
# of names among unequal scores depends on the shape of a skip list.
UNFAITHFUL_WORDS = {b"DELREF", b"ACKED", b"FAIL", b"ZREMRANGEBYLEX", b"BYLEX"}

# Each runs the command that it is given, and a write whose effect is left to chance.
BODY = "redis.call('set', 'chance', redis.call('time')[2]) return redis.pcall(unpack(ARGV))"
LIBRARY = "#!lua name={0}\nredis.register_function('{0}', function(KEYS, ARGV) {1} end) -- {2}"


def run_all(node: Node, commands: list[Command]) -> list[Reply]:
    """Nothing is sent behind a command that may block, since Valkey 9.1 may then stall."""
    replies: list[Reply] = []
    with node.connect() as link:
        for end, command in enumerate(commands, 1):
            may_block = command[0].startswith((b"BL", b"BR", b"BZ")) or b"BLOCK" in command
            if not may_block and end < len(commands):
                continue
            batch = commands[len(replies):end]
            link.send(b"".join(map(encode, batch)))
            replies += [link.read() for _ in batch]
    return replies


class Workload:
    """`censor` is a spare server of an older kind. What it refuses is not sent to the primary."""

    def __init__(self, seed: int, censor: Node | None = None) -> None:
        self._random = Random(seed)
        self._draw = Draw(self._random, [family.name for family in KEY_OWNERS])
        self._censor = censor

    def write(self, primary: Node, steps: int) -> None:
        commands = [*self._sweep(primary), *self._growth()]
        for _ in range(steps):
            commands += self._step()
        commands = [each for each in commands if ENDLESS_TIMEOUT not in each]
        if primary.program.name != "Spillway":
            commands = [each for each in commands if UNFAITHFUL_WORDS.isdisjoint(each)]
        if self._censor:
            commands = [each for each in commands if DISPUTED_BYTES not in map(len, each)]
            verdicts = run_all(self._censor, commands)
            commands = [each for each, reply in zip(commands, verdicts) if not is_error(reply)]
        run_all(primary, list(self._wrap(commands)))

    def settle(self, primary: Node) -> None:
        """Returns once every short expiry has passed."""
        primary.do("SET", "last-to-go", 1, "PX", BRIEF_MS + 1)
        until("a key has expired", lambda: primary.call("EXISTS", "last-to-go") == 0)

    def _sweep(self, primary: Node) -> Iterator[Command]:
        keys = [(key, family.key_type) for family in KEY_OWNERS for key in keys_of(family.name)]
        types = run_all(primary, [[b"TYPE", key] for key, _ in keys])
        for (key, wanted), found in zip(keys, types):
            if text(found).decode() not in (wanted, "none"):
                yield [b"DEL", key]

    def _commands_of(self, form: Form) -> list[Command]:
        # A flush would hide what had gone wrong before it.
        return [command for command in form.draw(self._draw) if not command[0].startswith(b"!")
                and (not command[0].startswith(b"FLUSH") or self._draw.chance(0.3))]

    def _growth(self) -> Iterator[Command]:
        draw = self._draw
        family = self._random.choice([family for family in KEY_OWNERS if family.growing])
        draw.focus = draw.pick(keys_of(family.name))
        draw.crowds = {draw.focus: Crowd(600, 30)}
        draw.resizing = True
        for _ in range(20):
            yield from self._commands_of(self._random.choice(family.growing))
        draw.resizing, draw.focus = False, None

    def _step(self) -> list[Command]:
        random = self._random
        if self._draw.chance(0.94):
            return self._commands_of(random.choice(random.choice(FAMILIES).ordinary))
        key, name = f"brief:{random.randrange(3)}", f"library{random.randrange(2)}"
        brief = random.randint(1, BRIEF_MS)
        return [to_command(random.choice([
            ["SET", key, 1, "PX", brief],
            ["INCR", key],
            ["PEXPIRE", key, brief],
            ["HSETEX", "brief:hash", "PX", brief, "FIELDS", 1, key, 1],
            ["HINCRBY", "brief:hash", key, 1],
            ["PUBLISH", "news", key],
            ["SELECT", random.choice([0, 0, 0, 3])],
            ["FUNCTION", "DELETE", name],
            *[["FUNCTION", "LOAD", "REPLACE", LIBRARY.format(name, BODY, brief)]] * 2]))]

    def _wrap(self, commands: list[Command]) -> Iterator[Command]:
        """Puts some in scripts, and some runs of them in transactions."""
        in_transaction = False
        for command in commands:
            if self._draw.chance(0.2 if in_transaction else 0.03):
                yield [b"EXEC" if in_transaction else b"MULTI"]
                in_transaction = not in_transaction
            callers = [[b"EVAL", BODY.encode(), b"0"], [b"FCALL", b"library0", b"0"]]
            yield [*self._random.choice(callers), *command] if self._draw.chance(0.08) else command
        if in_transaction:
            yield [b"EXEC"]
