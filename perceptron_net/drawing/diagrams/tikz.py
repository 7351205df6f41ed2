"""A figure as TikZ for a person to edit: styles, then named nodes, then wires between them."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from perceptron_net.circuit.gates import ONE_INPUT, PARITY
from perceptron_net.drawing.diagrams.dot import cluster_id
from perceptron_net.drawing.diagrams.figure import Figure, Line, Look
from perceptron_net.drawing.diagrams.layout.geometry import Layout, Route
from perceptron_net.drawing.diagrams.markup import PORT_PITCH
from perceptron_net.drawing.diagrams.sketch import End, Node, how_to_draw_less
from perceptron_net.drawing.labels import FAINT, INK, LIT, LIT_FILL, MUTED, PANEL, short_name
from perceptron_net.errors import LimitError
from perceptron_net.tables.writing.latex import for_latex

_SCALE = 0.75  # The figure's 14-point names become a paper's 10-point ones.
_LONGEST_SIDE = 16_000  # Points. TeX has no length above 16,383.
_MARGIN = 4
_SIGNS = {"…": r"\dots{}", "≈": r"$\approx$"}
_COLOURS = {
    "ink": INK, "muted": MUTED, "faint": FAINT, "panel": PANEL, "lit": LIT, "glow": LIT_FILL,
}  # fmt: skip

_HEAD = r"""% Compile this with pdflatex. For a paper, copy the libraries, colours and tikzpicture.
\documentclass{article}
\usepackage{tikz}
\usetikzlibrary{arrows.meta, shapes.gates.logic.US, shapes.geometric}
"""
# The page is cut to the picture, as the standalone class would do if it were installed.
_OPENING = r"""\newsavebox{\picturebox}
\begin{document}
\begin{lrbox}{\picturebox}
\begin{tikzpicture}["""
_CLOSING = rf"""\end{{tikzpicture}}
\end{{lrbox}}
\ifdefined\pagewidth \let\pdfpagewidth\pagewidth \let\pdfpageheight\pageheight \fi
\pdfpagewidth=\dimexpr\wd\picturebox+{2 * _MARGIN}pt\relax
\pdfpageheight=\dimexpr\ht\picturebox+\dp\picturebox+{2 * _MARGIN}pt\relax
\hoffset=\dimexpr{_MARGIN}pt-1in\relax \voffset=\hoffset
\shipout\box\picturebox
\end{{document}}
"""
_STYLES = {
    "port": "inner sep=2pt",
    "title": r"font=\sffamily\small, text=muted, inner sep=2pt, align=center",
    "note": r"font=\sffamily\scriptsize, text=muted, inner sep=2pt, align=center",
    "gate": "draw, thick, fill=white, inner sep=0pt, logic gate inverted radius=2.2pt",
    "delay": "draw, thick, fill=white, minimum width=22.5pt, minimum height=25.5pt,\n"
    r"    path picture={\draw (path picture bounding box.south) +(-5,0) -- +(0,7) -- +(5,0);}",
    "block": "draw, thick, fill=panel, align=center",
    "pin name": r"font=\sffamily\footnotesize, inner sep=3pt",
    "frame": "draw=faint, rounded corners=6pt",
    "high": "fill=glow",
    "wire": "semithick",
    "arrow": "-{Triangle[length=6pt, width=4.5pt]}",
    "negative": "-{Triangle[open, length=6pt, width=4.5pt]}",
    "mutual": "{Triangle[length=6pt, width=4.5pt, #1]}-{Triangle[length=6pt, width=4.5pt, #1]}",
    "bus": "line width=1.8pt",
    "on": "draw=lit, line width=1.4pt",
    "off": "draw=faint",
    "weight": "draw=faint, solid, thin, fill=white, rounded corners=3pt, inner xsep=2.5pt,\n"
    r"    inner ysep=1.8pt, font=\sffamily\footnotesize, align=center",
    "junction": "circle, fill, inner sep=0pt, minimum size=4pt",
}


def tikz(figure: Figure, layout: Layout) -> str:
    """A whole document. Coordinates are the layout's, and the picture's `x` and `y` scale them."""
    bounds = layout.bounds()
    if 2 * _SCALE * max(bounds.across, bounds.up) > _LONGEST_SIDE:
        raise LimitError(f"this diagram is longer than TeX can measure. {how_to_draw_less()}")
    picture = _Picture(figure, layout)
    sections = {
        "Parts": picture.frames(),
        "Nodes": (line for node in figure.sketch.nodes for line in picture.node(node)),
        "Wires": (*map(picture.wire, layout.routes), *picture.junctions()),
        "Caption": picture.caption(),
    }
    body = []
    for heading, commands in sections.items():
        if lines := list(commands):
            body += ["", f"% {heading}", *lines]
    styles = [
        f"{name}/.style={{{style}}},"
        for name, style in ({"unit": _unit_style(figure)} | _STYLES).items()
        if name in picture.styles
    ]
    settings = rf"x={_SCALE}pt, y={_SCALE}pt, font=\sffamily, color=ink,"
    colours = (
        rf"\definecolor{{{name}}}{{HTML}}{{{c[1:].upper()}}}" for name, c in _COLOURS.items()
    )
    indented = (f"  {line}".rstrip() for line in (settings, *styles, "]", *body))
    return "\n".join([_HEAD.rstrip(), *colours, _OPENING, *indented, _CLOSING])


class _Picture:
    """Writes the commands, and notes which `styles` they use."""

    def __init__(self, figure: Figure, layout: Layout) -> None:
        self.figure, self.layout = figure, layout
        self.styles: set[str] = set()
        self._bounds = layout.bounds()
        self._names = _node_names(figure.sketch.nodes)

    def frames(self) -> Iterator[str]:
        for group in self.figure.sketch.frames():
            frame, _ = self.layout.frames[cluster_id(group)]
            words = _words([self.figure.title(group)])
            title = f"node[{self._options('title', 'below right=2pt')}] {{{words}}}"
            corner, opposite = self._at(frame.left, frame.top), self._at(frame.right, frame.bottom)
            yield rf"\draw[{self._options('frame')}] {corner} {title} rectangle {opposite};"

    def node(self, node: Node) -> Iterator[str]:
        look, box, name = (
            self.figure.looks[node.id],
            self.layout.nodes[node.id],
            self._names[node.id],
        )
        options = self._options(*self._shape(node, look), "high" * look.high)
        inside = "" if look.shape == "part" else _words(look.inside)
        place = self._at(box.x, box.y)
        if look.shape == "text":  # TeX's letters have other widths, so hold the wire's end still.
            place = self._at(box.left if node.kind == "output" else box.right, box.y)
        yield rf"\node[{options}] ({name}) at {place} {{{inside}}};"
        for lines, side, anchor in ((look.above, "above", "north"), (look.below, "below", "south")):
            if lines:
                options = self._options("title" if lines[0].size > 10 else "note", side)
                yield rf"  \node[{options}] at ({name}.{anchor}) {{{_words(lines)}}};"
        if _is_wide_xor(look):
            top, foot = (f"([xshift=-3pt]{name}.{side} west)" for side in ("north", "south"))
            yield rf"  \draw[thick] {top} .. controls ([xshift=-1pt]{name}.west) .. {foot};"
        if look.shape == "part":
            yield rf"  \node[below, align=center] at ({name}.north) {{{_words(look.inside)}}};"
            yield from self._ports(node)

    def wire(self, id: str) -> str:
        stroke, route = self.figure.strokes[id], self.layout.routes[id]
        wire = stroke.wire
        arrow = "negative" if stroke.hollow else "arrow" * stroke.arrow
        if wire.mutual:
            arrow = "mutual=open" if stroke.hollow else "mutual={}"
        tone = {LIT: "on", FAINT: "off"}.get(stroke.colour, "")
        options = self._options("wire", arrow, "dashed" * stroke.dashed, "bus" * wire.thick, tone)
        stops = self._stops(route, self._tail(wire.tail), self._head(wire.head, id))
        label = ""
        if stroke.label:
            # On a single line or curve, a label that is placed by `pos` follows its wire.
            spot = self.layout.labels[id]
            place = f"pos={_fraction(route, spot):.2f}" if len(route.controls) == 4 else ""
            place = place or f"at={{{self._at(*spot)}}}"
            label = f" node[{self._options('weight', place)}] {{{_words(stroke.label)}}}"
        return rf"\draw[{options}] {stops}{label};"

    def junctions(self) -> Iterator[str]:
        for point, id in self.layout.junctions.items():
            colour = {LIT: "lit", FAINT: "faint"}.get(self.figure.strokes[id].colour, "")
            yield rf"\node[{self._options('junction', colour)}] at {self._at(*point)} {{}};"

    def caption(self) -> Iterator[str]:
        if lines := self.figure.caption():
            options = self._options("title", "below=4pt")
            yield rf"\node[{options}] at (current bounding box.south) {{{_words(lines)}}};"

    def _shape(self, node: Node, look: Look) -> list[str]:
        box = self.layout.nodes[node.id]
        if look.shape == "circle":
            return ["unit", "draw=muted" * (look.outline == MUTED)]
        if look.shape == "text":
            side = "right" if node.kind == "output" else "left"
            return ["port", side, "align=center" * (len(look.inside) > 1)]
        if look.symbol is None:
            return [
                "block",
                f"minimum width={_pt(2 * box.across)}",
                f"minimum height={_pt(2 * box.up)}",
            ]
        if node.kind == "delay":
            return ["delay"]
        (across, up), inputs = look.symbol.half, look.symbol.inputs
        name = look.symbol.name.removeprefix("x" * _is_wide_xor(look))
        shape = ["gate", f"{name} gate US"]
        if look.symbol.name in ONE_INPUT:
            return [*shape, f"minimum size={_pt(2 * up)}"]
        pitch = f"logic gate input sep={_pt(2 * up / (max(inputs, 2) + 1))}"
        # TikZ would make a tall gate as wide as it is tall.
        squeeze = f"xscale={across / up / 1.3:.2f}" if up > across else ""
        return [*shape, f"logic gate inputs={'n' * max(inputs, 2)}", pitch, squeeze]

    def _ports(self, node: Node) -> Iterator[str]:
        name, rows = self._names[node.id], max(map(len, node.ports))
        for kind, corner, side, ports in zip(
            "io", ("west", "east"), ("right", "left"), node.ports, strict=True
        ):
            for row, port in enumerate(ports):
                pin, rise = f"{name}-{kind}{row}", _pt(1 + PORT_PITCH * (rows - row - 0.5))
                words = _latex(self.figure.spelt(port))
                label = f"node[{self._options('pin name', side)}] {{{words}}}"
                yield rf"  \path ([yshift={rise}]{name}.south {corner}) coordinate ({pin}) {label};"

    def _tail(self, end: End) -> str:
        look, name = self.figure.looks[end.node], self._names[end.node]
        if end.port or look.shape == "circle":
            return f"({name}-{end.port})" if end.port else f"({name})"
        return f"({name}.{'output' if look.symbol and look.symbol.name != 'delay' else 'east'})"

    def _head(self, end: End, id: str) -> str:
        look, name = self.figure.looks[end.node], self._names[end.node]
        if end.port or look.shape == "circle":
            return f"({name}-{end.port})" if end.port else f"({name})"
        if look.symbol is None or look.symbol.name == "delay":
            return f"({name}.west)"
        single = look.symbol.name in ONE_INPUT
        return f"({name}.input)" if single else f"({name}.input {self.layout.pins[id] + 1})"

    def _stops(self, route: Route, tail: str, head: str) -> str:
        """The path, which starts and ends on nodes."""
        corners = route.corners
        if corners is not None and len(corners) > 2:
            turns = corners[1:-1]
            if len(turns) % 2 or (np.abs(np.diff(corners, axis=0)).min(axis=1) > 0.1).any():
                return " -- ".join([tail, *(self._at(*turn) for turn in turns), head])
            # The first and last turns are left to TikZ, so that they stay level with the nodes.
            middle = turns[1:-1] if len(turns) > 2 else [turns.mean(axis=0)]
            return f"{tail} -| {' -- '.join(self._at(*point) for point in middle)} |- {head}"
        if _is_straight(route):
            return f"{tail} -- {head}"
        points = [tail, *(self._at(*point) for point in route.controls[1:-1]), head]
        curves = zip(points[1::3], points[2::3], points[3::3], strict=True)
        return tail + "".join(f" .. controls {a} and {b} .. {end}" for a, b, end in curves)

    def _at(self, x: float, y: float) -> str:
        return (
            f"({round(x - self._bounds.left, 1) + 0:g},{round(y - self._bounds.bottom, 1) + 0:g})"
        )

    def _options(self, *options: str) -> str:
        self.styles.update(option.partition("=")[0] for option in options)
        return ", ".join(filter(None, options))


def _is_wide_xor(look: Look) -> bool:
    """TikZ's XOR takes only two inputs, so a wider one is an OR with a second back."""
    return look.symbol is not None and look.symbol.name in PARITY and look.symbol.inputs > 2


def _is_straight(route: Route) -> bool:
    offsets = route.controls - route.controls[0]
    across, up = offsets[-1] / (np.hypot(*offsets[-1]) or 1)
    return bool(np.abs(offsets @ [up, -across]).max() < 1)


def _fraction(route: Route, spot: Iterable[float]) -> float:
    """How far a point lies along a wire of one piece, counting its arrowheads."""
    start = route.controls[0] if route.tail_tip is None else route.tail_tip
    stop = route.controls[-1] if route.tip is None else route.tip
    t = np.linspace(0, 1, 101)[:, None]
    _, first, second, _ = np.linspace(start, stop, 4) if _is_straight(route) else route.controls
    points = (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * stop
    return float(np.hypot(*(points - list(spot)).T).argmin() / 100)


def _unit_style(figure: Figure) -> str:
    halves = (look.half for look in figure.looks.values() if look.shape == "circle" and look.half)
    across, up = next(halves, (0, 0))
    shape = f"circle, minimum size={_pt(2 * up)}"
    if across != up:
        shape = f"ellipse, minimum width={_pt(2 * across)}, minimum height={_pt(2 * up)}"
    return f"draw, thick, fill=white, inner sep=0pt, {shape}"


def _node_names(nodes: Sequence[Node]) -> dict[str, str]:
    """The circuit's own names, in the letters that are safe in a TikZ name, and each used once."""
    names: dict[str, str] = {}
    taken = set()
    for node in nodes:
        name = re.sub(r"[^A-Za-z0-9]+", "_", short_name(node.name)).strip("_") or node.kind
        name = f"out_{name}" if node.kind == "output" else name
        while name in taken:
            name += f"_{node.id}"
        taken.add(name)
        names[node.id] = name
    return names


def _words(lines: Sequence[Line]) -> str:
    def styled(line: Line) -> str:
        size = r"\scriptsize " if line.size <= 10 < lines[0].size else ""
        colour = r"\color{lit}" if line.colour == LIT else ""
        words = _latex(line.words)
        return f"{{{size}{colour}{words}}}" if size or colour else words

    return r"\\".join(map(styled, lines))


def _latex(words: str) -> str:
    def lowered(digits: re.Match[str]) -> str:
        return rf"\textsubscript{{{re.sub('[$_]', '', digits[0])}}}"

    parts = re.split("([…≈])", short_name(words))
    return re.sub(r"(\$_\d\$)+", lowered, "".join(_SIGNS.get(p) or for_latex(p) for p in parts))


def _pt(length: float) -> str:
    return f"{round(length * _SCALE, 2):g}pt"
