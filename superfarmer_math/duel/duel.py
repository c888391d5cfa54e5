"""`solve_duel`, and the `Duel` that answers for every pair of herds."""

from __future__ import annotations

import numpy as np

from superfarmer_math.chain.answer import Answer, answer, certain
from superfarmer_math.duel.pairs import GAP, ROUNDING, TIE, DuelValues, Pairs
from superfarmer_math.duel.players import Duelist, ask_twice
from superfarmer_math.game import turn
from superfarmer_math.game.checks import box_for, read_dice, refuse_several_exchanges
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.policy import Choices, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.multiplayer.player import Player, PolicyPlayer, check_rules
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.solver.advice import ChanceChoice, Ranking
from superfarmer_math.strategies.policies import Strategy
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import bound_text, short_repr
from superfarmer_math.support.errors import BadInput, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import working
from superfarmer_math.support.threads import thread_count


def solve_duel(rules: Rules, *, threads: int | None = None) -> Duel:
    """Solve the game of two players who share one stock and make no trades with each other.

    Parameters
    ----------
    rules : Rules
        Any with one exchange a turn, whose stock is small enough. The real game's is not.
    threads : int, optional
        How many cores to use; by default all. It never changes the result.

    Returns
    -------
    Duel
        The best move and its proved chance, for every pair of herds.

    Raises
    ------
    TooLarge
        Past 120 million pairs of herds, 3 million with the rabbits left out, or 200 animals of one
        kind. Also past 10 billion such pairs without rabbits times the exchanges; 50 million ways
        to share the rabbits times the amounts exchanged; 100 million moves from the pairs without
        rabbits; or 32,767 exchanges for one herd.
    NotConverged
        If games can last so long that floating point proves nothing: some 100,000 turns on
        average, without being a stall.

    Notes
    -----
    A stock of `s` can be shared out in `(s + 1)(s + 2) / 2` ways, and the badger in 3. The pairs
    are their product. A large solve takes about 50 bytes for each, and more with the badger. A game
    in which play can stall may take several times as long as another of its size.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> duel = sf.solve_duel(sf.Rules(stock="7 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"))
    >>> round(duel.chance(), 4)
    0.5214
    """
    rules, threads = as_rules(rules), thread_count(threads)
    refuse_several_exchanges(rules, "The duel")
    pairs = Pairs(rules)
    with working("Solving the duel"):
        from superfarmer_math.duel.strategy_iteration import solved  # It loads numba.

        return Duel(solved(rules, pairs, threads))


