"""From DOT to a picture, by the Graphviz in pygraphviz's wheel or else the system's.

Either runs as a child process, where Ctrl-C can stop it and its font warnings stay unseen.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from perceptron_net import limits
from perceptron_net.drawing.diagrams.bundled_dot import CANNOT_LOAD
from perceptron_net.drawing.diagrams.dot import Figure
from perceptron_net.drawing.diagrams.layout import finish
from perceptron_net.drawing.diagrams.sketch import how_to_draw_less
from perceptron_net.errors import LimitError, MissingToolError, option

# A PNG is fine enough to print, but shrinks so as to stay within 8,000 pixels a side.
_PNG_OPTIONS = ["-Gdpi=200", "-Gsize=40,40"]


def render(figure: Figure, format: str) -> bytes:
    """The figure as `svg`, `png` or `pdf`. One that would take minutes is refused at once."""
    nodes, wires = figure.sketch.nodes, figure.sketch.wires
    for amount, limit, what in (
        (len(nodes), limits.LAYOUT_NODES, "nodes"),
        (len(wires), limits.LAYOUT_WIRES, "wires"),
        (
            sum(abs(figure.span(wire)) for wire in wires),
            limits.LAYOUT_WIRE_PIECES,
            "layer-to-layer wires",
        ),
    ):
        limits.require(
            amount, limit, f"{what} to lay out", figure.circuit.location, how_to_draw_less()
        )
    laid_out = json.loads(_graphviz(figure.source(weights=False), "dot", "json0"))
    placed = finish(figure, laid_out)
    picture = _graphviz(figure.source(placed=placed), "nop2", format)
    return _tidy(picture) if format == "svg" else picture


def _graphviz(source: str, engine: str, format: str) -> bytes:
    arguments = [f"-K{engine}", f"-T{format}", *(_PNG_OPTIONS if format == "png" else [])]
    commands = [[sys.executable, "-P", str(Path(__file__).with_name("bundled_dot.py"))]]
    if system := shutil.which("dot"):
        commands.append([system])
    for command in commands:
        try:
            done = subprocess.run(
                [*command, *arguments],
                input=source.encode(), capture_output=True, timeout=limits.LAYOUT_SECONDS,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            message = f"the layout took over {limits.LAYOUT_SECONDS} seconds. {how_to_draw_less()}"
            raise LimitError(message) from None
        if done.returncode == 0:
            return done.stdout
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
