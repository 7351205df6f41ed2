"""What each operator does to tensors that depend on the input.

Such a tensor is an array of objects, each a `Sum` or a `Step`. Any other array is a constant.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import prod, trunc
from typing import Any

import numpy as np
from onnx import helper

from perceptron_net.formats.onnx.graph import (
    DECIMAL_SUMS,
    QUANTISERS,
    RESHAPING,
    Node,
    Shape,
)
from perceptron_net.formats.onnx.network import Comparison, Curve, Network, Step, Value
from perceptron_net.formats.onnx.sums import Column, Sum, combination, combinations_of
from perceptron_net.numeric.exact import Number, simplest
from perceptron_net.numeric.signs import Array


def tensor(values: Iterable[object], shape: Shape) -> Array:
    return np.fromiter(values, object, prod(shape)).reshape(shape)


def _varies(operand: Array | None) -> bool:
    return operand is not None and operand.dtype == object


def _finite(node: Node, operand: Array) -> Array:
    if _varies(operand):
        raise node.error("needs a constant where it has a value that depends on the input.")
    plain = operand if operand.dtype.kind in "iu" else operand.astype(np.float64)
    if not np.isfinite(plain).all():
        raise node.error("has a constant that is not a finite number.")
    return plain


def _numbers(node: Node, operand: Array | float) -> Array:
    """A constant's exact values."""
    plain = _finite(node, np.asarray(operand))
    return tensor((simplest(Fraction(each)) for each in plain.ravel().tolist()), plain.shape)


def _values(node: Node, operand: Array) -> Array:
    if _varies(operand):
        return operand
    return tensor((Sum(offset=each) for each in _numbers(node, operand).flat), operand.shape)


def _each(node: Node, function: Callable[..., object], *operands: Array) -> Array:
    """`function` of the operands' elements, broadcast to the node's shape."""
    spread = [np.broadcast_to(operand, node.shape).flat for operand in operands]
    return tensor(map(function, *spread), node.shape)


def _rearrange(net: Network, node: Node, *operands: Array | None) -> list[Array]:
    """Any operator that only moves elements: ONNX's own code moves their positions."""
    moved = len(operands) if node.proto.op_type == "Concat" else 1
    rest, fill = list(operands[moved:]), Sum()
    if any(map(_varies, rest)):
        raise node.error("takes its positions from the input, but wires are fixed.")
    if node.proto.op_type == "Pad":  # It then pads with 0, which is the position of `fill`.
        given = rest[1] if rest[1:] and rest[1] is not None else node.attributes.get("value", 0)
        fill = Sum(offset=_numbers(node, given).item())
        rest[1:2] = [None] * len(rest[1:2])
        kept = {name: value for name, value in node.attributes.items() if name != "value"}
        node = replace(node, proto=helper.make_node("Pad", [], node.proto.output, **kept))
    elements, positions = [tensor([fill], (1,))], []
    for operand in map(np.asarray, operands[:moved]):
        start = sum(map(len, elements))
        elements.append(_values(node, operand).ravel())
        positions.append(np.arange(start, start + operand.size).reshape(operand.shape))
    joined = np.concatenate(elements)
    return [joined[p.ravel()].reshape(p.shape) for p in node.run([*positions, *rest])]


# Arithmetic.


def _add(net: Network, node: Node, left: Array, right: Array, sign: int = 1) -> Array:
    if not _varies(right):
        return _each(node, lambda v, c: v.affine(1, sign * c), left, _numbers(node, right))
    if not _varies(left):
        return _each(node, lambda c, v: v.affine(sign, c), _numbers(node, left), right)

    def add(index: int, first: Value, second: Value) -> Value:
        total = combination([net.sum(first), net.sum(second)], [1, sign])
        net.spend(len(total.sources))
        if len(total.sources) != 1 or total.sources[0] < net.first_bit:
            return total
        # A straight-through estimator, x + (sign(x) − x), leaves one bit.
        low, high = total.offset, total.offset + total.scale * total.weights[0]
        return Step(Comparison(Sum(total.sources, (1,)), node, index), low, low, high)

    return _each(node, add, _indices(node), left, right)


def _multiply(net: Network, node: Node, left: Array, right: Array) -> Array:
    values, factors = (left, right) if _varies(left) else (right, left)
    return _each(node, lambda v, c: v.affine(c), values, _numbers(node, factors))


def _divide(net: Network, node: Node, values: Array, divisors: Array) -> Array:
    exact = _numbers(node, divisors)
    if node.dtype.kind in "iu" or not exact.all():
        raise node.error("divides by 0, or rounds its quotient to a whole number.")
    return _each(node, lambda v, c: v.affine(1 / Fraction(c)), values, exact)


