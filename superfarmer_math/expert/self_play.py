"""Games of the network against itself, and the targets that they give it.

Write W(s) for the chances before the mover's exchange and Q(a) for those after it. A turn leads
from s by an exchange to a, and by a roll to s'. The targets are worked backwards along the games:

    target(a) = mean of W over all the rolls from a + TRACE * (target(s') - W(s'))
    target(s) = Q(the best exchange from s)         + TRACE * (target(a) - Q(a))

The first terms are one step of value iteration. The second ones hand back what later turns have
shown, as in TD(lambda), but without the luck of the dice that fell.

Against a fixed rival the network holds one seat. It learns Q only where that seat is to roll, and W
only where it has just rolled, which is all that its choices consult. A rival's turn hands back all
that follows, less the luck of its dice by the rival's own estimate. That luck's mean is exactly 0.
"""

from typing import NamedTuple

import numpy as np

from superfarmer_math.expert.distances import Singles
from superfarmer_math.expert.estimator import Estimator, Weighed, first_best
from superfarmer_math.expert.moves import Counts
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.turn import array_turn
from superfarmer_math.support.arrays import Integers, Mask

TRACE = np.float32(0.7)
_MOST_ROUNDS = 200  # A game that nobody wins must not keep its table for ever.

# Play strays from the best, so that the network also meets what other players would bring about.
_NOISE = 0.08  # The standard deviation added to the log odds of each choice.
_WILD_NOISE, _WILD_TURNS = 10.0, 0.04  # The same in a share of turns that are all but random.
_MIXED_GAMES, _SOLO_SEATS = 0.3, 0.6  # In some games, some seats follow the best solo play.
_DEALT_GAMES = 0.2  # Some begin from random herds.
_NEAR_BEST = 0.9  # An exchange is poor if it keeps less than this part of the best one's chance.


class Examples(NamedTuple):
    """Positions, and the chances that the network should give them."""

    positions: Counts
    targets: Singles


class _Turn(NamedTuple):
    """One turn at every table. Chances are in the order of the seats at its start."""

    before: Counts  # s
    after: Counts  # a
    best: Singles  # Q(the best exchange)
    taken: Singles  # Q(a)
    mean: Singles  # the mean of W over the rolls
    landed: Singles  # W(s')
    rolls: Mask  # whether the exchange did not win
    goes_on: Mask  # whether s' is the table's next position


