"""What has happened in a game, kept so that a step costs the same however long the game is.

A log is a linked list, `(the newest entry, the log before it)`, or None while it is empty. Copies
of a game share it. An entry is a `Correction` between turns, or a turn: a bare tuple of the fields
of a `Move`, or a `Move` where its fields may not tell all of its steps.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from superfarmer_math.multiplayer.moves import Correction, Move
from superfarmer_math.support.listing import Listing, OnDemand

Entry = Correction | tuple[Any, ...]
Log = tuple[Entry, "Log"] | None


def entries(log: Log) -> list[Entry]:
    """The oldest first."""
    return list(_newest_first(log))[::-1]


def corrections_in(log: Log) -> list[Correction]:
    """Those between turns, the oldest first."""
    return [entry for entry in entries(log) if isinstance(entry, Correction)]


def record_of(log: Log, turns: int) -> Listing[Move]:
    """The log's turns. It is read from its end, and only as far as is asked for."""
    read: list[Move] = []

    def rows(part: slice) -> Iterator[Move]:
        nonlocal read
        ages = range(turns)[::-1][part]
        if (needed := max(ages, default=-1) + 1) > len(read):
            read = list(itertools.islice(_moves(log), 2 * needed))  # Twice as far, to stay linear.
        return map(read.__getitem__, ages)

    return Listing(OnDemand(turns, rows), kind=Move)


def last_move(log: Log) -> Move:
    return next(_moves(log))


def _newest_first(log: Log) -> Iterator[Entry]:
    while log:
        entry, log = log
        yield entry


def _moves(log: Log) -> Iterator[Move]:
    """The newest first, each with the corrections that followed it."""
    later: list[Correction] = []
    for entry in _newest_first(log):
        if isinstance(entry, Correction):
            later.append(entry)
            continue
        move = Move._make(entry)
        if isinstance(entry, Move):
            move.steps = entry.steps
        if later:
            move.corrections, later = tuple(later[::-1]), []
        yield move
