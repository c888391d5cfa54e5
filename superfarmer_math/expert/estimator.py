"""The network applied to the game: each seat's chance to be first, and the mover's best choices.

The network gives W(s), the chances at the start of a turn, and Q(a), those after the exchange. The
mean of W over the rolls from a is a second estimate of Q(a), with errors of its own. So

    before_roll(a) = (Q(a) + the mean of W over the rolls from a) / 2

is better than either. The mover takes the best by that of its *candidates*: the few exchanges whose
Q is near the greatest. An array of chances is (positions, seats), in the order of the position.
"""

from typing import NamedTuple

import numpy as np

from superfarmer_math.expert import network
from superfarmer_math.expert.features import Distances, Features, Layout, Singles
from superfarmer_math.expert.network import Weights
from superfarmer_math.expert.successors import RollResults, Shorts, Successors, exchanged, passed_on
from superfarmer_math.model.exchange_table import Options
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.compiling import kernel

_CANDIDATES, _LISTED_CLOSELY = 4, 12
_NEAR = np.float32(0.16)  # How far a candidate's log odds may lie below the greatest.


class Weighed(NamedTuple):
    """Some choices, and after each: the position, the mover's distance, and Q."""

    options: Options
    positions: Shorts
    distances: Singles
    chances: Singles


class Prospects(NamedTuple):
    """The results of some rolls. Chances are in the order of the seats before the roll."""

    results: RollResults
    chances: Singles  # (results, seats) W
    best_case: Integers  # (positions, outcomes) the case with the mover's best use of the joker
    means: Singles  # (positions, seats) the mean of W over the rolls


class Estimator:
    """Fitted weights, with the solo values and the successors of their rules.

    It answers about positions that nobody has won, but for the mover by its exchange or its joker.
    """

    def __init__(self, values: ValueTable, weights: Weights) -> None:
        self.weights, self.layout = Weights(*map(network.aligned, weights)), Layout(values.rules)
        self.successors, self._distances = Successors(values.rules), Distances(values)
        self.odds = self.successors.rolls.weights / self.successors.rolls.denominator

    def before_turn(self, positions: Shorts) -> Singles:
        """The chances at the start of the mover's turn: `before_roll` after its best exchange."""
        parts = self.successors.batches(positions)
        return np.concatenate([self.before_roll(self._best(part)[1]) for part in parts])

    def before_roll(self, positions: Shorts) -> Singles:
        """The chances once the mover's exchange is over."""
        features = self.features(positions, rolling=True)
        chances = (network.chances(self.weights, features) + self.rolled(positions).means) / 2
        return _with_wins(chances, features.distance[:, 0] == 0)

    def best(self, positions: Shorts) -> tuple[Integers, Shorts]:
        """Each mover's choice in the exchange table, and the position after it."""
        parts = map(self._best, self.successors.batches(positions))
        choices, after = map(np.concatenate, zip(*parts, strict=True))
        return choices, after

    def best_cases(self, positions: Shorts, outcomes: Integers) -> Integers:
        """For each mover's outcome, the case of the roll table with its best use of the joker."""
        parts = [self.rolled(part).best_case for part in self.successors.batches(positions)]
        return np.asarray(np.concatenate(parts)[np.arange(len(positions)), outcomes])

    def ranked(self, position: Shorts) -> tuple[Integers, Shorts, Floats]:
        """One position's choices from the best down, what they leave, and the mover's chances.

        A herd can have hundreds, so those far down are given by Q alone. Now and then one that was
        no candidate comes out a hair above the one that is played. It is listed as a tie, so that
        the first row is always what is played. The mover's joker must not have won.
        """
        options = self.successors.options(position)
        distances = self._distances.before_roll(options.leaves)
        _, first, which = np.unique(options.leaves @ self.successors.grid.radix, True, True)
        kept = np.sort(first)
        weighed = self._weighed(position, options, distances, kept)
        chances, wins = weighed.chances[:, 0].astype(np.float64), weighed.distances == 0
        played = wins.argmax() if wins.any() else self.best_of(weighed)[0]
        likeliest = np.argsort(np.where(wins, 1, -chances), kind="stable")[:_LISTED_CLOSELY]
        chances[likeliest] = self.before_roll(weighed.positions[likeliest])[:, 0]
        chances = np.minimum(chances, chances[played])[kept.searchsorted(first)[which]]
        order = np.lexsort((-chances, distances > 0, np.arange(len(chances)) != kept[played]))
        return options.choice[order], options.leaves[order], chances[order]

    def features(self, positions: Shorts, *, rolling: bool) -> Features:
        """What the network is told. `rolling` says that the mover's exchange is over."""
        distances = self._of_every_seat(positions)
        if rolling:
            distances[:, 0] = self._distances.before_roll(positions[:, 0])
        stocks = self.successors.in_stock(positions)
        return self.layout.describe(positions, stocks, distances, rolling)

    def weighed(self, positions: Shorts) -> Weighed:
        """Q of each position's choices: of one for each herd, or only of the first that wins."""
        options = self.successors.options(positions)
        distances = self._distances.before_roll(options.leaves)
        kept = np.empty(len(distances), np.int64)
        kept = kept[: _distinct(options.owner, options.leaves, distances, kept)]
        return self._weighed(positions, options, distances, kept)

    def rolled(self, positions: Shorts) -> Prospects:
        """Every result of the mover's roll."""
        results = self.successors.results(positions)
        after = passed_on(positions, results.owner, results.leaves)
        from_next = network.chances(self.weights, self.features(after, rolling=False))
        chances = _with_wins(np.roll(from_next, 1, axis=1), results.won)
        merits = chances[:, 0] + results.won  # A win beats an estimate that rounds to 1.
        best = np.empty((len(positions), len(self.odds)), np.int64)
        means = np.zeros(positions.shape[:2], np.float32)
        first_case = self.successors.rolls.first_case
        _means(results.of_case, merits, chances, first_case, self.odds, best, means)
        return Prospects(results, chances, best, means)

    def _of_every_seat(self, positions: Shorts) -> Singles:
        herds = positions.reshape(-1, positions.shape[2])
        return self._distances.before_turn(herds).reshape(positions.shape[:2])

    def _weighed(
        self, positions: Shorts, options: Options, distances: Singles, kept: Integers
    ) -> Weighed:
        options = Options(*(field.take(kept, axis=0) for field in options))
        after, distances = exchanged(positions, options.owner, options.leaves), distances[kept]
        everyone = self._of_every_seat(positions).take(options.owner, axis=0)
        everyone[:, 0] = distances
        features = self.layout.describe(after, self.successors.in_stock(after), everyone, True)
        chances = network.chances(self.weights, features)
        return Weighed(options, after, distances, _with_wins(chances, distances == 0))

    def _best(self, positions: Shorts) -> tuple[Integers, Shorts]:
        best = self.best_of(weighed := self.weighed(positions))
        return weighed.options.choice[best], weighed.positions[best]

    def best_of(self, weighed: Weighed) -> Integers:
        """For each position, the place in `weighed` of the choice that is played."""
        options, after, _, chances = weighed
        merits = chances[:, 0].copy()
        best = first_best(options.owner, merits)
        close = np.empty(len(best) * _CANDIDATES, np.int64)
        if len(close := close[: _close_calls(options.owner, merits.copy(), best, close)]):
            # Twice `before_roll`, and 1 more to stand above every choice that is no candidate.
            merits[close] += 1 + self.rolled(after[close]).means[:, 0]
            best = first_best(options.owner, merits)
        return best


