"""Columns whose cells are strings of bits, such as `011`, which is never eleven."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import bit_names
from perceptron_net.errors import option, plural, quoted
from perceptron_net.tables.buses import bit_columns
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table

_SAMPLE_ROWS = 20
_BITS = re.compile("[01xX-]+")
_NO_NUMBER = re.compile("0.+|.*[01][xX-].*")  # A leading zero, or a don't-care after a digit.


def width(column: Column, *, likely: bool = False) -> int:
    """How many bits each cell spells, or 0 if the cells are not strings of one length.

    Cells such as `10` and `11` alone are numbers, unless other columns make strings `likely`.
    """
    size = len(column.cells.text(0))
    if size < 2 or column.nominal or not _BITS.fullmatch(column.cells.text(0)) or column.bipolar:
        return 0
    if (column.cells.lengths != size).any():
        return 0
    texts = column.cells.distinct()[1]
    shown = likely or any(map(_NO_NUMBER.fullmatch, texts))
    return size if shown and all(map(_BITS.fullmatch, texts)) else 0


def among(
    inputs: Sequence[Column], targets: Sequence[Column], *, named: bool
) -> dict[Column, list[Column]]:
    """The bits of each column of strings. Beside inputs that are not bits, a target is a label."""
    # A look at the first and last cells rules out most columns of a wide table.
    long = [c for c in inputs if len(c.cells.text(0)) > 1 or len(c.cells.text(len(c) - 1)) > 1]
    for column in long:
        _refuse_uneven(column)
    widths = {column: width(column) for column in long}
    likely = any(widths.values())
    if (likely or any(map(width, targets))) and all(
        column.kind == "bit" or width(column, likely=likely) for column in inputs
    ):
        widths = {column: width(column, likely=likely) for column in (*long, *targets)}
    return {column: _bits(column, size, named) for column, size in widths.items() if size}


def unpacked(table: Table) -> Table:
    """A table that has no header, with a column for each digit of its strings, from the left."""
    bits = among(table.columns, (), named=False)
    runs = [bits.get(column, [column]) for column in table.columns]
    divider = None if table.divider is None else sum(map(len, runs[: table.divider]))
    return replace(table, columns=tuple(bit for run in runs for bit in run), divider=divider)


def _bits(column: Column, size: int, named: bool) -> list[Column]:
    """A named column is a bus, from bit 0 up, unless its name has a word for each digit."""
    if len(words := column.name.split()) == size:
        return bit_columns(column, words[::-1])[::-1]
    bits = bit_columns(column, bit_names(column.name, size))
    return bits if named else bits[::-1]


def _refuse_uneven(column: Column) -> None:
    """Strings of bits that differ in length would otherwise pass for decimal numbers."""
    if not _BITS.fullmatch(column.cells.text(0)) or column.bipolar:
        return
    sample = list(map(column.cells.text, range(min(len(column), _SAMPLE_ROWS))))
    if not all(map(_BITS.fullmatch, sample)) or not any(map(_NO_NUMBER.fullmatch, sample)):
        return
    lengths = column.cells.lengths
    size = int(np.bincount(lengths).argmax())
    wrong = (lengths != size) & (lengths > 0)
    if wrong.any() and all(_BITS.fullmatch(text) for text in column.cells.distinct()[1] if text):
        row = int(wrong.argmax())
        raise column.error(
            row,
            f"{quoted(column.cells.text(row))} does not have {plural(size, 'bit')}, as the other "
            f"rows do. Correct it, or give {option('categorical')} if these are names.",
        )
