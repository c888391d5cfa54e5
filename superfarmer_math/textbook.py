"""The whole idea on one page: the solo game as a Markov decision process, for a small stock.

The state is the player's herd. In a turn the player chooses an exchange, or none, and then the dice
choose the next herd. So the least expected turns V obey Bellman's equation:

    V(herd) = 0                                           if the herd has won
    V(herd) = 1 + the least, over its exchanges, of the mean of V after the roll

V is `math.inf`, before any sweep, for a herd from which no strategy is sure to win.

`solve` finds the same numbers for the real game's 43.7 million herds, and differs in four ways.
It stores only the herds that cannot win at once. It builds no matrix, which would not fit in
memory. It uses policy iteration, which needs a few rounds where this page needs hundreds of sweeps.
And it proves its answers, rounding included: the floats of this page carry no such proof.

>>> from superfarmer_math import Herd, Rules
>>> rules = Rules(stock="12 rabbits, 3 sheep, 2 pigs, 1 small dog", goal=Herd(1, 1, 1))
>>> turns, best = value_iteration(rules)
>>> round(turns[rules.start], 10), round(expected_turns(rules, best)[rules.start], 10)
(17.3658437377, 17.3658437377)
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.support.arrays import Floats, Mask
from superfarmer_math.support.errors import BadInput, NotConverged, check_limit

__all__ = ["expected_turns", "sweeps", "value_iteration"]

MAX_HERDS, MAX_SWEEPS = 10_000, 100_000

Choice = Exchange | None


def sweeps(rules: Rules) -> Iterator[dict[Herd, float]]:
    """Each herd's value after 0, 1, 2 and more sweeps of value iteration, without end.

    After k sweeps it is the least mean length of a game that is stopped after k turns.
    """
    game = _Game(rules)
    return map(game.by_herd, _sweeps(game))


def _sweeps(game: "_Game") -> Iterator[Floats]:
    """Start from V = 0, and apply the right side of Bellman's equation again and again."""
    turns = np.where(game.sure, 0.0, math.inf)
    while True:
        yield turns
        least = np.minimum.reduceat(game.mean_after_each_choice(turns), game.firsts)
        turns = np.where(game.won, 0.0, 1 + least)


def value_iteration(
    rules: Rules, tolerance: float = 1e-9
) -> tuple[dict[Herd, float], dict[Herd, Choice]]:
    """Each herd's least expected turns, to within `tolerance`, and its best exchange or `None`."""
    if not tolerance > 0:
        raise BadInput(f"The tolerance must be above 0, not {tolerance!r}.")
    game = _Game(rules)
    for before, turns in itertools.islice(itertools.pairwise(_sweeps(game)), MAX_SWEEPS):
        change = np.max(turns[game.sure] - before[game.sure], initial=0)
        # V is now too low by about `change` times V at most. Two more digits make it round right.
        if change * np.max(turns[game.sure], initial=0) <= tolerance / 100:
            best = np.lexsort((game.mean_after_each_choice(before), game.owner))[game.firsts]
            return game.by_herd(turns), dict(game.choices[each] for each in best)
    raise NotConverged(f"This game is too slow for {MAX_SWEEPS:,} sweeps. Use solve(rules).")


def expected_turns(
    rules: Rules, policy: Callable[[Herd], Choice] | Mapping[Herd, Choice]
) -> dict[Herd, float]:
    """Each herd's expected turns under a policy, which gives each herd an exchange or `None`.

    With the exchanges fixed, the game is a Markov chain. If Q has its chances among the herds that
    have not won, the turns t obey t = 1 + Q t. They are `math.inf` where a win is not certain.
    """
    policy = policy.for_rules(rules) if hasattr(policy, "for_rules") else policy  # A ready one.
    choose = policy.__getitem__ if isinstance(policy, Mapping) else policy
    game = _Game(rules, lambda herd: choose(herd) or None)
    playing = game.sure & ~game.won
    q = game.roll[game.leaves[playing]][:, playing]
    turns = np.where(game.won, 0.0, math.inf)
    if playing.any():
        turns[playing] = spsolve(sparse.eye_array(playing.sum()) - q, np.ones(playing.sum()))
    return game.by_herd(turns)


class _Game:
    """The rules as arrays over numbered herds. A policy leaves each herd only one choice."""

    def __init__(self, rules: Rules, policy: Callable[[Herd], Choice] | None = None) -> None:
        if (rules := as_rules(rules)).badger or rules.exchanges_per_turn != 1:
            raise BadInput("The textbook has no badger, and one exchange a turn. Use solve(rules).")
        counts = [range(most + 1) for most in rules.box.counts]
        size, remedy = math.prod(map(len, counts)), "Use a smaller stock, or solve(rules)."
        check_limit(size, MAX_HERDS, "The textbook would have to list {} herds", remedy)
        self.herds = [Herd(*herd) for herd in itertools.product(*counts)]
        self.won = np.array([rules.has_won(herd) for herd in self.herds])
        number = {herd: i for i, herd in enumerate(self.herds)}

        rolls = rules.outcomes()  # The 12 x 12 = 144 equally likely pairs of faces.
        ways = Counter(rolls)
        roll = sparse.dok_array((size, size))  # roll[i, j] is the chance that herd i rolls to j.
        for herd, i in number.items():
            for (blue, orange), count in ways.items():
                after = herd if self.won[i] else rules.after_roll(herd, blue, orange)
                roll[i, number[after]] += count / len(rolls)
        self.roll = sparse.csr_array(roll)

        def exchanges(herd: Herd) -> list[Choice]:
            if rules.has_won(herd):  # A winner neither exchanges nor rolls.
                return [None]
            return [policy(herd)] if policy else [None, *rules.legal_exchanges(herd)]

        # Choice k turns herd owner[k] into herd leaves[k]. Herd i's choices begin at firsts[i].
        self.choices = [(herd, each) for herd in number for each in exchanges(herd)]
        self.owner = np.array([number[herd] for herd, _ in self.choices])
        self.leaves = np.array([number[rules.after_exchange(*each)] for each in self.choices])
        self.firsts = np.searchsorted(self.owner, range(size))
        self.sure = self._sure_to_win()

    def mean_after_each_choice(self, values: Floats | Mask) -> Floats:
        """For each choice, the mean of `values` over the herds that its roll can leave."""
        return np.take(np.asarray(self.roll @ values), self.leaves)

    def by_herd(self, values: Floats) -> dict[Herd, float]:
        return dict(zip(self.herds, values.tolist(), strict=True))

    def _sure_to_win(self) -> Mask:
        """Drop each herd that cannot win without the risk of rolling to a dropped one. Repeat."""
        sure, chance_of = np.ones(len(self.herds), bool), self.mean_after_each_choice
        while True:
            is_safe, can_win = chance_of(~sure) == 0, self.won.copy()
            while (new := is_safe & (chance_of(can_win) > 0) & ~can_win[self.owner]).any():
                can_win[self.owner[new]] = True
            if (can_win == sure).all():
                return sure
            sure = can_win
