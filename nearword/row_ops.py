"""Arithmetic in float32 on rows of floats or small integers, for compiled code.

LLVM's own vectoriser plans for long loops, and can leave a row of a few hundred numbers to scalar code.
These use vectors for rows that Numba knows to be contiguous, as `table[at]` is, but not a loop's variable.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from nearword.intrinsics import Intrinsic

_LANES = 16, 4, 1  # each takes as much as it can of what the one before has left
_F32, _I32 = ir.FloatType(), ir.IntType(32)
_FAST = "reassoc", "contract"


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Intrinsic | None:
    """`b` may be the longer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> ir.Value:
        first, second = (_Row(context, builder, *each) for each in zip((a, b), args, strict=True))
        sums = {lanes: cgutils.alloca_once(builder, ir.VectorType(_F32, lanes)) for lanes in _LANES}
        for total in sums.values():
            builder.store(total.type.pointee(None), total)
        for at, lanes in first.stretches(second):
            product = builder.fmul(first.load(at, lanes), second.load(at, lanes), flags=_FAST)
            builder.store(builder.fadd(builder.load(sums[lanes]), product, flags=_FAST), sums[lanes])
        result = _F32(0)
        for lanes, total in sums.items():
            kind = ir.FunctionType(_F32, [_F32, total.type.pointee])
            add_up = cgutils.get_or_insert_function(
                builder.module, kind, f"llvm.vector.reduce.fadd.v{lanes}f32"
            )
            result = builder.call(add_up, [result, builder.load(total)], fastmath=_FAST)
        return result

    return (types.float32(a, b), emit) if _is_row(a) and _is_row(b) else None


@intrinsic
def add_row(_: Any, target: Any, weight: Any, row: Any) -> Intrinsic | None:
    """target[:len(row)] += weight * row"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        changed, added = _Row(context, builder, target, args[0]), _Row(context, builder, row, args[2])
        for at, lanes in added.stretches(changed):
            one = builder.insert_element(ir.VectorType(_F32, 1)(None), args[1], _I32(0))
            weights = builder.shuffle_vector(one, one, ir.VectorType(_I32, lanes)(None))
            product = builder.fmul(weights, added.load(at, lanes), flags=_FAST)
            total = builder.fadd(changed.load(at, lanes), product, flags=_FAST)
            builder.store(total, changed.pointer(at, lanes), align=4)

    fits = _is_row(target) and _is_row(row) and target.dtype == types.float32 and target.mutable
    return (types.void(target, types.float32, row), emit) if fits else None


def _is_row(kind: Any) -> bool:
    return kind.ndim == 1 and kind.dtype in (types.float32, types.int8, types.int16)


class _Row:
    def __init__(self, context: Any, builder: Any, kind: Any, value: ir.Value) -> None:
        self._context, self._builder, self._kind = context, builder, kind
        self._array = context.make_array(kind)(context, builder, value)
        self._number = context.get_data_type(kind.dtype)

    def stretches(self, other: "_Row") -> Iterator[tuple[ir.Value, int]]:
        """Where each begins and how long it is, inside a loop for each of `_LANES`."""
        size = self._array.nitems
        start = size.type(0)
        for lanes in _LANES if self._kind.layout == other._kind.layout == "C" else [1]:
            end = self._builder.and_(size, size.type(-lanes))
            with cgutils.for_range_slice(self._builder, start, end, size.type(lanes)) as (at, _):
                yield at, lanes
            start = end

    def pointer(self, at: ir.Value, lanes: int) -> ir.Value:
        first = cgutils.get_item_pointer(self._context, self._builder, self._kind, self._array, [at])
        return self._builder.bitcast(first, ir.VectorType(self._number, lanes).as_pointer())

    def load(self, at: ir.Value, lanes: int) -> ir.Value:
        numbers = self._builder.load(self.pointer(at, lanes), align=1)
        return numbers if self._number == _F32 else self._builder.sitofp(numbers, ir.VectorType(_F32, lanes))
