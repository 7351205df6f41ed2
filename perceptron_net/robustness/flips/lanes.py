"""A type for numba that holds 1,024 bits in vector registers, of whatever width there is.

numba vectorises a loop over words only where it can tell that rows of an array do not overlap, and
then keeps nothing in registers between loops.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import do_boundscheck
from numba.extending import intrinsic, models, overload, register_model

from perceptron_net.numeric.compiling import compiled

WORDS = 16
_VECTOR = ir.VectorType(ir.IntType(64), WORDS)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    words, start = context.make_array(signature.args[0])(context, builder, values[0]), values[1]
    if context.enable_boundscheck:
        for word in (start, builder.add(start, start.type(WORDS - 1))):
            do_boundscheck(context, builder, word, words.nitems)
    return builder.bitcast(builder.gep(words.data, [start]), _VECTOR.as_pointer())


def _load(typing: Any, words: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(words, types.intp), generate


def _store(typing: Any, words: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(words, types.intp, _LANES), generate


def _any_high(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        high = builder.icmp_unsigned("!=", values[0], _VECTOR(None))
        return builder.icmp_unsigned(
            "!=", builder.bitcast(high, ir.IntType(WORDS)), ir.IntType(WORDS)(0)
        )

    return types.boolean(_LANES), generate


def _define(operation: Any, instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    apply = intrinsic(lambda typing, a, b: (_LANES(_LANES, _LANES), generate))
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None)


load: Callable[..., Any] = intrinsic(_load)
store: Callable[..., None] = intrinsic(_store)
any_high: Callable[..., bool] = intrinsic(_any_high)
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")


@compiled
def full_add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """The sum bit and the carry in each lane."""
    odd = a ^ b
    return odd ^ c, (a & b) | (odd & c)
