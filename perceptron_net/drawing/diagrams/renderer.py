"""From DOT to a picture, by the Graphviz in pygraphviz's wheel or else the system's.

Either runs as a child process, where Ctrl-C can stop it and its font warnings stay unseen.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from perceptron_net import limits
from perceptron_net.drawing.diagrams.bundled_dot import CANNOT_LOAD
from perceptron_net.drawing.diagrams.dot import source
from perceptron_net.drawing.diagrams.figure import Figure
from perceptron_net.drawing.diagrams.layout.finish import finish
from perceptron_net.drawing.diagrams.layout.geometry import Layout
from perceptron_net.drawing.diagrams.legibility import font_notes, size_notes
from perceptron_net.drawing.diagrams.sketch import how_to_draw_less
from perceptron_net.drawing.diagrams.tikz import tikz
from perceptron_net.errors import LimitError, MissingToolError, option
from perceptron_net.notes import Listener, Note

# A PNG is fine enough to print, but shrinks so as to stay within 8,000 pixels a side.
_PNG_OPTIONS = ["-Gdpi=200", "-Gsize=40,40"]


def render(figure: Figure, format: str, note: Listener | None = None) -> bytes:
    """The figure as `svg`, `png`, `pdf` or `tex`. One that would take minutes is refused at once.

    `note` hears of anything that will make the picture hard to read.
    """
    (layout,) = lay_out([figure])
    if format == "tex":
        picture = tikz(figure, layout).encode()
    else:
        picture = graphviz(source(figure, layout), "nop2", format)
    if note:
        bounds = layout.bounds()
        fonts = () if format in ("svg", "tex") else font_notes(figure.sketch)
        for text in (*size_notes(2 * bounds.across, 2 * bounds.up), *fonts):
            note(Note("picture", text))
    return picture


def layout_work(figure: Figure) -> list[tuple[int, int, str]]:
    """What the time for a layout depends on: each amount, its limit and its name."""
    nodes, wires = figure.sketch.nodes, figure.sketch.wires
    pieces = sum(abs(figure.span(wire)) for wire in wires)
    return [
        (len(nodes), limits.LAYOUT_NODES, "nodes"),
        (len(wires), limits.LAYOUT_WIRES, "wires"),
        (pieces, limits.LAYOUT_WIRE_PIECES, "layer-to-layer wires"),
    ]


def lay_out(figures: Sequence[Figure]) -> list[Layout]:
    """The layouts, with Graphviz started only once."""
    for figure in figures:
        for amount, limit, what in layout_work(figure):
            place = figure.circuit.location
            limits.require(amount, limit, f"{what} to lay out", place, how_to_draw_less())
    graphs = "".join(source(figure, labels=False) for figure in figures)
    layouts = re.findall(rb"(?ms)^{.*?^}", graphviz(graphs, "dot", "json0"))
    return [finish(f, json.loads(text)) for f, text in zip(figures, layouts, strict=True)]


def graphviz(graphs: str, engine: str, format: str) -> bytes:
    """What one of its layout engines makes of DOT."""
    arguments = [f"-K{engine}", f"-T{format}", *(_PNG_OPTIONS if format == "png" else [])]
    commands = [[sys.executable, "-P", str(Path(__file__).with_name("bundled_dot.py"))]]
    if system := shutil.which("dot"):
        commands.append([system])
    for command in commands:
        try:
            done = subprocess.run(
                [*command, *arguments],
                input=graphs.encode(), capture_output=True, timeout=limits.LAYOUT_SECONDS,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            message = f"the layout took over {limits.LAYOUT_SECONDS} seconds. {how_to_draw_less()}"
            raise LimitError(message) from None
        if done.returncode == 0:
            return _tidy(done.stdout) if format == "svg" else done.stdout
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode == CANNOT_LOAD:
        raise MissingToolError(
            f"Graphviz cannot be loaded ({reason}). Install it with `apt install graphviz`, "
            "`brew install graphviz` or `winget install graphviz`, or write a .dot file."
        )
    raise MissingToolError(
        f"Graphviz could not draw this diagram ({reason or f'status {done.returncode}'}). "
        f"Try {option('parts', 'flat')}, or write a .dot file."
    )


def _tidy(svg: bytes) -> bytes:
    """The `<svg>` element alone, without the comments and tooltips that only repeat our ids."""
    return re.sub(rb"(?s)<!--.*?-->\s*|<title>.*?</title>\s*", b"", svg[svg.index(b"<svg") :])
