"""A figure that the page draws itself, with room for values that change, in one of three fits.

Layout always runs from left to right. So a figure that is to run downward is laid out with every
width and height exchanged, and turned afterwards.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams.conventions import signal_mark
from perceptron_net.drawing.diagrams.figure import LINE_HEIGHT, Figure, Line, Look, Stroke, Style
from perceptron_net.drawing.diagrams.sketch import Node, Sketch, Wire
from perceptron_net.drawing.labels import short_name, short_number

Fit = Literal["wide", "narrow", "downward"]

SMALL, LARGE = 12, 13  # The sizes of text.
_LINE = 15
_MARGIN = 4
_TAG_HEIGHT, _TAG_PADDING, _NARROWEST_TAG = 15, 7, 9
_NAMED_PITCH, _BARE_PITCH = 20, 14  # Between a box's ports, with their names and without.
_REAL = "−0.000"  # The room for a real input.
_ONE_LINE = 12  # The characters of a name, in a tight figure.
_FEW_NODES = 4  # A layer of no more has the height for names of two lines.


class Text(NamedTuple):
    """A line, placed from its node's middle. The page rewrites all but a `name` or `note`."""

    role: Literal["name", "note", "inside", "value", "statement"]
    words: str
    size: int
    x: float = 0
    y: float = 0
    anchor: Literal["start", "middle", "end"] = "middle"

    @property
    def width(self) -> float:
        wide = sum(east_asian_width(letter) in "WF" or letter == "…" for letter in self.words)
        return self.size * (0.54 * len(self.words) + 0.46 * wide)


