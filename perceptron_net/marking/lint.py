"""Pointing out units and inputs that do nothing, or nothing new."""

from collections.abc import Iterator
from dataclasses import replace
from math import gcd

from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import Circuit, Port, Unit
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.wiring import cone
from perceptron_net.errors import Location, quoted
from perceptron_net.simulation.evaluation import output_bits
from perceptron_net.simulation.listing import all_rows
from perceptron_net.simulation.packing import pack
from perceptron_net.simulation.sweeps import count

_SWEPT_INPUTS, _SWEPT_UNITS = 16, 20_000
_TABULATED = 1 << 24  # Units times rows.


def remarks(circuit: Circuit) -> Iterator[tuple[str, Location | None]]:
    """What looks like a slip without being an error, and where."""
    used = cone(circuit, circuit.output_signals)
    for port in circuit.inputs:
        if used.isdisjoint(port.signals):
            yield f"input {quoted(port.name)} is unused: no output depends on it.", circuit.location
    yield from _unused_delays(circuit, used)
    # A part may well have a spare output, or an input tied to a constant.
    in_parts = {signal for instance in circuit.instances for signal in instance.units}
    for instance in circuit.instances:
        if (inside := instance.state + instance.units) and used.isdisjoint(inside):
            message = f"part {quoted(instance.name)} is unused: no output depends on it."
            yield message, circuit.location
    step = step_of(circuit)
    constants, duplicates = constant_units(step), duplicate_units(step)
    # Under `update` a unit shows its start first, so it may be a pulse, or differ from its twin.
    starts = {delay.source: bool(delay.start) for delay in circuit.delays if delay.of_unit}
    constants = {s: high for s, high in constants.items() if starts.get(s, high) == high}
    duplicates = {s: first for s, first in duplicates.items() if s not in starts}
    originals: dict[int, Unit] = {}  # The first of each kind outside the parts.
    for signal, unit in enumerate(circuit.units, circuit.first_unit):
        if signal in in_parts:
            continue
        if signal not in used:
            yield f"unit {quoted(unit.name)} is unused: no output depends on it.", unit.location
        if signal in constants and unit.sources:
            fires = "always" if constants[signal] else "never"
            yield f"unit {quoted(unit.name)} is constant: it {fires} fires.", unit.location
        original = originals.setdefault(duplicates.get(signal, signal), unit)
        if original is not unit and signal not in constants:
            first = quoted(original.name)
            yield f"unit {quoted(unit.name)} duplicates {first}: they always agree.", unit.location


def _unused_delays(circuit: Circuit, used: set[int]) -> Iterator[tuple[str, Location | None]]:
    in_parts = {signal for instance in circuit.instances for signal in instance.state}
    for port in state_ports(circuit):
        delay = circuit.delays[port.signals[0] - circuit.first_state]
        if not delay.of_unit and used.isdisjoint(port.signals) and port.signals[0] not in in_parts:
            yield f"delay {quoted(port.name)} is unused: no output depends on it.", delay.location


def duplicate_units(circuit: Circuit) -> dict[int, int]:
    """For each unit that equals an earlier one, the first such, both by signal.

    All are found in a small circuit, and otherwise those with the same wires and exact form.
    """
    signals, inputs = range(circuit.first_unit, len(circuit.names)), len(circuit.input_names)
    first: dict[object, int] = {}
    same = list(range(len(circuit.names)))
    if inputs <= _SWEPT_INPUTS and 0 < len(signals) << inputs <= _TABULATED and not circuit.reals:
        every = replace(circuit, outputs=(Port("unit", tuple(signals)),))
        tables = pack(output_bits(every, all_rows(inputs)))
        for signal, table in zip(signals, tables, strict=True):
            same[signal] = first.setdefault(table.tobytes(), signal)
    else:
        for signal, unit in zip(signals, exact_form(circuit), strict=True):
            factor = gcd(*unit.weights, unit.threshold) or 1  # Over 1 only with real inputs.
            weights = [weight // factor for weight in unit.weights]
            wires = sorted(zip(map(same.__getitem__, unit.sources), weights, strict=True))
            same[signal] = first.setdefault((unit.threshold // factor, unit.strict, *wires), signal)
    return {signal: same[signal] for signal in signals if same[signal] != signal}


def constant_units(circuit: Circuit) -> dict[int, bool]:
    """Units that never change, by signal: all in a small circuit, else those plain from weights."""
    signals = range(circuit.first_unit, len(circuit.names))
    small = len(circuit.input_names) <= _SWEPT_INPUTS and 0 < len(signals) <= _SWEPT_UNITS
    if small and not circuit.reals:
        found = count(replace(circuit, outputs=(Port("unit", tuple(signals)),)))
        ones = zip(signals, found.ones.values(), strict=True)
        return {signal: high > 0 for signal, high in ones if high in (0, found.rows)}
    constants: dict[int, bool] = {}
    for signal, unit in zip(signals, exact_form(circuit), strict=True):
        if circuit.reals.isdisjoint(unit.sources):
            wires = list(zip(unit.sources, unit.weights, strict=True))
            least = sum(weight * constants.get(source, weight < 0) for source, weight in wires)
            most = sum(weight * constants.get(source, weight > 0) for source, weight in wires)
            if not least < unit.threshold <= most:
                constants[signal] = least >= unit.threshold
    return constants
