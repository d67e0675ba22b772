"""Steps that are not commands. Their names start with `!`, and none may change any data."""

import time

from .pair import Pair
from .replies import OK, Command, Scalar

SPILL = [b"!spill"]
REWRITE = [b"!rewrite"]
KILL = [b"!restart"]
STOP = [b"!clean-restart"]

REWRITE_STARTED = Scalar(b"+", b"Background append only file rewriting started")
REWRITE_RUNNING = Scalar(b"-", b"ERR Background append only file rewriting already in progress")


def perform(pair: Pair, step: Command) -> None:
    """Runs an event or a command."""
    if not step[0].startswith(b"!"):
        return pair.run(step)
    pair.flush()
    try:
        _happen(pair, step)
    except OSError as error:
        pair.fail(step, pair.subject.describe(f"gave no reply: {error}"))
    pair.record(step)


def _happen(pair: Pair, event: Command) -> None:
    if event[0] == b"!sleep":
        time.sleep(int(event[1]) / 1000)
    elif event == SPILL:
        if not pair.in_transaction:
            pair.expect(event, pair.spillway.call("DEBUG", "SPILL"), OK)
    elif event == REWRITE:
        reply = pair.spillway.call("BGREWRITEAOF")
        if reply != REWRITE_RUNNING:
            pair.expect(event, reply, REWRITE_STARTED)
    elif event in (KILL, STOP):
        # A server that has died by itself must not pass for one that was killed.
        pair.spillway.call("PING")
        (pair.subject.kill if event == KILL else pair.subject.stop)()
        pair.subject.start()
        pair.reconnect()
    else:
        raise ValueError(f"there is no event {event!r}")
