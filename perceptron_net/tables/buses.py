"""A column of whole numbers as the bits of a bus."""

from dataclasses import replace

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import Location, plural, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import Cells
from perceptron_net.tables.column import DONT_CARE, Column, as_objects
from perceptron_net.tables.spelling import DONT_CARES

_HEX = str.maketrans({f"{digit:x}": f"{digit:04b}" for digit in range(16)} | {"x": "xxxx"})


def bus_width(column: Column) -> int:
    """The fewest bits that hold every number in the column."""
    if column.kind == "bit":
        return 1
    width = max(int(_numbers(column)[0].max()).bit_length(), 1)
    limits.require(width, limits.BUS_WIDTH, f"bits in {quoted(column.name)}", Location(column.path))
    return width


def column_bits(column: Column, width: int) -> Array:
    """(rows, width) bytes, bit 0 first. A don't-care stands for all the bits.

    If every cell is exactly `width` binary digits, such as `0110`, then that is what they are.
    """
    if width == 1:
        return column.bits()[:, None]
    what = f"bits in column {quoted(column.name)}"
    limits.require(len(column) * width, limits.BUS_BITS, what, Location(column.path))
    if (column.cells.lengths == width).all() and not any(
        text.strip("01xX-") for text in column.cells.distinct()[1]
    ):
        return spelt_bits(column, width)
    numbers, free = _numbers(column)
    if numbers.dtype != np.int64:
        numbers = as_objects(numbers)
    wrong = (numbers < 0) | (numbers % 1 != 0) | (numbers >= 1 << width)
    if wrong[row := int(wrong.argmax())]:
        most = (1 << width) - 1 if width <= 64 else f"2^{width} - 1"
        shown = quoted(column.cells.text(row))
        raise column.error(row, f"{shown} is not a whole number from 0 to {most}.")
    if width < 64:
        packed = numbers.astype("<u8").view(np.uint8)
    else:
        size = -(-width // 8)
        packed = np.frombuffer(b"".join(n.to_bytes(size, "little") for n in numbers.tolist()), "u1")
    bits = np.unpackbits(packed.reshape(len(column), -1), axis=1, count=width, bitorder="little")
    bits[free] = DONT_CARE
    return bits


def bit_columns(column: Column, width: int) -> list[Column]:
    """A column for each bit of a bus, from bit 0 up."""
    return [column] if width == 1 else columns_of_bits(column, column_bits(column, width))


def columns_of_bits(bus: Column, bits: Array) -> list[Column]:
    """The columns `name[0]`, `name[1]`... that hold these (rows, width) bits."""
    return [
        replace(bus, name=f"{bus.name}[{bit}]", cells=bit_cells(values))
        for bit, values in enumerate(bits.T)
    ]


def bit_cells(bits: Array, bipolar: bool = False) -> Cells:
    """Cells that spell these values of 0, 1 and `DONT_CARE`. If `bipolar`, low is −1."""
    ends = bits.astype(np.int32) + 2
    if bipolar:
        return Cells(b"-11x", ends - 1 - (ends == 2), ends)
    return Cells(b" 01x", ends - 1, ends)


def spelt_bits(column: Column, width: int) -> Array:
    """`column_bits` for binary or hex, told apart by their length, with `x` for any digit."""
    codes, texts = column.cells.distinct()
    digits = -(-width // 4)
    spelt = []
    for code, text in enumerate(texts):
        bits = text.lower().replace("-", "x")
        if len(bits) == digits != width:
            bits = bits.translate(_HEX)
            bits = bits if bits[:-width].strip("0x") else bits[-width:]
        if len(bits) != width or bits.strip("01x"):
            wanted = f"{plural(width, 'bit')}, in binary or as {plural(digits, 'hex digit')}"
            raise column.error(int(np.argmax(codes == code)), f"{quoted(text)} is not {wanted}.")
        spelt.append(bits[::-1].replace("x", str(DONT_CARE)))
    values = np.frombuffer("".join(spelt).encode(), np.uint8) - ord("0")
    return np.asarray(values.reshape(len(texts), width)[codes])


def _numbers(column: Column) -> tuple[Array, Array]:
    """The numbers with 0 for each don't-care, and the rows that hold one."""
    free = column.rows_holding(DONT_CARES)
    if len(free):
        cells = column.cells
        starts, ends = cells.starts + 1, cells.ends + 1
        starts[free], ends[free] = 0, 1
        column = replace(column, cells=Cells(b"0" + cells.data, starts, ends))
    return column.numbers(), free
