"""A table whose rows are patterns of bits: one in each cell, or strings such as `++--`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net.columns.roles import may_number_rows
from perceptron_net.columns.selection import choose
from perceptron_net.errors import DataError, Location, OptionError, option, plural, quoted
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH, looks_numeric, number_in
from perceptron_net.tables.column import Column
from perceptron_net.tables.options import Choice
from perceptron_net.tables.spelling import DONT_CARES
from perceptron_net.tables.table import Table

_SIGNS = {"+": 1, "-": -1, "−": -1, "–": -1, "1": 1, "0": 0}
_STRING = re.compile(r"[-+−–]+|[01]+")
_NAMING = ("name", "label", "class", "letter", "digit")


@dataclass(frozen=True, eq=False)
class Patterns:
    """`signs` is (patterns, units), of −1 and 1."""

    signs: Array
    names: tuple[str, ...]
    units: tuple[str, ...]


def cell_values(text: str) -> list[int]:
    """The −1, 0 or 1 of each bit that a cell spells; none if it is no part of a pattern."""
    if _STRING.fullmatch(signs := re.sub("[ /]", "", text)):
        return [_SIGNS[sign] for sign in signs]
    if len(text) > 1 and text.lower() in TRUTH:  # A single letter is likelier to be a name.
        return [int(TRUTH[text.lower()])]
    number = number_in(text.replace(",", "."), ".")
    return [int(number)] if number is not None and number in (-1, 0, 1) else []


def is_pattern(table: Table, row: int) -> bool:
    """Whether the row is bits, but for a name or a few faulty cells.

    A string with a slip in it counts, so that it is refused and not taken for a header.
    """
    texts = [column.cells.text(row) for column in table.columns]
    spelt = [bool(cell_values(t)) or 2 * sum(sign in _SIGNS for sign in t) > len(t) for t in texts]
    return any(spelt) and (spelt.count(False) <= 1 or 2 * sum(spelt) > len(spelt))


def looks_ruled(table: Table) -> bool:
    """Whether the last row has only strings of + and -, as the line under a header may."""
    cells = (column.cells.text(len(table) - 1) for column in table.columns)
    return all(re.fullmatch("(?=.*[-+]{2})[-+ ]+", cell) for cell in cells)


def table_patterns(table: Table, names: Choice, ignore: Choice, note: Listener) -> Patterns:
    at = Location(table.path)
    if table.dialect == "markdown" and looks_ruled(table):
        raise DataError("in Markdown, a row such as ++-- is a ruled line. Write it as 1100.", at)
    ignored = choose(table, ignore)
    table = table.complete_rows((c for c in table.columns if c not in ignored), note)
    ignored, naming = choose(table, ignore), choose(table, names)
    if len(naming) > 1:
        raise OptionError(f"{option('names')} takes one column.")
    columns = [column for column in table.columns if column not in ignored + naming]
    if not naming and (naming := [c for c in columns if _holds_names(table, c)][:1]):
        columns.remove(naming[0])
        which = quoted(naming[0].name) if table.has_header else table.columns.index(naming[0]) + 1
        note(Note("columns", f"took column {which} as the patterns' names.", at))
    if not columns:
        raise DataError("no column holds patterns. Write each as a row: 1,-1,1 or +-+ or 101.", at)
    blocks = list(map(_values, columns))
    _refuse_third_values(columns, blocks)
    values = np.hstack(blocks)
    units = [column.name for column in columns]
    if not table.has_header or len(units) < values.shape[1] or any(map(looks_numeric, units)):
        units = [f"x{number}" for number in range(1, values.shape[1] + 1)]
    if len(set(units)) < len(units):
        twice = next(name for name in units if units.count(name) > 1)
        raise DataError(f"two columns are called {quoted(twice)}. Rename one.", at)
    labels = naming[0].cells.texts() if naming else map(str, table.row_numbers)
    return Patterns(np.where(values == 1, 1, -1), tuple(labels), tuple(units))


def _holds_names(table: Table, column: Column) -> bool:
    texts = column.cells.distinct()[1]
    if table.has_header and (column.name.lower() in _NAMING or may_number_rows(table, column)):
        return column.kind != "bit" or len(texts) == len(column)
    words = [text for text in texts if text and not cell_values(text) and not looks_numeric(text)]
    return 2 * len(words) > len(column)


def _values(column: Column) -> Array:
    """(rows, bits in a cell)"""
    codes, texts = column.cells.distinct()
    spelt = list(map(cell_values, texts))
    lengths = np.array(list(map(len, spelt)))[codes]
    if not lengths[row := int(lengths.argmin())]:
        if row in column.missing_rows():
            raise column.missing_error(row)
        raise column.error(
            row,
            f"{quoted(column.cells.text(row))} is not a bit, or a string such as ++-- or 0110. "
            f"Correct it, or give this column to {option('names')} or {option('ignore')}.",
        )
    if (uneven := lengths != (usual := int(np.bincount(lengths).argmax()))).any():
        row = int(uneven.argmax())
        raise column.error(
            row,
            f"{quoted(column.cells.text(row))} has {plural(int(lengths[row]), 'bit')}, but another "
            f"row has {usual}. Give all as many, with any leading zeros.",
        )
    return np.asarray(np.array(spelt, np.int8)[codes])


def _refuse_third_values(columns: Sequence[Column], blocks: Sequence[Array]) -> None:
    """A - among digits, or a 0 beside −1, usually means "unknown", so it is not taken as low."""
    digits = any(column.cells.matching("[01]").any() for column in columns)
    minus = any((block == -1).any() for block in blocks)
    for column in columns if digits else ():
        if len(dashes := column.rows_holding(DONT_CARES)):
            raise column.error(int(dashes[0]), "a - among digits is no bit. Write its value.")
    for column, block in zip(columns, blocks, strict=True):
        if minus and (zeros := (block == 0).any(axis=1)).any():
            reason = "there is a 0 here, and a −1 or - elsewhere. Write low in one way."
            raise column.error(int(zeros.argmax()), reason)
