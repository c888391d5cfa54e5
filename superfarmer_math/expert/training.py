"""Fitting the weights: rounds of self-play, each followed by one pass of Adam over its examples.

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
import scipy.sparse

from superfarmer_math.expert import network
from superfarmer_math.expert.estimator import Estimator, Weighed, first_best
from superfarmer_math.expert.features import ORDER, SOLD_OUT, Features, Layout, Singles
from superfarmer_math.expert.network import HIDDEN, WIDTH, Weights
from superfarmer_math.expert.stored import Fit
from superfarmer_math.expert.successors import Shorts
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.turn import array_turn
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.progress import report

_TABLES = 512
_TURNS = 24  # At each table, between two passes.
_BATCH = 512
_RATE, _WARM_UP_STEPS = 2.5e-3, 200
_SHORT_RUN = 20_000  # Games. A longer run that goes on from other weights takes smaller steps.
_PASSES_TO_RENEWAL, _RENEWING = 100, 0.5  # Idle units are renewed in this first part of a run.
_IDLE = 0.01  # A unit is idle if it is positive for a smaller share of the seats.
_MEAN_GAIN, _SQUARE_GAIN = 0.1, 0.002  # Adam's 1 - beta1 and 1 - beta2.

TRACE = np.float32(0.7)
_MOST_ROUNDS = 200  # A game that nobody wins must not keep its table for ever.

# Play strays from the best, so that the network also meets what other players would bring about.
_NOISE = 0.08  # The standard deviation added to the log odds of each choice.
_WILD_NOISE, _WILD_TURNS = 10.0, 0.04  # The same in a share of turns that are all but random.
_MIXED_GAMES, _SOLO_SEATS = 0.3, 0.6  # In some games, some seats follow the best solo play.
_DEALT_GAMES = 0.2  # Some begin from random herds.
_NEAR_BEST = 0.9  # An exchange is poor if it keeps less than this part of the best one's chance.


def fitted(
    values: ValueTable,
    players: int,
    games: int,
    seed: int,
    start: Weights | None,
    rival: Estimator | None,
) -> Weights:
    """The weights after so many games. The steps shrink steadily to almost nothing at the end.

    Nothing here calls BLAS, whose rounding depends on its number of threads.
    """
    random, basis = np.random.default_rng(seed), _smooth_basis(Layout(values.rules))
    estimator = Estimator(values, _untrained(basis, random) if start is None else start)
    weights, adam = estimator.weights, _Adam(estimator.weights, basis)
    play = _SelfPlay(estimator, rival, players, min(games, _TABLES), random)
    first_rate = _RATE if start is None else _RATE * min(_SHORT_RUN / games, 1) ** 0.5
    passes = 0
    while play.finished < games:
        report(f"{play.finished:,} of {games:,} games")
        rate = first_rate * (1.01 - play.finished / games)
        to_move, to_roll = play.examples(_TURNS)
        described = (
            estimator.features(to_move.positions, rolling=False),
            estimator.features(to_roll.positions, rolling=True),
        )
        fields = [np.concatenate(pair) for pair in zip(*described, strict=True)]
        targets = np.concatenate([to_move.targets, to_roll.targets])
        batches = max(len(targets) // _BATCH, 1)
        for batch in np.array_split(random.permutation(len(targets)), batches):
            features = Features(*(field.take(batch, axis=0) for field in fields))
            adam.step(network.gradient(weights, features, targets[batch]), rate)
        passes += 1
        if passes % _PASSES_TO_RENEWAL == 0 and play.finished < _RENEWING * games:
            _renew_idle_units(weights, features, basis, random)
    # Half precision is what the file keeps, so that a saved expert plays exactly as this one.
    return Weights(*(part.astype(np.float16).astype(np.float32) for part in weights))


def carried_over(fit: Fit, rules: Rules) -> Weights:
    """Weights to go on from under other rules. A count past their stock starts as its largest."""
    rows = Layout(rules).nearest_rows(Layout(fit.rules))
    return fit.weights._replace(embeddings=fit.weights.embeddings[rows])


class _Examples(NamedTuple):
    """Positions, and the chances that the network should give them."""

    positions: Shorts
    targets: Singles


class _Turn(NamedTuple):
    """One turn at every table. Chances are in the order of the seats at its start."""

    before: Shorts  # s
    after: Shorts  # a
    best: Singles  # Q(the best exchange)
    taken: Singles  # Q(a)
    mean: Singles  # the mean of W over the rolls
    landed: Singles  # W(s')
    rolls: Mask  # whether the exchange did not win
    goes_on: Mask  # whether s' is the table's next position


class _SelfPlay:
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
        self._learner, self._rival, self._rules = learner, rival, learner.successors.rules
        self._players, self._random, self._array_turn = players, random, array_turn(self._rules)
        self._positions = np.zeros((tables, players, 8), np.int16)
        self._turns = np.zeros(tables, np.intp)
        self._plays_solo = np.zeros((tables, players), bool)
        self.finished = 0
        self._begin(np.arange(tables))

    def examples(self, turns: int) -> tuple[_Examples, _Examples]:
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
            to_roll.append(_Examples(turn.after[turn.rolls], rolling[turn.rolls]))
            for other in reversed(others):
                luck = other.landed - other.mean
                moving = np.where(other.goes_on[:, None], np.roll(moving, 1, axis=1), other.landed)
                moving = np.where(other.rolls[:, None], moving - luck, other.taken)
            to_move.append(_Examples([*others, turn][0].before, moving))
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
        played = self._array_turn.after_turn(before, weighed.options.choice[taken], cases)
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

    def _dealt(self, count: int) -> Shorts:
        """Random positions: each seat spends up to the goal's worth, as far as the stock goes."""
        rules, random, shape = self._rules, self._random, (count, self._players)
        budgets = rules.worth_of(rules.goal) * random.random((*shape, 1))
        spent = budgets * random.dirichlet([0.5] * BADGER, shape)
        wanted = np.zeros((*shape, 8), np.int64)
        wanted[..., :BADGER] = spent / list(rules.worth.values()) + random.random(spent.shape)
        wanted[..., BADGER] = random.random(shape) < 0.1
        wanted = np.minimum(wanted, rules.box.replace(badger=1).counts)
        served = np.minimum(wanted.cumsum(axis=1), self._learner.successors.stock)
        seats = random.permuted(np.tile(np.arange(self._players), (count, 1)), axis=1)
        herds = np.diff(served, axis=1, prepend=0)[np.arange(count)[:, None], seats]
        herds[(herds >= rules.goal.counts).all(axis=-1)] = 0
        return np.asarray(herds, np.int16)


