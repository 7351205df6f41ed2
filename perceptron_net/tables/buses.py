"""A column of whole numbers as the bits of a bus."""

from dataclasses import replace

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.values import bus_number, bus_range
from perceptron_net.errors import DataError, Location, plural, quoted
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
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

    A cell of exactly `width` binary digits, such as `0110`, is binary: see `bus_number`.
    """
    if width == 1:
        return column.bits()[:, None]
    what = f"bits in column {quoted(column.name)}"
    limits.require(len(column) * width, limits.BUS_BITS, what, Location(column.path))
    # A frame's numbers are never digits, since they have lost any leading zeros.
    is_text = not column.cells.were_numbers
    if (
        is_text
        and (column.cells.lengths == width).all()
        and not any(text.strip("01xX-") for text in column.cells.distinct()[1])
    ):
        return spelt_bits(column, width)
    numbers, free = _numbers(column)
    # Floats up to 2^52 are exact here, and a column of measurements would be slow to convert.
    if numbers.dtype != np.int64 and width > 52:
        numbers = as_objects(numbers)
    if is_text:
        binary, values = _binary_cells(column, width)
        if len(binary):
            numbers = numbers.astype(numbers.dtype if width < 63 else object)
            numbers[binary] = values
    wrong = (numbers < 0) | (numbers % 1 != 0) | (numbers >= 1 << width)
    if wrong[row := int(wrong.argmax())]:
        raise column.error(row, f"{quoted(column.cells.text(row))} is not {bus_range(width)}.")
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


def bit_cells(bits: Array, bipolar: bool = False) -> TextCells:
    """Cells that spell these values of 0, 1 and `DONT_CARE`. If `bipolar`, low is −1."""
    return TextCells(bits.astype(np.uint8), ("-1" if bipolar else "0", "1", "x"))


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


def _binary_cells(column: Column, width: int) -> tuple[Array, Array]:
    """The rows that are written in binary, and their numbers. Other leading zeros are refused."""
    cells = column.cells
    padded = cells.matching("^[0+].")
    rows = np.flatnonzero(padded | (cells.lengths == width))
    codes, texts = cells[rows].distinct()
    values = np.full(len(texts), -1, object)
    for code, text in enumerate(texts):
        if text.removeprefix("+").isdecimal():
            try:
                number = bus_number(text, width)
            except DataError as error:
                raise column.error(int(rows[np.argmax(codes == code)]), error.message) from None
            values[code] = -1 if text.strip("01") else number
    binary = (values >= 0)[codes]
    if binary.any() and not padded.any():
        _refuse_lost_zeros(column, width)
    return rows[binary], values[codes[binary]]


def _refuse_lost_zeros(column: Column, width: int) -> None:
    """A spreadsheet saves `0011` as `11`, which would pass for eleven beside `1001`."""
    codes, texts = column.cells.distinct()
    short = [code for code, text in enumerate(texts) if 1 < len(text) < width]
    if short and not any(text.strip("01") for text in texts):
        raise column.error(
            int(np.argmax(codes == short[0])),
            f"{quoted(texts[short[0]])} stands among cells of {width} binary digits, and may have "
            "lost its leading zeros. Write every cell in binary, or every cell as a number.",
        )


def _numbers(column: Column) -> tuple[Array, Array]:
    """The numbers with 0 for each don't-care, and the rows that hold one."""
    free = column.rows_holding(DONT_CARES)
    if len(free):
        codes, texts = column.cells.distinct()
        zeroed = ["0" if text.lower() in DONT_CARES else text for text in texts]
        column = replace(column, cells=TextCells.of(zeroed)[codes])
    return column.numbers(), free