def _normalise(net: Network, node: Node, values: Array, *statistics: Array) -> Array:
    if node.attributes.get("training_mode") or any(node.proto.output[1:]):
        raise node.error("uses the statistics of its batch. Export the model in eval mode.")
    channels = (-1,) + (1,) * (values.ndim - 2)
    scale, bias, mean, variance = (_numbers(node, each).reshape(channels) for each in statistics)
    variance = variance + Fraction(node.attributes.get("epsilon", float(np.float32(1e-5))))
    if (variance <= 0).any():
        raise node.error("has a variance that is not positive.")

    def normalise(value: Value, scale: Number, bias: Number, mean: Number, root: Number) -> Value:
        if isinstance(value, Step):
            factor = Sum(offset=scale).times_root(root).rational().offset
            return value.affine(factor, bias - mean * factor)
        return value.affine(1, -mean).times_root(root).affine(scale, bias)

    return _each(node, normalise, values, scale, bias, mean, 1 / variance)


# Weighted sums.


def _products(net: Network, node: Node, rows: Array, weights: Array) -> Array:
    """(rows, k) values times (units, k) constants, as (rows, units)."""
    columns = [Column.of(column) for column in _finite(node, weights).tolist()]
    lists = rows.tolist()
    # Terms multiply where one product follows another with no sign between them.
    net.spend(sum(max(len(v.sources) - 1, 0) for row in lists for v in row) * len(columns))
    sums = (total for row in lists for total in combinations_of(row, columns))
    return tensor(sums, (len(rows), len(columns)))


def _sums(net: Network, node: Node, values: Array) -> Array:
    return tensor(map(net.sum, _values(node, values).flat), values.shape)


def _matmul(net: Network, node: Node, left: Array, right: Array) -> Array:
    if _varies(left) and _varies(right):
        raise node.error("multiplies two values that depend on the input, but weights are fixed.")
    values, weights = (left, right.T) if _varies(left) else (right, left)
    if weights.ndim > 2:
        raise node.error(f"has weights of shape {weights.shape}, but a matrix is needed.")
    turned = values is right and right.ndim > 1
    rows = _sums(net, node, values).swapaxes(-1, -2 if turned else -1)
    sums = _products(net, node, rows.reshape(-1, rows.shape[-1]), np.atleast_2d(weights))
    sums = sums.reshape(*rows.shape[:-1], -1)
    return sums.swapaxes(-1, -2 if turned else -1).reshape(node.shape)


def _gemm(net: Network, node: Node, left: Array, right: Array, bias: Array | None = None) -> Array:
    given = node.attributes
    left, right = left.T if given.get("transA") else left, right.T if given.get("transB") else right
    alpha, beta = (_numbers(node, given.get(name, 1)) for name in ("alpha", "beta"))
    addends = _numbers(node, 0 if bias is None else bias) * beta
    return _each(
        node, Sum.affine, _matmul(net, node, left, right), alpha, np.asarray(addends, object)
    )


def _windows(node: Node, sizes: Shape, kernel: Sequence[int]) -> tuple[Array, Array]:
    """The flat position of each (window, place), which is −1 outside the image.

    With it comes the number of each window's places that are in the image or its padding.
    """
    given, axes = node.attributes, len(sizes)
    mode, pads = given.get("auto_pad", b"NOTSET"), given.get("pads", [0] * 2 * axes)
    flat, inside, padded = np.zeros((1, 1), int), np.ones((1, 1), bool), np.ones(1, int)
    for axis, (size, count, width) in enumerate(zip(sizes, node.shape[2:], kernel, strict=True)):
        starts = np.arange(count) * given.get("strides", [1] * axes)[axis]
        places = starts[:, None] + np.arange(width) * given.get("dilations", [1] * axes)[axis]
        before, after = pads[axis], pads[axes + axis]
        if mode.startswith(b"SAME"):
            needed = max(int(places.max()) + 1 - size, 0)
            before = (needed + (mode == b"SAME_LOWER")) // 2
            after = needed - before
        places -= before
        shape = (len(flat) * count, -1)
        flat = (flat[:, None, :, None] * size + places[:, None]).reshape(shape)
        within = (places >= 0) & (places < size)
        inside = (inside[:, None, :, None] & within[:, None]).reshape(shape)
        padded = np.outer(padded, (places < size + after).sum(axis=1)).ravel()
    return np.where(inside, flat, -1), padded


