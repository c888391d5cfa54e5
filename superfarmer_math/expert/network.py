"""The fitted function: each seat's chance to be first, from the features of a position.

One small network scores every seat. With x the sum of the seat's rows of `embeddings`, and d its
distance from winning alone,

    score = relu(relu(x) @ hidden + bias) @ output - PRIOR * d,

and the chances are the softmax of the scores. While `output` is 0, it chooses as the best solo
play does, so training starts from there.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types

from superfarmer_math.expert.features import DISTANCE, RIVAL, Features, Layout, Rows, Singles
from superfarmer_math.support.compiling import kernel

WIDTH, HIDDEN = 64, 32
PRIOR = 6.0
_BLOCK = 48  # Seats scored at once: few enough to stay in the cache.
_ONE = np.float32(1)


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
    scores, step = np.empty_like(features.distance), _BLOCK // features.own.shape[1]
    _score(*features[:3], *weights, step, *_scratch(_BLOCK), scores)
    return _softmax(scores, features.distance)


def gradient(weights: Weights, features: Features, targets: Singles) -> Weights:
    """The gradient of the mean cross-entropy between `targets` and the chances."""
    first, second, scores = layers(weights, features)
    by_score = (_softmax(scores, features.distance) - targets) / np.float32(len(targets))
    slopes, back = Weights(*map(np.zeros_like, weights)), np.ascontiguousarray(weights.hidden.T)
    _spread(*features[:3], back, weights.output, first, second, by_score, *slopes)
    return slopes


def layers(weights: Weights, features: Features) -> tuple[Singles, Singles, Singles]:
    """The two layers' outputs, a row for each seat of each position, and the scores."""
    scratch, scores = _scratch(features.distance.size), np.empty_like(features.distance)
    _score(*features[:3], *weights, len(scores), *scratch, scores)
    return scratch[0], scratch[1], scores


def aligned(part: Singles) -> Singles:
    """A copy whose rows do not straddle the processor's cache lines."""
    room = np.empty(part.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: part.size].reshape(part.shape)
    copy[...] = part
    return copy


def _scratch(seats: int) -> tuple[Singles, Singles, Singles]:
    first, second, terms = (np.empty((seats, n), np.float32) for n in (WIDTH, HIDDEN, HIDDEN))
    return first, second, terms


def _softmax(scores: Singles, distances: Singles) -> Singles:
    # Transposed, because numpy is slow along a short axis.
    by_seat = np.ascontiguousarray((scores - np.float32(PRIOR) * distances).T)
    odds = np.exp(by_seat - by_seat.max(axis=0))
    return np.ascontiguousarray((odds / sum(odds)).T)  # Seat by seat, whatever the batch.


@kernel
def _score(
    own: Rows,
    between: Singles,
    stock: Rows,
    embeddings: Singles,
    hidden: Singles,
    bias: Singles,
    output: Singles,
    step: int,
    first: Singles,
    second: Singles,
    terms: Singles,
    scores: Singles,
) -> None:
    """Each score but for its last term, from the fields of `Features` and of `Weights`.

    first, second, terms : the layers' outputs, and the terms of the score, for `step` positions
    scores               : (positions, seats)

    BLAS would round a row by its place in the batch and by the number of threads, and so break
    near ties differently in a game and in its replay. These sums have one order.
    """
    count, seats = scores.shape
    for begin in range(0, count, step):
        end = begin + step if begin + step < count else count
        for at in range(begin, end):
            shared = load(embeddings, stock[at, 0], WIDTH)
            for piece in range(1, 8):
                shared = shared + load(embeddings, stock[at, piece], WIDTH)
            for seat in range(seats):
                x = shared
                for feature in range(6):
                    x = x + load(embeddings, own[at, seat, feature], WIDTH)
                rest = load(embeddings, own[at, seat, 6], WIDTH)
                for feature in range(7, DISTANCE):
                    rest = rest + load(embeddings, own[at, seat, feature], WIDTH)
                x = x + rest
                row, part = np.intp(own[at, seat, DISTANCE]), between[at, seat, 0]
                x = x + (_ONE - part) * load(embeddings, row, WIDTH)
                x = x + part * load(embeddings, row + 1, WIDTH)
                row, part = np.intp(own[at, seat, RIVAL]), between[at, seat, 1]
                rest = (_ONE - part) * load(embeddings, row, WIDTH)
                x = x + (rest + part * load(embeddings, row + 1, WIDTH))
                store(first, (at - begin) * seats + seat, where_positive(x, x))
        lines = (end - begin) * seats
        for line in range(lines):
            store(second, line, load(bias, 0, HIDDEN))
        for k in range(0, WIDTH, 8):  # Eight rows of `hidden` stay in registers.
            a, b = load(hidden, k, HIDDEN), load(hidden, k + 1, HIDDEN)
            c, d = load(hidden, k + 2, HIDDEN), load(hidden, k + 3, HIDDEN)
            e, f = load(hidden, k + 4, HIDDEN), load(hidden, k + 5, HIDDEN)
            g, h = load(hidden, k + 6, HIDDEN), load(hidden, k + 7, HIDDEN)
            for line in range(lines):
                by = first[line]
                low = (by[k] * a + by[k + 1] * b) + (by[k + 2] * c + by[k + 3] * d)
                high = (by[k + 4] * e + by[k + 5] * f) + (by[k + 6] * g + by[k + 7] * h)
                store(second, line, load(second, line, HIDDEN) + (low + high))
        for line in range(lines):
            y = load(second, line, HIDDEN)
            y = where_positive(y, y)
            store(second, line, y)
            store(terms, line, y * load(output, 0, HIDDEN))
        for at in range(begin, end):
            for seat in range(seats):
                line, total = (at - begin) * seats + seat, np.float32(0)
                for unit in range(HIDDEN):
                    total += terms[line, unit]
                scores[at, seat] = total


