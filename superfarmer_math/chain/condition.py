"""The games of a chain that meet a condition, and the means of their sums.

Let h[i] be the chance that a game from state i meets the condition. For the sum A of an amount a,
E[A; met] is the total of a h', where h' is h one turn later. For two sums,

    E[A B; met] = total(a b h' + a E[B; met]' + b E[A; met]').

Divided by h at the start, these are means among those games (Doob's h-transform). With no condition
h is 1. Whether an event has happened is a flag beside the herd, so the last state decides.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from superfarmer_math.chain import amounts
from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.answer import Answer, Answers, Formula, infinite, tight_figures
from superfarmer_math.chain.turn_matrix import remembered
from superfarmer_math.linalg.arithmetic import Numbers, Precision
from superfarmer_math.linalg.floats import LEAST_SCALE
from superfarmer_math.support.arrays import Array, Floats, Mask
from superfarmer_math.support.errors import NoAnswer, TooLarge, check_limit
from superfarmer_math.support.threads import cached_property

MAX_FLAGGED = 12_000_000
"""Choices, once each event that is given has doubled them."""

_FEW_TURNS = 100
"""So few that a small chain's fraction about them takes only a moment."""


@dataclass(frozen=True, eq=False, repr=False)
class Condition:
    """A game counts if it ends, or stays for ever, in an `accepted` state. None accepts all.

    `chain` has the states and the choices of the strategy's own chain 2**`flags` times over.
    """

    chain: Absorbing
    accepted: Mask | None = None
    flags: int = 0

    def after(self, event: Callable[[], Mask]) -> Condition:
        """Those of these games in which the event's table is ever true."""
        check_limit(
            2 * len(self.chain.owner),
            MAX_FLAGGED,
            "Each event that is given doubles the chain, here to {} choices",
            "Give fewer events, or use a smaller stock.",
        )
        accepted = np.append(np.zeros(self.chain.size, bool), self._accepted)
        return Condition(self.chain.flagged(event()), accepted, self.flags + 1)

    def without(self, table: Mask) -> Condition:
        """Those in which it never is."""
        return Condition(self.chain.stopped(table), self._accepted, self.flags)

    def repeated(self, table: Array) -> Array:
        """A table of the strategy's own chain, as one of this chain."""
        return np.tile(table, (2**self.flags, 1)) if self.flags else table

    @cached_property
    def ends(self) -> Mask:
        """(states,) the accepted ones in which a game has ended, or stays for ever."""
        return self._accepted & ~self.chain.passing

    @cached_property
    def possible(self) -> Mask:
        """(states,) where h is not 0."""
        return self._accepted if self.accepted is None else self.chain.nodes.leading_to(self.ends)

    @remembered
    def met(self, precision: Precision) -> Numbers:
        """(states,) h."""
        if self.accepted is None:
            return precision.of(self._accepted)
        chain, ends = self.chain, precision.of(self.ends)
        return (ends + chain.total(precision, chain.step(precision, ends))).only(self.possible)

    @cached_property
    def rough_met(self) -> Floats:
        """(states,) h in floats, each to about ten digits."""
        values = tight_figures(self.met, negligible=True).values
        if values[0] < 1e-250:
            raise TooLarge(
                "The chance of what is given is past the limit of 1e-250 for floats. "
                "Give a likelier event."
            )
        return np.maximum(values, LEAST_SCALE) * self.possible

    def gains(self, precision: Precision, *tables: Array) -> Numbers:
        """(states,): one turn's mean of the tables' product, times h'."""
        later = None if self.accepted is None else self.met(precision)
        return self.chain.expect(precision, tables, later)

    def at_start(self, precision: Precision, totals: Numbers) -> Numbers:
        """(1,): the mean among these games, from each state's E[...; met]."""
        return totals[:1] if self.accepted is None else totals[:1] / self.met(precision)[:1]

    def answer(
        self, formula: Formula, *tables: Array, turns: int = 0, is_chance: bool = False
    ) -> Answer:
        """The one number of a formula in these amounts, which follows so many turns one by one."""

        def check() -> None:
            self.chain.require_fractions()
            for table in tables:
                amounts.require_fractions(table)

        is_quick = self.chain.is_small and turns <= _FEW_TURNS
        return next(Answers(formula, check, is_quick, is_chance).at())

    def mean(self, table: Array) -> Answer:
        """The mean of an amount's sum."""
        if sign := self._endless(table):
            why = "The mean is infinite, so there is no fraction: some games add to it for ever."
            return infinite(why, sign)
        totals = self._totals(table)
        return self.answer(lambda precision: self.at_start(precision, totals(precision)), table)

    def mean_within(self, table: Array, turns: int) -> Answer:
        """The mean of its sum over the first turns."""

        def formula(precision: Precision) -> Numbers:
            totals = self.chain.total_within(precision, self.gains(precision, table), turns)
            return self.at_start(precision, totals)

        return self.answer(formula, table, turns=turns)

    def visits(self, precision: Precision) -> Numbers:
        """(states,) the mean visits of these games to the passing states."""
        visits = self.chain.visits(precision)
        if self.accepted is None:
            return visits
        return visits * self.met(precision) / self.met(precision)[:1]

    def covariance(self, first: Array, second: Array) -> Answer:
        """The covariance of two amounts' sums."""
        self._require_finite("covariance", first, second)
        ours = self._totals(first)
        theirs = ours if second is first else self._totals(second)
        return self._covariance(first, ours, second, theirs)

    def slopes(self, table: Array, faces: list[tuple[Mask, Fraction]]) -> list[Answer]:
        """The mean's derivative in the chance p of each face, given the outcomes that show it.

        It is the covariance with the score: the derivative of the logarithm of a game's chance.
        A roll adds 1 / p to the score if it shows the face, and else -1 / (1 - p).
        """
        self._require_finite("slope", table)
        totals, slopes = self._totals(table), []
        for shown, chance in faces:
            steps = np.array([-1 / (1 - chance), 1 / chance], object)[shown.astype(int)]
            score = np.broadcast_to(steps, table.shape)
            # Over all games the mean score is 0, since their chances always add up to 1.
            scores = None if self.accepted is None else self._totals(score)
            slopes.append(self._covariance(table, totals, score, scores))
        return slopes

    def _covariance(
        self, first: Array, ours: Formula, second: Array, theirs: Formula | None
    ) -> Answer:
        def formula(precision: Precision) -> Numbers:
            chain, start = self.chain, functools.partial(self.at_start, precision)
            gains = self.gains(precision, first, second)
            gains += chain.expect(precision, [second], ours(precision))
            if theirs is None:
                return start(chain.total(precision, gains))
            gains += chain.expect(precision, [first], theirs(precision))
            means = start(ours(precision)) * start(theirs(precision))
            return start(chain.total(precision, gains)) - means

        return self.answer(formula, first, second)

    def _totals(self, table: Array) -> Formula:
        """(states,) E[A; met], found once in each precision."""
        return functools.cache(lambda each: self.chain.total(each, self.gains(each, table)))

    def _endless(self, table: Array) -> int:
        """1 or -1 if some of these games add or take for ever, and else 0."""
        nodes = self.chain.nodes
        if not (staying := nodes.recurrent & self.ends).any():
            return 0
        staying &= nodes.reached
        up, down = ((staying & self.chain.having(side)).any() for side in (table > 0, table < 0))
        if up and down:
            raise NoAnswer(
                "The sum has no mean: some games are never won, and both its gains and its losses "
                "are infinite. Ask about each apart, or use given(lambda turn: turn.won)."
            )
        return int(up) - int(down)

    def _require_finite(self, what: str, *tables: Array) -> None:
        if any(map(self._endless, tables)):
            raise NoAnswer(
                f"The mean is infinite, so there is no {what}: some games are never won. "
                "To ask about the others, use given(lambda turn: turn.won)."
            )

    @property
    def _accepted(self) -> Mask:
        if self.accepted is not None:
            return self.accepted
        return np.arange(self.chain.size) < self.chain.size - 1  # All but `OUT`.
