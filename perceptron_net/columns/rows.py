"""What the rows say of a table's columns. Their order has no part in this."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.columns import bit_strings, names
from perceptron_net.errors import DataError, LimitError
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH
from perceptron_net.tables.buses import bus_width, column_bits
from perceptron_net.tables.column import Column

FEW_CLASSES = 10  # So few labels may well be fractions, or have one row each.
_MANY_CLASSES = 30  # So many labels are numbered without gaps.
_FEWEST_ROWS = 4  # Fewer rows than this count, or are one-hot, by chance.
_FEWEST_OPPOSITES = 6  # In fewer rows than this, an output may just be the NOT of an input.
_FAR_APART = 2  # Whole numbers with steps of this size are seldom classes.
_STRAY = DONT_CARE + 1  # Among bits, a cell that is none.


class Listing(NamedTuple):
    """The first `inputs` columns look like a truth table's. If not `sure`, they only nearly do."""

    inputs: int = 0
    sure: bool = False


def listing(columns: Sequence[Column], *, buses: bool) -> Listing:
    """Whether the rows are bits, and the first columns spell 0, 1, 2... once each.

    Whatever is one row away from that is a listing too, but not a sure one. So no single row
    stands between a truth table and a sample. With `buses`, whole numbers stand for their bits.
    """
    blocks = []
    for column in columns:
        block = as_bits(column, buses=buses)
        if block is None and (block := _nearly_bits(column)) is None:
            return Listing()
        blocks.append(block)
    # A row of dashes is a ruled line.
    kept = np.any([(block != DONT_CARE).any(axis=1) for block in blocks], axis=0)
    blocks, rows = [block[kept] for block in blocks], int(kept.sum())
    faulty = np.any([(block == _STRAY).any(axis=1) for block in blocks], axis=0)
    faults_allowed = 1 if rows > _FEWEST_ROWS else 0
    too_large = 2 * rows  # No listing reaches this number, so larger ones are cut down to it.

    # Take one more column at a time, and read each row's bits so far as a binary number.
    spelt, patterns, only_bits, nearly = np.zeros(rows, np.int64), 1, True, Listing()
    for count, (column, block) in enumerate(zip(columns, blocks, strict=True), 1):
        faulty |= (block == DONT_CARE).any(axis=1)
        if faulty.sum() > faults_allowed:
            break
        for bit in block.T[::-1]:
            spelt = np.minimum(2 * spelt + (bit == 1), too_large)
        patterns <<= block.shape[1]
        only_bits &= block.shape[1] == 1 or bit_strings.width(column) > 0
        seen = np.bincount(spelt, minlength=1) > 0
        # Whether the rows are those of a listing with one row fewer, as many, or one more.
        # Measurements often run 0, 1, 2..., so buses must list every pattern.
        fits = {
            size: seen[:size].sum() >= min(size, rows)
            for size in (rows - 1, rows, rows + 1)
            if size >= _FEWEST_ROWS and (only_bits or size.bit_count() == 1)
        }
        if fits.get(rows) and not faulty.any():
            return Listing(count, sure=True)
        most_patterns = only_bits and seen.sum() == rows > patterns // 2
        if not nearly.inputs and (most_patterns or any(fits.values())):
            nearly = Listing(count)
        if (spelt == too_large).sum() > 1:
            break
    return nearly


def as_bits(column: Column, *, buses: bool) -> Array | None:
    """(rows, width) bits, or None if the column holds anything else."""
    try:
        return column_bits(column, bit_strings.width(column) or (bus_width(column) if buses else 1))
    except (DataError, LimitError):
        return None


def _nearly_bits(column: Column) -> Array | None:
    """The same for a column that would be bits without one of its rows."""
    for low in ("0", "-1"):
        meaning = {low: 0, "1": 1, "+1": 1, "x": DONT_CARE, "-": DONT_CARE, **TRUTH}
        # Two cells rule out most columns of a large table.
        if any(column.cells.text(row).lower() in meaning for row in (0, len(column) - 1)):
            codes, texts = column.cells.distinct()
            found = np.array([meaning.get(text.lower(), _STRAY) for text in texts])[codes]
            if (found == _STRAY).sum() == 1:
                return np.asarray(found[:, None])
    return None


def is_bias(column: Column) -> bool:
    """Whether a column is always 1, or always −1."""
    values = column.categories().values
    return len(values) == 1 and values[0] in ("1", "-1")


def one_hot(columns: Sequence[Column], named: bool) -> Sequence[Column]:
    """The last columns, if each row has a 1 in exactly one of them."""
    total, hot = np.zeros(len(columns[0]), np.uint8), 0
    for count, column in enumerate(reversed(columns), 1):
        if column.kind != "bit":
            break
        total += (ones := column.bits())
        hot += bool(ones.any())
        if total.max() > 1:
            break
        if total.all() and hot > 1:
            stems = {re.sub(r"(?:\W|_).*|\d+$", "", c.name) for c in columns[-count:]}
            if named and len(stems) == 1:
                return columns[-count:]
            by_chance = len(total) < _FEWEST_ROWS and all(c.kind == "bit" for c in columns)
            by_chance |= count == 2 and len(total) < _FEWEST_OPPOSITES
            is_output = named and names.OUTPUT.fullmatch(names.words(columns[-1]))
            return [] if by_chance or is_output else columns[-count:]
    return []


def unlike_a_label(column: Column) -> str | None:
    """What a column looks like, if its values are too many for classes."""
    if column.kind == "text":
        distinct = len(column.cells.distinct()[1]) == len(column) > _MANY_CLASSES
        return "an identifier" if distinct else None
    values = np.unique(numbers(column))
    if len(values) < 3 or bit_strings.width(column):
        return None
    seldom_repeated = 2 * len(values) > len(column)
    if (values % 1).any():
        measured = seldom_repeated or len(values) > FEW_CLASSES
    else:
        # Classes are numbered 1, 2, 3..., so their usual step rounds down to 0.
        step = (values[-1] - values[0]) // len(values)
        measured = len(values) >= _FEWEST_ROWS and step >= _FAR_APART and seldom_repeated
        measured |= len(values) > _MANY_CLASSES and step > 0
        measured &= not names.LABEL.fullmatch(names.words(column))
    return "a measurement" if measured else None


def numbers(column: Column) -> Array:
    """The numbers that a column has, leaving out its gaps. There are none among bits or text."""
    if column.kind != "number":
        return np.zeros(0)
    column = column.without(column.missing_rows())
    try:
        return column.numbers() if len(column) else np.zeros(0)
    except DataError:
        return np.zeros(0)