def _with_wins(chances: Singles, won: Mask) -> Singles:
    """`chances`, changed in place to 1 for the mover and 0 for the rest where the mover has won."""
    chances[won] = np.arange(chances.shape[1]) == 0
    return chances


def first_best(owner: Integers, merits: Singles) -> Integers:
    """(owners,) from two (options,): where each owner's greatest merit first stands.

    Owners rise from 0 without gaps, here and below.
    """
    best = np.full(owner[-1] + 1, -1)
    _first_best(owner, np.ascontiguousarray(merits), best)
    return best


@kernel
def _first_best(owner: Integers, merits: Singles, best: Integers) -> None:
    """Fills in `first_best`'s answer, which starts as -1."""
    for at in range(len(owner)):
        if best[owner[at]] < 0 or merits[at] > merits[best[owner[at]]]:
            best[owner[at]] = at


@kernel
def _close_calls(owner: Integers, left: Singles, best: Integers, close: Integers) -> int:
    """Lists in `close` the candidates of each owner that has more than one, and counts them.

    owner, left : (options,) with the mover's Q, which is written over
    best        : (owners,) as `first_best` gives it
    """
    count = begin = 0
    for one in range(len(best)):
        end, top = begin, left[best[one]]
        while end < len(owner) and owner[end] == one:
            end += 1
        found = 0
        while found < _CANDIDATES:
            at = begin
            for other in range(begin, end):
                at = other if left[other] > left[at] else at
            if top - left[at] > _NEAR * top * (1 - top):
                break
            close[count + found], left[at] = at, -1
            found += 1
        count, begin = count + found * (found > 1), end
    return count


@kernel
def _distinct(owner: Integers, leaves: Shorts, distances: Singles, kept: Integers) -> int:
    """Lists in `kept` each owner's first choice that wins, or else its first for each herd.

    owner, distances : (options,)
    leaves           : (options, 8)
    """
    count = begin = 0
    for at in range(len(owner)):
        if at and owner[at] != owner[at - 1]:
            begin = count
        if count > begin and distances[kept[begin]] == 0:
            continue
        if distances[at] == 0:
            count = begin
        is_new = True
        for earlier in range(begin, count):
            if distances[kept[earlier]] == distances[at]:
                differs = False
                for piece in range(8):
                    differs |= leaves[kept[earlier], piece] != leaves[at, piece]
                is_new &= differs
        kept[count] = at
        count += is_new
    return count


@kernel
def _means(
    of_case: Integers,
    merits: Singles,
    chances: Singles,
    first_case: Integers,
    odds: Floats,
    best: Integers,
    means: Singles,
) -> None:
    """Fills in each outcome's best case, and adds up the mean chances: as in `Prospects`.

    of_case         : (positions, cases) as in `RollResults`
    merits, chances : (results,) what the mover goes by, and (results, seats)
    first_case      : as in `RollTable`, whose outcomes have the probabilities `odds`
    """
    for at in range(len(of_case)):
        for outcome in range(len(odds)):
            chosen = first_case[outcome]
            for case in range(chosen + 1, first_case[outcome + 1]):
                result = of_case[at, case]
                if result >= 0 and merits[result] > merits[of_case[at, chosen]]:
                    chosen = case
            best[at, outcome] = chosen
            for seat in range(chances.shape[1]):
                means[at, seat] += odds[outcome] * chances[of_case[at, chosen], seat]
