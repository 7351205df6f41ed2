"""Operators that decide: signs, comparisons and quantisers."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from perceptron_net.formats.onnx.arithmetic import add, divide, multiply
from perceptron_net.formats.onnx.graph import rounding_mode
from perceptron_net.formats.onnx.network import Comparison, StepFunction, Translation, Value
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.sums import Sum, combination
from perceptron_net.formats.onnx.tensors import elementwise, finite, flat_indices
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array

_MOST_BITS = 16


def _step(
    net: Translation, node: Node, index: int, value: Value, levels: Sequence[int]
) -> StepFunction:
    if isinstance(value, StepFunction):
        return value.mapped(lambda each: levels[(each >= 0) + (each > 0)])
    least, greatest = net.sign_range(value)
    reached = (levels[1 + min(max(each, least), greatest)] for each in (-1, 0, 1))
    return StepFunction(Comparison(value, node, index), *reached)


def sign(net: Translation, node: Node, values: Array, levels: Sequence[int] = (-1, 0, 1)) -> Array:
    """The level for each value that is below, at or above 0."""
    return elementwise(node, partial(_step, net, node, levels=levels), flat_indices(node), values)


def compare(
    levels: Sequence[int], net: Translation, node: Node, left: Array, right: Array
) -> Array:
    return sign(net, node, add(net, node, left, right, -1), levels)


def multi_threshold(net: Translation, node: Node, values: Array, thresholds: Array) -> Array:
    """FINN's count of the thresholds that a value reaches. Each channel has a row of them."""
    given = node.attributes
    channel = (given.get("data_layout") or b"NCHW").index(b"C")
    after = 0 if channel > 1 else values.ndim - 2
    passed = [
        compare((0, 1, 1), net, node, values, column.reshape(-1, *[1] * after))
        for column in thresholds.T
    ]

    def count(*steps: StepFunction) -> Value:
        return combination(list(map(net.sum, steps)), [1] * len(steps)) if steps[1:] else steps[0]

    counts = multiply(
        net, node, elementwise(node, count, *passed), np.array(given.get("out_scale", 1))
    )
    return add(net, node, counts, np.array(given.get("out_bias", 0)))


def quantise(net: Translation, node: Node, values: Array, scale: Array, *rest: Array) -> Array:
    if not rest:
        return multiply(net, node, sign(net, node, values, (-1, 1, 1)), scale)
    zero, widths = rest
    bits = int(finite(node, widths).max())
    if (widths != bits).any() or not 1 <= bits <= _MOST_BITS:
        raise node.error(f"must quantise to one whole number of bits, from 1 to {_MOST_BITS}.")
    values = add(net, node, divide(net, node, values, scale), zero)
    if bits == 1 and node.attributes.get("signed", 1):
        levels = sign(net, node, values, (-1, 1, 1))
    else:
        levels = elementwise(node, partial(_rounded, net, node, bits), flat_indices(node), values)
    return multiply(net, node, add(net, node, levels, zero, -1), scale)


def _rounded(net: Translation, node: Node, bits: int, index: int, value: Value) -> Value:
    """The value rounded and clipped, as binary digits that are found from the top, a unit each."""
    mode, signed = rounding_mode(node), node.attributes.get("signed", 1)
    lowest, narrow = -(1 << bits - 1) if signed else 0, node.attributes.get("narrow", 1)

    def reaches(rest: Value, level: int) -> StepFunction:
        # A half goes to the even side. The higher digits take away only even numbers.
        early: Number = {"FLOOR": 0, "CEIL": 1}.get(mode, Fraction(1, 2))
        on_tie = mode == "FLOOR" or (mode != "CEIL" and level % 2 == 0)
        return _step(net, node, index, rest.affine(1, early - level), (0, int(on_tie), 1))

    if bits == 1:
        return reaches(value, 1).affine(0 if narrow else 1)
    if curve := net.curve_in(value):
        raise node.error(
            f"rounds to {bits} bits after {curve.node}, which is read only for one bit."
        )
    start = net.sum(value).affine(1, -lowest)
    digits: list[Sum] = []
    places: list[int] = []
    for place in (1 << n for n in reversed(range(bits))):
        rest = combination([start, *digits], [1, *(-each for each in places)])
        digits.append(net.sum(reaches(rest, place)))
        places.append(place)
    if narrow:  # A signed range lacks its lowest level, and an unsigned one its highest.
        digits.append(net.sum(reaches(start, 1 if signed else (1 << bits) - 1)))
        places.append(-1)
    return combination(digits, places).affine(1, lowest + (1 if narrow and signed else 0))
