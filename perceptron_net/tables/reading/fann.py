"""FANN's training files: the counts of rows, inputs and outputs, and then all the values."""

import re
from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location, plural
from perceptron_net.tables.column import Column
from perceptron_net.tables.reading.grid import SPACES, split
from perceptron_net.tables.table import Table

_COUNTS = re.compile(r"\s*([1-9]\d{0,8})[ \t]+([1-9]\d{0,8})[ \t]+([1-9]\d{0,8})[ \t]*(?:\n|$)")


def is_fann(lines: Sequence[str]) -> bool:
    """Whether three counts come first, and the lines below have the lengths that they give."""
    if len(lines) < 3 or not (counts := _COUNTS.match(lines[0])):
        return False
    rows, inputs, outputs = map(int, counts.groups())
    sizes = [len(line.split()) for line in lines[1:]]
    if set(sizes) == {3}:  # The counts could be a row too, so they must fit exactly.
        bits = set(" ".join(lines[1:]).split()) <= {"0", "1", "-1"}
        return bits and rows > 2 and 3 * len(sizes) == rows * (inputs + outputs)
    return sizes[:2] in ([inputs, outputs], [inputs + outputs] * 2)


def read_fann(text: str, at: Location) -> Table:
    """The table with inputs `x1`, `x2`... and outputs `y`, or `y1`, `y2`..."""
    if not (counts := _COUNTS.match(text)):
        raise FormatError("a FANN file starts with its counts of rows, inputs and outputs.", at)
    rows, inputs, outputs = map(int, counts.groups())
    grid, width = split(text, SPACES, at), inputs + outputs
    limits.require(width, limits.TABLE_COLUMNS, "columns", at)
    if len(values := grid.cells[3:]) != rows * width:
        raise FormatError(
            f"this FANN file declares {plural(rows, 'row')} of {plural(inputs, 'input')} and "
            f"{plural(outputs, 'output')}, but has {plural(len(values), 'value')} and not "
            f"{rows * width:,}. Correct the counts or the rows.",
            Location(at.path, int(grid.lines[0])),
        )
    lines = np.repeat(grid.lines, grid.counts)[3:]
    names = [f"x{n + 1}" for n in range(inputs)]
    names += [f"y{n + 1}" for n in range(outputs)] if outputs > 1 else ["y"]
    columns = (
        Column(name, values[n::width], at.path, lines[n::width]) for n, name in enumerate(names)
    )
    return Table(at.path, tuple(columns), lines[::width], False, "fann", inputs)
