"""The players that sit in the seats of no person."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import superfarmer_math as sf
from superfarmer_math.cli.adviser import Adviser
from superfarmer_math.cli.seats import program_at


def programs_at(seats: Sequence[str], adviser: Adviser) -> Mapping[int, sf.table.Player]:
    """The player of each seat that is no person's."""
    solo = _Solo(adviser.solution)
    players = {name: _Ready(name, adviser.solution.rules) for name in sf.strategies.READY}
    known = {**players, "expert": adviser.expert or solo, "solo": solo, "best": solo}
    return {n: known[program] for n, seat in enumerate(seats) if (program := program_at(seat))}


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
    """A ready strategy. It just rolls when the shared stock forbids what it wants."""

    def __init__(self, name: str, rules: sf.Rules) -> None:
        self._strategy = sf.strategies.READY[name].for_rules(rules)

    def choose_exchange(self, table: sf.Table) -> sf.Exchange | None:
        wish: sf.Exchange | None = self._strategy(table.herd)
        try:
            table.exchange(wish)
        except sf.IllegalExchange:
            return None
        return wish
