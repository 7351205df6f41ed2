"""The distinctive shapes of logic gates, and the box of a delay, in points from their centres."""

from dataclasses import dataclass
from itertools import pairwise

Point = tuple[float, float]

_LEAST_PITCH = 8.0  # Between the inputs of a gate.
_BUBBLE = 3.0  # The radius of the circle that marks an inversion.
_HOLLOW = 6.0  # How far the back of an OR curves in.
_XOR_GAP = 5.0
_WEDGE = 5.0  # The mark of a clock.
_QUARTER = 0.5523  # Where the control points of a quarter circle lie, in radii.
_INVERTING = {"nand": "and", "nor": "or", "xnor": "xor", "not": "buffer"}


@dataclass(frozen=True)
class Symbol:
    """A curve is a chain of cubic Béziers: a start, then three points for each piece."""

    name: str
    inputs: int

    @property
    def half(self) -> Point:
        """Half of the width and of the height."""
        across = {"buffer": 11, "delay": 15, "and": 17, "or": 19, "xor": 21}[self._body]
        up = {"buffer": 12, "delay": 17}.get(
            self._body, max(15, _LEAST_PITCH * (self.inputs + 1) / 2)
        )
        return across + _BUBBLE * (self.name in _INVERTING), up

    def pins(self) -> list[Point]:
        """Where the inputs meet the outline, from the top."""
        across, up = self.half
        heights = [1 - 2 * pin / (self.inputs + 1) for pin in range(1, self.inputs + 1)]
        hollow = _HOLLOW if self._body in ("or", "xor") else 0
        return [(hollow * (1 - height**2) - across, up * height) for height in heights]

    def outline(self) -> list[Point]:
        """The closed curve of the body."""
        across, up = self.half
        left, right = -across, across - 2 * _BUBBLE * (self.name in _INVERTING)
        if self._body == "delay":
            return _lines((left, up), (right, up), (right, -up), (left, -up), (left, up))
        if self._body == "buffer":
            return _lines((left, up), (right, 0), (left, -up), (left, up))
        if self._body == "and":
            bend, reach = right - 15, 15 * _QUARTER
            top = [*_lines((left, up), (bend, up)), (bend + reach, up), (right, up * _QUARTER)]
            back = _lines((left, -up), (left, up))
        else:
            left += _XOR_GAP * (self._body == "xor")
            top = [(left, up), (left + 17, up), (right - 8, 0.85 * up)]
            back = _curved_back(left, up)
        return [*top, (right, 0), *((x, -y) for x, y in reversed(top)), *back[1:]]

    def strokes(self) -> list[list[Point]]:
        """The open curves: the second back of an XOR, or the clock of a delay."""
        across, up = self.half
        if self._body == "delay":
            return [_lines((-_WEDGE, -up), (0, 1.4 * _WEDGE - up), (_WEDGE, -up))]
        return [_curved_back(-across, up)] if self._body == "xor" else []

    def bubble(self) -> tuple[Point, float] | None:
        """The centre and radius of the inversion's circle."""
        return ((self.half[0] - _BUBBLE, 0), _BUBBLE) if self.name in _INVERTING else None

    @property
    def _body(self) -> str:
        return _INVERTING.get(self.name, self.name)


def _curved_back(left: float, up: float) -> list[Point]:
    """A parabola from the bottom to the top, on which `pins` lie."""
    inner = left + 4 * _HOLLOW / 3
    return [(left, -up), (inner, -up / 3), (inner, up / 3), (left, up)]


def _lines(*corners: Point) -> list[Point]:
    return [corners[0], *(point for start, end in pairwise(corners) for point in (start, end, end))]
