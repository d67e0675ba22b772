"""Decides whether a history of concurrent calls has an order that a sequential model explains."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

Words = tuple[str, ...]
# What a request does to a state, and what it replies.
Model = Callable[[Any, Words], tuple[Hashable, object]]


@dataclass(frozen=True)
class Call:
    request: Words
    reply: object
    # Before the request was sent, and after the reply was read.
    began: int
    ended: int


def unexplained(model: Model, initial: Hashable, clients: Sequence[Sequence[Call]]) -> list[Call]:
    """Nothing if the history is linearizable. If not, the calls at which the best order stops.

    An order must keep each client's calls in turn, even those of one pipeline, and put no call
    before one that had ended when it began. The search goes depth first, and meets no state twice.
    """
    start = ((0,) * len(clients), initial)
    stack, seen, furthest = [start], {start}, start[0]
    while stack:
        places, state = stack.pop()
        furthest = max(furthest, places, key=sum)
        upcoming = _upcoming(clients, places)
        if not upcoming:
            return []
        first_end = min(call.ended for _, call in upcoming)
        # The one that ended first is the likeliest to be next, so it goes on top.
        for client, call in sorted(upcoming, key=lambda each: -each[1].ended):
            if call.began > first_end:
                continue
            after, reply = model(state, call.request)
            step = ((*places[:client], places[client] + 1, *places[client + 1:]), after)
            if reply == call.reply and step not in seen:
                seen.add(step)
                stack.append(step)
    return [call for _, call in _upcoming(clients, furthest)]


def _upcoming(clients: Sequence[Sequence[Call]], places: Sequence[int]) -> list[tuple[int, Call]]:
    return [(client, calls[place]) for client, (calls, place) in enumerate(zip(clients, places))
            if place < len(calls)]
