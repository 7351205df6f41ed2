"""The table of operators, with those that move elements, take signs and rank scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import prod, trunc
from typing import Any

import numpy as np

from perceptron_net.formats.onnx.arithmetic import add, divide, multiply, normalise
from perceptron_net.formats.onnx.decimal_sums import DECIMAL_SUMS
from perceptron_net.formats.onnx.graph import QUANTISERS, RESHAPING
from perceptron_net.formats.onnx.layers import (
    average,
    convolve,
    decimal_sums,
    gemm,
    matmul,
    maximum,
)
from perceptron_net.formats.onnx.network import Curve, StepFunction, Translation, Value
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.signs import compare, multi_threshold, quantise, sign
from perceptron_net.formats.onnx.sums import Sum
from perceptron_net.formats.onnx.tensors import (
    as_values,
    elementwise,
    exact_numbers,
    tensor,
    varies,
)
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array


def _rearrange(net: Translation, node: Node, *operands: Array | None) -> list[Array]:
    """Any operator that only moves elements: ONNX's own code moves their positions."""
    moved = len(operands) if node.proto.op_type == "Concat" else 1
    rest, fill = list(operands[moved:]), Sum()
    if any(map(varies, rest)):
        if node.proto.op_type == "Gather" and not varies(operands[0]):
            return [_labelled(net, node, *map(np.asarray, operands))]
        raise node.error("takes its positions from the input, but wires are fixed.")
    if node.proto.op_type == "Pad":  # It then pads with 0, which is the position of `fill`.
        given = rest[1] if rest[1:] and rest[1] is not None else node.attributes.get("value", 0)
        fill = Sum(offset=exact_numbers(node, given).item())
        rest[1:2] = [None] * len(rest[1:2])
        kept = {name: value for name, value in node.attributes.items() if name != "value"}
        node = replace(node, attributes=kept)
    elements, positions = [tensor([fill], (1,))], []
    for operand in map(np.asarray, operands[:moved]):
        start = sum(map(len, elements))
        elements.append(as_values(node, operand).ravel())
        positions.append(np.arange(start, start + operand.size).reshape(operand.shape))
    joined = np.concatenate(elements)
    return [joined[p.ravel()].reshape(p.shape) for p in node.run([*positions, *rest])]


def _mapped(node: Node, function: Callable[..., Number], values: Array, *constants: Array) -> Array:
    """Any function of values that are steps already."""

    def apply(value: Value, *others: Number) -> Value:
        if isinstance(value, StepFunction):
            return value.mapped(lambda each: function(each, *others))
        if value.sources:
            raise node.error("can be part of a circuit only after a sign or a comparison.")
        return Sum(offset=function(value.rational().offset, *others))

    return elementwise(node, apply, values, *(exact_numbers(node, each) for each in constants))


def _where(net: Translation, node: Node, condition: Array, chosen: Array, other: Array) -> Array:
    if not varies(condition):
        both = as_values(node, chosen), as_values(node, other)
        return elementwise(node, lambda test, a, b: a if test else b, condition, *both)
    return _mapped(node, lambda test, a, b: a if test else b, condition, chosen, other)


def _cast(net: Translation, node: Node, values: Array, like: Array | None = None) -> Array:
    if node.dtype.kind not in "biuf":
        curve = net.curve_in(values.flat[0])
        if curve and curve.labels and isinstance(curve.labels[0], str):
            return values
        raise node.error(f"casts numbers to {node.dtype.name}, which is not read.")
    if node.dtype.kind == "f":
        return values
    if node.dtype == bool and all(map(net.positive, values.flat)):
        return as_values(node, np.ones(node.shape))
    curve = net.curve_in(values.flat[0])
    if curve and curve.node.proto.op_type == "ArgMax" and values.size == 1 and values.item().plain:
        labels = np.array(curve.labels or range(len(curve.sums)))
        if (labels.astype(node.dtype) == labels).all():
            return values

    def whole(value: Number) -> int:
        return int(value != 0 if node.dtype == bool else np.array(trunc(value)).astype(node.dtype))

    return _mapped(node, whole, values)


def _dropout(
    net: Translation, node: Node, values: Array, ratio: Any = None, training: Any = None
) -> Array:
    if training is not None and (varies(training) or training.any()):
        raise node.error("drops values at random. Export the model in eval mode.")
    return values


