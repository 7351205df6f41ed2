"""The page that runs a circuit: its diagrams, and the numbers that its scripts work on."""

from collections.abc import Sequence
from dataclasses import replace

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Tie
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.transforms import flatten
from perceptron_net.drawing.diagrams.conventions import signal_mark
from perceptron_net.drawing.diagrams.diagram import Diagram
from perceptron_net.drawing.diagrams.sketch import how_to_draw_less
from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.page.assembly import assemble
from perceptron_net.drawing.page.data_words import Column, columns, plane_of
from perceptron_net.drawing.page.drawings import drawings
from perceptron_net.errors import OptionError, option
from perceptron_net.formats import yaml_writer
from perceptron_net.numeric.exact import Number, format_number


def circuit_page(diagram: Diagram) -> str:
    """A page that runs the whole circuit, and shows and edits what the diagram holds."""
    circuit, style = diagram.figure.circuit, diagram.figure.style
    if any(node.id == "out" for node in diagram.single_wires.nodes):
        raise OptionError(
            "a page lights single wires, which a summary has none of. "
            f"Write the summary as .svg, or choose units with {option('cone', 'SIGNAL')}."
        )
    size = max(circuit.wires, len(circuit.names))
    fix = f"Write a picture, such as .svg. {how_to_draw_less()}"
    limits.require(size, limits.PAGE_WIRES, "wires for a page", circuit.location, fix)
    start: Sequence[Number] = [*[0] * len(circuit.input_names), *circuit.start]
    if style.row is not None:
        start = style.row[0][FIRST_INPUT : circuit.first_unit]
    thresholds = style.thresholds or {unit.as_threshold for unit in circuit.units} == {True}
    inputs, outputs = columns(circuit)
    labels = {
        column.port.signals[0]: max(column.words, key=len)
        for column in outputs
        if column.words and len(column.port.signals) == 1
    }
    states = enumerate(circuit.delays, circuit.first_state)
    held = {delay.source: signal for signal, delay in states if delay.of_unit}
    data = {
        "name": circuit.name,
        "font": style.font,
        "bipolar": circuit.bipolar,
        "thresholds": thresholds,
        "mostDigits": limits.DIGITS,
        "names": circuit.names,
        "labels": [short_name(name) for name in circuit.names],
        "inputs": [*map(_port, circuit.inputs)],
        "outputs": [*map(_port, circuit.outputs)],
        "state": [*map(_port, state_ports(circuit))],
        "next": circuit.next_signals,
        "update": circuit.update,
        "unknownStarts": [*map(short_name, circuit.unknown_starts)],
        "columns": {"inputs": [*map(_column, inputs)], "outputs": [*map(_column, outputs)]},
        "start": [format_number(value) for value in start],
        "startChosen": style.row is not None,
        "units": [
            {
                "sources": unit.sources,
                "weights": [format_number(weight) for weight in unit.weights],
                "bias": format_number(unit.bias),
                "asThreshold": unit.as_threshold,
                "tieHigh": unit.tie_high,
                "held": held.get(signal),
                "keeps": unit.keeps,
                "bipolar": unit.bipolar,
                "note": signal_mark(unit, circuit),
            }
            for signal, unit in enumerate(circuit.units, circuit.first_unit)
        ],
        "plane": plane_of(circuit, diagram.rows),
        "drawings": drawings(diagram, replace(style, thresholds=thresholds), labels),
        **_file_form(circuit),
    }
    return assemble("circuit", circuit.name, circuit.description, data)


def _port(port: Port) -> dict[str, object]:
    return {
        "name": port.name,
        "label": short_name(port.name),
        "bits": [short_name(name) for name in port.bit_names],
        "signals": port.signals,
        "real": port.real,
    }


def _column(column: Column) -> dict[str, object]:
    return _port(column.port) | {"words": column.words or None}


def _file_form(circuit: Circuit) -> dict[str, object]:
    """The flat circuit's file, cut at each unit's weights and then its bias or threshold.

    The page fills in the numbers, and so needs no YAML writer of its own. Where opening the parts
    spells out `update`, a unit that keeps its value has one more wire.
    """
    # An edit may bring a tie, and may make the description and the expected rows untrue.
    rule: Tie = "high" if circuit.tie_high else "low"
    flat = replace(flatten(circuit), on_tie=rule, description="", expect=(), sequences=())

    def written(blank: int) -> str:
        units = tuple(
            replace(
                unit,
                weights=(blank,) * len(unit.weights),
                bias=-blank if unit.as_threshold else blank,
                gate=None,
            )
            for unit in flat.units
        )
        return yaml_writer.write(replace(flat, units=units))

    plain, blank = written(0), 987_654_321
    while str(blank) in plain:
        blank += 1
    return {"form": written(blank).split(str(blank)), "keepsByWire": flat.update is None}