class SelfPlay:
    """Many tables at which a `learner` plays every seat, or one seat among copies of a `rival`.

    A finished game gives way to a new one.
    """

    def __init__(
        self,
        learner: Estimator,
        rival: Estimator | None,
        players: int,
        tables: int,
        random: np.random.Generator,
    ) -> None:
        self._learner, self._rival, self._rules = learner, rival, learner.moves.rules
        self._players, self._random, self._steps = players, random, array_turn(self._rules)
        self._positions = np.zeros((tables, players, 8), np.int16)
        self._turns = np.zeros(tables, np.intp)
        self._plays_solo = np.zeros((tables, players), bool)
        self.finished = 0
        self._begin(np.arange(tables))

    def examples(self, turns: int) -> tuple[Examples, Examples]:
        """Plays so many turns of its own. Gives positions before an exchange, and after one."""
        rivals = [self._rival] * (self._players - 1) if self._rival else []
        played = [
            [*(self._turn_of(rival) for rival in rivals), self._own_turn()] for _ in range(turns)
        ]
        to_move, to_roll, later = [], [], played[-1][-1].landed
        for *others, turn in reversed(played):
            rolling = turn.mean + TRACE * turn.goes_on[:, None] * (later - turn.landed)
            # What follows a poor exchange says little about the best one.
            heeded = turn.rolls & (turn.taken[:, 0] > _NEAR_BEST * turn.best[:, 0])
            moving = turn.best + TRACE * heeded[:, None] * (rolling - turn.taken)
            to_roll.append(Examples(turn.after[turn.rolls], rolling[turn.rolls]))
            for other in reversed(others):
                luck = other.landed - other.mean
                moving = np.where(other.goes_on[:, None], np.roll(moving, 1, axis=1), other.landed)
                moving = np.where(other.rolls[:, None], moving - luck, other.taken)
            to_move.append(Examples([*others, turn][0].before, moving))
            later = np.roll(moving, 1, axis=1)
        return _joined(to_move), _joined(to_roll)

    def _own_turn(self) -> _Turn:
        weighed = self._learner.weighed(self._positions)
        best = first_best(weighed.options.owner, weighed.chances[:, 0])
        return self._turn(self._learner, weighed, best, self._taken(weighed))

    def _turn_of(self, rival: Estimator) -> _Turn:
        best = rival.best_of(weighed := rival.weighed(self._positions))
        return self._turn(rival, weighed, best, best)

    def _turn(
        self, estimator: Estimator, weighed: Weighed, best: Integers, taken: Integers
    ) -> _Turn:
        before, tables = self._positions, np.arange(len(self._positions))
        after, rolls = weighed.positions[taken], weighed.distances[taken] > 0
        rolled = estimator.rolled(after)
        outcomes = self._random.choice(len(estimator.odds), len(tables), p=estimator.odds)
        cases = rolled.best_case[tables, outcomes]
        played = self._steps.after_turn(before, weighed.options.choice[taken], cases)
        self._turns += 1
        goes_on = ~played.won & (self._turns < _MOST_ROUNDS * self._players)
        self._positions = np.ascontiguousarray(played.tables)
        self._plays_solo = np.roll(self._plays_solo, -1, axis=1)
        self._begin(np.flatnonzero(~goes_on))
        self.finished += int(np.count_nonzero(~goes_on))
        landed = rolled.chances[rolled.results.of_case[tables, cases]]
        values = weighed.chances[best], weighed.chances[taken], rolled.means, landed
        return _Turn(before, after, *values, rolls, goes_on)

    def _taken(self, weighed: Weighed) -> Integers:
        """Each table's exchange: the best after some noise in its odds, or the best solo one."""
        owner, chance = weighed.options.owner, weighed.chances[:, 0]
        is_wild = self._random.random(len(self._turns)) < _WILD_TURNS
        noise = np.where(is_wild, _WILD_NOISE, _NOISE).astype(np.float32)[owner]
        noise *= self._random.standard_normal(len(owner), np.float32)
        noisy = chance + noise * chance * (1 - chance)
        return first_best(owner, np.where(self._plays_solo[owner, 0], -weighed.distances, noisy))

    def _begin(self, tables: Integers) -> None:
        random, count = self._random.random, len(tables)
        self._positions[tables], self._turns[tables] = self._rules.start.counts, 0
        is_mixed = random((count, 1)) < (0 if self._rival else _MIXED_GAMES)
        self._plays_solo[tables] = is_mixed & (random((count, self._players)) < _SOLO_SEATS)
        if len(dealt := tables[random(count) < _DEALT_GAMES]):
            self._positions[dealt] = self._dealt(len(dealt))

    def _dealt(self, count: int) -> Counts:
        """Random positions: each seat spends up to the goal's worth, as far as the stock goes."""
        rules, random, shape = self._rules, self._random, (count, self._players)
        budgets = rules.worth_of(rules.goal) * random.random((*shape, 1))
        spent = budgets * random.dirichlet([0.5] * BADGER, shape)
        wanted = np.zeros((*shape, 8), np.int64)
        wanted[..., :BADGER] = spent / list(rules.worth.values()) + random.random(spent.shape)
        wanted[..., BADGER] = random.random(shape) < 0.1
        wanted = np.minimum(wanted, rules.box.replace(badger=1).counts)
        served = np.minimum(wanted.cumsum(axis=1), self._learner.moves.stock)
        seats = random.permuted(np.tile(np.arange(self._players), (count, 1)), axis=1)
        herds = np.diff(served, axis=1, prepend=0)[np.arange(count)[:, None], seats]
        herds[(herds >= rules.goal.counts).all(axis=-1)] = 0
        return np.asarray(herds, np.int16)


def _joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
