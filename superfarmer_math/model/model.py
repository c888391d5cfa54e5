"""`Model`: the solo game on arrays for users. It is the table of one seat, with checked input."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.checks import read_joker, refuse_several_exchanges
from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER, MAX_SEATS, PIECES, SPECIES
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model import limits
from superfarmer_math.model.array_checks import (
    HerdsLike,
    read_herds,
    read_numbers,
    read_outcomes,
)
from superfarmer_math.model.exchange_table import ILLEGAL
from superfarmer_math.model.herds import CHUNK, Herds, as_herds, wins, with_jokers_filled
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.turn import array_turn
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, whole_number

NO_JOKER = -1
"""In an array of jokers, which otherwise holds the column of a species."""


class ArrayModel:
    """What `Model` and `TableModel` share: the numbers of the actions, and a checked turn."""

    def __init__(self, rules: Rules | None, players: int, name: str) -> None:
        self._rules = rules = as_rules(rules)
        self._players = whole_number(players, "The number of players")
        refuse_several_exchanges(rules, f"{name}, which numbers the actions,")
        if not 1 <= self._players <= MAX_SEATS:
            raise BadInput(
                f"A table seats 2 to {MAX_SEATS}, or 1 alone, not {short_repr(players)}."
            )
        self._box = np.array(rules.box.counts)
        limits.refuse_past(limits.MAX_OF_A_KIND, max(rules.box.counts), "animals of one kind")
        limits.refuse_exchanges(1 + len(all_exchanges(rules)), 1, int((self._box + 1).sum()))
        self._turn = array_turn(rules)

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._players

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._rules

    @property
    def actions(self) -> tuple[Exchange | None, ...]:
        """The list that an action indexes: None, then every exchange that a player could afford.

        The exchanges are sorted by the number of kinds on both sides together, then by the number
        of animals, then by the counts given and last by the counts asked for, each read from big
        dogs down to rabbits. Later releases keep this order.
        """
        return self._turn.exchanges.choices

    def _after_turn(
        self, tables: Herds, choices: Integers, outcomes: ArrayLike, jokers: ArrayLike | None
    ) -> Integers:
        """(n, players, 8) tables after a turn. One that is over is only passed on."""
        cases = self._cases(tables[:, 0], outcomes, jokers)
        after, playing = np.empty(tables.shape, np.int64), ~self._is_over(tables)
        for part in chunks(len(tables)):
            played = self._turn.after_turn(tables[part], choices[part], cases[part], playing[part])
            self._refuse(part.start + np.flatnonzero(played.illegal), tables, choices)
            after[part] = played.tables
        return after

    def _is_over(self, tables: Herds) -> Mask:
        return np.asarray(wins(self._rules, tables, has_joker=False).any(axis=1))

    def _choices(self, actions: ArrayLike, rows: int) -> Integers:
        allowed = range(len(self.actions))
        return read_numbers(actions, "actions", rows, allowed, "an index into actions")

    def _refuse(self, rows: Integers, tables: Herds, choices: Integers) -> None:
        """Raise for the first of these rows, whose choices are illegal."""
        for row in rows[:1].tolist():
            herd, action = Herd(*tables[row, 0].tolist()), choices[row]
            why = fault_of(self._rules, tables[row], self.actions[action])
            raise IllegalExchange(f"Row {row}: action {action} is illegal for {herd!r}. {why}")

    def _cases(self, herds: Herds, outcomes: ArrayLike, jokers: ArrayLike | None) -> Integers:
        """(n,): the roll table's case for each outcome and use of the joker."""
        table, rolls = self._turn.rolls, read_outcomes(self._rules, outcomes, len(herds))
        if jokers is None:
            return np.asarray(table.first_case[rolls])
        allowed, key = range(NO_JOKER, len(SPECIES)), "the column of a species, or -1 for none"
        uses = read_numbers(jokers, "jokers", len(herds), allowed, key)
        case_of = np.full((len(table.weights), len(allowed)), ILLEGAL)
        case_of[table.outcome_of, jokers_of_cases(self._rules)] = np.arange(len(table.cases))
        cases: Integers = case_of[rolls, uses]
        wrong = (cases == ILLEGAL) | ((uses != NO_JOKER) & (herds[:, BADGER] == 0))
        for row in np.flatnonzero(wrong)[:1].tolist():
            dice = table.cases[table.first_case[rolls[row]]].dice
            try:
                read_joker(Herd(*herds[row].tolist()), dice, SPECIES[uses[row]])
            except BadInput as why:
                raise BadInput(f"Row {row} of the jokers: {why}".replace("None", "-1")) from None
        return cases