def _clip(net: Translation, node: Node, values: Array, *given: Array | None) -> Array:
    stated = [*given, None, None] if given else [node.attributes.get(n) for n in ("min", "max")]
    low, high = (
        None if end is None or np.all(end == far) else exact_numbers(node, end).item()
        for end, far in zip(stated, (-np.inf, np.inf), strict=False)
    )
    if low is not None and high is not None:
        low = min(low, high)

    def clip(value: Value) -> Value:
        if isinstance(value, Sum):
            return net.curve(Curve(node, [value], (low, high)))
        raised = value if low is None else value.mapped(partial(max, low))
        return raised if high is None else raised.mapped(partial(min, high))

    return elementwise(node, clip, values)


def _squash(centre: Number | None, net: Translation, node: Node, values: Array) -> Array:
    return elementwise(node, lambda v: net.curve(Curve(node, [net.sum(v)], centre=centre)), values)


def _reciprocal(net: Translation, node: Node, values: Array) -> Array:
    def sigmoid(value: Value) -> Sum:
        curve = net.curve_in(value)
        if not curve or curve.node.proto.op_type != "Exp" or not net.sum(value).affine(1, -1).plain:
            raise node.error("is read only as part of a sigmoid, 1 / (1 + Exp(x)).")
        return net.curve(Curve(node, [curve.sums[0].affine(-1)], centre=Fraction(1, 2)))

    return elementwise(node, sigmoid, values)


# Final scores.


def _require_one_list(node: Node, values: Array, axes: Sequence[int]) -> None:
    if prod(axes) != values.size:
        raise node.error(
            f"ranks a tensor of shape {values.shape} in several lists, but a circuit has one class."
        )


def _softmax(net: Translation, node: Node, values: Array) -> Array:
    axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1)
    _require_one_list(node, values, values.shape[axis:][: 1 if node.opset >= 13 else None])
    return _squash(None, net, node, values)


def _argmax(net: Translation, node: Node, values: Array) -> Array:
    _require_one_list(node, values, [values.shape[node.attributes.get("axis", 0)]])
    return tensor([net.curve(Curve(node, list(map(net.sum, values.flat))))], node.shape)


def _labelled(net: Translation, node: Node, labels: Array, positions: Array) -> Array:
    """The class that an argmax picks from a list."""
    chosen = net.sum(positions.flat[0])
    curve = net.curve_in(chosen) if chosen.plain and positions.size == 1 else None
    if not curve or curve.node.proto.op_type != "ArgMax" or curve.labels:
        raise node.error("takes its positions from the input, but wires are fixed.")
    names = [each if isinstance(each, str) else to_number(each) for each in labels.ravel().tolist()]
    if not len(set(names)) == len(names) == len(curve.sums):
        raise node.error(f"needs a different label for each of {len(curve.sums)} scores.")
    return tensor([net.curve(replace(curve, labels=names))], node.shape)


OPERATORS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(RESHAPING, _rearrange),
    **dict.fromkeys(QUANTISERS, quantise),
    **dict.fromkeys(("MaxPool", "GlobalMaxPool", "ReduceMax"), maximum),
    **dict.fromkeys(("AveragePool", "GlobalAveragePool", "ReduceMean", "ReduceSum"), average),
    **dict.fromkeys(("Softmax", "LogSoftmax"), _softmax),
    **dict.fromkeys(("Cast", "CastLike"), _cast),
    DECIMAL_SUMS: decimal_sums,
    "Add": add,
    "ArgMax": _argmax,
    "BatchNormalization": normalise,
    "Clip": _clip,
    "Conv": convolve,
    "Div": divide,
    "Dropout": _dropout,
    "Exp": partial(_squash, None),
    "Gemm": gemm,
    "Greater": partial(compare, (0, 0, 1)),
    "GreaterOrEqual": partial(compare, (0, 1, 1)),
    "Less": partial(compare, (1, 0, 0)),
    "LessOrEqual": partial(compare, (1, 1, 0)),
    "MatMul": matmul,
    "Mul": multiply,
    "MultiThreshold": multi_threshold,
    "Neg": lambda net, node, values: multiply(net, node, values, np.array(-1)),
    "Not": lambda net, node, values: _mapped(node, lambda each: 1 - each, values),
    "Reciprocal": _reciprocal,
    "Relu": lambda net, node, values: _clip(net, node, values, np.array(0)),
    "Sigmoid": partial(_squash, Fraction(1, 2)),
    "Sign": sign,
    "Sub": partial(add, sign=-1),
    "Tanh": partial(_squash, 0),
    "Where": _where,
}
"""Each takes the network, the node and its operands, and gives its output, or a list of them."""
