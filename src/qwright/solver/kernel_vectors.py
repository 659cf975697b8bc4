"""A numba type for 32 numbers held in vector registers, as 8 rows of 4.

The 32 positions are the states of five qubits: 0 and 1 choose the column and 2 to 4 the row. That
fills half of AVX2's registers; a wider type spills to memory. LLVM maps the type to whatever the
processor has; left to vectorize the kernel's strided loops by itself, it gives up on most of them.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

ROW, ROWS = 4, 8
WIDTH = ROWS * ROW
_ROW = ir.VectorType(ir.DoubleType(), ROW)
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_FUSED = ("contract",)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_vector = _VectorType("qwright.Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    operation: Callable[..., Any] = intrinsic(prefer_literal=True)(definition)
    return operation


@_intrinsic
def load(_: Any, array: Any, start: Any, stride: Any) -> Any:
    """The rows of `array` that begin at start, start + stride, and so on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _row_pointers(context, builder, array, *arguments)
        parts = [builder.load(pointer, align=8) for pointer in pointers]
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [
                _shuffle(builder, first, second, both)
                for first, second in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    return _vector(array, types.intp, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, start: Any, stride: Any, vector: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *place, value = arguments
        for row, pointer in enumerate(_row_pointers(context, builder, array, *place)):
            part = _shuffle(builder, value, value, range(row * ROW, (row + 1) * ROW))
            builder.store(part, pointer, align=8)

    return types.void(array, types.intp, types.intp, _vector), emit


@_intrinsic
def quarter_turn(_: Any, vector: Any, qubit: Any) -> Any:
    """(a, b) → (−b, a) for each pair of positions that differ in `qubit`, a constant."""
    bit = 1 << qubit.literal_value

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        sources = [k ^ bit if k & bit else WIDTH + (k ^ bit) for k in range(WIDTH)]
        return _shuffle(builder, value, builder.fneg(value), sources)

    return _vector(_vector, qubit), emit


@_intrinsic
def shear(_: Any, vector: Any, qubit: Any, factor: Any) -> Any:
    """vector + factor × its quarter turn. The signs go on the factor, where they cost nothing."""
    bit = 1 << qubit.literal_value

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, _, number = arguments
        signs = _VECTOR([1.0 if k & bit else -1.0 for k in range(WIDTH)])
        swapped = _shuffle(builder, value, value, [k ^ bit for k in range(WIDTH)])
        added = builder.fmul(builder.fmul(_spread(builder, number), signs), swapped, flags=_FUSED)
        return builder.fadd(value, added, flags=_FUSED)

    return _vector(_vector, qubit, types.float64), emit


@_intrinsic
def rounded(_: Any, vector: Any) -> Any:
    """The nearest whole numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        rint = cgutils.get_or_insert_function(builder.module, kind, f"llvm.rint.v{WIDTH}f64")
        return builder.call(rint, arguments)

    return _vector(_vector), emit


@_intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of all positions."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        while (half := value.type.count // 2) >= 1:
            low = _shuffle(builder, value, value, range(half))
            high = _shuffle(builder, value, value, range(half, 2 * half))
            value = builder.fadd(low, high, flags=_FUSED)
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float64(_vector), emit


def _define_arithmetic(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let `operation` take a vector on its right, and a vector or a float on its left."""

    def result_type(left: Any, right: Any) -> Any:
        return _vector if right == _vector and left in (_vector, types.float64) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if left.type != _VECTOR:
            left = _spread(builder, left)
        return getattr(builder, instruction)(left, right, flags=_FUSED)

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, _VectorType, _VectorType)(emit)
    lower_builtin(operation, types.Float, _VectorType)(emit)


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")


def _row_pointers(
    context: Any, builder: Any, array_type: Any, array: Any, start: Any, stride: Any
) -> list[Any]:
    data = context.make_array(array_type)(context, builder, array).data
    offsets = [builder.add(start, builder.mul(stride, stride.type(row))) for row in range(ROWS)]
    return [builder.bitcast(builder.gep(data, [offset]), _ROW.as_pointer()) for offset in offsets]


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _shuffle(builder: Any, first: Any, second: Any, sources: range | list[int]) -> Any:
    mask = ir.VectorType(ir.IntType(32), len(sources))(list(sources))
    return builder.shuffle_vector(first, second, mask)