class Duel(PolicyPlayer):
    """Perfect play for two who share a stock, made by `solve_duel`. It is also a player.

    Each question is about `mine`, the herd of the player to move, and `theirs`, the other's. A herd
    left out means `rules.start`. Two herds that together exceed the stock raise `BadInput`.
    `mine` has also won if its badger completes it. At a table it makes no offers, and refuses all.
    `rules` are those that it was solved for.
    """

    is_compiled = True

    def __init__(self, values: DuelValues) -> None:
        if not isinstance(values, DuelValues):
            raise BadInput(f"A Duel is made by solve_duel(rules), not from {short_repr(values)}.")
        self._values, self.rules = values, values.rules

    @property
    def stalls(self) -> bool:
        """Whether from some pair of herds each player can keep the other from ever winning.

        The `bounds` of that pair are then over 1e-6 apart.
        """
        return self._values.stalls

    def chance(self, mine: HerdLike | None = None, theirs: HerdLike | None = None) -> Answer:
        """The chance of winning that the player to move can guarantee, whatever the other does."""
        mine, theirs = self._herds(mine, theirs)
        herds = as_array(mine), as_array(theirs)
        chance = float(self._values.before_turn(*herds)[0])
        if self._is_over(mine, theirs):
            return certain(int(chance))
        return _between(chance, float(self._values.upper[self._values.pairs.number(*herds)[0]]))

    def chance_rolling(
        self, mine: HerdLike | None = None, theirs: HerdLike | None = None
    ) -> Answer:
        """The chance that a player can guarantee once its exchange is over and the dice are due."""
        mine, theirs = self._herds(mine, theirs)
        tables = [self._values.upper, self._values.lower]
        (low,), (high,) = self._values.rolled_into(tables, as_array(mine), as_array(theirs))
        if self._is_over(mine, theirs):
            return certain(int(low))
        return _between(float(low), float(high) + 2 * ROUNDING)  # `lower` has its own rounding.

    def bounds(
        self, mine: HerdLike | None = None, theirs: HerdLike | None = None
    ) -> tuple[float, float]:
        """Proved limits, low and high, on the chance of the player to move, rounding counted.

        This player is sure of `low`, and the other of `1 - high`. They are at most 1e-6 apart,
        unless both players can stall for ever. Then it is proved that neither is sure of more, to
        1e-6: the gap is the chance that neither can claim.
        """
        return self.chance(mine, theirs).bounds()

    def best_exchange(
        self, mine: HerdLike | None = None, theirs: HerdLike | None = None
    ) -> Exchange | None:
        """The exchange that guarantees the most, or None if that is to make none or a herd has won.

        Ties, up to rounding, go to the quicker win, then to no exchange, then to the simplest. In a
        stall they go first to the choice that best keeps the other from winning.
        """
        (choice,) = self._values.best_choices(*self._arrays(mine, theirs))
        return exchange_table(self.rules).choices[int(choice)]

    def best_joker(self, mine: HerdLike, theirs: HerdLike, blue: str, orange: str) -> str | None:
        """The species that the badger should count as, once `mine` has exchanged and rolled so.

        None means leaving it out of the pairs: it gains nothing there, or it completes the set.
        """
        herds, dice = self._arrays(mine, theirs), read_dice(self.rules, blue, orange)
        if not herds[0][0, BADGER]:
            return None
        outcome = roll_table(self.rules).outcome(dice)
        (case,) = self._values.best_cases(*herds, np.array([outcome]))
        return roll_table(self.rules).cases[int(case)].joker

    def advise(
        self, mine: HerdLike | None = None, theirs: HerdLike | None = None
    ) -> Listing[ChanceChoice]:
        """Every legal choice, best first, with the chance that it loses against the best.

        It begins with `best_exchange`, and is empty if a herd has won.
        """
        mine, theirs = self._herds(mine, theirs)
        caption = f"Choices with {mine}, against {theirs}"
        if self._is_over(mine, theirs):
            return Listing([], f"{caption}\nThe game is over.", ChanceChoice)
        if stall := self._stall_in_words(mine, theirs):
            caption += f"\nThese are the chances that you are sure of: {stall}."
        table = exchange_table(self.rules)
        _, numbers, leaves = table.options(as_array(mine), theirs)
        chances = self._values.before_roll(leaves, as_array(theirs).repeat(len(leaves), axis=0))
        is_best = numbers == self._values.best_choices(as_array(mine), as_array(theirs))
        lost = chances.max() - chances
        lost[is_best | (lost <= TIE)] = 0.0
        order = np.lexsort((~is_best, lost))
        columns = numbers[order], leaves[order], chances[order], lost[order]
        return Ranking(table.choices, *columns).listed(ChanceChoice, caption)

    def guarantee(
        self, player: Player | Strategy, seat: int = 0, *, threads: int | None = None
    ) -> Answer:
        """The chance of winning that a player keeps from the start, against any opponent.

        The player is asked about each pair of herds that it can meet. Its offers are refused. A
        `Player` of your own is shown one `Table` at a time, which is slow beyond 100,000 pairs.

        Parameters
        ----------
        player : Player, Solution or strategy
            Anyone who can sit at a table, and whose choices depend on the two herds only.
        seat : {0, 1}, default 0
            Seat 0 moves first.
        threads : int, optional
            How many cores to use; by default all.

        Returns
        -------
        Answer
            Not above the exact worst case but for rounding. Its bounds are under 1e-6 apart.

        Raises
        ------
        BadInput
            If there is no such seat, or the player was made for other rules.
        StrategyError
            If the player raises, breaks a rule, or is seen to depend on more than the herds.
        NotConverged
            If games can last so long that floating point proves nothing.
        """
        if (seat := whole_number(seat, "The seat")) > 1:
            raise BadInput(f"A duel has the seats 0 and 1, and no seat {short_repr(seat)}.")
        threads, (start, _) = thread_count(threads), self._herds(None, None)
        duelist = Duelist(Seat.of(seat, player, self.rules, 2), self.rules)
        if self.rules.has_won(start):
            return certain(int(seat == 0))
        with working("Finding the best reply"):
            from superfarmer_math.duel.guarantee import worst_case  # It loads numba.

            low, high = worst_case(self._values, duelist, threads)
            opponent = Seat.of(1 - seat, self, self.rules, 2)
            ask_twice(self.rules, [opponent, duelist] if seat else [duelist, opponent])
            return _between(low, high)

    def exchanges(self, at: Positions) -> Choices:
        return Choices.certain(self._values.best_choices(at.herds, at.others[:, 0]))

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        return self._values.best_cases(at.herds, at.others[:, 0], outcomes)

    def _check_seat(self, rules: Rules, seats: int) -> None:
        if seats != 2:
            raise BadInput(
                f"A Duel plays at a table of 2 seats, not of {seats}. "
                "For more players use a table.Expert, and for one a Solution."
            )
        check_rules(self.rules, rules, "Use solve_duel with the table's rules.")

    def _herds(self, mine: HerdLike | None, theirs: HerdLike | None) -> tuple[Herd, Herd]:
        """Both herds, checked together against the box."""
        mine = self.rules.start if mine is None else as_herd(mine, "mine")
        theirs = self.rules.start if theirs is None else as_herd(theirs, "theirs")
        box_for(self.rules, mine, theirs)
        box_for(self.rules, theirs, NOTHING)
        return mine, theirs

    def _is_over(self, mine: Herd, theirs: Herd) -> bool:
        """The mover's joker wins at once. The other's must wait, and may yet be lost."""
        return turn.begin(self.rules, mine).won or self.rules.has_won(theirs)

    def _arrays(self, mine: HerdLike | None, theirs: HerdLike | None) -> tuple[Herds, Herds]:
        mine, theirs = self._herds(mine, theirs)
        return as_array(mine), as_array(theirs)

    def _stall_in_words(self, mine: Herd, theirs: Herd) -> str:
        low, high = self.bounds(mine, theirs)
        if high - low <= GAP:
            return ""
        return f"both can stall for ever, so neither can claim the remaining {high - low:.6f}"

    def __repr__(self) -> str:
        try:
            low, high = self.bounds()
        except BadInput:
            return f"<Duel of {self.rules!r}: the stock is too small for two starting herds>"
        if stall := self._stall_in_words(self.rules.start, self.rules.start):
            summary = f"the first is sure of {low:.6f} and the second of {1 - high:.6f}; {stall}"
        else:
            error = bound_text(high - low, ".0e")
            summary = f"the first player wins with chance {self.chance():.6f}, proved to {error}"
        return f"<Duel of {self.rules!r}: {summary}>"


def _between(low: float, high: float) -> Answer:
    """The chance that is guaranteed, from two bounds that have yet to count their rounding."""
    return answer(low, (max(low - 2 * ROUNDING, 0.0), min(max(high, low) + ROUNDING, 1.0)))


def values_of(duel: Duel) -> DuelValues:
    """The tables behind a duel, for the rest of the library."""
    return duel._values
