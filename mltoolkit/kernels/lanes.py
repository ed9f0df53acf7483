"""Several numbers that a kernel treats as one, in vector instructions.

Arithmetic, comparisons, `min` and `max` work lane by lane, and a plain number stands in every lane.
A comparison gives 1 or 0 in each lane. In a condition, lanes are true if any of them is not 0.
"""

import math
import operator as op
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import cgutils


def zeros(*shape: int) -> Array:
    """Zeros for `as_lanes`. The last axis becomes the field "lanes", so that its length is part of a type."""
    room = np.zeros(math.prod(shape) + 8)
    aligned = room[-room.ctypes.data % 64 // 8 :][: len(room) - 8]  # to the lines of the cache
    return aligned.view([("lanes", float, shape[-1:])]).reshape(shape[:-1])


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.DoubleType(), width)
        super().__init__(f"Lanes({width})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return context.can_convert(other, types.float64)

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Number) else None


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
type_callable(bool)(lambda _: lambda value: types.boolean if isinstance(value, _Lanes) else None)


def _as_lanes(_: Any, array: Any) -> Any:
    """An array from `zeros` as one whose items are lanes. Only for kernels: it counts no reference."""
    kind = types.Array(_Lanes(array.dtype.size // 8), array.ndim, array.layout, aligned=False)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        place = cgutils.alloca_once_value(builder, values[0])
        return builder.load(builder.bitcast(place, context.get_value_type(kind).as_pointer()))

    return kind(array), generate


def _prefetch(_: Any, array: Any, line: Any) -> Any:
    """Ask for a line of the cache, counted from the array's start. It may lie past the end."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        start = builder.bitcast(
            context.make_array(array)(context, builder, values[0]).data, cgutils.voidptr_t
        )
        place = builder.gep(start, [builder.mul(values[1], values[1].type(64))])
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [place, *map(cgutils.int32_t, (0, 3, 1))])  # data, to be read and kept near

    return types.void(array, types.int64), generate


as_lanes: Any = intrinsic(_as_lanes)
prefetch: Any = intrinsic(_prefetch)


@lower_cast(types.Number, _Lanes)
def _spread(context: Any, builder: Any, source: Any, kind: Any, number: Any) -> Any:
    number, index = context.cast(builder, number, source, types.float64), ir.IntType(32)
    first = builder.insert_element(kind.vector(None), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, kind.vector.count)(None))


@lower_builtin(bool, _Lanes)
def _any(context: Any, builder: Any, _: Any, values: Any) -> Any:
    flags = builder.fcmp_ordered("!=", values[0], values[0].type(None))
    bits = ir.IntType(flags.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(flags, bits), bits(0))


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered(sign, a, b), a.type)


def _choose(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _define(build: Any, *functions: Any) -> None:
    def signature(a: Any, b: Any) -> Any:
        return next((kind(kind, kind) for kind in (a, b) if isinstance(kind, _Lanes)), None)

    for function in functions:
        type_callable(function)(lambda _: signature)
        lower_builtin(function, _Lanes, _Lanes)(lambda context, builder, _, values: build(builder, *values))


_define(ir.IRBuilder.fadd, op.add, op.iadd)
_define(ir.IRBuilder.fsub, op.sub)
_define(ir.IRBuilder.fmul, op.mul, op.imul)
_define(ir.IRBuilder.fdiv, op.truediv)
_define(partial(_compare, "<"), op.lt)
_define(partial(_compare, "<="), op.le)
_define(partial(_compare, ">"), op.gt)
_define(partial(_choose, "<"), min)
_define(partial(_choose, ">"), max)