def _convolve(
    net: Network, node: Node, image: Array, kernels: Array, bias: Array | None = None
) -> Array:
    groups = node.attributes.get("group", 1)
    if image.shape[1] != groups * kernels.shape[1] or len(kernels) % groups:
        raise node.error(f"has weights of shape {kernels.shape} for an image of {image.shape}.")
    places, _ = _windows(node, image.shape[2:], kernels.shape[2:])
    planes = _sums(net, node, image).reshape(len(image), groups, kernels.shape[1], -1)
    zeros = np.broadcast_to(tensor([Sum()], ()), (*planes.shape[:3], 1))
    planes = np.concatenate([planes, zeros], axis=3)
    results = []
    for group, weights in enumerate(kernels.reshape(groups, len(kernels) // groups, -1)):
        rows = planes[:, group][:, :, places].swapaxes(1, 2).reshape(-1, weights.shape[1])
        results.append(_products(net, node, rows, weights).reshape(len(image), len(places), -1))
    sums = np.concatenate(results, axis=2).swapaxes(1, 2).reshape(node.shape)
    return (
        sums if bias is None else _add(net, node, sums, bias.reshape(-1, *[1] * (image.ndim - 2)))
    )


def _pools(node: Node, image: Array, axes: Array | None = None) -> list[tuple[list[Value], int]]:
    """The values behind each element of the output, and how many an average divides by."""
    given = node.attributes
    if "kernel_shape" in given:
        places, padded = _windows(node, image.shape[2:], given["kernel_shape"])
        windows = [window[window >= 0] for window in places]
        if not all(map(len, windows)):
            raise node.error("has a window that holds only padding.")
        counts = padded.tolist() if given.get("count_include_pad") else list(map(len, windows))
        planes = image.reshape(prod(image.shape[:2]), -1)
        return [(p[w].tolist(), n) for p in planes for w, n in zip(windows, counts, strict=True)]
    chosen = given.get("axes", []) if axes is None else _finite(node, axes).tolist()
    if node.proto.op_type.startswith("Global"):
        chosen = range(2, image.ndim)
    elif not chosen and not given.get("noop_with_empty_axes"):
        chosen = range(image.ndim)
    rows = np.moveaxis(image, chosen, range(-len(chosen), 0)).reshape(prod(node.shape), -1)
    return [(row, len(row)) for row in rows.tolist()]


def _average(net: Network, node: Node, image: Array, axes: Array | None = None) -> Array:
    total = node.proto.op_type == "ReduceSum"
    if node.dtype.kind in "iu" and not total:
        raise node.error("rounds its average to a whole number.")
    results = []
    for values, count in _pools(node, image, axes):
        sums = list(map(net.sum, values))
        net.spend(sum(len(each.sources) for each in sums))
        results.append(combination(sums, [Fraction(1, 1 if total else count)] * len(sums)))
    return tensor(results, node.shape)


def _maximum(net: Network, node: Node, image: Array, axes: Array | None = None) -> Array:
    def largest(index: int, values: list[Value]) -> Value:
        steps = [value for value in values if isinstance(value, Step)]
        if len(levels := {step.levels for step in steps}) == 1:
            low, high = levels.pop()
            others = [value.rational() for value in values if isinstance(value, Sum)]
            if all(not other.sources and other.offset <= low for other in others):  # Padding.
                bits = tuple(dict.fromkeys(map(net.signal, steps)))
                return Step(Comparison(Sum(bits, (1,) * len(bits)), node, index), low, low, high)
        return net.curve(Curve(node, list(map(net.sum, values))))

    pools = enumerate(_pools(node, image, axes))
    return tensor((largest(index, values) for index, (values, _) in pools), node.shape)


# Signs.


def _indices(node: Node) -> Array:
    return tensor(range(prod(node.shape)), node.shape)


def _sign(net: Network, node: Node, values: Array, levels: Sequence[int] = (-1, 0, 1)) -> Array:
    """The level for each value that is below, at or above 0."""

    def sign(index: int, value: Value) -> Step:
        if isinstance(value, Step):
            return value.mapped(lambda each: levels[(each >= 0) + (each > 0)])
        return Step(Comparison(value, node, index), *levels)

    return _each(node, sign, _indices(node), values)


def _compare(levels: Sequence[int], net: Network, node: Node, left: Array, right: Array) -> Array:
    return _sign(net, node, _add(net, node, left, right, -1), levels)


def _quantise(net: Network, node: Node, values: Array, scale: Array, *rest: Array) -> Array:
    zero = np.zeros(())
    if rest:
        zero, bits = rest
        if (_finite(node, bits) != 1).any() or not node.attributes.get("signed", 1):
            raise node.error(
                f"quantises to {bits.max():g} bits, but a unit gives one signed bit, −1 or +1."
            )
        values = _add(net, node, _divide(net, node, values, scale), zero)
    signs = _add(net, node, _sign(net, node, values, (-1, 1, 1)), zero, -1)
    return _multiply(net, node, signs, scale)


def _mapped(node: Node, function: Callable[..., Number], values: Array, *constants: Array) -> Array:
    """Any function of values that are steps already."""

    def apply(value: Value, *others: Number) -> Value:
        if isinstance(value, Step):
            return value.mapped(lambda each: function(each, *others))
        if value.sources:
            raise node.error("can be part of a circuit only after a sign or a comparison.")
        return Sum(offset=function(value.rational().offset, *others))

    return _each(node, apply, values, *(_numbers(node, each) for each in constants))


def _where(net: Network, node: Node, condition: Array, chosen: Array, other: Array) -> Array:
    if not _varies(condition):
        both = _values(node, chosen), _values(node, other)
        return _each(node, lambda test, a, b: a if test else b, condition, *both)
    return _mapped(node, lambda test, a, b: a if test else b, condition, chosen, other)


def _cast(net: Network, node: Node, values: Array, like: Array | None = None) -> Array:
    curve = net.curve_in(values.flat[0])
    if node.dtype.kind not in "biu" or (curve and curve.node.proto.op_type == "ArgMax"):
        return values
    return _mapped(node, (lambda each: int(each != 0)) if node.dtype == bool else trunc, values)


def _clip(net: Network, node: Node, values: Array, *given: Array | None) -> Array:
    stated = [*given, None, None] if given else [node.attributes.get(n) for n in ("min", "max")]
    low, high = (None if end is None else _numbers(node, end).item() for end in stated[:2])

    def clip(value: Value) -> Value:
        if isinstance(value, Sum):
            return net.curve(Curve(node, [value], (low, high)))
        raised = value if low is None else value.mapped(partial(max, low))
        return raised if high is None else raised.mapped(partial(min, high))

    return _each(node, clip, values)


def _squash(centre: Number, net: Network, node: Node, values: Array) -> Array:
    return _each(node, lambda v: net.curve(Curve(node, [net.sum(v)], centre=centre)), values)


# Final scores.


def _require_one_list(node: Node, values: Array, axes: Sequence[int]) -> None:
    if prod(axes) != values.size:
        raise node.error(
            f"ranks a tensor of shape {values.shape} in several lists, but a circuit has one class."
        )


def _softmax(net: Network, node: Node, values: Array) -> Array:
    axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1)
    _require_one_list(node, values, values.shape[axis:][: 1 if node.opset >= 13 else None])
    return _each(node, lambda value: net.curve(Curve(node, [net.sum(value)])), values)


def _argmax(net: Network, node: Node, values: Array) -> Array:
    _require_one_list(node, values, [values.shape[node.attributes.get("axis", 0)]])
    return tensor([net.curve(Curve(node, list(map(net.sum, values.flat))))], node.shape)


OPERATORS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(RESHAPING, _rearrange),
    **dict.fromkeys(QUANTISERS, _quantise),
    **dict.fromkeys(("Gemm", DECIMAL_SUMS), _gemm),
    **dict.fromkeys(("MaxPool", "GlobalMaxPool", "ReduceMax"), _maximum),
    **dict.fromkeys(("AveragePool", "GlobalAveragePool", "ReduceMean", "ReduceSum"), _average),
    **dict.fromkeys(("Softmax", "LogSoftmax"), _softmax),
    **dict.fromkeys(("Cast", "CastLike"), _cast),
    "Add": _add,
    "ArgMax": _argmax,
    "BatchNormalization": _normalise,
    "Clip": _clip,
    "Conv": _convolve,
    "Div": _divide,
    "Dropout": lambda net, node, values, *_: values,
    "Greater": partial(_compare, (0, 0, 1)),
    "GreaterOrEqual": partial(_compare, (0, 1, 1)),
    "Less": partial(_compare, (1, 0, 0)),
    "LessOrEqual": partial(_compare, (1, 1, 0)),
    "MatMul": _matmul,
    "Mul": _multiply,
    "Neg": lambda net, node, values: _multiply(net, node, values, np.array(-1)),
    "Not": lambda net, node, values: _mapped(node, lambda each: 1 - each, values),
    "Sigmoid": partial(_squash, Fraction(1, 2)),
    "Sign": _sign,
    "Sub": partial(_add, sign=-1),
    "Tanh": partial(_squash, 0),
    "Where": _where,
}
"""Each takes the network, the node and its operands, and gives its output, or a list of them."""
