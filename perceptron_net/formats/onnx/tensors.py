"""A tensor that depends on the input is an array of objects, each a `Sum` or a `StepFunction`.

Any other array is a constant.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import prod

import numpy as np

from perceptron_net.formats.onnx.node import Node, Shape
from perceptron_net.formats.onnx.sums import Sum
from perceptron_net.numeric.exact import simplest
from perceptron_net.numeric.signs import Array


def tensor(values: Iterable[object], shape: Shape) -> Array:
    return np.fromiter(values, object, prod(shape)).reshape(shape)


def varies(operand: Array | None) -> bool:
    return operand is not None and operand.dtype == object


def finite(node: Node, operand: Array) -> Array:
    if varies(operand):
        raise node.error("needs a constant where it has a value that depends on the input.")
    plain = operand if operand.dtype.kind in "iu" else operand.astype(np.float64)
    if not np.isfinite(plain).all():
        raise node.error("has a constant that is not a finite number.")
    return plain


def exact_numbers(node: Node, operand: Array | float) -> Array:
    """A constant's exact values."""
    plain = finite(node, np.asarray(operand))
    return tensor((simplest(Fraction(each)) for each in plain.ravel().tolist()), plain.shape)


def as_values(node: Node, operand: Array) -> Array:
    if varies(operand):
        return operand
    return tensor((Sum(offset=each) for each in exact_numbers(node, operand).flat), operand.shape)


def elementwise(node: Node, function: Callable[..., object], *operands: Array) -> Array:
    """`function` of the operands' elements, broadcast to the node's shape."""
    spread = [np.broadcast_to(operand, node.shape).flat for operand in operands]
    return tensor(map(function, *spread), node.shape)


def flat_indices(node: Node) -> Array:
    return tensor(range(prod(node.shape)), node.shape)
