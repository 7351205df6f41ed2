"""The one table reader.

A file with a syntax of its own goes to the module that `dialects.REGISTRY` names. Any other is cut
into a grid of cells (`delimited`, `workbook`). Then the same steps find its title and header
(`header`), and make columns of the rest (`columns`).
"""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import Any

from perceptron_net.errors import (
    DataError,
    FileError,
    Location,
    OptionError,
    listed,
    option,
    quoted,
)
from perceptron_net.files import PathLike, decode, display_name, read_bytes
from perceptron_net.tables.dialects import REGISTRY
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.columns import make_table
from perceptron_net.tables.reading.delimited import delimiter_named, read_delimited, sample_lines
from perceptron_net.tables.reading.header import without_title
from perceptron_net.tables.reading.other_files import refuse_other_files
from perceptron_net.tables.table import Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def read_file(path: PathLike, reading: Reading) -> Table:
    """The table in a file, or on standard input for `-`."""
    dialect, delimiter, decimal = reading.dialect, reading.delimiter, reading.decimal
    skip, sheet = reading.skip, reading.sheet
    for name, value, known in ("dialect", dialect, REGISTRY), ("decimal", decimal, _DECIMAL_MARKS):
        if value is not None and value not in known:
            raise OptionError(f"{option(name)} is one of {listed(known)}, not {quoted(value)}.")
    delimiter = None if delimiter is None else delimiter_named(delimiter)
    data, at = read_bytes(path), Location(display_name(path))
    if dialect == "xlsx" or data.startswith(_WORKBOOK_STARTS):
        from perceptron_net.tables.reading.workbook import read_workbook

        raw = read_workbook(data, sheet, skip or 0, at)
        raw = replace(raw, dialect=dialect or raw.dialect)
    elif sheet is not None:
        raise OptionError(f"{option('sheet')} is for workbooks, and this is a text file.", at)
    else:
        text = _text(data, skip or 0, at)
        del data  # It may be a gigabyte.
        dialect = dialect or _own_dialect(text, at, by_content=not delimiter)
        if dialect and REGISTRY[dialect].own:
            table: Table = _function("read", dialect)(text, at)
            return table.with_missing(reading.missing)
        raw = read_delimited(text, dialect, delimiter, at)
    if not len(raw.grid):
        raise DataError("there are no rows.", at)
    if skip is None:
        raw = without_title(raw)
    table = make_table(raw, at.path, reading.header, _DECIMAL_MARKS.get(decimal or ""), dialect)
    return table.with_missing(reading.missing)


def _own_dialect(text: str, at: Location, *, by_content: bool) -> str | None:
    """The kind of the file, if it has a syntax of its own. A file that is no table is refused."""
    lines, suffix = sample_lines(text), PurePath(at.path).suffix.lower()
    refuse_other_files(lines, at)
    for name, dialect in REGISTRY.items():
        if dialect.by_suffix and suffix in dialect.suffixes:
            return name
        if dialect.own and by_content and _function("is", name)(lines):
            return name
    return None


def _function(verb: str, dialect: str) -> Any:
    return getattr(import_module(f"{__package__}.{dialect}"), f"{verb}_{dialect}")


def _text(data: bytes, skip: int, at: Location) -> str:
    text = decode(data, at.path)
    if "\0" in text:
        raise FileError("is not a text file. Save it as CSV.", at)
    text = text.replace("\xa0", " ").replace("\u202f", " ").lstrip("\ufeff")
    if skip > 0:  # They are left blank, so that the others keep their numbers.
        lines = text.split("\n", min(skip, len(text)))
        text = "\n" * (len(lines) - 1) + (lines[-1] if len(lines) > skip else "")
    return text
