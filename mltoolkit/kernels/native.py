"""What kernels call in place of NumPy: BLAS, LAPACK and two vector loops. None of it needs compiling.

A routine takes Fortran's arguments in Fortran's order, so it sees the transpose of a C-ordered matrix. The
first array decides between single and double precision. Flags are the constants `N`, `T` and `L`.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import get_cython_function_address, intrinsic

from mltoolkit.kernels.jit import cgutils

N, T, L = b"NTL"

VECTOR_BYTES = 128
"""How much of a row `combine_rows` sums at once. Two to eight registers hold it."""


def _routine(library: str, name: str, *, returns: bool = False) -> Any:
    for prefix in "sd":  # by name, as an address would not outlive the process in the cache
        address = get_cython_function_address(f"scipy.linalg.cython_{library}", prefix + name)
        binding.add_symbol(f"mltoolkit_{prefix}{name}", address)

    def declare(_: Any, *kinds: Any) -> Any:
        if not _contiguous(kinds):
            return None
        real = next(kind.dtype for kind in kinds if isinstance(kind, types.Array))
        result, symbol = real if returns else types.void, f"mltoolkit_{'sd'[real.bitwidth == 64]}{name}"

        def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            pointers = [_pointer(context, builder, *each, real) for each in zip(kinds, values, strict=True)]
            returned = context.get_value_type(real) if returns else ir.VoidType()
            shape = ir.FunctionType(returned, [cgutils.voidptr_t] * len(pointers))
            value = builder.call(cgutils.get_or_insert_function(builder.module, shape, symbol), pointers)
            return value if returns else context.get_dummy_value()

        return result(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(declare)


def _contiguous(kinds: Any) -> bool:
    """Only a pointer is passed on, so a strided array must fail to compile."""
    return all(kind.layout == "C" for kind in kinds if isinstance(kind, types.Array))


def _pointer(context: Any, builder: Any, kind: Any, value: Any, real: Any) -> Any:
    """Whole numbers and flags take 64 bits, of which a little-endian library reads as many as it likes."""
    if isinstance(kind, types.Array):
        place = context.make_array(kind)(context, builder, value).data
    else:
        wanted = real if isinstance(kind, types.Float) else types.int64
        place = cgutils.alloca_once_value(builder, context.cast(builder, value, kind, wanted))
    return builder.bitcast(place, cgutils.voidptr_t)


dot = _routine("blas", "dot", returns=True)
axpy, gemv, gemm, syrk = (_routine("blas", name) for name in ("axpy", "gemv", "gemm", "syrk"))
potrf, potrs = (_routine("lapack", name) for name in ("potrf", "potrs"))
sytrd, orgtr, gebrd, orgqr = (_routine("lapack", name) for name in ("sytrd", "orgtr", "gebrd", "orgqr"))


def _combining(size: int) -> Any:
    """`out[:] = Σ factors[p] · table[rows[p] · width :]` for p from `first` to `last`, in registers.

    It reads and writes `size` bytes, whatever `width` is, so `table` needs that much room after its end.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def data(place: int) -> Any:
            return context.make_array(signature.args[place])(context, builder, values[place]).data

        real, index = signature.args[0].dtype, ir.IntType(64)
        vector, align = (
            ir.VectorType(context.get_value_type(real), 8 * size // real.bitwidth),
            real.bitwidth // 8,
        )
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, values[6], start=values[5]) as loop:
            factor, row = (builder.load(builder.gep(data(place), [loop.index])) for place in (3, 4))
            start = builder.gep(data(1), [builder.mul(builder.zext(row, index), values[2])])
            terms = builder.load(builder.bitcast(start, vector.as_pointer()), align=align)
            spread = builder.insert_element(vector(None), factor, index(0))
            spread = builder.shuffle_vector(spread, spread, ir.VectorType(ir.IntType(32), vector.count)(None))
            builder.store(builder.fadd(builder.load(total), builder.fmul(spread, terms)), total)
        builder.store(builder.load(total), builder.bitcast(data(0), vector.as_pointer()), align=align)
        return context.get_dummy_value()

    def declare(
        _: Any, out: Any, table: Any, width: Any, factors: Any, rows: Any, first: Any, last: Any
    ) -> Any:
        alike = out.dtype == table.dtype == factors.dtype and rows.dtype == types.uint32
        if not (alike and _contiguous([out, table, factors, rows])):
            return None
        return types.void(out, table, types.int64, factors, rows, types.int64, types.int64), generate

    return intrinsic(declare)


combine_rows, combine_short_rows = _combining(VECTOR_BYTES), _combining(VECTOR_BYTES // 4)


def _transpose(_: Any, source: Any, width: Any, target: Any, height: Any) -> Any:
    """Copy 8 × 8 numbers from rows `width` apart to columns of rows `height` apart, in registers."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector, align = ir.VectorType(context.get_value_type(source.dtype), 8), source.dtype.bitwidth // 8

        def line(kind: Any, array: Any, step: Any, number: int) -> Any:
            data = context.make_array(kind)(context, builder, array).data
            return builder.bitcast(
                builder.gep(data, [builder.mul(step, step.type(number))]), vector.as_pointer()
            )

        lines = [builder.load(line(source, values[0], values[1], i), align=align) for i in range(8)]
        zips = [ir.VectorType(cgutils.int32_t, 8)([k + j // 2 + j % 2 * 8 for j in range(8)]) for k in (0, 4)]
        for _ in range(3):  # three perfect shuffles swap the bits of a row's number with those of a column's
            lines = [builder.shuffle_vector(lines[i], lines[i + 4], half) for i in range(4) for half in zips]
        for i, each in enumerate(lines):
            builder.store(each, line(target, values[2], values[3], i), align=align)
        return context.get_dummy_value()

    alike = source.dtype == target.dtype and _contiguous([source, target])
    return (types.void(source, types.int64, target, types.int64), generate) if alike else None


transpose: Any = intrinsic(_transpose)


def lanes(dtype: Any) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize
