"""The whole idea on one page: the solo game as a Markov decision process, for a small box.

The state is the player's herd. In a turn the player chooses an exchange, or none, and then the dice
choose the next herd. So the least expected turns V obey Bellman's equation:

    V(herd) = 0                                           if the herd has won
    V(herd) = 1 + the least, over its exchanges, of the mean of V after the roll

`solve` finds the same numbers for the 43.7 million herds of the real box, and differs in four ways.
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
from collections.abc import Callable, Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.errors import BadInput, NotConverged, TooLarge

__all__ = ["expected_turns", "value_iteration"]

MAX_HERDS, MAX_SWEEPS = 10_000, 100_000

Choice = Exchange | None


def value_iteration(
    rules: Rules, tolerance: float = 1e-9
) -> tuple[dict[Herd, float], dict[Herd, Choice]]:
    """Each herd's least expected turns, to within `tolerance`, and its best exchange.

    Start from V = 0, and apply the right side of Bellman's equation until V stops changing. The
    turns are `math.inf` where no play is sure to win. `None` means no exchange.
    """
    if not tolerance > 0:
        raise BadInput(f"The tolerance must be above 0, not {tolerance!r}.")
    number, won, roll = _game(rules)
    choices = [(herd, each) for herd in number for each in [None, *rules.legal_exchanges(herd)]]
    owner = np.array([number[herd] for herd, _ in choices])
    leaves = np.array([number[rules.after_exchange(herd, each)] for herd, each in choices])
    firsts = np.searchsorted(owner, range(len(number)))  # Where each herd's choices begin.

    sure = _sure_to_win(won, roll, owner, leaves)
    turns = np.where(sure, 0.0, math.inf)
    for _ in range(MAX_SWEEPS):
        after_choice = (roll @ turns)[leaves]
        swept = np.where(won, 0.0, 1 + np.minimum.reduceat(after_choice, firsts))
        change, turns = np.max(swept[sure] - turns[sure], initial=0), swept
        # V is now too low by about `change` times V at most. Two more digits make it round right.
        if change * np.max(turns[sure], initial=0) <= tolerance / 100:
            best = np.lexsort((after_choice, owner))[firsts]
            exchanges = dict(choices[each] for each in best)
            return dict(zip(number, turns.tolist(), strict=True)), exchanges
    raise NotConverged(f"This game is too slow for {MAX_SWEEPS:,} sweeps. Use solve(rules).")


def expected_turns(
    rules: Rules, policy: Callable[[Herd], Choice] | Mapping[Herd, Choice]
) -> dict[Herd, float]:
    """Each herd's expected turns under a policy, which gives each herd an exchange or `None`.

    With the exchanges fixed, the game is a Markov chain. If Q has its chances among the herds that
    have not won, the turns t obey t = 1 + Q t. They are `math.inf` where a win is not certain.
    """
    number, won, roll = _game(rules)
    choose = policy.__getitem__ if isinstance(policy, Mapping) else policy
    made = {herd: None if rules.has_won(herd) else choose(herd) or None for herd in number}
    leaves = np.array([number[rules.after_exchange(herd, made[herd])] for herd in number])

    playing = _sure_to_win(won, roll, np.arange(len(number)), leaves) & ~won
    q = roll[leaves[playing]][:, playing]
    turns = np.where(won, 0.0, math.inf)
    if playing.any():
        turns[playing] = spsolve(sparse.eye_array(playing.sum()) - q, np.ones(playing.sum()))
    return dict(zip(number, turns.tolist(), strict=True))


def _game(rules: Rules) -> tuple[dict[Herd, int], Mask, sparse.csr_array]:
    """Each herd's number, which herds have won, and roll[i, j]: the chance that i rolls to j."""
    if as_rules(rules).badger or rules.exchanges_per_turn != 1:
        raise BadInput("The textbook has no badger, and one exchange a turn. Use solve(rules).")
    counts = [range(most + 1) for most in rules.box.counts]
    if (size := math.prod(map(len, counts))) > MAX_HERDS:
        raise TooLarge(
            f"This box has {size:,} herds, past the textbook's limit of {MAX_HERDS:,}. "
            "Use a smaller stock, or solve(rules)."
        )
    number = {Herd(*herd): i for i, herd in enumerate(itertools.product(*counts))}
    won = np.array([rules.has_won(herd) for herd in number])

    rolls = rules.outcomes()  # The 12 x 12 = 144 equally likely pairs of faces.
    ways = Counter(rolls)
    roll = sparse.dok_array((size, size))
    for herd, i in number.items():
        for (blue, orange), count in ways.items():
            after = herd if won[i] else rules.after_roll(herd, blue, orange)  # A winner stops.
            roll[i, number[after]] += count / len(rolls)
    return number, won, sparse.csr_array(roll)


def _sure_to_win(won: Mask, roll: sparse.csr_array, owner: Integers, leaves: Integers) -> Mask:
    """The herds from which some play wins for certain. Choice k turns owner[k] into leaves[k].

    Drop every herd that has no way to a win without the risk of rolling to a dropped one. Repeat.
    """
    sure = np.ones(len(won), bool)
    while True:
        is_safe = (roll @ ~sure == 0)[leaves]
        reaches_win = won.copy()
        while (new := is_safe & (roll @ reaches_win > 0)[leaves] & ~reaches_win[owner]).any():
            reaches_win[owner[new]] = True
        if (reaches_win == sure).all():
            return sure
        sure = reaches_win
