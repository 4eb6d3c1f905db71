"""Sixteen numbers at once in compiled code, on whatever vector instructions the CPU has.

Lanes hold float32, int32 or flags. Python's operators work on them, and spread a plain number over
all lanes. Each operation is exact to IEEE 754 and none is fused, so every CPU gives the same bits.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils, config
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16
Lanes = Any
F = TypeVar("F", bound=Callable[..., Any])
intrinsic: Callable[[Any], Any] = extending.intrinsic
_CHECKED = bool(config.BOUNDSCHECK)  # type: ignore[attr-defined]
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))


def kernel(function: F) -> F:
    """Compile a function that Python calls. It can't allocate."""
    # numba's disk cache would miss an edit to another file, or a wish for checks of bounds.
    function.__qualname__ += hashlib.sha256(_SOURCES + b"!" * _CHECKED).hexdigest()[:8]
    return cast(F, njit(cache=True, nogil=True, _nrt=False, **_OPTIONS)(function))  # type: ignore[call-overload]


def inlined(function: F) -> F:
    """Compile a function that only compiled code calls."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False} | _OPTIONS
    return cast(F, njit(**options)(function))  # type: ignore[call-overload]


class _Lanes(types.Type):
    def __init__(self, element: Any, code: ir.Type) -> None:
        self.element, self.code = element, ir.VectorType(code, WIDTH)
        super().__init__(f"lanes({element})")


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.code))
_INT = ir.IntType(32)
_FLOATS, _INTS = _Lanes(types.float32, ir.FloatType()), _Lanes(types.int32, _INT)
_FLAGS = _Lanes(types.boolean, ir.IntType(1))


def _common(*kinds: Any) -> _Lanes:
    """Return the lanes that can hold all of these numbers, lanes, or elements of arrays."""
    elements = [getattr(kind, "element", getattr(kind, "dtype", kind)) for kind in kinds]
    if any(isinstance(element, types.Float) for element in elements):
        return _FLOATS
    return _FLAGS if all(isinstance(element, types.Boolean) for element in elements) else _INTS


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    if isinstance(given, _Lanes):
        return value if given == wanted else builder.sitofp(value, wanted.code)
    value = context.cast(builder, value, given, wanted.element)
    first = builder.insert_element(wanted.code(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS.code(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _define(function: Any, on_floats: str, on_others: str, *relation: str) -> None:
    """Have an operator stand for one of LLVM's instructions."""

    def result(a: Any, b: Any) -> _Lanes | None:
        if isinstance(a, _Lanes) or isinstance(b, _Lanes):
            return _FLAGS if relation else _common(a, b)
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = _common(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        both = [_spread(context, builder, *pair, kind) for pair in pairs]
        return getattr(builder, on_floats if kind == _FLOATS else on_others)(*relation, *both)

    type_callable(function)(lambda _: result)
    for other in _Lanes, types.Number, types.Boolean:
        lower_builtin(function, _Lanes, other)(emit)
    lower_builtin(function, types.Number, _Lanes)(emit)


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr"),
}.items():
    for _prefix in "", "i":
        _define(getattr(operator, f"__{_prefix}{_name}__"), *_instructions)
for _name, _relation in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
    _define(getattr(operator, _name), "fcmp_ordered", "icmp_signed", _relation)


def _function(result: Any, given: Any, emit: Callable[[Any, Any], Any]) -> Any:
    """Return a function of one argument, which is first made into the `given` lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, _spread(context, builder, values[0], signature.args[0], given))

    return intrinsic(lambda _, value: (result(value), generate))


def _on_floats(name: str) -> Any:
    return _function(_FLOATS, _FLOATS, lambda b, x: _call(b, f"llvm.{name}.v16f32", x.type, x))


sqrt, floor, nearest, magnitude = map(_on_floats, ["sqrt", "floor", "rint", "fabs"])
floats = _function(_FLOATS, _FLOATS, lambda _, x: x)
whole = _function(_INTS, _FLOATS, lambda b, x: b.fptosi(x, _INTS.code))
"""Cut floats to integers. They must be in range, and no NaN."""
to_bits = _function(_INTS, _FLOATS, lambda b, x: b.bitcast(x, _INTS.code))
from_bits = _function(_FLOATS, _INTS, lambda b, x: b.bitcast(x, _FLOATS.code))
flagged = _function(
    types.int64, _FLAGS, lambda b, x: b.zext(b.bitcast(x, ir.IntType(WIDTH)), ir.IntType(64))
)
"""Return flags as the bits of one number."""
lowest_bit: Any = trailing_zeros


@intrinsic
def where(_: Any, flags: Any, yes: Any, no: Any) -> Any:
    """Choose lane by lane."""
    kind = _common(yes, no)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        triples = zip(values, signature.args, (_FLAGS, kind, kind), strict=True)
        return builder.select(*(_spread(context, builder, *triple) for triple in triples))

    return kind(flags, yes, no), generate


def _pointer(context: Any, builder: Any, signature: Any, values: Any, run: int) -> Any:
    """Return an array's start, having checked under NUMBA_BOUNDSCHECK that the access fits."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    if _CHECKED:
        first = _spread(context, builder, values[1], signature.args[1], _INTS)
        size = _spread(context, builder, array.nitems, types.intp, _INTS)
        for index in first, builder.add(first, _INTS.code([run - 1] * WIDTH)):
            outside = builder.bitcast(builder.icmp_unsigned(">=", index, size), ir.IntType(WIDTH))
            with builder.if_then(cgutils.is_not_null(builder, outside)):
                context.call_conv.return_user_exc(builder, IndexError, ("lanes out of bounds",))
    return array.data


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Return `array.flat[start : start + 16]`."""
    kind = _common(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(_pointer(context, builder, signature, values, WIDTH), [values[1]])
        return builder.load(builder.bitcast(first, kind.code.as_pointer()), align=4)

    return kind(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Set `array.flat[start : start + 16]`."""
    kind = _common(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.gep(_pointer(context, builder, signature, values, WIDTH), [values[1]])
        value = _spread(context, builder, values[2], signature.args[2], kind)
        builder.store(value, builder.bitcast(first, kind.code.as_pointer()), align=4)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def gather(_: Any, array: Any, indices: Any) -> Any:
    """Return `array.flat[indices]`."""
    kind = _common(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, result = _pointer(context, builder, signature, values, 1), kind.code(None)
        for lane in map(_INT, range(WIDTH)):
            index = builder.zext(builder.extract_element(values[1], lane), ir.IntType(64))
            result = builder.insert_element(result, builder.load(builder.gep(start, [index])), lane)
        return result

    return kind(array, _INTS), generate


@intrinsic
def array_at(_: Any, address: Any, count: Any, dtype: Any) -> Any:
    """Return the array of `count` four-byte numbers that someone else keeps at `address`."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        array, size = (
            context.make_array(kind)(context, builder),
            context.get_constant(types.intp, 4),
        )
        data = builder.inttoptr(values[0], array.data.type)
        layout = {"shape": [values[1]], "strides": [size], "itemsize": size}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    return kind(types.intp, types.intp, dtype), generate


@inlined
def larger(a: Lanes, b: Lanes) -> Lanes:
    """Return the larger. A NaN in `a` gives `b`."""
    return where(a > b, a, b)


@inlined
def smaller(a: Lanes, b: Lanes) -> Lanes:
    """Return the smaller. A NaN in `a` gives `b`."""
    return where(a < b, a, b)


@inlined
def clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """Return `value` within the bounds. A NaN gives `low`."""
    return smaller(larger(value, low), high)
