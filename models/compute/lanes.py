"""Sixteen float32 values as one number, so that a kernel can say what stays in a vector register.

The engine's matrices have a few dozen rows. At that size a BLAS call costs more than its arithmetic, and a loop that
the compiler vectorises by itself spends most of its time on the remainder. LLVM splits these operations to fit any CPU.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType()


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def _address(context: Any, builder: Any, kind: Any, array: Any, index: list[Any]) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)


def _call(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic
def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, matrix, values[0], values[1:])
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def _store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, matrix, values[0], values[1:3])
        builder.store(values[3], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@intrinsic
def _spread(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    return _lanes(types.float32), emit


@intrinsic
def _multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, list(values))

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def _total(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        (sums,) = values
        while (half := sums.type.count // 2) > 0:  # in a fixed order, so that it rounds alike everywhere
            picks = (ir.VectorType(_INT, half)(list(range(start, start + half))) for start in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, pick) for pick in picks))
        return builder.extract_element(sums, _INT(0))

    return types.float32(_lanes), emit


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        items = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(items, [values[1]]), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), emit


load: Any = _load
"""`load(matrix, row, column)`: the sixteen values from that column on."""
store: Any = _store
"""`store(matrix, row, column, lanes)`"""
spread: Any = _spread
"""`spread(x)`: x in every lane."""
multiply_add: Any = _multiply_add
"""`multiply_add(a, b, c)`: a·b + c, lane by lane."""
total: Any = _total
"""`total(lanes)`: their sum."""
prefetch: Any = _prefetch
"""`prefetch(array, flat_index)`: start fetching that item from memory, without waiting for it."""
