"""How close each unit comes to its threshold, on the rows that a circuit is tried on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from perceptron_net.circuit.model import Circuit, Port, Unit
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import output_bits


@dataclass(frozen=True, eq=False)
class Exposure:
    """One unit, on each different input that the rows give it.

    `terms` has a row for each such input: every weight times its signal, then the bias. `sums`
    are those rows added up exactly. Both are floats, on one scale.
    """

    margin: Number
    gap: Number
    weights: Array  # The weights and then the bias, on that same scale.
    terms: Array
    sums: Array
    ratios: Array  # Each sum's size, as a share of the sizes of its terms.


def signal_values(circuit: Circuit, rows: Array) -> Array:
    """(signals, n) bits for (n, inputs) rows."""
    every = replace(circuit, outputs=(Port("signal", tuple(range(len(circuit.names)))),))
    return np.ascontiguousarray(output_bits(every, rows).T)


def exposures(circuit: Circuit, values: Array) -> Iterator[Exposure]:
    known: dict[object, Exposure] = {}  # Netlists repeat a few gates, on the same few inputs.
    for unit in circuit.units:
        seen = _distinct(values[list(unit.sources)])
        key = (unit.weights, unit.bias, unit.bipolar, seen.tobytes())
        if key not in known:
            known[key] = _exposure(unit, seen)
        yield known[key]


def _distinct(bits: Array) -> Array:
    """The different columns of (fan-in, n) bits, as rows."""
    if len(bits) > 16:
        return np.asarray(np.unique(bits.T, axis=0))
    places = np.arange(len(bits))
    codes = np.flatnonzero(np.bincount((1 << places) @ bits))
    return np.asarray(codes[:, None] >> places & 1, np.uint8)


def _exposure(unit: Unit, seen: Array) -> Exposure:
    factor = common_denominator([*unit.weights, unit.bias])
    whole = scaled([*unit.weights, unit.bias], factor)
    reach = max(sum(map(abs, whole)), 1)
    exact = np.array(whole, np.int64 if reach < 1 << 53 else object)
    signals = np.column_stack([seen, np.ones(len(seen))]).astype(np.int8)
    if unit.bipolar:
        signals = 2 * signals - 1
    sums, sizes = signals @ exact, np.maximum(np.abs(signals) @ np.abs(exact), 1)
    ratios = (np.abs(sums) / sizes).astype(float)
    closest = ratios <= ratios.min() * (1 + 1e-9)
    pairs = set(zip(sums[closest].tolist(), sizes[closest].tolist(), strict=True))
    scale = 1 << reach.bit_length()  # A power of two keeps whole numbers exact.
    weights = np.array([weight / scale for weight in whole])
    return Exposure(
        margin=simplest(min(Fraction(abs(total), size) for total, size in pairs)),
        gap=simplest(Fraction(int(np.abs(sums).min()), factor)),
        weights=weights,
        terms=signals * weights,
        sums=np.array([total / scale for total in sums.tolist()]),
        ratios=ratios,
    )
