"""Vector instructions for the kernel, written as LLVM intrinsics.

A table is an array of records, so a row's width is part of its Numba type: each width is compiled
once, with its loops unrolled, and cached. A `Row` is a whole row held in vector registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from nearword.intrinsics import Intrinsic

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
_REGISTERS = 32 if LANES == 16 else 16

# One step scores up to GROUP input rows against TARGETS output rows. A larger GROUP overshoots,
# because all its inputs push the same outputs before any of them sees the result.
GROUP = 4
TARGETS = 6

_F32, _I32 = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_F32, LANES)
_EXP2 = np.polynomial.Chebyshev.interpolate(np.exp2, 4, (-1, 0)).convert(kind=np.polynomial.Polynomial).coef
_LOG1P = np.polynomial.Chebyshev.interpolate(np.log1p, 6, (0, 1)).convert(kind=np.polynomial.Polynomial).coef

Table = NDArray[np.void]


def as_table(array: NDArray[np.float32]) -> Table:
    return array.view([("floats", np.float32, array.shape[1])]).reshape(-1)


class Row(types.Type):
    def __init__(self, table: Any) -> None:
        # One long LLVM vector would be taken apart into scalars unless its length were a power of two.
        self.llvm = ir.ArrayType(_VECTOR, table.dtype.size // 4 // LANES)
        super().__init__(f"Row{self.llvm.count}")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, row.llvm)


class _Emitter:
    """Writes vector instructions."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self.context, self.b = context, builder

    def item(self, kind: Any, array: ir.Value, index: ir.Value, offset: int = 0) -> ir.Value:
        data = self.context.make_array(kind)(self.context, self.b, array).data
        return self.b.gep(data, [self.b.add(index, index.type(offset))])

    def row(self, kind: Any, table: ir.Value, index: ir.Value, vector: ir.Type = _VECTOR) -> ir.Value:
        return self.b.bitcast(self.item(kind, table, index), vector.as_pointer())

    def load(self, row: ir.Value, block: ir.Value) -> ir.Value:
        return self.b.load(self.b.gep(row, [block]), align=4 * LANES)

    def store(self, value: ir.Value, row: ir.Value, block: ir.Value) -> None:
        self.b.store(value, self.b.gep(row, [block]), align=4 * LANES)

    def forget_loads(self) -> None:
        """Emits no instruction. LLVM would otherwise keep what it has loaded, by copying it to the stack."""
        self.b.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)

    def call(self, name: str, *values: ir.Value) -> ir.Value:
        kind = values[0].type
        signature = ir.FunctionType(kind, [kind] * len(values))
        function = cgutils.get_or_insert_function(self.b.module, signature, f"llvm.{name}.v{kind.count}f32")
        return self.b.call(function, values)

    def fma(self, x: ir.Value, y: ir.Value, z: ir.Value) -> ir.Value:
        return self.call("fmuladd", x, y, z)

    def shuffle(self, x: ir.Value, y: ir.Value, lanes: list[int]) -> ir.Value:
        return self.b.shuffle_vector(x, y, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))

    def splat(self, scalar: ir.Value) -> ir.Value:
        vector = self.b.insert_element(_VECTOR(ir.Undefined), scalar, _I32(0))
        return self.shuffle(vector, vector, [0] * LANES)

    def at_least(self, x: ir.Value, floor: float) -> ir.Value:
        """Lets NaN through, so that divergence shows in the loss."""
        return self.b.select(self.b.fcmp_ordered("<", x, _all(floor)), _all(floor), x)

    def polynomial(self, coefficients: NDArray[Any], x: ir.Value) -> ir.Value:
        result = _all(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            result = self.fma(result, x, _all(coefficient))
        return result

    def sums(self, vectors: list[ir.Value]) -> ir.Value:
        """Lane i of the result is the sum of vectors[i]: a tree of pairwise adds."""
        for level in range(LANES.bit_length() - 1):
            width = 1 << level
            straight = [lane + LANES * bool(lane & width) for lane in range(LANES)]
            crossed = [(lane ^ width) + LANES * bool(lane & width) for lane in range(LANES)]
            pairs = zip(vectors[::2], vectors[1::2] + vectors[-1:], strict=False)
            vectors = [
                self.b.fadd(self.shuffle(x, y, straight), self.shuffle(x, y, crossed)) for x, y in pairs
            ]
        return vectors[0]

    def logistic(self, margin: ir.Value) -> tuple[ir.Value, ir.Value]:
        """sigmoid(-margin) and -log sigmoid(margin), both to about 1e-5."""
        b, whole = self.b, ir.VectorType(_I32, LANES)
        power = self.at_least(b.fmul(self.call("fabs", margin), _all(-np.log2(np.e))), -24)
        exponent = b.fptosi(b.select(b.fcmp_ordered("ord", power, power), power, _all(0)), whole)
        scale = b.bitcast(b.shl(b.add(exponent, whole([127] * LANES)), whole([23] * LANES)), _VECTOR)
        small = b.fmul(scale, self.polynomial(_EXP2, b.fsub(power, b.sitofp(exponent, _VECTOR))))
        wrong = b.fcmp_ordered("<", margin, _all(0))
        error = b.fdiv(b.select(wrong, _all(1), small), b.fadd(small, _all(1)))
        return error, b.fadd(self.at_least(b.fneg(margin), 0), self.polynomial(_LOG1P, small))


def _all(value: float) -> ir.Value:
    return _VECTOR([float(np.float32(value))] * LANES)


@intrinsic
def zero_row(_: Any, table: Any) -> Intrinsic:
    row = Row(table)
    return row(table), lambda *_: row.llvm(None)


@intrinsic
def load_row(_: Any, table: Any, index: Any) -> Intrinsic:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> ir.Value:
        return builder.load(
            _Emitter(context, builder).row(table, args[0], args[1], Row(table).llvm), align=64
        )

    return Row(table)(table, types.intp), emit


@intrinsic
def store_row(_: Any, table: Any, index: Any, row: Any) -> Intrinsic:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _Emitter(context, builder).row(table, args[0], args[1], row.llvm), align=64)

    return types.void(table, types.intp, row), emit


