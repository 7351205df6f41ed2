"""FANN's training files: the counts of rows, inputs and outputs, and then all the values."""

import re
from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location, option, plural
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.frames import numbered
from perceptron_net.tables.table import Table

_COUNTS = re.compile(r"\s*([1-9]\d{0,8})[ \t]+([1-9]\d{0,8})[ \t]+([1-9]\d{0,8})[ \t]*(?:\n|$)")


def is_fann(lines: Sequence[str], data: bytes, at: Location) -> bool:
    """Whether three counts come first, and the lines below have the lengths that they give."""
    if len(lines) < 3 or not (counts := _COUNTS.match(lines[0])):
        return False
    rows, inputs, outputs = map(int, counts.groups())
    sizes = [len(line.split()) for line in lines[1:]]
    if set(sizes) != {3}:
        return sizes[:2] in ([inputs, outputs], [inputs + outputs] * 2)
    # The counts could be a row too, so they must fit exactly.
    if (inputs, outputs) not in ((1, 2), (2, 1), (3, 3)):
        return False
    if len(data.split()) != 3 + rows * (inputs + outputs):
        return False
    if rows > 2 and set(" ".join(lines[1:]).split()) <= {"0", "1", "-1"}:
        return True
    raise FormatError(
        f"the first line may be FANN's counts, or a row. Give {option('dialect', 'fann')} if it is "
        f"the counts, or else {option('dialect', 'text')}.",
        at,
    )


def read_fann(text: str, at: Location) -> Table:
    """The table with inputs `x1`, `x2`... and outputs `y`, or `y1`, `y2`..."""
    if not (counts := _COUNTS.match(text)):
        raise FormatError("a FANN file starts with its counts of rows, inputs and outputs.", at)
    rows, inputs, outputs = map(int, counts.groups())
    sizes, width = [len(line.split()) for line in text.split("\n")], inputs + outputs
    lines = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    limits.require(width, limits.TABLE_COLUMNS, "columns", at)
    if len(values := text.split()[3:]) != rows * width:
        raise FormatError(
            f"this FANN file declares {plural(rows, 'row')} of {plural(inputs, 'input')} and "
            f"{plural(outputs, 'output')}, but has {plural(len(values), 'value')} and not "
            f"{rows * width:,}. Correct the counts or the rows.",
            Location(at.path, int(lines[0])),
        )
    columns = (
        Column(name, TextCells.of(values[n::width]), at.path, lines[3 + n :: width])
        for n, name in enumerate(numbered(width, inputs))
    )
    return Table(at.path, tuple(columns), lines[3::width], False, "fann", inputs)