@kernel
def _spread(
    own: Rows,
    between: Singles,
    stock: Rows,
    back: Singles,
    output: Singles,
    first: Singles,
    second: Singles,
    by_score: Singles,
    by_embeddings: Singles,
    by_hidden: Singles,
    by_bias: Singles,
    by_output: Singles,
) -> None:
    """`_score` backwards: adds the gradient to the last four. `by_x` is the derivative by x.

    back          : (HIDDEN, WIDTH) `hidden` transposed
    first, second : as `_score` left them. `second` is written over
    by_score      : (positions, seats)
    """
    count, seats = by_score.shape
    for at in range(count):
        for seat in range(seats):
            line, slope = at * seats + seat, by_score[at, seat]
            y = load(second, line, HIDDEN)
            by_y = where_positive(y, slope * load(output, 0, HIDDEN))
            store(by_output, 0, load(by_output, 0, HIDDEN) + slope * y)
            store(by_bias, 0, load(by_bias, 0, HIDDEN) + by_y)
            for k in range(WIDTH):
                store(by_hidden, k, load(by_hidden, k, HIDDEN) + first[line, k] * by_y)
            store(second, line, by_y)
            by_x = second[line, 0] * load(back, 0, WIDTH)
            for k in range(1, HIDDEN):
                by_x = by_x + second[line, k] * load(back, k, WIDTH)
            by_x = where_positive(load(first, line, WIDTH), by_x)
            for feature in range(DISTANCE):
                row = np.intp(own[at, seat, feature])
                store(by_embeddings, row, load(by_embeddings, row, WIDTH) + by_x)
            for piece in range(8):
                row = np.intp(stock[at, piece])
                store(by_embeddings, row, load(by_embeddings, row, WIDTH) + by_x)
            for which in range(2):
                row, part = np.intp(own[at, seat, DISTANCE + which]), between[at, seat, which]
                store(by_embeddings, row, load(by_embeddings, row, WIDTH) + (_ONE - part) * by_x)
                store(by_embeddings, row + 1, load(by_embeddings, row + 1, WIDTH) + part * by_x)


# Rows of single-precision numbers that a kernel adds and multiplies whole, in vector registers.
#
# numba takes a loop over a short row through memory, unless it is unrolled by hand. A vector is
# LLVM's own type, so it suits any processor. Each element is rounded as it would be in a loop.
# In a kernel: `load`, `store`, `where_positive`, `vector + vector`, `vector * vector` and
# `number * vector`. Nothing checks an index.


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector({width})")


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.width))


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    made: Callable[..., Any] = extending.intrinsic(prefer_literal=True)(typer)
    return made


def _address(context: Any, builder: Any, table: Any, values: Any, vector: _Vector) -> Any:
    """Where the row `values[1]` of the array `values[0]` begins."""
    assert (table.dtype, table.layout) == (types.float32, "C")
    first = context.make_array(table)(context, builder, values[0]).data
    number = builder.mul(values[1], values[1].type(vector.width))
    return builder.bitcast(
        builder.gep(first, [number]), context.get_value_type(vector).as_pointer()
    )


@_intrinsic
def load(typing: Any, table: Any, row: Any, width: Any) -> Any:
    """`table[row]`, for a table whose rows have the constant `width`."""
    vector = _Vector(width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, values, vector), align=4)

    return vector(table, types.intp, width), emit


@_intrinsic
def store(typing: Any, table: Any, row: Any, vector: Any) -> Any:
    """`table[row] = vector`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, table, values, vector), align=4)

    return types.none(table, types.intp, vector), emit


@_intrinsic
def where_positive(typing: Any, test: Any, vector: Any) -> Any:
    """`vector` where `test` is positive, and 0 elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = values[0].type(None)
        return builder.select(builder.fcmp_ordered(">", values[0], zeros), values[1], zeros)

    return vector(test, vector), emit


@extending.type_callable(operator.add)  # type: ignore[untyped-decorator]
@extending.type_callable(operator.mul)  # type: ignore[untyped-decorator]
def _type_of_result(typing: Any) -> Any:
    def typer(left: Any, right: Any) -> Any:
        return right if isinstance(right, _Vector) and left in (right, types.float32) else None

    return typer


@extending.lower_builtin(operator.add, _Vector, _Vector)  # type: ignore[untyped-decorator]
def _add(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.fadd(*values)


@extending.lower_builtin(operator.mul, _Vector, _Vector)  # type: ignore[untyped-decorator]
def _multiply(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.fmul(*values)


@extending.lower_builtin(operator.mul, types.float32, _Vector)  # type: ignore[untyped-decorator]
def _scale(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    number, vector = values
    first = builder.insert_element(vector, number, ir.IntType(32)(0))
    everywhere = ir.VectorType(ir.IntType(32), vector.type.count)(None)
    return builder.fmul(builder.shuffle_vector(first, first, everywhere), vector)
