"""Diagrams of circuits, and the files that they can be saved as."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from perceptron_net import files
from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams.buses import bundled
from perceptron_net.drawing.diagrams.dot import source
from perceptron_net.drawing.diagrams.figure import DEFAULT_FONT, Figure, Style
from perceptron_net.drawing.diagrams.gates import with_symbols
from perceptron_net.drawing.diagrams.moment import values_at
from perceptron_net.drawing.diagrams.renderer import render
from perceptron_net.drawing.diagrams.selection import Extract, select
from perceptron_net.drawing.diagrams.sketch import MOST_UNITS_OPENED, Parts, Sketch, sketch_units
from perceptron_net.drawing.diagrams.summary import sketch_layers
from perceptron_net.errors import OptionError, listed, option, quoted
from perceptron_net.notes import Listener

if TYPE_CHECKING:
    from perceptron_net.datasets.dataset import Dataset

FORMATS = ("svg", "png", "pdf", "tex", "dot", "html")
_OTHER_SUFFIXES = {"gv": "dot", "htm": "html", "tikz": "tex"}


@dataclass(frozen=True, repr=False, eq=False)
class Diagram:
    """A circuit's picture, which shows itself in a notebook. Make one with `diagram`."""

    figure: Figure
    selection: Extract
    single_wires: Sketch  # Before buses are bundled.
    parts_chosen: bool  # If not, the page may draw them another way, to fit a screen.
    rows: "Dataset | None" = None  # For the page's plane.

    @cached_property
    def dot(self) -> str:
        """The Graphviz source."""
        return source(self.figure)

    @cached_property
    def svg(self) -> str:
        return render(self.figure, "svg").decode()

    def render(self, format: str, *, note: Listener | None = None) -> bytes:
        """The content of a file: `svg`, `png`, `pdf`, `tex` (TikZ), `dot` or `html` (the page).

        `note` hears if a picture is too large to read, or has characters that no font has.
        """
        format = _OTHER_SUFFIXES.get(format, format)
        if format not in FORMATS:
            raise OptionError(f"a diagram cannot be {quoted(format)}. Use {listed(FORMATS)}.")
        if self.rows is not None and format != "html":
            raise OptionError(f"{option('data')} is for a page (.html), or for regions.")
        if format == "html":
            if any(node.kind == "gate" for node in self.single_wires.nodes):
                raise OptionError(
                    f"a page edits weights, which symbols hide. Leave out {option('symbols')}, "
                    "or write a picture, such as .svg."
                )
            from perceptron_net.drawing.page.circuit_page import circuit_page

            return circuit_page(self).encode()
        return self.dot.encode() if format == "dot" else render(self.figure, format, note)

    def save(
        self,
        path: files.PathLike,
        format: str | None = None,
        *,
        note: Listener | None = None,
    ) -> None:
        """Write a file, by default in the format that its suffix names."""
        files.write(path, self.render(format or format_for(path), note=note))

    def __repr__(self) -> str:
        return f"<Diagram of {self.figure.circuit.name}>"

    def _repr_svg_(self) -> str:
        return self.svg


def diagram(
    circuit: Circuit,
    *,
    at: Mapping[str, object] | None = None,
    symbols: bool = False,
    subscripts: bool = False,
    shorthand: bool = False,
    thresholds: bool = False,
    input_nodes: bool = False,
    parts: Parts | None = None,
    font: str | None = None,
    cone: str | Sequence[str] = (),
    depth: int | None = None,
    summary: bool = False,
    data: Any = None,
) -> Diagram:
    """Draw a circuit from left to right, with each unit's bias inside it.

    `at` sets every input, and any state, to light the high wires and show sums. `symbols` draws
    gates in their standard shapes, and `subscripts` sets x1 as x₁. `shorthand` moves
    the commonest weight to a caption. `parts` is "boxes", "buses" (boxes, with a bus as one wire),
    "open" or "flat"; by default they are opened in a small circuit. For a large one, draw the
    `cone` of some signals, `depth` units deep, or a `summary` with a block for each layer. `data`
    is a table whose rows a page marks on the plane of two inputs.

    >>> "unmarked weights are −2" in diagram(load("half_adder"), shorthand=True).dot
    True
    """
    if parts not in (None, *get_args(Parts)):
        raise OptionError(f"parts cannot be {quoted(parts)}. Use {listed(get_args(Parts))}.")
    # Graphviz copies a font's name into the SVG without escaping it.
    if font is not None and not re.fullmatch(r"[\w .,+-]{1,100}", font):
        raise OptionError(f"{quoted(font)} is not a font's name. Give one such as 'Times'.")
    if parts == "buses" and at is not None:
        raise OptionError(f"a bus drawn as one wire cannot be lit. Use {option('parts', 'boxes')}.")
    if symbols and summary:
        raise OptionError(f"a summary has no single units to draw as {option('symbols')}.")
    opened, chosen = parts in ("open", "flat"), parts is not None
    row = None if at is None else values_at(circuit, at)
    selection = select(circuit, [cone] if isinstance(cone, str) else cone, depth)
    if parts is None and (cone or depth or len(selection.units) <= MOST_UNITS_OPENED):
        parts = "open"
    if summary:
        sketch = plain = sketch_layers(circuit, selection, thresholds, row[0] if row else None)
    else:
        sketch = plain = sketch_units(circuit, selection, parts or "boxes")
        if symbols:
            sketch = plain = with_symbols(plain, circuit, parts=not opened)
        sketch = plain = with_any_loops(plain, circuit)
        if parts == "buses" and not plain.ring:
            sketch = bundled(plain, circuit)
        elif parts is None and at is None and circuit.instances and not plain.ring:
            shorter = bundled(plain, circuit)
            sketch = shorter if 2 * len(shorter.wires) <= len(plain.wires) else plain
    style = Style(shorthand, thresholds, input_nodes, subscripts, font or DEFAULT_FONT, row)
    return Diagram(Figure(circuit, sketch, style), selection, plain, chosen, data)


def with_any_loops(sketch: Sketch, circuit: Circuit) -> Sketch:
    if not circuit.clocked:
        return sketch
    from perceptron_net.drawing.diagrams.loops import with_loops  # networkx loads slowly.

    return with_loops(sketch, circuit)


def format_for(path: files.PathLike) -> str:
    """The format that a file's suffix names."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if (format := _OTHER_SUFFIXES.get(suffix, suffix)) not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise OptionError(f"{quoted(path)} names no kind of diagram. End it in one of {endings}.")
    return format