def _joined(parts: list[_Examples]) -> _Examples:
    return _Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _smooth_basis(layout: Layout) -> scipy.sparse.csr_array:
    """Columns in which the embeddings are fitted: each row alone, and tents over its neighbours.

    So what is learnt about 30 rabbits also moves 29 and 31.
    """
    blocks = []
    for feature, size in enumerate(np.diff(layout.first)):
        block = np.eye(size)
        if feature not in (ORDER, SOLD_OUT) and size > 5:
            rows = np.arange(size)[:, None]
            tents = [1 - abs(rows - np.arange(0, size + gap - 1, gap)) / gap for gap in (4, 16)]
            block = np.hstack([0.3 * block, 0.6 * np.maximum(np.hstack(tents), 0)])
        blocks.append(scipy.sparse.csr_array(block))
    return scipy.sparse.csr_array(scipy.sparse.block_diag(blocks).astype(np.float32))


def _untrained(basis: scipy.sparse.csr_array, random: np.random.Generator) -> Weights:
    embeddings = basis @ random.normal(0, 0.12, (basis.shape[1], WIDTH))
    hidden = random.normal(0, WIDTH**-0.5, (WIDTH, HIDDEN))
    parts = embeddings, hidden, np.zeros(HIDDEN), np.zeros(HIDDEN)
    return Weights(*(part.astype(np.float32) for part in parts))


def _renew_idle_units(
    weights: Weights, sample: Features, basis: scipy.sparse.csr_array, random: np.random.Generator
) -> None:
    """A unit that is always 0 has no gradient, and half of them end so. Each gets fresh inputs.

    Its outputs start at 0, so the chances hardly change (Sokar and others, 2023).
    """
    fresh, (first, second, _) = _untrained(basis, random), network.layers(weights, sample)
    idle_first, idle = ((layer > 0).mean(axis=0) < _IDLE for layer in (first, second))
    weights.hidden[:, idle], weights.output[idle] = fresh.hidden[:, idle], 0
    weights.embeddings[:, idle_first] = fresh.embeddings[:, idle_first]
    weights.hidden[idle_first] = 0
    weights.bias[idle] = -(first.mean(axis=0)[:, None] * weights.hidden[:, idle]).sum(axis=0)


class _Adam:
    """The Adam optimiser. It changes the weights in place, the embeddings through `basis`."""

    def __init__(self, weights: Weights, basis: scipy.sparse.csr_array) -> None:
        self._weights, self._basis, self._transposed = weights, basis, basis.T.tocsr()
        sizes = basis.shape[1] * WIDTH, *(part.size for part in weights[1:])
        self._moments = [np.zeros((2, size), np.float32) for size in sizes]
        self._steps = 0

    def step(self, gradient: Weights, rate: float) -> None:
        self._steps += 1
        filled = 1 - (1 - _SQUARE_GAIN) ** self._steps  # The mean square starts from 0.
        rate *= min(self._steps / _WARM_UP_STEPS, 1) * filled**0.5
        steps = [self._transposed @ gradient.embeddings, *gradient[1:]]
        for slope, (mean, square) in zip(steps, self._moments, strict=True):
            _to_step(slope.reshape(-1), mean, square, np.float32(rate))
        for part, step in zip(self._weights, [self._basis @ steps[0], *steps[1:]], strict=True):
            part -= step


@kernel
def _to_step(slope: Singles, mean: Singles, square: Singles, rate: np.float32) -> None:
    """Takes `slope` into its running mean and mean square, and replaces it by the step to take.

    slope, mean, square : (parameters,)
    """
    tiny = np.float32(1e-20)  # Or the moments of unused rows fade into slow subnormal numbers.
    for at in range(len(slope)):
        mean[at] += np.float32(_MEAN_GAIN) * (slope[at] - mean[at]) + tiny
        square[at] += np.float32(_SQUARE_GAIN) * (slope[at] * slope[at] - square[at]) + tiny
        slope[at] = rate * mean[at] / (np.sqrt(square[at]) + np.float32(1e-7))
