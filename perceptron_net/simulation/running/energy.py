"""Hopfield's energy of a net with symmetric weights: E = −xᵀWx/2 − xᵀ(bias + the inputs' part)."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_clocked_circuit
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array


@dataclass(frozen=True, eq=False)
class Energy:
    """E = −Σ x·(weights · sources + bias) / `scale`, over the state bits x, in whole numbers."""

    circuit: Circuit
    terms: list[tuple[Array, Array, int]]
    scale: int

    def of(self, inputs: Array, state: Array) -> Array:
        """The exact energy of each row, from (n, input bits) and (n, state bits)."""
        circuit = self.circuit
        if circuit.reals:
            inputs = np.vectorize(to_number, otypes=[object])(inputs)
        constants = np.broadcast_to(np.arange(FIRST_INPUT), (len(state), FIRST_INPUT))
        values = np.vstack([constants.T, inputs.T, state.T])
        if circuit.units[0].bipolar:
            bits = [signal for signal in range(len(values)) if signal not in circuit.reals]
            values[bits] = 2 * values[bits] - 1
        total: Array = np.zeros(len(state), np.int64)
        for own, (sources, weights, bias) in enumerate(self.terms, circuit.first_state):
            total = total - values[own] * (
                weights @ values[sources] + np.array([bias], weights.dtype)
            )
        distinct, inverse = np.unique(total, return_inverse=True)
        exact = [simplest(Fraction(each, self.scale)) for each in distinct.tolist()]
        return np.array(exact, object)[inverse]


@per_clocked_circuit
def energy_of(circuit: Circuit) -> Energy | None:
    """None, unless all the state is units that weigh one another symmetrically.

    Gates have no energy, though two that make a latch happen to be symmetric.
    """
    units, first = circuit.units, circuit.first_state
    if not (circuit.update and len(units) == len(circuit.delays)):
        return None
    if any(unit.gate or unit.bipolar != units[0].bipolar for unit in units):
        return None
    state_of = {source: signal for signal, source in enumerate(circuit.next_signals, first)}
    rows: list[dict[int, Number]] = []
    for source in circuit.next_signals:
        unit = units[source - circuit.first_unit]
        rows.append(defaultdict(int))
        for signal, weight in zip(unit.sources, unit.weights, strict=True):
            rows[-1][state_of.get(signal, signal)] += weight
    coupled = False
    for own, row in enumerate(rows, first):
        for other, weight in row.items():
            if other >= first and other != own and weight:
                if rows[other - first].get(own) != weight:
                    return None
                coupled = True
    biases = [units[source - circuit.first_unit].bias for source in circuit.next_signals]
    return _in_whole_numbers(circuit, rows, biases) if coupled else None


def _in_whole_numbers(
    circuit: Circuit, rows: list[dict[int, Number]], biases: list[Number]
) -> Energy:
    scale = common_denominator([*biases, *(weight for row in rows for weight in row.values())])
    # Both units of a pair count the weight between them, so all else counts twice to match.
    weights = [
        [
            w if s >= circuit.first_state else 2 * w
            for s, w in zip(row, scaled([*row.values()], scale), strict=True)
        ]
        for row in rows
    ]
    offsets = scaled(biases, 2 * scale)
    largest = sum(sum(map(abs, each)) for each in (*weights, offsets))
    dtype = np.int64 if largest <= np.iinfo(np.int64).max else object
    terms = [
        (np.array([*row], np.intp), np.array(each, dtype), offset)
        for row, each, offset in zip(rows, weights, offsets, strict=True)
    ]
    return Energy(circuit, terms, 2 * scale)
