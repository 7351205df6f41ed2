"""The table of operators, with those that move elements, take signs and rank scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import prod, trunc
from typing import Any

import numpy as np
from onnx import helper

from perceptron_net.formats.onnx.arithmetic import add, divide, multiply, normalise
from perceptron_net.formats.onnx.graph import (
    DECIMAL_SUMS,
    QUANTISERS,
    RESHAPING,
)
from perceptron_net.formats.onnx.layers import average, convolve, gemm, matmul, maximum
from perceptron_net.formats.onnx.network import Comparison, Curve, Network, Step, Value
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.sums import Sum
from perceptron_net.formats.onnx.tensors import (
    as_values,
    elementwise,
    exact_numbers,
    finite,
    flat_indices,
    tensor,
    varies,
)
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array


def _rearrange(net: Network, node: Node, *operands: Array | None) -> list[Array]:
    """Any operator that only moves elements: ONNX's own code moves their positions."""
    moved = len(operands) if node.proto.op_type == "Concat" else 1
    rest, fill = list(operands[moved:]), Sum()
    if any(map(varies, rest)):
        raise node.error("takes its positions from the input, but wires are fixed.")
    if node.proto.op_type == "Pad":  # It then pads with 0, which is the position of `fill`.
        given = rest[1] if rest[1:] and rest[1] is not None else node.attributes.get("value", 0)
        fill = Sum(offset=exact_numbers(node, given).item())
        rest[1:2] = [None] * len(rest[1:2])
        kept = {name: value for name, value in node.attributes.items() if name != "value"}
        node = replace(node, proto=helper.make_node("Pad", [], node.proto.output, **kept))
    elements, positions = [tensor([fill], (1,))], []
    for operand in map(np.asarray, operands[:moved]):
        start = sum(map(len, elements))
        elements.append(as_values(node, operand).ravel())
        positions.append(np.arange(start, start + operand.size).reshape(operand.shape))
    joined = np.concatenate(elements)
    return [joined[p.ravel()].reshape(p.shape) for p in node.run([*positions, *rest])]


# Signs.


def _sign(net: Network, node: Node, values: Array, levels: Sequence[int] = (-1, 0, 1)) -> Array:
    """The level for each value that is below, at or above 0."""

    def sign(index: int, value: Value) -> Step:
        if isinstance(value, Step):
            return value.mapped(lambda each: levels[(each >= 0) + (each > 0)])
        return Step(Comparison(value, node, index), *levels)

    return elementwise(node, sign, flat_indices(node), values)


def _compare(levels: Sequence[int], net: Network, node: Node, left: Array, right: Array) -> Array:
    return _sign(net, node, add(net, node, left, right, -1), levels)


def _quantise(net: Network, node: Node, values: Array, scale: Array, *rest: Array) -> Array:
    zero = np.zeros(())
    if rest:
        zero, bits = rest
        if (finite(node, bits) != 1).any() or not node.attributes.get("signed", 1):
            raise node.error(
                f"quantises to {bits.max():g} bits, but a unit gives one signed bit, −1 or +1."
            )
        values = add(net, node, divide(net, node, values, scale), zero)
    signs = add(net, node, _sign(net, node, values, (-1, 1, 1)), zero, -1)
    return multiply(net, node, signs, scale)


def _mapped(node: Node, function: Callable[..., Number], values: Array, *constants: Array) -> Array:
    """Any function of values that are steps already."""

    def apply(value: Value, *others: Number) -> Value:
        if isinstance(value, Step):
            return value.mapped(lambda each: function(each, *others))
        if value.sources:
            raise node.error("can be part of a circuit only after a sign or a comparison.")
        return Sum(offset=function(value.rational().offset, *others))

    return elementwise(node, apply, values, *(exact_numbers(node, each) for each in constants))


def _where(net: Network, node: Node, condition: Array, chosen: Array, other: Array) -> Array:
    if not varies(condition):
        both = as_values(node, chosen), as_values(node, other)
        return elementwise(node, lambda test, a, b: a if test else b, condition, *both)
    return _mapped(node, lambda test, a, b: a if test else b, condition, chosen, other)


def _cast(net: Network, node: Node, values: Array, like: Array | None = None) -> Array:
    curve = net.curve_in(values.flat[0])
    if node.dtype.kind not in "biu" or (curve and curve.node.proto.op_type == "ArgMax"):
        return values
    return _mapped(node, (lambda each: int(each != 0)) if node.dtype == bool else trunc, values)


def _clip(net: Network, node: Node, values: Array, *given: Array | None) -> Array:
    stated = [*given, None, None] if given else [node.attributes.get(n) for n in ("min", "max")]
    low, high = (None if end is None else exact_numbers(node, end).item() for end in stated[:2])

    def clip(value: Value) -> Value:
        if isinstance(value, Sum):
            return net.curve(Curve(node, [value], (low, high)))
        raised = value if low is None else value.mapped(partial(max, low))
        return raised if high is None else raised.mapped(partial(min, high))

    return elementwise(node, clip, values)


def _squash(centre: Number, net: Network, node: Node, values: Array) -> Array:
    return elementwise(node, lambda v: net.curve(Curve(node, [net.sum(v)], centre=centre)), values)


# Final scores.


def _require_one_list(node: Node, values: Array, axes: Sequence[int]) -> None:
    if prod(axes) != values.size:
        raise node.error(
            f"ranks a tensor of shape {values.shape} in several lists, but a circuit has one class."
        )


def _softmax(net: Network, node: Node, values: Array) -> Array:
    axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1)
    _require_one_list(node, values, values.shape[axis:][: 1 if node.opset >= 13 else None])
    return elementwise(node, lambda value: net.curve(Curve(node, [net.sum(value)])), values)


def _argmax(net: Network, node: Node, values: Array) -> Array:
    _require_one_list(node, values, [values.shape[node.attributes.get("axis", 0)]])
    return tensor([net.curve(Curve(node, list(map(net.sum, values.flat))))], node.shape)


OPERATORS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(RESHAPING, _rearrange),
    **dict.fromkeys(QUANTISERS, _quantise),
    **dict.fromkeys(("Gemm", DECIMAL_SUMS), gemm),
    **dict.fromkeys(("MaxPool", "GlobalMaxPool", "ReduceMax"), maximum),
    **dict.fromkeys(("AveragePool", "GlobalAveragePool", "ReduceMean", "ReduceSum"), average),
    **dict.fromkeys(("Softmax", "LogSoftmax"), _softmax),
    **dict.fromkeys(("Cast", "CastLike"), _cast),
    "Add": add,
    "ArgMax": _argmax,
    "BatchNormalization": normalise,
    "Clip": _clip,
    "Conv": convolve,
    "Div": divide,
    "Dropout": lambda net, node, values, *_: values,
    "Greater": partial(_compare, (0, 0, 1)),
    "GreaterOrEqual": partial(_compare, (0, 1, 1)),
    "Less": partial(_compare, (1, 0, 0)),
    "LessOrEqual": partial(_compare, (1, 1, 0)),
    "MatMul": matmul,
    "Mul": multiply,
    "Neg": lambda net, node, values: multiply(net, node, values, np.array(-1)),
    "Not": lambda net, node, values: _mapped(node, lambda each: 1 - each, values),
    "Sigmoid": partial(_squash, Fraction(1, 2)),
    "Sign": _sign,
    "Sub": partial(add, sign=-1),
    "Tanh": partial(_squash, 0),
    "Where": _where,
}
"""Each takes the network, the node and its operands, and gives its output, or a list of them."""
