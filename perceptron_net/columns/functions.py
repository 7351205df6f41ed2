"""Chosen columns of bits as a Boolean function."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE, Cubes, without_conflicts
from perceptron_net.circuit.model import bit_names
from perceptron_net.columns.selection import Selection
from perceptron_net.errors import DataError, option
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bit_columns, bus_width, column_bits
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


def with_buses(selection: Selection, widths: Mapping[Column, int]) -> Selection:
    """The selection with a column for each bit of these buses."""
    bits = {c: bit_columns(c, bit_names(c.name, width)) for c, width in widths.items() if width > 1}
    inputs, targets = (
        tuple(bit for column in side for bit in bits.get(column, [column]))
        for side in (selection.inputs, selection.targets)
    )
    return replace(selection, inputs=inputs, targets=targets)


def _side(columns: Sequence[Column], buses: bool) -> tuple[tuple[str, ...], Array]:
    names, blocks = [], []
    for column in columns:
        try:
            width = bus_width(column) if buses else 1
            blocks.append(column_bits(column, width))
        except DataError as error:
            if column.kind != "text":
                raise
            fix = f"If the column is a remark, give {option('ignore', column.name)}."
            raise DataError(f"{error.message} {fix}", error.location) from None
        names += bit_names(column.name, width)
    return tuple(names), np.hstack(blocks)
