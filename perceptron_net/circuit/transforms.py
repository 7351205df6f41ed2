"""Changes to how a circuit is written that keep what it computes."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from perceptron_net.circuit.exact_form import integer_sum
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, Circuit, Instance, Unit
from perceptron_net.circuit.names import unused_name
from perceptron_net.circuit.state import without_update
from perceptron_net.circuit.ties import can_tie, sums_around
from perceptron_net.circuit.wiring import renumbered
from perceptron_net.numeric.exact import Number, common_denominator, simplest


def merge_wires(circuit: Circuit) -> Circuit:
    """Replace parallel wires by one wire with the sum of their weights."""
    return with_units(circuit, [_merged(unit) for unit in circuit.units])


def centre_thresholds(circuit: Circuit) -> Circuit:
    """Move each threshold to the middle of the gap between the sums on either side of it.

    A unit that reads a real input has no gap, and stays as it is. So does one that keeps its ties.
    """
    on_bits = circuit.reals.isdisjoint
    return with_units(circuit, [_centred(u) if on_bits(u.sources) else u for u in circuit.units])


def flatten(circuit: Circuit) -> Circuit:
    """Open every part, leaving plain units."""
    return _with_parts(circuit, circuit.units, ())


def with_explicit_delays(circuit: Circuit) -> Circuit:
    """The flat circuit with no `update` and no `keep`, but only units and delays."""
    return flatten(without_update(circuit))


def constants_as_units(circuit: Circuit) -> Circuit:
    """The flat circuit with a unit of no inputs standing for each constant that it uses."""
    flat = with_explicit_delays(circuit)
    used = {source for unit in flat.units for source in unit.sources}
    used.update(flat.output_signals, flat.next_signals)
    constants = sorted(used.intersection(range(FIRST_INPUT)))
    first = flat.first_unit
    taken = {*flat.names, *flat.output_names, *(port.name for port in flat.inputs)}
    moved = [s if s < first else s + len(constants) for s in range(len(flat.names))]
    units = []
    for signal, constant in enumerate(constants, first):
        moved[constant] = signal
        name, bias = ("high", 1) if constant == HIGH else ("low", -1)
        units.append(Unit(unused_name(name, taken), (), (), bias, flat.tie_high, flat.bipolar))
    units += renumbered(flat.units, moved)
    outputs = [replace(p, signals=tuple(moved[s] for s in p.signals)) for p in flat.outputs]
    delays = [replace(delay, source=moved[delay.source]) for delay in flat.delays]
    return replace(flat, units=tuple(units), outputs=tuple(outputs), delays=tuple(delays))


def with_units(circuit: Circuit, units: Sequence[Unit]) -> Circuit:
    """The circuit with its units replaced one for one. A part in which one changed is opened."""
    first = circuit.first_unit
    intact = [
        instance
        for instance in circuit.instances
        if all(units[s - first] is circuit.units[s - first] for s in instance.units)
    ]
    return _with_parts(circuit, units, intact)


def _with_parts(circuit: Circuit, units: Sequence[Unit], instances: Sequence[Instance]) -> Circuit:
    inside = {signal for instance in instances for signal in instance.units}
    if circuit.update:
        timed = {delay.source for delay in circuit.delays if delay.of_unit}
        if len(inside | timed) < len(units):  # `update` cannot say that a unit takes no step.
            return with_explicit_delays(replace(circuit, units=tuple(units)))
    # A unit whose part is opened is converted to the outer circuit's 0/1 or ±1 signals.
    units = [
        unit if unit.bipolar == circuit.bipolar or signal in inside else _converted(unit, circuit)
        for signal, unit in enumerate(units, circuit.first_unit)
    ]
    return replace(circuit, units=tuple(units), instances=tuple(instances))


def _merged(unit: Unit) -> Unit:
    if len(set(unit.sources)) == len(unit.sources):
        return unit
    merged: dict[int, Number] = {}
    for source, weight in zip(unit.sources, unit.weights, strict=True):
        merged[source] = simplest(merged.get(source, 0) + weight)
    return replace(unit, sources=tuple(merged), weights=tuple(merged.values()), gate=None)


def _centred(unit: Unit) -> Unit:
    if unit.keeps and can_tie(unit):
        return unit
    merged, bias = integer_sum(unit)
    low, high = sums_around(merged.values(), -bias if unit.tie_high else 1 - bias)
    if low is not None and high is not None:
        shift = -bias - Fraction(low + high, 2)
    else:  # A constant unit has no gap. Its bias moves only if a sum can be exactly 0.
        shift = Fraction((high == -bias) - (low == -bias), 2)
    factor = common_denominator([*unit.weights, unit.bias])
    return replace(unit, bias=simplest(unit.bias + shift / factor), gate=None) if shift else unit


def _converted(unit: Unit, circuit: Circuit) -> Unit:
    """The same sum over the other kind of signal, where ±1 = 2·bit − 1."""
    weights, bias = [], unit.bias
    for source, weight in zip(unit.sources, unit.weights, strict=True):
        if source in circuit.reals:
            weights.append(weight)
        elif unit.bipolar:
            weights.append(simplest(2 * weight))
            bias -= weight
        else:
            weights.append(simplest(Fraction(weight, 2)))
            bias += weights[-1]
    return replace(unit, weights=tuple(weights), bias=simplest(bias), bipolar=circuit.bipolar)
