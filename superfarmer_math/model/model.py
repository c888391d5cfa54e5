"""`Model`: the solo game on arrays of herds, the public face of the exchange and roll tables."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.checks import read_joker, refuse_several_exchanges
from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER, PIECES, SPECIES
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model import limits
from superfarmer_math.model.array_checks import (
    HerdsLike,
    read_herds,
    read_numbers,
    read_outcomes,
)
from superfarmer_math.model.exchange_table import ILLEGAL, LegalChoices, exchange_table
from superfarmer_math.model.herds import CHUNK, Herds, wins, with_jokers_filled
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.errors import BadInput, IllegalExchange
from superfarmer_math.support.threads import cached_property

NO_JOKER = -1
"""In an array of jokers, which otherwise holds the column of a species."""


class Model:
    """The solo game on arrays, for playing many games at once. It needs no solve.

    An *array of herds* is integers of shape ``(n, 8)`` in the order of `Herd.counts`; a list of
    herds will do. Named columns, as in a data frame, are read by name, and one left out is 0.
    No method changes its arguments, and a `BadInput` names the row at fault.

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
    """

    def __init__(self, rules: Rules | None = None) -> None:
        self._rules = rules = as_rules(rules)
        refuse_several_exchanges(rules, "Model, which numbers the actions,")
        self._box = np.array(rules.box.counts)
        limits.refuse_past(limits.MAX_OF_A_KIND, max(rules.box.counts), "animals of one kind")
        limits.refuse_exchanges(1 + len(all_exchanges(rules)), 1, int((self._box + 1).sum()))
        self._exchanges = exchange_table(rules)

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._rules

    @property
    def actions(self) -> tuple[Exchange | None, ...]:
        """None, then every exchange that the box has the animals to give. An action indexes this.

        The exchanges are sorted by the number of kinds on both sides together, then by the number
        of animals, then by the counts given and last by the counts asked for, each read from big
        dogs down to rabbits. Later releases keep this order.
        """
        return self._exchanges.choices

    def legal(self, herds: HerdsLike) -> Mask:
        """Which actions each herd may take: the array form of `Rules.legal_exchanges`.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of bool, shape (n, len(actions))
            Column 0, no exchange, is always true.
        """
        counts = read_herds(self._rules, herds)
        return self._legal(np.minimum(counts, self._box), np.maximum(self._box - counts, 0))

    def after_exchange(self, herds: HerdsLike, actions: ArrayLike) -> Integers:
        """Each herd after its action: the array form of `Rules.after_exchange`.

        Parameters
        ----------
        herds : array of herds
        actions : integers of shape (n,)
            Indices into `actions`.

        Returns
        -------
        ndarray of int64, shape (n, 8)

        Raises
        ------
        IllegalExchange
            If a herd may not take its action.
        """
        return self._exchanged(read_herds(self._rules, herds), actions)

    def after_roll(
        self, herds: HerdsLike, outcomes: ArrayLike, *, jokers: ArrayLike | None = None
    ) -> Integers:
        """Each herd after its roll: the array form of `Rules.after_roll`.

        A joker that completes the winning set, before the dice or after them, is turned into the
        missing animal, so that `has_won` sees the win. A badger that this roll earns stays a
        badger: it serves in the next turn. A herd that already holds the goal is rolled like any
        other, so ask `has_won` first, or use `after_turn`.

        Parameters
        ----------
        herds : array of herds
        outcomes : integers of shape (n,)
            Indices into `Rules.outcomes`.
        jokers : integers of shape (n,), optional
            The column of the species that the badger counts as in the pairs, or -1 to keep it for
            the winning set, which is the default. `Solution.best_jokers` gives the best.

        Returns
        -------
        ndarray of int64, shape (n, 8)
        """
        return self._rolled(read_herds(self._rules, herds), outcomes, jokers)

    def after_turn(
        self,
        herds: HerdsLike,
        actions: ArrayLike,
        outcomes: ArrayLike,
        *,
        jokers: ArrayLike | None = None,
    ) -> Integers:
        """Each herd after a whole turn, which stops as soon as the herd has won.

        Parameters
        ----------
        herds : array of herds
        actions : integers of shape (n,)
            As in `after_exchange`.
        outcomes, jokers : integers of shape (n,)
            As in `after_roll`.

        Returns
        -------
        ndarray of int64, shape (n, 8)
            A won game keeps its winning herd.

        Raises
        ------
        IllegalExchange
            If a herd may not take its action.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> model = sf.Model(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> action = model.actions.index(sf.Exchange("6 rabbits", "1 sheep"))
        >>> model.after_turn([sf.Herd(rabbit=7)], [action], [0])
        array([[2, 1, 0, 0, 0, 0, 0, 0]])
        """
        rules, before = self._rules, read_herds(self._rules, herds)
        rolling = self._exchanged(before, actions)
        np.copyto(rolling, before, where=wins(rules, before)[:, None])
        after = self._rolled(rolling, outcomes, jokers)
        np.copyto(after, rolling, where=wins(rules, rolling, has_joker=False)[:, None])
        return after

    def has_won(self, herds: HerdsLike) -> Mask:
        """Which herds hold the goal: the array form of `Rules.has_won`.

        The badger's holder who lacks one animal has not won yet. `after_roll` completes that turn.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of bool, shape (n,)
        """
        return wins(self._rules, read_herds(self._rules, herds), has_joker=False)

    def __repr__(self) -> str:
        return f"<Model of {self._rules!r}: {len(self.actions):,} actions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._rules,)

    @cached_property
    def _legal(self) -> LegalChoices:
        return LegalChoices(self._exchanges, int(self._box.max()))

    def _exchanged(self, herds: Herds, actions: ArrayLike) -> Integers:
        allowed, after = range(len(self.actions)), np.empty(herds.shape, np.int64)
        choices = read_numbers(actions, "actions", len(herds), allowed, "an index into actions")
        for part in chunks(len(herds)):
            supply = np.maximum(self._box - herds[part], 0)
            after[part], legal = self._exchanges.after(herds[part], supply, choices[part])
            if not legal.all():
                row = part.start + int(legal.argmin())
                herd, action = Herd(*herds[row].tolist()), int(choices[row])
                try:
                    self._rules.after_exchange(herd, self.actions[action])
                except BadInput as why:
                    raise IllegalExchange(
                        f"Row {row}: action {action} is illegal for {herd!r}. {why}"
                    ) from None
        return after

    def _rolled(self, herds: Herds, outcomes: ArrayLike, jokers: ArrayLike | None) -> Integers:
        rules, table = self._rules, roll_table(self._rules)
        cases, after = self._cases(herds, outcomes, jokers), np.empty(herds.shape, np.int64)
        for part in chunks(len(herds)):
            held = np.minimum(herds[part], self._box + (np.arange(len(PIECES)) == BADGER))
            rolled = table.after(held, np.maximum(self._box - held, 0), cases[part])
            after[part] = rolled.herds
            if (holders := held[:, BADGER] > 0).any():
                # The joker may win before the dice, or after them if the pairs did not use it.
                at_once = wins(rules, held) & ~wins(rules, held, has_joker=False)
                last = np.where(at_once[:, None], held, rolled.herds)
                has_joker = at_once | (holders & table.keeps_joker[cases[part]])
                after[part] = with_jokers_filled(rules, last, has_joker)
        return after

    def _cases(self, herds: Herds, outcomes: ArrayLike, jokers: ArrayLike | None) -> Integers:
        """(n,): the roll table's case for each outcome and use of the joker."""
        table, rolls = roll_table(self._rules), read_outcomes(self._rules, outcomes, len(herds))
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


@functools.lru_cache(maxsize=16)
def jokers_of_cases(rules: Rules) -> Integers:
    """(cases,): each case's use of the joker, as `Model.after_roll` takes it."""
    jokers = (case.joker for case in roll_table(rules).cases)
    return np.array([SPECIES.index(joker) if joker else NO_JOKER for joker in jokers], np.int64)


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    """Slices that cover `count` rows, each small enough to stay in the cache."""
    return [slice(first, first + size) for first in range(0, count, size)]
