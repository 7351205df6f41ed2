"""The buses of Logisim's tables, high bit first, as a column for each bit from bit 0 up."""

import re
from collections.abc import Sequence
from dataclasses import replace

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location, plural, quoted
from perceptron_net.tables.buses import bit_cells, spelt_bits
from perceptron_net.tables.column import Column

_BUS = re.compile(r"(.+)\[([0-9]{1,18})\.\.0\]")
_BUS_BY_WIDTH = re.compile(r"(.+)\[([0-9]{1,18})\]")
_BIT = re.compile(r"(.+):([0-9]{1,9})")


def text_columns(columns: Sequence[Column]) -> list[Column]:
    """In the text form, `d[3..0]` is one field in binary or hex."""
    result = []
    for column in columns:
        if not (bus := _BUS.fullmatch(column.name)):
            result.append(column)
            continue
        width, at = int(bus[2]) + 1, Location(column.path)
        limits.require(len(result) + width, limits.TABLE_COLUMNS, "columns", at)
        limits.require(
            (len(result) + width) * len(column), limits.TABLE_CELLS, "cells in a table", at
        )
        bits = enumerate(spelt_bits(column, width).T)
        result += (replace(column, name=f"{bus[1]}[{n}]", cells=bit_cells(bit)) for n, bit in bits)
    return result


def csv_names(header: Sequence[str], at: Location) -> list[str]:
    """In CSV, `d[3..0]` or `d[4]` is followed by empty cells, or each bit is named as `d:3`."""
    names: list[str] = []
    while (position := len(names)) < len(header):
        name = header[position]
        if bus := _BUS.fullmatch(name):
            width = int(bus[2]) + 1
        elif (bus := _BUS_BY_WIDTH.fullmatch(name)) and header[position + 1 :][:1] == [""]:
            width = max(int(bus[2]), 1)
        else:
            names.append(_BIT.sub(r"\1[\2]", name) if _BIT.fullmatch(name) else name)
            continue
        limits.require(position + width, limits.TABLE_COLUMNS, "columns", at)
        if any(header[position + 1 : position + width]):
            raise FormatError(
                f"{quoted(name)} must be followed by {plural(width - 1, 'empty cell')}, "
                "above its other bits.",
                at,
            )
        names += [f"{bus[1]}[{bit}]" for bit in reversed(range(width))]
    return names


def low_bit_first(columns: Sequence[Column]) -> list[Column]:
    """The columns with each bus in order, where its first bit stood."""
    start: dict[str, int] = {}

    def place(position: int) -> tuple[int, int]:
        bit = _BUS_BY_WIDTH.fullmatch(columns[position].name)
        return (start.setdefault(bit[1], position), int(bit[2])) if bit else (position, 0)

    return [columns[position] for position in sorted(range(len(columns)), key=place)]
