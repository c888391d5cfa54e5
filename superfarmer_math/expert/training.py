"""Fitting the weights: rounds of self-play, each followed by one pass of Adam over its examples."""

import numpy as np
import scipy.sparse

from superfarmer_math.expert import network
from superfarmer_math.expert.distances import Singles
from superfarmer_math.expert.estimator import Estimator
from superfarmer_math.expert.features import ORDER, SOLD_OUT, Features, Layout
from superfarmer_math.expert.network import HIDDEN, WIDTH, Weights
from superfarmer_math.expert.self_play import SelfPlay
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.compiling import allocating_kernel
from superfarmer_math.support.progress import report

_TABLES = 512
_TURNS = 24  # At each table, between two passes.
_BATCH = 512
_RATE, _WARM_UP_STEPS = 2.5e-3, 200
_SHORT_RUN = 20_000  # Games. A longer run that goes on from other weights takes smaller steps.
_PASSES_TO_RENEWAL, _RENEWING = 100, 0.5  # Idle units are renewed in this first part of a run.
_IDLE = 0.01  # A unit is idle if it is positive for a smaller share of the seats.
_MEAN_GAIN, _SQUARE_GAIN = 0.1, 0.002  # Adam's 1 - beta1 and 1 - beta2.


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
    play = SelfPlay(estimator, rival, players, min(games, _TABLES), random)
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


@allocating_kernel
def _to_step(slope: Singles, mean: Singles, square: Singles, rate: np.float32) -> None:
    """Takes `slope` into its running mean and mean square, and replaces it by the step to take.

    slope, mean, square : (parameters,)
    """
    tiny = np.float32(1e-20)  # Or the moments of unused rows fade into slow subnormal numbers.
    for at in range(len(slope)):
        mean[at] += np.float32(_MEAN_GAIN) * (slope[at] - mean[at]) + tiny
        square[at] += np.float32(_SQUARE_GAIN) * (slope[at] * slope[at] - square[at]) + tiny
        slope[at] = rate * mean[at] / (np.sqrt(square[at]) + np.float32(1e-7))
