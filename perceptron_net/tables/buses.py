"""A column of whole numbers as the bits of a bus."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.values import bus_number, bus_range
from perceptron_net.errors import DataError, Location, plural, quoted
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import number_in
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.spelling import DONT_CARES

_WORD = 63  # The bits of an int64, without its sign.
_NO_DECIMAL = "^[0+].|^[-xX−–]$"  # A leading zero or sign, or a don't-care.
_HEX = str.maketrans({f"{digit:x}": f"{digit:04b}" for digit in range(16)} | {"x": "xxxx"})


def bus_width(column: Column) -> int:
    """The fewest bits that hold every number in the column."""
    if column.kind == "bit":
        return 1
    largest = column.without(column.rows_holding(DONT_CARES)).numbers().max()
    width = max(int(largest).bit_length(), 1)
    limits.require(width, limits.BUS_WIDTH, f"bits in {quoted(column.name)}", Location(column.path))
    return width


def column_bits(column: Column, width: int) -> Array:
    """(rows, width) bytes, bit 0 first. A don't-care stands for all the bits.

    A cell of exactly `width` binary digits, such as `0110`, is binary: see `bus_number`.
    """
    if width == 1:
        return column.bits()[:, None]
    what, cells = f"bits in column {quoted(column.name)}", column.cells
    limits.require(len(column) * width, limits.BUS_BITS, what, Location(column.path))
    # A frame's numbers are never digits, since they have lost any leading zeros.
    if cells.were_numbers or not (cells.matching(_NO_DECIMAL) | (cells.lengths == width)).any():
        return number_bits(column, width)
    texts = cells.distinct()[1]
    if all(len(text) == width and not text.strip("01xX-") for text in texts):
        return spelt_bits(column, width)
    _refuse_lost_zeros(column, texts, width)
    return _from_digits(column, width, _in_binary)


def number_bits(column: Column, width: int) -> Array:
    """`column_bits` for plain numbers, in which `0110` is a hundred and ten."""
    numbers = column.numbers()
    if numbers.dtype != np.int64 or width >= _WORD:
        numbers = as_objects(numbers)
    wrong = (numbers < 0) | (numbers % 1 != 0) | (numbers >= 1 << width)
    if wrong[row := int(wrong.argmax())]:
        raise column.error(row, f"{quoted(column.cells.text(row))} is not {bus_range(width)}.")
    if width < _WORD:
        packed = numbers.astype("<u8").view(np.uint8)
    else:
        size = -(-width // 8)
        packed = np.frombuffer(b"".join(n.to_bytes(size, "little") for n in numbers.tolist()), "u1")
    return np.unpackbits(packed.reshape(len(column), -1), axis=1, count=width, bitorder="little")


def spelt_bits(column: Column, width: int) -> Array:
    """`column_bits` for binary or hex, told apart by their length, with `x` for any digit."""
    return _from_digits(column, width, _binary_or_hex)


def bit_columns(bus: Column, names: Sequence[str], bipolar: bool = False) -> list[Column]:
    """A column for each bit of a bus, with these names from bit 0 up."""
    bits = zip(names, column_bits(bus, len(names)).T, strict=True)
    return [replace(bus, name=name, cells=bit_cells(values, bipolar)) for name, values in bits]


def bit_cells(bits: Array, bipolar: bool = False) -> TextCells:
    """Cells that spell these values of 0, 1 and `DONT_CARE`. If `bipolar`, low is −1."""
    return TextCells(bits.astype(np.uint8), ("-1" if bipolar else "0", "1", "x"))


def _from_digits(column: Column, width: int, digits: Callable[[Column, str, int], str]) -> Array:
    """The bits of a column, given the binary `digits` of each distinct cell."""
    codes, texts = column.cells.distinct()
    spelt = "".join(digits(column, text, width) for text in texts).replace("x", str(DONT_CARE))
    values = np.frombuffer(spelt.encode(), np.uint8) - ord("0")
    return np.asarray(values.reshape(len(texts), width)[codes, ::-1])


def _binary_or_hex(column: Column, text: str, width: int) -> str:
    bits, digits = text.lower().replace("-", "x"), -(-width // 4)
    if len(bits) == digits != width:
        bits = bits.translate(_HEX)
        bits = bits if bits[:-width].strip("0x") else bits[-width:]
    if len(bits) != width or bits.strip("01x"):
        wanted = f"{plural(width, 'bit')}, in binary or as {plural(digits, 'hex digit')}"
        raise column.error_at(text, f"{quoted(text)} is not {wanted}.")
    return bits


def _in_binary(column: Column, text: str, width: int) -> str:
    if text.lower() in DONT_CARES:
        return "x" * width
    try:
        is_digits = text.isascii() and text.removeprefix("+").isdecimal()
        number = bus_number(text, width) if is_digits else number_in(text, column.decimal)
    except DataError as error:
        raise column.error_at(text, error.message) from None
    if number is None:
        raise column.number_error(column.cells.texts().index(text))
    if not isinstance(number, int) or not 0 <= number < 1 << width:
        raise column.error_at(text, f"{quoted(text)} is not {bus_range(width)}.")
    return f"{number:0{width}b}"


def _refuse_lost_zeros(column: Column, texts: Sequence[str], width: int) -> None:
    """A spreadsheet saves `0011` as `11`, which would pass for eleven beside `1001`."""
    short = [text for text in texts if 1 < len(text) < width]
    if short and all(re.fullmatch("0?|1[01]*", text) for text in texts):
        raise column.error_at(
            short[0],
            f"{quoted(short[0])} stands among cells of {width} binary digits, and may have "
            "lost its leading zeros. Write every cell in binary, or every cell as a number.",
        )
