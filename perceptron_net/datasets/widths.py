"""A circuit whose real inputs have become whole numbers of so many bits."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice
from typing import Any

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Expectation, Port, Unit, bit_names
from perceptron_net.circuit.transforms import flatten
from perceptron_net.datasets.circuits import stored_schema
from perceptron_net.datasets.scores import stored_votes
from perceptron_net.datasets.storage import input_fields
from perceptron_net.datasets.words import unread_inputs
from perceptron_net.errors import OptionError, listed, option, quoted, suggestion
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.options import whole_option


def with_widths(circuit: Circuit, widths: Mapping[str, int]) -> Circuit:
    """The flat circuit with a bus for each of these inputs. Every sum is as it was.

    The other real inputs go if no unit reads any of them, so that only bits are left.
    """
    _check(circuit, widths)
    widths = {name: int(width) for name, width in widths.items()}
    others = {port.name for port in circuit.inputs if port.real} - widths.keys()
    dropped = others if widths and others <= unread_inputs(circuit) else set()
    result = _with_buses(circuit, widths, dropped)
    if not (circuit.encoding and (schema := stored_schema(circuit))):
        return result
    inputs = (
        replace(x, width=widths[x.name], bipolar=circuit.bipolar) if x.name in widths else x
        for x in schema.inputs
        if x.name not in dropped
    )
    encoding = {**circuit.encoding, "inputs": list(map(input_fields, inputs))}
    if stored_votes(circuit):
        encoding["scores"] = [_on_buses(vote, widths) for vote in encoding["scores"]]
    return replace(result, encoding=encoding)


def _on_buses(vote: Mapping[str, Any], widths: Mapping[str, int]) -> dict[str, Any]:
    """A stored vote, which reads the bits of each number that has become a bus."""
    bits = [bit_names(name, widths.get(name, 1)) for name in vote["reads"]]
    weights = [
        [
            simplest(to_number(weight) * (1 << place))
            for weight, names in zip(row, bits, strict=True)
            for place in range(len(names))
        ]
        for row in vote["weights"]
    ]
    return {**vote, "reads": [name for names in bits for name in names], "weights": weights}


def _check(circuit: Circuit, widths: Mapping[str, int]) -> None:
    if not isinstance(widths, Mapping):
        raise OptionError(f"{option('width')} gives each input its bits, such as {{'age': 7}}.")
    reals = [port.name for port in circuit.inputs if port.real]
    for name, width in widths.items():
        if name not in reals:
            known = f" The real inputs are {listed(reals)}." if reals else " There are none."
            raise OptionError(
                f"{option('width')} names {quoted(name)}, which is not a real input."
                f"{suggestion(str(name), reals) or known}"
            )
        limits.require(whole_option("width", width, 1), limits.BUS_WIDTH, f"bits in {quoted(name)}")


def _with_buses(circuit: Circuit, widths: Mapping[str, int], dropped: set[str]) -> Circuit:
    circuit, numbers = flatten(circuit), count(FIRST_INPUT)
    inputs, buses, moved = [], {}, list(range(FIRST_INPUT))
    for port in circuit.inputs:
        if port.name in dropped:
            buses[port.signals[0]] = Port(port.name, ())  # Its wires, all of weight 0, go too.
            moved.append(0)
            continue
        signals = tuple(islice(numbers, widths.get(port.name, port.width)))
        inputs.append(replace(port, signals=signals))
        moved += signals[: port.width]
        if port.name in widths:
            inputs[-1] = buses[port.signals[0]] = Port(port.name, signals)
    moved += islice(numbers, len(circuit.names) - len(moved))
    new_names = {name for bus in buses.values() if bus.width > 1 for name in bus.bit_names}
    if clashes := new_names.intersection((*circuit.names, *circuit.output_names)):
        raise OptionError(
            f"{option('width')} needs the name {quoted(min(clashes))}, which is taken."
        )

    def widened(unit: Unit) -> Unit:
        sources: list[int] = []
        weights: list[Number] = []
        bias = unit.bias
        for source, weight in zip(unit.sources, unit.weights, strict=True):
            if source not in buses:
                sources.append(moved[source])
                weights.append(weight)
                continue
            share = Fraction(weight, 2 if unit.bipolar else 1)  # A bit is (sign + 1) / 2.
            sources += buses[source].signals
            weights += (simplest(share * (1 << place)) for place in range(buses[source].width))
            if unit.bipolar:
                bias += share * ((1 << buses[source].width) - 1)
        return replace(unit, sources=tuple(sources), weights=tuple(weights), bias=simplest(bias))

    def fits(row: Expectation) -> bool:
        # In a ±1 circuit, a bus of one bit is a sign.
        return not dropped and all(
            isinstance(value := row.inputs[name], int)
            and (circuit.bipolar and width == 1) <= value < 1 << width
            for name, width in widths.items()
        )

    return replace(
        circuit,
        inputs=tuple(inputs),
        outputs=tuple(
            replace(port, signals=tuple(moved[s] for s in port.signals)) for port in circuit.outputs
        ),
        units=tuple(map(widened, circuit.units)),
        expect=tuple(filter(fits, circuit.expect)),
        delays=tuple(replace(delay, source=moved[delay.source]) for delay in circuit.delays),
        sequences=tuple(run for run in circuit.sequences if all(map(fits, run.steps))),
    )
