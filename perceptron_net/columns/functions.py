"""Chosen columns of bits as a Boolean function."""

from collections.abc import Sequence

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE, Cubes, without_conflicts
from perceptron_net.circuit.model import bit_names
from perceptron_net.columns.selection import Selection
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bus_width, column_bits
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import PRINTED


def to_cubes(selection: Selection) -> Cubes:
    """The function that a table of bits describes. Rows that conflict are an error.

    In aligned text and Markdown, a column of whole numbers is a bus as wide as its largest needs.
    """
    table = selection.table
    inputs, patterns = _side(selection.inputs, table.dialect in PRINTED)
    outputs, values = _side(selection.targets, table.dialect in PRINTED)
    bipolar = any(column.bipolar for column in (*selection.inputs, *selection.targets))
    sets = (DONT_CARE, 1) if table.dialect == "digital" else (0, 1)
    cubes = Cubes(inputs, outputs, patterns, values, sets, bipolar, table.path, table.lines)
    return without_conflicts(cubes, table.row_numbers)


def _side(columns: Sequence[Column], buses: bool) -> tuple[tuple[str, ...], Array]:
    names, blocks = [], []
    for column in columns:
        width = bus_width(column) if buses else 1
        names += bit_names(column.name, width)
        blocks.append(column_bits(column, width))
    return tuple(names), np.hstack(blocks)
