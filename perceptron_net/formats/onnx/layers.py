"""Operators that gather many elements into each: products, convolutions and pools."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

import numpy as np

from perceptron_net.formats.onnx.arithmetic import add
from perceptron_net.formats.onnx.network import Comparison, Curve, StepFunction, Translation, Value
from perceptron_net.formats.onnx.node import Node, Shape
from perceptron_net.formats.onnx.sums import Column, Sum, combination, combinations_of
from perceptron_net.formats.onnx.tensors import (
    as_values,
    elementwise,
    exact_numbers,
    finite,
    tensor,
    varies,
)
from perceptron_net.numeric.signs import Array


def _products(net: Translation, node: Node, rows: Array, weights: Array) -> Array:
    """(rows, k) values times (units, k) constants, as (rows, units)."""
    columns = [Column.of(column) for column in finite(node, weights).tolist()]
    lists = rows.tolist()
    # Terms multiply where one product follows another with no sign between them.
    net.spend(sum(max(len(v.sources) - 1, 0) for row in lists for v in row) * len(columns))
    sums = (total for row in lists for total in combinations_of(row, columns))
    return tensor(sums, (len(rows), len(columns)))


def _sums(net: Translation, node: Node, values: Array) -> Array:
    return tensor(map(net.sum, as_values(node, values).flat), values.shape)


def matmul(net: Translation, node: Node, left: Array, right: Array) -> Array:
    if varies(left) and varies(right):
        raise node.error("multiplies two values that depend on the input, but weights are fixed.")
    values, weights = (left, right.T) if varies(left) else (right, left)
    if weights.ndim > 2:
        raise node.error(f"has weights of shape {weights.shape}, but a matrix is needed.")
    turned = values is right and right.ndim > 1
    rows = _sums(net, node, values).swapaxes(-1, -2 if turned else -1)
    sums = _products(net, node, rows.reshape(-1, rows.shape[-1]), np.atleast_2d(weights))
    sums = sums.reshape(*rows.shape[:-1], -1)
    return sums.swapaxes(-1, -2 if turned else -1).reshape(node.shape)


def gemm(
    net: Translation, node: Node, left: Array, right: Array, bias: Array | None = None
) -> Array:
    given = node.attributes
    left, right = left.T if given.get("transA") else left, right.T if given.get("transB") else right
    alpha, beta = (exact_numbers(node, given.get(name, 1)) for name in ("alpha", "beta"))
    addends = exact_numbers(node, 0 if bias is None else bias) * beta
    return elementwise(
        node, Sum.affine, matmul(net, node, left, right), alpha, np.asarray(addends, object)
    )


def decimal_sums(net: Translation, node: Node, x: Array, *numbers: Array) -> Array:
    """The numbers are weights and biases: their leading digits, and then the rest."""
    if len(numbers) == 2:  # Version 0.2.0 wrote them whole.
        return gemm(net, node, x, *numbers)
    leading, rest = gemm(net, node, x, *numbers[:2]), gemm(net, node, x, *numbers[2:])
    return elementwise(node, lambda *both: combination(both, [1, 1]), leading, rest)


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


def convolve(
    net: Translation, node: Node, image: Array, kernels: Array, bias: Array | None = None
) -> Array:
    groups = node.attributes.get("group", 1)
    if image.shape[1] != groups * kernels.shape[1] or len(kernels) % groups:
        raise node.error(f"has weights of shape {kernels.shape} for an image of {image.shape}.")
    if tuple(node.attributes.get("kernel_shape", kernels.shape[2:])) != kernels.shape[2:]:
        raise node.error(f"has a kernel_shape that its weights, of {kernels.shape}, do not have.")
    places, _ = _windows(node, image.shape[2:], kernels.shape[2:])
    planes = _sums(net, node, image).reshape(len(image), groups, kernels.shape[1], -1)
    zeros = np.broadcast_to(tensor([Sum()], ()), (*planes.shape[:3], 1))
    planes = np.concatenate([planes, zeros], axis=3)
    results = []
    for group, weights in enumerate(kernels.reshape(groups, len(kernels) // groups, -1)):
        rows = planes[:, group][:, :, places].swapaxes(1, 2).reshape(-1, weights.shape[1])
        results.append(_products(net, node, rows, weights).reshape(len(image), len(places), -1))
    sums = np.concatenate(results, axis=2).swapaxes(1, 2).reshape(node.shape)
    return sums if bias is None else add(net, node, sums, bias.reshape(-1, *[1] * (image.ndim - 2)))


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
    chosen = given.get("axes", []) if axes is None else finite(node, axes).tolist()
    if node.proto.op_type.startswith("Global"):
        chosen = range(2, image.ndim)
    elif not chosen and not given.get("noop_with_empty_axes"):
        chosen = range(image.ndim)
    rows = np.moveaxis(image, chosen, range(-len(chosen), 0)).reshape(prod(node.shape), -1)
    return [(row, len(row)) for row in rows.tolist()]


def average(net: Translation, node: Node, image: Array, axes: Array | None = None) -> Array:
    total = node.proto.op_type == "ReduceSum"
    if node.dtype.kind in "iu" and not total:
        raise node.error("rounds its average to a whole number.")
    results = []
    for values, count in _pools(node, image, axes):
        sums = list(map(net.sum, values))
        net.spend(sum(len(each.sources) for each in sums))
        results.append(combination(sums, [Fraction(1, 1 if total else count)] * len(sums)))
    return tensor(results, node.shape)


def maximum(net: Translation, node: Node, image: Array, axes: Array | None = None) -> Array:
    def largest(index: int, values: list[Value]) -> Value:
        steps = [value for value in values if isinstance(value, StepFunction)]
        if len(levels := {step.levels for step in steps}) == 1:
            low, high = levels.pop()
            others = [value.rational() for value in values if isinstance(value, Sum)]
            if all(not other.sources and other.offset <= low for other in others):  # Padding.
                bits = tuple(dict.fromkeys(map(net.signal, steps)))
                return StepFunction(
                    Comparison(Sum(bits, (1,) * len(bits)), node, index), low, low, high
                )
        sums = list(map(net.sum, values))
        clips = [curve for each in sums if each.plain and (curve := net.curve_in(each))]
        ends = {clip.ends for clip in clips}
        # The largest of some clipped values stays within their ends.
        shared = ends.pop() if len(clips) == len(sums) and len(ends) == 1 else (None, None)
        return net.curve(Curve(node, sums, shared))

    pools = enumerate(_pools(node, image, axes))
    return tensor((largest(index, values) for index, (values, _) in pools), node.shape)