@intrinsic
def add_scaled(_: Any, base: Any, scale: Any, row: Any) -> Intrinsic:
    """base + scale * row"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> ir.Value:
        e = _Emitter(context, builder)
        result, factor = args[0], e.splat(args[1])
        for block in range(row.llvm.count):
            total = e.fma(factor, builder.extract_value(args[2], block), builder.extract_value(result, block))
            result = builder.insert_value(result, total, block)
        return result

    return row(base, types.float32, row), emit


@intrinsic
def logistic_step(
    _: Any, hidden: Any, slots: Any, gains: Any, first: Any, count: Any,
    outputs: Any, targets: Any, signs: Any, first_target: Any, rate: Any,
) -> Intrinsic:  # fmt: skip
    """One gradient step on the sum of -log sigmoid(sign * h·o), which it returns.

    h runs over the hidden rows slots[first:first + count], for a count up to GROUP, and each moves by its
    gain times its gradient. o runs over TARGETS rows from targets[first_target]; a sign of 0 leaves one
    out. `signs` is read eight at a time. A row that is listed twice has moved when its second turn comes.
    """

    def emit(context: Any, b: Any, signature: Any, args: Any) -> ir.Value:
        e = _Emitter(context, b)

        def read(position: int, index: ir.Value, offset: int) -> ir.Value:
            return b.load(e.item(signature.args[position], args[position], index, offset))

        rows = [e.row(outputs, args[5], read(6, args[8], k)) for k in range(TARGETS)]
        eight = b.bitcast(e.item(signs, args[7], args[8]), ir.VectorType(_F32, 8).as_pointer())
        step = _Step(e, hidden.dtype.size // 4 // LANES, rows, b.load(eight, align=4), args[9])
        loss, end = cgutils.alloca_once(b, _F32), b.append_basic_block()
        switch = b.switch(args[4], end)
        for size in range(1, GROUP + 1):
            switch.add_case(size, case := b.append_basic_block())
            b.position_at_end(case)
            inputs = [e.row(hidden, args[0], read(1, args[3], i)) for i in range(size)]
            b.store(step.emit(inputs, [read(2, args[3], i) for i in range(size)]), loss)
            b.branch(end)
        b.position_at_end(end)
        return b.load(loss)

    index = types.intp
    return types.float32(
        hidden, slots, gains, index, index, outputs, targets, signs, index, types.float32
    ), emit


class _Step:
    """The three parts of `logistic_step`, for a fixed number of inputs."""

    def __init__(
        self, e: _Emitter, blocks: int, outputs: list[ir.Value], signs: ir.Value, rate: ir.Value
    ) -> None:
        self.e, self.blocks, self.outputs, self.signs, self.rate = e, _I32(blocks), outputs, signs, rate

    def emit(self, inputs: list[ir.Value], gains: list[ir.Value]) -> ir.Value:
        together = _REGISTERS // (TARGETS + 2)
        dots = [
            dot for at in range(0, len(inputs), together) for dot in self._dots(inputs[at : at + together])
        ]
        errors, loss = self._errors(dots)
        self._update(inputs, gains, errors)
        return loss

    def _dots(self, inputs: list[ir.Value]) -> list[ir.Value]:
        """For each input and then each output, a vector whose lanes add up to their dot product."""
        e, b = self.e, self.e.b
        sums = [cgutils.alloca_once_value(b, _all(0)) for _ in range(len(inputs) * TARGETS)]
        with cgutils.for_range(b, self.blocks) as block:
            hiddens = [e.load(row, block.index) for row in inputs]
            for k, row in enumerate(self.outputs):
                output = e.load(row, block.index)
                for hidden, total in zip(hiddens, sums[k::TARGETS], strict=True):
                    b.store(e.fma(hidden, output, b.load(total)), total)
            e.forget_loads()
        return [b.load(total) for total in sums]

    def _errors(self, dots: list[ir.Value]) -> tuple[ir.Value, ir.Value]:
        """An array of rate * -dloss/dscore in the order of `dots`, and the loss."""
        e, b = self.e, self.e.b
        errors, loss = cgutils.alloca_once(b, _VECTOR, size=-(-len(dots) // LANES)), _all(0)
        for part, first in enumerate(range(0, len(dots), LANES)):
            lanes = [at % TARGETS if at < len(dots) else 8 for at in range(first, first + LANES)]
            signs = e.shuffle(self.signs, self.signs.type(None), lanes)
            error, losses = e.logistic(b.fmul(signs, e.sums(dots[first : first + LANES])))
            e.store(b.fmul(error, b.fmul(signs, e.splat(self.rate))), errors, _I32(part))
            loss = e.fma(losses, e.call("fabs", signs), loss)
        return b.bitcast(errors, _F32.as_pointer()), b.extract_element(e.sums([loss]), _I32(0))

    def _update(self, inputs: list[ir.Value], gains: list[ir.Value], errors: ir.Value) -> None:
        e, b = self.e, self.e.b

        def error(at: int) -> ir.Value:
            # Loaded as if shared, so that LLVM broadcasts from memory and does not run out of registers.
            return e.splat(b.load_atomic(b.gep(errors, [_I32(at)]), "monotonic", 4))

        count = len(inputs) * TARGETS
        held = list(map(error, range(count))) if count < _REGISTERS // 2 else None
        with cgutils.for_range(b, self.blocks) as block:
            hiddens = [e.load(row, block.index) for row in inputs]
            gradients = [_all(0)] * len(inputs)
            for k, row in enumerate(self.outputs):
                output = before = e.load(row, block.index)
                for i, hidden in enumerate(hiddens):
                    scale = held[i * TARGETS + k] if held else error(i * TARGETS + k)
                    gradients[i] = e.fma(scale, before, gradients[i])
                    output = e.fma(scale, hidden, output)
                e.store(output, row, block.index)
            for row, gain, gradient, hidden in zip(inputs, gains, gradients, hiddens, strict=True):
                e.store(e.fma(e.splat(gain), gradient, hidden), row, block.index)
