"""The page: the files beside this one, the diagram and the circuit, joined into one file."""

import json
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Port
from perceptron_net.drawing.diagrams.dot import Figure, unusual
from perceptron_net.drawing.diagrams.renderer import render
from perceptron_net.drawing.diagrams.selection import Extract
from perceptron_net.drawing.diagrams.sketch import Sketch, how_to_draw_less
from perceptron_net.drawing.labels import short_name
from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import format_number
from perceptron_net.simulation.definition import run_row

_SCRIPTS = ("exact.js", "circuit.js", "picture.js", "page.js")


def page(figure: Figure, sketch: Sketch, selection: Extract) -> str:
    """A page that runs the whole circuit, and shows and edits the selected units."""
    circuit, style = figure.circuit, figure.style
    if any(node.notes for node in sketch.nodes):
        raise OptionError(
            "a page lights single wires, which a summary has none of. "
            f"Write the summary as .svg, or choose units with {option('cone', 'SIGNAL')}."
        )
    size = max(circuit.wires, len(circuit.names))
    fix = f"Write a picture, such as .svg. {how_to_draw_less()}"
    limits.require(size, limits.PAGE_WIRES, "wires for a page", circuit.location, fix)
    row = style.row or run_row(circuit, [0] * len(circuit.input_names))
    thresholds = style.thresholds or {unit.as_threshold for unit in circuit.units} == {True}
    style = replace(style, row=row, thresholds=thresholds, shorthand=False, live=True)
    figure = Figure(circuit, sketch, style)

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    return Template(asset("page.html")).substitute(
        title=escape(short_name(circuit.name)),
        description=escape(circuit.description),
        styles=asset("page.css"),
        picture=render(figure, "svg").decode(),
        # With no < in it, no name can close the element that holds it.
        data=json.dumps(_data(figure, selection)).replace("<", "\\u003c"),
        script="\n".join(map(asset, _SCRIPTS)),
    )


def _data(figure: Figure, selection: Extract) -> dict[str, object]:
    """What the script needs. Numbers are text, which JSON cannot round."""
    circuit, style = figure.circuit, figure.style
    assert style.row is not None

    def port(port: Port) -> dict[str, object]:
        return {"name": short_name(port.name), "signals": port.signals, "real": port.real}

    return {
        "bipolar": circuit.bipolar,
        "thresholds": style.thresholds,
        "mostDigits": limits.DIGITS,
        "names": [short_name(name) for name in circuit.names],
        "inputs": [port(item) for item in circuit.inputs],
        "outputs": [port(item) for item in circuit.outputs],
        "start": [format_number(value) for value in style.row[0][FIRST_INPUT : circuit.first_unit]],
        "units": [
            {
                "sources": unit.sources,
                "weights": [format_number(weight) for weight in unit.weights],
                "bias": format_number(unit.bias),
                "tieHigh": unit.tie_high,
                "bipolar": unit.bipolar,
                "note": unusual(unit, circuit),
            }
            for unit in circuit.units
        ],
        "editable": list(selection.units),
        "nodes": [
            {"id": node.id, "kind": node.kind, "name": short_name(node.name), "signal": node.signal}
            for node in figure.sketch.nodes
            if node.kind not in ("box", "constant")
        ],
        "wires": [{"signal": wire.signal, "slot": wire.slot} for wire in figure.sketch.wires],
    }
