"""Single instructions that Numba lacks. The training kernel's vector code is in `training/cpu/simd.py`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Intrinsic = tuple[Any, Callable[..., Any]]
CACHE_LINE = 64
_I32 = ir.IntType(32)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Intrinsic:
    """Starts to fetch an item of a contiguous array, counted as if it were flat. Any index is safe."""
    return types.void(array, types.intp), _prefetching(array, 1, to_write=False)


@intrinsic
def prefetch_row(_: Any, table: Any, index: Any) -> Intrinsic:
    """Likewise for a record that will be written, which takes it from the other cores' caches."""
    return types.void(table, types.intp), _prefetching(table, min(table.dtype.size, 2048), to_write=True)


@intrinsic
def eight_bytes(_: Any, text: Any, index: Any) -> Intrinsic:
    """text[index:index + 8] as a little-endian number. All eight must exist."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> ir.Value:
        start = _item(context, builder, text, *args)
        return builder.load(builder.bitcast(start, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(text, types.intp), emit


@intrinsic
def bit_count(_: Any, number: Any) -> Intrinsic:
    return types.int64(number), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def trailing_zeros(_: Any, number: Any) -> Intrinsic:
    """64 for zero."""
    return types.int64(number), lambda _context, builder, _, args: builder.cttz(args[0], cgutils.false_bit)


def _item(context: Any, builder: Any, kind: Any, array: ir.Value, index: ir.Value) -> ir.Value:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _prefetching(kind: Any, size: int, to_write: bool) -> Callable[..., None]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.bitcast(_item(context, builder, kind, *args), ir.IntType(8).as_pointer())
        declared = ir.FunctionType(ir.VoidType(), [start.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
        for line in range(0, size, CACHE_LINE):
            builder.call(function, [builder.gep(start, [_I32(line)]), _I32(int(to_write)), _I32(3), _I32(1)])

    return emit
