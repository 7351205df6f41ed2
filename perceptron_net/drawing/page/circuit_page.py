"""The page that runs a circuit: its diagrams, and the numbers that its scripts work on."""

from dataclasses import replace

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Tie
from perceptron_net.circuit.transforms import flatten
from perceptron_net.drawing.diagrams.conventions import unusual
from perceptron_net.drawing.diagrams.figure import Figure, Style
from perceptron_net.drawing.diagrams.renderer import layout_work, render_svgs
from perceptron_net.drawing.diagrams.selection import select
from perceptron_net.drawing.diagrams.sketch import (
    MOST_UNITS_OPENED,
    Node,
    Parts,
    Sketch,
    how_to_draw_less,
    sketch_units,
)
from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.page.assembly import assemble
from perceptron_net.errors import LimitError, OptionError, option
from perceptron_net.formats import yaml_writer
from perceptron_net.numeric.exact import format_number
from perceptron_net.simulation.definition import run_row


def circuit_page(circuit: Circuit, sketch: Sketch, style: Style) -> str:
    """A page that runs the whole circuit, and shows and edits what the sketch holds."""
    if any(node.notes for node in sketch.nodes):
        raise OptionError(
            "a page lights single wires, which a summary has none of. "
            f"Write the summary as .svg, or choose units with {option('cone', 'SIGNAL')}."
        )
    size = max(circuit.wires, len(circuit.names))
    fix = f"Write a picture, such as .svg. {how_to_draw_less()}"
    limits.require(size, limits.PAGE_WIRES, "wires for a page", circuit.location, fix)
    style = _lit(style, circuit) if style.row is None else style
    assert style.row is not None
    start = style.row[0][FIRST_INPUT : circuit.first_unit]
    thresholds = style.thresholds or {unit.as_threshold for unit in circuit.units} == {True}
    style = replace(style, thresholds=thresholds, shorthand=False, live=True)
    figures = _with_parts(Figure(circuit, sketch, style))
    numbers = {figure.circuit: number for number, figure in enumerate(figures)}
    data = {
        "name": circuit.name,
        "bipolar": circuit.bipolar,
        "thresholds": thresholds,
        "mostDigits": limits.DIGITS,
        "names": circuit.names,
        "labels": [short_name(name) for name in circuit.names],
        "inputs": [_port(port) for port in circuit.inputs],
        "outputs": [_port(port) for port in circuit.outputs],
        "start": [format_number(value) for value in start],
        "units": [
            {
                "sources": unit.sources,
                "weights": [format_number(weight) for weight in unit.weights],
                "bias": format_number(unit.bias),
                "asThreshold": unit.as_threshold,
                "tieHigh": unit.tie_high,
                "bipolar": unit.bipolar,
                "note": unusual(unit, circuit),
            }
            for unit in circuit.units
        ],
        "drawings": [_drawing(figure, numbers) for figure in figures],
        "form": _file_form(circuit),
    }
    first, *others = render_svgs(figures)
    parts = "\n".join(f"<template>{svg}</template>" for svg in others)
    return assemble("circuit", circuit.name, circuit.description, data, picture=first, parts=parts)


def _lit(style: Style, circuit: Circuit) -> Style:
    return replace(style, row=run_row(circuit, [0] * len(circuit.input_names)))


def _with_parts(whole: Figure) -> list[Figure]:
    """The figure, then one for each kind of part that it leads to, outermost first.

    The parts together get the limits of one layout. One that does not fit has no figure.
    """
    figures, seen = [whole], set()
    room = [limit for _, limit, _ in layout_work(whole)]
    for outer in figures:
        for part in (node.part for node in outer.sketch.nodes):
            if part is None or part in seen:
                continue
            seen.add(part)
            parts: Parts = "open" if len(part.units) <= MOST_UNITS_OPENED else "boxes"
            try:
                sketch = sketch_units(part, select(part, (), None), parts)
            except LimitError:
                continue
            figure = Figure(part, sketch, _lit(whole.style, part))
            left = [free - work[0] for free, work in zip(room, layout_work(figure), strict=True)]
            if min(left) >= 0:
                figures.append(figure)
                room = left
    return figures


def _port(port: Port) -> dict[str, object]:
    return {
        "name": port.name,
        "label": short_name(port.name),
        "bits": [short_name(name) for name in port.bit_names],
        "signals": port.signals,
        "real": port.real,
    }


def _drawing(figure: Figure, numbers: dict[Circuit, int]) -> dict[str, object]:
    """A figure's nodes and wires, in the signals of its own circuit."""
    instances = {instance.name: instance for instance in figure.circuit.instances}

    def node_data(node: Node) -> dict[str, object]:
        found: dict[str, object] = {"id": node.id, "kind": node.kind}
        found["label"] = short_name(figure.spelt(node.name))
        if node.part is None:
            return found | {"signal": node.signal}
        return found | {
            "name": node.name,
            "description": node.part.description,
            "drawing": numbers.get(node.part),
            "signals": instances[node.name].signals,
            "firstUnit": node.part.first_unit,
        }

    return {
        "bipolar": figure.circuit.bipolar,
        "nodes": [node_data(node) for node in figure.sketch.nodes if node.kind != "constant"],
        "wires": [{"signal": wire.signal, "slot": wire.slot} for wire in figure.sketch.wires],
    }


def _file_form(circuit: Circuit) -> list[str]:
    """The flat circuit's file, cut at each unit's weights and then its bias or threshold.

    The page fills in the numbers, and so needs no YAML writer of its own.
    """

    def written(blank: int) -> str:
        units = tuple(
            replace(
                unit,
                weights=(blank,) * len(unit.weights),
                bias=-blank if unit.as_threshold else blank,
                bipolar=circuit.bipolar,
                gate=None,
            )
            for unit in circuit.units
        )
        # An edit may bring a tie, and may make the description and the expected rows untrue.
        rule: Tie = "high" if circuit.tie_high else "low"
        bare = replace(circuit, units=units, on_tie=rule, description="", expect=())
        return yaml_writer.write(flatten(bare))

    plain, blank = written(0), 987_654_321
    while str(blank) in plain:
        blank += 1
    return written(blank).split(str(blank))
