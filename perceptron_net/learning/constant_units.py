"""Removing the units that give one answer on every training row.

Backpropagation makes them: a spare unit drifts off the data to serve as a bias, where it has no
gradient to bring it back. Shrinking a circuit, or breaking up its units, can make more. No row
says where such a unit's line belongs, so beyond that line the circuit's answer would be arbitrary.
"""

from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit, Port, Unit
from perceptron_net.circuit.wiring import renumbered
from perceptron_net.numeric.exact import simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation.evaluation import output_bits

_ROWS_AT_ONCE = 2048


def without_constant_units(circuit: Circuit, rows: Array) -> Circuit:
    """The same answers on these rows. A constant output keeps its unit, with no inputs."""
    if not (constants := _constants(circuit, rows)):
        return circuit
    needed, kept = set(circuit.output_signals), {}
    for signal, unit in reversed(list(enumerate(circuit.units, circuit.first_unit))):
        if signal in constants and signal in needed:
            kept[signal] = replace(
                unit, sources=(), weights=(), bias=1 if constants[signal] > 0 else -1
            )
        elif signal in needed:
            kept[signal] = _folded(unit, constants)
            needed.update(kept[signal].sources)
    moved = list(range(len(circuit.names)))
    for new, old in enumerate(reversed(kept), circuit.first_unit):
        moved[old] = new
    outputs = [replace(p, signals=tuple(moved[s] for s in p.signals)) for p in circuit.outputs]
    units = renumbered(reversed(kept.values()), moved)
    return replace(circuit, units=tuple(units), outputs=tuple(outputs))


def _constants(circuit: Circuit, rows: Array) -> dict[int, int]:
    """The signal of each constant unit, and the value that its readers get."""
    signals = np.arange(circuit.first_unit, len(circuit.names))
    if not len(signals):
        return {}
    shown = replace(circuit, outputs=(Port("", tuple(signals.tolist())),))
    high, low = np.zeros((2, len(signals)), bool)
    for piece in ranges(len(rows), _ROWS_AT_ONCE):
        if not (high & low).all():
            bits = output_bits(shown, rows[piece.start : piece.stop])
            high, low = high | bits.any(axis=0), low | ~bits.all(axis=0)
    same = high != low
    values = np.where(high, 1, -1 if circuit.bipolar else 0)
    return dict(zip(signals[same].tolist(), values[same].tolist(), strict=True))


def _folded(unit: Unit, constants: dict[int, int]) -> Unit:
    """The unit with its constant inputs moved into its bias."""
    wires = list(zip(unit.sources, unit.weights, strict=True))
    bias = unit.bias + sum(weight * constants.get(source, 0) for source, weight in wires)
    sources, weights = zip(*(wire for wire in wires if wire[0] not in constants), strict=True)
    return replace(unit, sources=sources, weights=weights, bias=simplest(bias))