class LiveFigure(Figure):
    """`labels` has, by signal, the longest word that an input or output can show for its value."""

    def __init__(
        self, circuit: Circuit, sketch: Sketch, style: Style, fit: Fit, labels: Mapping[int, str]
    ) -> None:
        self.fit, self.tight, self._labels = fit, fit != "wide", labels
        self.texts: dict[str, list[Text]] = {}
        super().__init__(circuit, sketch, replace(style, shorthand=False, row=None))

    def turned(self, across: float, up: float) -> tuple[float, float]:
        """A size on the screen as one in the layout, or the reverse."""
        return (up, across) if self.fit == "downward" else (across, up)

    def on_screen(self, x: float, y: float) -> tuple[float, float]:
        """A place in the layout, whose y runs up, as one on the screen."""
        return self.turned(x, -y)

    def caption(self) -> list[Line]:
        return []

    def beside(self, id: str) -> list[tuple[float, float, float, float]]:
        found = []
        for text in self.texts[id] if self.looks[id].half else ():
            middle = text.x + text.width / 2 * {"start": 1, "middle": 0, "end": -1}[text.anchor]
            x, y = self.turned(middle, text.y)
            found += [(x, -y, *self.turned(text.width / 2, 7))] * (text.role != "inside")
        return found

    def _label_size(self, lines: Sequence[Line]) -> tuple[float, float]:
        width = max(_NARROWEST_TAG, lines[0].width)
        return self.turned(width + _TAG_PADDING, _TAG_HEIGHT)

    def _stroke(self, wire: Wire) -> Stroke:
        stroke = super()._stroke(wire)
        words = " ".join(line.words for line in stroke.label)
        if wire.thick and not wire.strands:  # A layer's range of weights may be edited away.
            words = " ".join(wire.notes[:2])
        return replace(stroke, label=(Line(words, SMALL),) if words else ())

    def _look(self, node: Node) -> Look:
        look = super()._look(node)
        if look.half:
            return self._shape(node, look)
        if node.part is not None:
            return self._box(node, look)
        lines = self._name(node)[: 1 if node.members else None]
        name = lines[0] = "… " * (node.kind == "cut") + lines[0]
        if node.notes:  # A layer.
            texts = [Text("name", name, SMALL), Text("value", self._count(node), SMALL)]
        elif node.kind == "constant":
            texts = [Text("name", look.inside[0].words, LARGE)]
        elif self.fit == "wide":
            texts = [Text("statement", f"{name} = {self._longest(node)}", LARGE)]
        else:
            texts = [Text("name", line, SMALL) for line in lines]
            texts.append(Text("value", self._longest(node), SMALL))
        across = max(text.width for text in texts) / 2 + _MARGIN / (1 + self.tight)
        up = _LINE * len(texts) / 2 + (_MARGIN if look.shape == "block" else 1)
        if self.fit != "downward" and not node.notes:  # It keeps close to its wires.
            edge = across - _MARGIN / (1 + self.tight)
            texts = [
                text._replace(x=-edge, anchor="start")
                if node.kind == "output"
                else text._replace(x=edge, anchor="end")
                for text in texts
            ]
        self.texts[node.id] = _stacked(texts)
        return replace(look, room=self.turned(across, up))

    def _name(self, node: Node) -> list[str]:
        """The name. In a tight figure, `both[0..3]` is `both` and `×4`, and a long one is cut."""
        name = short_name(self.spelt(node.name))
        if self.tight and node.members and not node.notes:
            return [short_name(node.name.rpartition("[")[0]), f"×{len(node.members)}"]
        breaks = [found.end() for found in re.finditer(r"[ _.=-]+(?=.)", name)]
        if self.tight and len(name) > _ONE_LINE and breaks and self._may_wrap(node):
            middle = min(breaks, key=lambda place: abs(2 * place - len(name)))
            return [name[:middle], name[middle:]]
        return [name]

    def _may_wrap(self, node: Node) -> bool:
        roomy = self.fit == "downward" or self._layer_sizes[self.column[node.id]] <= _FEW_NODES
        return roomy and node.part is None and not node.members

    @cached_property
    def _layer_sizes(self) -> Counter[int]:
        return Counter(self.column.values())

    def _count(self, node: Node) -> str:
        """As long as what the page says of a layer, such as `2 of 10 high`."""
        real = any(member.signal in self.circuit.reals for member in node.members)
        return node.notes[0] if real else f"{len(node.members)} of {len(node.members)} high"

    def _longest(self, node: Node) -> str:
        if node.members:
            return short_number(2 ** len(node.members) - 1)
        if node.signal in self.circuit.reals:
            return _REAL
        assert node.signal is not None
        return self._labels.get(node.signal, "−1" if self.circuit.bipolar else "0")

    def _shape(self, node: Node, look: Look) -> Look:
        """A unit, a delay or an input's circle, with its name and its value beside it."""
        assert look.half is not None
        named = self.sketch.ring or not (self.regular and (node.name, node.signal) in self._outputs)
        first = [Text("name", words, SMALL) for words in self._name(node)] * named
        last = []
        if node.kind == "unit":
            marks = self._tie_marks.get(node.id), signal_mark(self._units[node.id], self.circuit)
            last = [Text("note", mark, SMALL) for mark in marks if mark]
            last += [Text("value", f"Σ = {self._longest_sum(node)}", SMALL)] * (not node.members)
        across, up = look.half if node.kind == "unit" else self.turned(*look.half)
        if self.fit == "downward":
            texts = [t._replace(x=across + 3, anchor="start") for t in _stacked(first + last)]
            width = max((text.width + 3 for text in texts), default=0)
            # In even rows, each unit's text also takes the room to the left of the next.
            room = across + width / (2 if self.regular else 1), max(up, _LINE * len(texts) / 2)
        else:
            if self.sketch.ring and abs(self.inner.index(node.id) / len(self.inner) - 0.5) < 0.25:
                first, last = [], first + last
            elif self.sketch.ring or node.id in self._looped:
                first, last = first + last, []
            texts = [
                text._replace(y=side * (up + _LINE * (row + 0.55)))
                for side, lines in ((-1, first[::-1]), (1, last))
                for row, text in enumerate(lines)
            ]
            widest = max((text.width / 2 for text in texts), default=0)
            room = max(across, widest * 0.7), up + LINE_HEIGHT * max(len(first), len(last))
        self.texts[node.id] = [Text("inside", look.inside[0].words, LARGE), *texts]
        return replace(look, half=self.turned(across, up), room=self.turned(*room))

    def _longest_sum(self, node: Node) -> str:
        unit = self._units[node.id]
        if not self.circuit.reals.isdisjoint(unit.sources):
            return "−00.0"
        return max((short_number(min(n, -n)) for n in (*unit.weights, unit.bias)), key=len)[:6]

    def _box(self, node: Node, look: Look) -> Look:
        """A part. Only a wide figure has room to name its ports."""
        assert node.part is not None
        title = [
            Text("name", " ".join(self._name(node)), LARGE),
            Text("note", short_name(node.part.name), SMALL),
        ]
        rows = max(map(len, node.ports))
        width, height = max(text.width for text in title) + 2 * _MARGIN, 2 * _LINE + _MARGIN
        if self.fit != "wide":
            length, breadth = self.turned(width, height)
            pitch = max(_BARE_PITCH, -int(-breadth // rows))
            self.texts[node.id] = _stacked(title)
            return replace(look, room=(length / 2, rows * pitch / 2 + 1), port_pitch=pitch)
        sides = [
            [Text("note", short_name(self.spelt(name)), SMALL) for name in side]
            for side in node.ports
        ]
        names = sum(max((text.width for text in side), default=0) for side in sides)
        across, up = max(width, names + 4 * _MARGIN) / 2, (height + rows * _NAMED_PITCH) / 2
        texts = [text._replace(y=text.y + height / 2 - up) for text in _stacked(title)]
        for row, text in enumerate(sides[0]):
            y = up - 1 - _NAMED_PITCH * (rows - row - 0.5)
            texts.append(text._replace(x=_MARGIN - across, y=y, anchor="start"))
        for row, text in enumerate(sides[1]):
            y = up - 1 - _NAMED_PITCH * (rows - row - 0.5)
            texts.append(text._replace(x=across - _MARGIN, y=y, anchor="end"))
        self.texts[node.id] = texts
        return replace(look, room=(across, up), port_pitch=_NAMED_PITCH)


def _stacked(texts: Sequence[Text]) -> list[Text]:
    return [t._replace(y=_LINE * (row - (len(texts) - 1) / 2)) for row, t in enumerate(texts)]