class Model(ArrayModel):
    """The solo game on arrays, for playing many games at once. It needs no solve.

    An *array of herds* is integers of shape ``(n, 8)`` in the order of `Herd.counts`; a list of
    herds will do. Named columns, as in a data frame, are read by name, and one left out is 0.
    Beside it, `actions`, `outcomes` and `jokers` are integers of shape ``(n,)``. An action indexes
    `actions`, and an outcome `Rules.outcomes`. A joker is the column of the species that the badger
    counts as in the pairs, or -1 to keep it for the winning set, which is the default;
    `Solution.best_jokers` gives the best.

    No method changes its arguments, and herds come back as int64. A `BadInput` names the row at
    fault, and is an `IllegalExchange` if a herd may not take its action.

    Parameters
    ----------
    rules : Rules, optional
        The classic rules by default. An action is one exchange, so a turn may have no more.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> model = sf.Model(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
    >>> print(model.actions[1])
    1 sheep for 1 small dog
    >>> action = model.actions.index(sf.Exchange("6 rabbits", "1 sheep"))
    >>> model.after_turn([sf.Herd(rabbit=7)], [action], [0])
    array([[2, 1, 0, 0, 0, 0, 0, 0]])
    """

    def __init__(self, rules: Rules | None = None) -> None:
        super().__init__(rules, 1, "Model")

    def legal(self, herds: HerdsLike) -> Mask:
        """Which actions each herd may take, as truths of shape (n, len(actions)).

        It is the array form of `Rules.legal_exchanges`. Column 0, no exchange, is always true.
        """
        return self._turn.legal(read_herds(self._rules, herds)[:, None])

    def after_exchange(self, herds: HerdsLike, actions: ArrayLike) -> Integers:
        """Each herd after its action: the array form of `Rules.after_exchange`."""
        before = read_herds(self._rules, herds)
        choices, after = self._choices(actions, len(before)), np.empty(before.shape, np.int64)
        for part in chunks(len(before)):
            supply = np.maximum(self._box - before[part], 0)
            after[part], legal = self._turn.exchanges.after(before[part], supply, choices[part])
            self._refuse(part.start + np.flatnonzero(~legal), before[:, None], choices)
        return after

    def after_roll(
        self, herds: HerdsLike, outcomes: ArrayLike, *, jokers: ArrayLike | None = None
    ) -> Integers:
        """Each herd after its roll: the array form of `Rules.after_roll`.

        A joker that completes the winning set, before the dice or after them, is turned into the
        missing animal, so that `has_won` sees the win. A badger that this roll earns stays a
        badger: it serves in the next turn. A herd that already holds the goal is rolled like any
        other, so ask `has_won` first, or use `after_turn`.
        """
        rules, rolls, before = self._rules, self._turn.rolls, read_herds(self._rules, herds)
        cases, after = self._cases(before, outcomes, jokers), np.empty(before.shape, np.int64)
        for part in chunks(len(before)):
            held = np.minimum(before[part], self._box + (np.arange(len(PIECES)) == BADGER))
            rolled = rolls.after(held, np.maximum(self._box - held, 0), cases[part])
            after[part] = rolled.herds
            if (holders := held[:, BADGER] > 0).any():
                # The joker may win before the dice, or after them if the pairs did not use it.
                at_once = wins(rules, held) & ~wins(rules, held, has_joker=False)
                last = np.where(at_once[:, None], held, rolled.herds)
                has_joker = at_once | (holders & rolls.keeps_joker[cases[part]])
                after[part] = with_jokers_filled(rules, last, has_joker)
        return after

    def after_turn(
        self,
        herds: HerdsLike,
        actions: ArrayLike,
        outcomes: ArrayLike,
        *,
        jokers: ArrayLike | None = None,
    ) -> Integers:
        """Each herd after a whole turn, which stops as soon as it has won, and keeps that herd."""
        before = read_herds(self._rules, herds)
        choices = self._choices(actions, len(before))
        # The turn passes over a winner's action, which must be legal all the same.
        if len(rows := np.flatnonzero(wins(self._rules, before) & (choices > 0))):
            is_legal = self._turn.legal(before[rows, None])[np.arange(len(rows)), choices[rows]]
            self._refuse(rows[~is_legal], before[:, None], choices)
        return self._after_turn(before[:, None], choices, outcomes, jokers)[:, 0]

    def has_won(self, herds: HerdsLike) -> Mask:
        """Which herds hold the goal, as truths of shape (n,): the array form of `Rules.has_won`.

        The badger's holder who lacks one animal has not won yet. `after_roll` completes that turn.
        """
        return wins(self._rules, read_herds(self._rules, herds), has_joker=False)

    def __repr__(self) -> str:
        return f"<Model of {self._rules!r}: {len(self.actions):,} actions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._rules,)


def fault_of(rules: Rules, table: Herds, exchange: Exchange | None) -> str | None:
    """The rule that an exchange breaks for the mover at one (players, 8) table, or None."""
    herd, others = as_herds(np.array([table[0], table[1:].sum(axis=0)]))
    try:
        rules.after_exchange(herd, exchange, others=others)
    except BadInput as error:
        return str(error)
    return None


@functools.lru_cache(maxsize=16)
def jokers_of_cases(rules: Rules) -> Integers:
    """(cases,): each case's use of the joker, as `Model.after_roll` takes it."""
    jokers = (case.joker for case in roll_table(rules).cases)
    return np.array([SPECIES.index(joker) if joker else NO_JOKER for joker in jokers], np.int64)


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    """Slices that cover `count` rows, each small enough to stay in the cache."""
    return [slice(first, first + size) for first in range(0, count, size)]
