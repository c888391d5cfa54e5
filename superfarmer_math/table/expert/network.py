"""The fitted function: each seat's chance to be first, from the features of a position.

One small network scores every seat. With x the sum of the seat's rows of `embeddings`, and d its
distance from winning alone,

    score = relu(relu(x) @ hidden + bias) @ output - PRIOR * d,

and the chances are the softmax of the scores. While `output` is 0, the best exchange is the solo
optimum's, so training starts from that player.
"""

from typing import NamedTuple

import numpy as np

from superfarmer_math.support.compiling import kernel
from superfarmer_math.table.expert.distances import Singles
from superfarmer_math.table.expert.features import DISTANCE, Features, Layout, Rows

WIDTH, HIDDEN = 64, 32
PRIOR = 6.0
_BLOCK = 120
"""Seats scored at once: few enough to stay in the cache."""


class Weights(NamedTuple):
    """The arrays of the equation above, in the sizes of `shapes`."""

    embeddings: Singles
    hidden: Singles
    bias: Singles
    output: Singles


def shapes(layout: Layout) -> dict[str, tuple[int, ...]]:
    """The shape of each field of `Weights`."""
    sizes = (layout.rows, WIDTH), (WIDTH, HIDDEN), (HIDDEN,), (HIDDEN,)
    return dict(zip(Weights._fields, sizes, strict=True))


def chances(weights: Weights, features: Features) -> Singles:
    """By position and seat. A position's answer does not depend on what comes with it."""
    return _softmax(_scores(*features[:3], *weights), features.distance)


def gradient(weights: Weights, features: Features, targets: Singles) -> Weights:
    """The gradient of the mean cross-entropy between `targets` and the chances.

    `first` and `second` are the two layers' outputs, and `by_x` is the derivative by x.
    """
    first = np.empty((targets.size, WIDTH), np.float32)
    _embed(*features[:3], weights.embeddings, first)
    second = np.maximum(first @ weights.hidden + weights.bias, 0)
    estimates = _softmax((second @ weights.output).reshape(targets.shape), features.distance)
    by_score = (estimates - targets).ravel() / len(targets)
    by_second = (second > 0) * weights.output * by_score[:, None]
    by_first = by_second @ weights.hidden.T
    by_first *= first > 0
    by_row = np.zeros_like(weights.embeddings)
    _spread(*features[:3], by_first, by_row)
    return Weights(by_row, first.T @ by_second, by_second.sum(axis=0), by_score @ second)


def _softmax(scores: Singles, distances: Singles) -> Singles:
    # Transposed, because numpy is slow along a short axis.
    by_seat = np.ascontiguousarray((scores - np.float32(PRIOR) * distances).T)
    odds = np.exp(by_seat - by_seat.max(axis=0))
    return np.ascontiguousarray((odds / sum(odds)).T)  # Seat by seat, whatever the batch.


@kernel
def _embed(own: Rows, between: Singles, stock: Rows, table: Singles, out: Singles) -> None:
    """relu(x) for each seat of each position, as the first rows of `out`.

    own, between, stock : as in `Features`
    table               : (rows, WIDTH) the embeddings
    out                 : (positions * seats or more, WIDTH)

    The sums are written out so that each is one pass in vector instructions.
    """
    shared = np.empty(WIDTH, np.float32)
    seats, zero, one = own.shape[1], np.float32(0), np.float32(1)
    for at in range(len(own)):
        a, b, c, d = stock[at, 0], stock[at, 1], stock[at, 2], stock[at, 3]
        e, f, g, h = stock[at, 4], stock[at, 5], stock[at, 6], stock[at, 7]
        for unit in range(WIDTH):
            total = table[a, unit] + table[b, unit] + table[c, unit] + table[d, unit]
            shared[unit] = total + table[e, unit] + table[f, unit] + table[g, unit] + table[h, unit]
        for seat in range(seats):
            line = np.uint32(at * seats + seat)
            a, b, c = own[at, seat, 0], own[at, seat, 1], own[at, seat, 2]
            d, e, f = own[at, seat, 3], own[at, seat, 4], own[at, seat, 5]
            for unit in range(WIDTH):
                total = shared[unit] + table[a, unit] + table[b, unit] + table[c, unit]
                out[line, unit] = total + table[d, unit] + table[e, unit] + table[f, unit]
            a, b, c = own[at, seat, 6], own[at, seat, 7], own[at, seat, 8]
            d, e = own[at, seat, 9], own[at, seat, 10]
            for unit in range(WIDTH):
                total = table[a, unit] + table[b, unit] + table[c, unit]
                out[line, unit] += total + table[d, unit] + table[e, unit]
            a, b = own[at, seat, DISTANCE], own[at, seat, DISTANCE + 1]
            near, far = between[at, seat, 0], between[at, seat, 1]
            for unit in range(WIDTH):
                total = out[line, unit] + (one - near) * table[a, unit] + near * table[a + 1, unit]
                total += (one - far) * table[b, unit] + far * table[b + 1, unit]
                out[line, unit] = total if total > zero else zero


