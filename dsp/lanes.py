"""Sixteen floats as one value inside a kernel, so that each operation is one vector instruction.

The compiler does not vectorise a trellis search by itself, since survivors change places at every sample.
What is emitted here is portable LLVM, which splits the vector on CPUs with narrower registers. Plain numbers
mix with lanes in `+ - * /`. Offsets count elements of a contiguous array of any shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
intrinsic: Any = extending.intrinsic  # its type hints count the typing context as an argument

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FUSED = ("contract",)


class _LanesType(types.Type):
    pass


_TYPE = _LanesType("Lanes")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, with plain numbers copied to every lane."""

    def spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if kind == _TYPE:
            return value
        first = builder.insert_element(
            _FLOATS(None), context.cast(builder, value, kind, types.float32), _at(0)
        )
        return builder.shuffle_vector(first, first, _INTEGERS(None))

    return lambda context, builder, signature, values: emit(
        builder, *(spread(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
    )


def _at(lane: int) -> Any:
    return ir.IntType(32)(lane)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(vectors[0].type, [vector.type for vector in vectors])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), vectors)


def _arithmetic(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda context: lambda left, right: _TYPE if _TYPE in (left, right) else None)
    lower = _lowering(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FUSED))
    for kinds in ((_TYPE, _TYPE), (_TYPE, types.Number), (types.Number, _TYPE)):
        lower_builtin(operation, *kinds)(lower)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _arithmetic(getattr(operator, _name), _instruction)
    _arithmetic(getattr(operator, f"i{_name}"), _instruction)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)
    return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """From a float32 array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_TYPE(array, offset), lower) if array.dtype == types.float32 and array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """To a float32 array, or truncated to an int16 array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, vector = _address(context, builder, signature, values), values[2]
        if array.dtype == types.int16:
            vector = builder.trunc(builder.fptosi(vector, _INTEGERS), ir.VectorType(ir.IntType(16), LANES))
        builder.store(vector, address, align=2)

    fits = array.dtype in (types.float32, types.int16) and array.layout == "C"
    return (types.none(array, offset, _TYPE), lower) if fits else None


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _TYPE(number), _lowering(lambda builder, vector: vector)


@intrinsic
def first(_: Any, lanes: Any) -> Any:
    return types.float32(lanes), _lowering(lambda builder, vector: builder.extract_element(vector, _at(0)))


@intrinsic
def shifted(_: Any, lanes: Any) -> Any:
    """Each lane takes the value of the next, and the last takes zero."""
    following = _INTEGERS(list(range(1, LANES + 1)))
    return _TYPE(lanes), _lowering(lambda builder, it: builder.shuffle_vector(it, _FLOATS(None), following))


@intrinsic
def pick(_: Any, lanes: Any, indices: Any) -> Any:
    """`lanes[indices]`, modulo the number of lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        where = builder.and_(builder.fptosi(values[1], _INTEGERS), _INTEGERS([LANES - 1] * LANES))
        # LLVM has no portable shuffle by variable indices, and the general form is ten times slower.
        features = context.codegen().magic_tuple()[2].split(",")
        if "+avx512f" in features:
            return _call(builder, "x86.avx512.permvar.sf.512", values[0], where)
        return (_pick_by_halves if "+avx2" in features else _pick_one_by_one)(builder, values[0], where)

    return _TYPE(lanes, indices), lower


def _pick_by_halves(builder: Any, vector: Any, where: Any) -> Any:
    def part(whole: Any, other: Any, lanes: range) -> Any:
        return builder.shuffle_vector(whole, other, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))

    def within(source: Any) -> Any:
        low, high = (_call(builder, "x86.avx2.permps", source, part(where, where, half)) for half in halves)
        return part(low, high, range(LANES))

    halves = range(8), range(8, LANES)
    in_low = builder.icmp_signed("<", where, _INTEGERS([8] * LANES))
    return builder.select(in_low, *(within(part(vector, vector, half)) for half in halves))


def _pick_one_by_one(builder: Any, vector: Any, where: Any) -> Any:
    picked = _FLOATS(None)
    for lane in map(_at, range(LANES)):
        value = builder.extract_element(vector, builder.extract_element(where, lane))
        picked = builder.insert_element(picked, value, lane)
    return picked


@intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return _TYPE(left, right, then, otherwise), _lowering(emit)


@intrinsic
def smaller(_: Any, left: Any, right: Any) -> Any:
    """Gives `right` where either is NaN, and so does `larger`."""
    return _TYPE(left, right), _lowering(
        lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
    )


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    return _TYPE(left, right), _lowering(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
    )


@intrinsic
def magnitude(_: Any, lanes: Any) -> Any:
    return _TYPE(lanes), _lowering(lambda builder, vector: _call(builder, "fabs.v16f32", vector))


@intrinsic
def floor(_: Any, lanes: Any) -> Any:
    return _TYPE(lanes), _lowering(lambda builder, vector: _call(builder, "floor.v16f32", vector))


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    return _TYPE(lanes), _lowering(lambda builder, vector: _call(builder, "sqrt.v16f32", vector))


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for half in (8, 4, 2, 1):
            partners = _INTEGERS([lane ^ half for lane in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, _at(0))

    return types.float32(lanes), _lowering(emit)
