"""The players that sit in the seats of no person."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli.judge import Judge
from superfarmer_math.cli.seats import program_in


def check_programs(seats: Sequence[str], rules: sf.Rules) -> None:
    """The ready strategies know only the rulebook's exchanges, at its prices."""
    ready = [seat for seat in seats if program_in(seat) in sf.strategies.READY]
    if ready and (rules.exchanges != "rulebook" or rules.worth != sf.Rules().worth):
        raise sf.BadInput(
            f"{ready[0]} trades as the rulebook says, and these rules do not. Seat solo instead."
        )


def programs_at(seats: Sequence[str], judge: Judge) -> Mapping[int, sf.table.Player]:
    """The player of each seat that is no person's."""
    solo = _Solo(judge.solution)
    players = {name: _Ready(strategy) for name, strategy in sf.strategies.READY.items()}
    known = {**players, "expert": judge.expert or solo, "solo": solo, "best": solo}
    return {n: known[program] for n, seat in enumerate(seats) if (program := program_in(seat))}


class _Solo(sf.table.Player):
    """The best solo play. Unlike `table.Solved` it needs no kernel, so no move waits for one."""

    def __init__(self, solution: sf.Solution) -> None:
        self._solution = solution

    def choose_exchange(self, table: sf.Table) -> sf.Exchange | None:
        try:
            return self._solution.best_exchange(table.herd, others=table.others)
        except sf.NoAnswer:
            return None

    def choose_joker(self, table: sf.Table, blue: str, orange: str) -> str | None:
        return self._solution.best_joker(table.herd, blue, orange, others=table.others)


class _Ready(sf.table.Player):
    """A ready strategy. It just rolls when the stock or a house rule forbids what it wants."""

    def __init__(self, strategy: Callable[[sf.Herd], Any]) -> None:
        self._strategy = strategy

    def choose_exchange(self, table: sf.Table) -> sf.Exchange | None:
        wish: sf.Exchange | None = self._strategy(table.herd)
        try:
            table.exchange(wish)
        except sf.IllegalExchange:
            return None
        return wish
