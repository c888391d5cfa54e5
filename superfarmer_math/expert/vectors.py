"""Rows of single-precision numbers that a kernel adds and multiplies whole, in vector registers.

numba takes a loop over a short row through memory, unless it is unrolled by hand. A vector is
LLVM's own type, so it suits any processor. Each element is rounded as it would be in a loop.

In a kernel: `load`, `store`, `where_positive`, `vector + vector`, `vector * vector` and
`number * vector`. Nothing checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types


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
