"""Operators that add, scale or normalise each element."""

from fractions import Fraction

import numpy as np

from perceptron_net.formats.onnx.network import Comparison, Curve, StepFunction, Translation, Value
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.sums import Sum, combination
from perceptron_net.formats.onnx.tensors import elementwise, exact_numbers, flat_indices, varies
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array


def add(net: Translation, node: Node, left: Array, right: Array, sign: int = 1) -> Array:
    if not varies(right):
        return elementwise(
            node, lambda v, c: v.affine(1, sign * c), left, exact_numbers(node, right)
        )
    if not varies(left):
        return elementwise(node, lambda c, v: v.affine(sign, c), exact_numbers(node, left), right)

    def added(index: int, first: Value, second: Value) -> Value:
        total = combination([net.sum(first), net.sum(second)], [1, sign])
        net.spend(len(total.sources))
        if len(total.sources) != 1 or total.sources[0] < net.first_bit:
            return total
        # A straight-through estimator, x + (sign(x) − x), leaves one bit.
        low, high = total.offset, total.offset + total.scale * total.weights[0]
        return StepFunction(Comparison(Sum(total.sources, (1,)), node, index), low, low, high)

    return elementwise(node, added, flat_indices(node), left, right)


def multiply(net: Translation, node: Node, left: Array, right: Array) -> Array:
    values, factors = (left, right) if varies(left) else (right, left)
    return elementwise(node, lambda v, c: v.affine(c), values, exact_numbers(node, factors))


def divide(net: Translation, node: Node, values: Array, divisors: Array) -> Array:
    if varies(values) and varies(divisors) and divisors.size == 1:
        shares = list(map(net.sum, values.flat))
        total = combination(shares, [1] * len(shares))
        if divisors.item() == total and all(s.plain for s in shares) and net.positive(total):
            # Probabilities that are scaled to add up to 1 keep their order.
            return elementwise(node, lambda share: net.curve(Curve(node, [share])), values)
    exact = exact_numbers(node, divisors)
    if node.dtype.kind in "iu" or not exact.all():
        raise node.error("divides by 0, or rounds its quotient to a whole number.")
    return elementwise(node, lambda v, c: v.affine(1 / Fraction(c)), values, exact)


def normalise(net: Translation, node: Node, values: Array, *statistics: Array) -> Array:
    if node.attributes.get("training_mode") or any(node.proto.output[1:]):
        raise node.error("uses the statistics of its batch. Export the model in eval mode.")
    spatial = node.attributes.get("spatial", 1)  # Or else each position has its own statistics.
    channels = (-1,) + (1,) * (values.ndim - 2) if spatial else values.shape[1:]
    scale, bias, mean, variance = (
        exact_numbers(node, each).reshape(channels) for each in statistics
    )
    variance = variance + Fraction(node.attributes.get("epsilon", float(np.float32(1e-5))))
    if (variance <= 0).any():
        raise node.error("has a variance that is not positive.")

    def normalised(value: Value, scale: Number, bias: Number, mean: Number, root: Number) -> Value:
        if isinstance(value, StepFunction):
            factor = Sum(offset=scale).times_root(root).rational().offset
            return value.affine(factor, bias - mean * factor)
        return value.affine(1, -mean).times_root(root).affine(scale, bias)

    return elementwise(node, normalised, values, scale, bias, mean, 1 / variance)
