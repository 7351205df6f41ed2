"""Random rows for a reference with real inputs, spread over the place where its units switch."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array

_REACH = 3  # The box reaches this many times as far as the farthest boundary is from its centre.
_DIGITS = 3
_LARGEST = 10**100  # Floats must hold the box.


def random_points(circuit: Circuit, held: Mapping[int, Number], count: int) -> Array:
    """(count, inputs) floats with few digits, and 0 or 1 for bits. The held columns are random."""
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 2, (count, len(circuit.input_names))).astype(np.float64)
    free = sorted(signal for signal in circuit.reals if signal - FIRST_INPUT not in held)
    for signal, centre, reach in zip(free, *_box(step_of(circuit), free, held), strict=True):
        places = _DIGITS - int(np.ceil(np.log10(reach)))
        rows[:, signal - FIRST_INPUT] = (centre + reach * rng.uniform(-1, 1, count)).round(places)
    return rows


def _box(circuit: Circuit, free: list[int], held: Mapping[int, Number]) -> tuple[Array, Array]:
    """The centre and the reach for each `free` input. The centre is nearest to all boundaries."""
    planes, offsets = [], []
    for unit in exact_form(circuit):
        weights = dict(zip(unit.sources, unit.weights, strict=True))
        if any(plane := [weights.pop(signal, 0) for signal in free]):
            size = max(map(abs, plane))
            fixed = sum(weights.pop(n + FIRST_INPUT, 0) * value for n, value in held.items())
            for sign in (-1, 1):  # Its bits move a boundary between two extremes.
                moved = sum(weight for weight in weights.values() if weight * sign > 0)
                offset = Fraction(unit.threshold - fixed - moved, size)
                planes.append([weight / size for weight in plane])
                offsets.append(
                    float(min(abs(offset), Fraction(_LARGEST))) * (1 if offset > 0 else -1)
                )
    if not planes:
        return np.zeros(len(free)), np.ones(len(free))
    # Inputs may be in very different units, which the sizes of their weights show.
    scales = np.abs(planes).max(axis=0)
    scales[scales < 1 / _LARGEST] = 1
    lengths = np.linalg.norm(normals := planes / scales, axis=1)
    normals, distances = normals / lengths[:, None], offsets / lengths
    centre = np.linalg.lstsq(normals, distances)[0]
    farthest, away = np.abs(normals @ centre - distances).max(), np.abs(centre).max()
    meet_in_a_point = farthest <= away * np.finfo(float).eps ** 0.5
    return centre / scales, (away or 1 if meet_in_a_point else _REACH * farthest) / scales


def balanced(outputs: Array, count: int) -> Array:
    """The indices of `count` rows, shared as evenly as can be among the values of the outputs."""
    _, groups = np.unique(outputs, axis=0, return_inverse=True)
    order = np.argsort(groups, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[np.argsort(ranks, kind="stable")[:count]])