@kernel
def _scores(
    own: Rows,
    between: Singles,
    stock: Rows,
    embeddings: Singles,
    hidden: Singles,
    bias: Singles,
    output: Singles,
) -> Singles:
    """(positions, seats): each score but for its last term, from `Features` and `Weights`.

    BLAS would round a row by its place in the batch, and so break near ties differently in a game
    and in its replay. These sums have one order.
    """
    count, seats, zero = len(own), own.shape[1], np.float32(0)
    scores, step = np.empty(count * seats, np.float32), _BLOCK // seats
    first, second = np.empty((_BLOCK, WIDTH), np.float32), np.empty((_BLOCK, HIDDEN), np.float32)
    for at in range(0, count, step):
        end = min(at + step, count)
        _embed(own[at:end], between[at:end], stock[at:end], embeddings, first)
        _multiply(first[: (end - at) * seats], hidden, bias, second)
        for line in range((end - at) * seats):
            total = zero
            for unit in range(HIDDEN):
                total += output[unit] * max(second[line, unit], zero)
            scores[at * seats + line] = total
    return scores.reshape(count, seats)


@kernel
def _multiply(first: Singles, hidden: Singles, bias: Singles, out: Singles) -> None:
    """out[:n] = first @ hidden + bias, for `first` of shape (n, WIDTH): eight terms a pass."""
    for line in range(len(first)):
        for unit in range(len(bias)):
            out[line, unit] = bias[unit]
    for k in range(0, WIDTH, 8):
        for line in range(len(first)):
            a, b, c, d = first[line, k], first[line, k + 1], first[line, k + 2], first[line, k + 3]
            e, f = first[line, k + 4], first[line, k + 5]
            g, h = first[line, k + 6], first[line, k + 7]
            for unit in range(len(bias)):
                out[line, unit] += (
                    (a * hidden[k, unit] + b * hidden[k + 1, unit])
                    + (c * hidden[k + 2, unit] + d * hidden[k + 3, unit])
                ) + (
                    (e * hidden[k + 4, unit] + f * hidden[k + 5, unit])
                    + (g * hidden[k + 6, unit] + h * hidden[k + 7, unit])
                )


@kernel
def _spread(own: Rows, between: Singles, stock: Rows, by_first: Singles, out: Singles) -> None:
    """`_embed` backwards: adds each seat's gradient to the rows of `out` that it was made from.

    by_first : (positions * seats, WIDTH) the gradient by x
    out      : (rows, WIDTH)
    """
    seats, width = own.shape[1], out.shape[1]
    shared = np.empty(width, np.float32)
    for at in range(len(own)):
        shared[:] = 0
        for seat in range(seats):
            line = np.uint32(at * seats + seat)
            for unit in range(width):
                shared[unit] += by_first[line, unit]
            for feature in range(DISTANCE):
                row = own[at, seat, feature]
                for unit in range(width):
                    out[row, unit] += by_first[line, unit]
            for which in range(2):
                row, part = own[at, seat, DISTANCE + which], between[at, seat, which]
                for unit in range(width):
                    out[row, unit] += (np.float32(1) - part) * by_first[line, unit]
                for unit in range(width):
                    out[row + 1, unit] += part * by_first[line, unit]
        for piece in range(8):
            row = stock[at, piece]
            for unit in range(width):
                out[row, unit] += shared[unit]
