"""The one table reader.

A file with a syntax of its own goes to its module. Any other is cut into a grid of cells
(`delimited`, `workbook`). Then the same steps find its title and header (`header`), and make
columns of the rest (`columns`).
"""

from dataclasses import replace
from pathlib import PurePath

from perceptron_net.errors import (
    DataError,
    FileError,
    Location,
    OptionError,
    listed,
    option,
    quoted,
)
from perceptron_net.files import (
    PathLike,
    as_utf8,
    decode,
    display_name,
    encoding_of,
    read_bytes,
    unzipped,
)
from perceptron_net.notes import Note
from perceptron_net.tables.dialects import DIALECTS
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading import arff, arrays, fann, libsvm, orange, pla
from perceptron_net.tables.reading.columns import make_table, transposed_table
from perceptron_net.tables.reading.delimited import delimiter_named, read_delimited, sample_lines
from perceptron_net.tables.reading.grid import Grid
from perceptron_net.tables.reading.header import without_title
from perceptron_net.tables.reading.other_files import refuse_other_files
from perceptron_net.tables.table import Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_OWN_SYNTAX = {
    "pla": pla.read_pla,
    "arff": arff.read_arff,
    "libsvm": libsvm.read_libsvm,
    "fann": fann.read_fann,
}


def read_file(path: PathLike, reading: Reading) -> Table:
    """The table in a file, or on standard input for `-`."""
    for name, known in ("dialect", DIALECTS), ("decimal", _DECIMAL_MARKS):
        if (value := getattr(reading, name)) is not None and value not in known:
            raise OptionError(f"{option(name)} is one of {listed(known)}, not {quoted(value)}.")
    if reading.delimiter is not None:
        reading = replace(reading, delimiter=delimiter_named(reading.delimiter))
    reading = replace(reading, decimal=_DECIMAL_MARKS.get(reading.decimal or ""))
    at = Location(display_name(path))
    found = read_cells(unzipped(read_bytes(path), at), reading, at)
    table = _from_grid(found, reading, at) if isinstance(found, Grid) else found
    return table.with_missing(reading.missing)


def read_cells(data: bytes, reading: Reading, at: Location) -> Table | Grid:
    """The grid, or the whole table where the format says what its columns are."""
    if data.startswith(b"PAR1") and b"\0" in data:
        _refuse(reading, "Parquet", at, "sheet", "transpose")
        return arrays.read_parquet(data, at)
    if arrays.is_numpy(data):
        return arrays.read_numpy(data, reading, at)
    if reading.dialect == "xlsx" or data.startswith(_WORKBOOK_STARTS):
        from perceptron_net.tables.reading.workbook import read_workbook

        grid = read_workbook(data, reading.sheet, reading.skip or 0, at)
        return replace(grid, dialect=reading.dialect or grid.dialect)
    encoding = reading.encoding or encoding_of(data, at.path)
    found = _from_text(_text(data, encoding, reading.skip or 0, at), reading, at)
    if reading.encoding or encoding.lower().startswith(("ascii", "utf")):
        return found
    fix = f"If its letters come out wrong, give {option('encoding')}, or save it as UTF-8."
    guess = Note("assumed", f"read the text as {encoding}. {fix}", at)
    return replace(found, notes=(guess, *found.notes))


def _from_text(data: bytes, reading: Reading, at: Location) -> Table | Grid:
    if not reading.dialect and arrays.is_octave(data):
        return arrays.read_octave(decode(data, at.path, "utf-8"), reading, at)
    dialect = reading.dialect or _own_dialect(data, at, by_content=not reading.delimiter)
    if dialect in _OWN_SYNTAX:
        _refuse(reading, dialect.upper(), at, "sheet", "transpose")
        return _OWN_SYNTAX[dialect](decode(data, at.path, "utf-8"), at)
    grid = read_delimited(data, reading, at)
    if grid.dialect != "markdown":
        _refuse(reading, "text", at, "sheet")
    return grid


def _from_grid(grid: Grid, reading: Reading, at: Location) -> Table:
    if not len(grid):
        raise DataError("there are no rows.", at)
    if reading.transpose:
        return transposed_table(grid, at.path, reading)
    if reading.header is not False and (table := orange.read_orange(grid, at.path, reading)):
        return table
    grid = without_title(grid, at.path) if reading.skip is None else grid
    return make_table(grid, at.path, reading)


def _refuse(reading: Reading, kind: str, at: Location, *options: str) -> None:
    for name in options:
        if name in reading.given:
            raise OptionError(f"{option(name)} does not apply to this {kind} file.", at)


def _own_dialect(data: bytes, at: Location, *, by_content: bool) -> str | None:
    """The kind of the file, if it has a syntax of its own. A file that is no table is refused."""
    lines, suffix = sample_lines(data), PurePath(at.path.lower().removesuffix(".gz")).suffix
    refuse_other_files(lines, at)
    if suffix in (".pla", ".arff", ".fann"):
        return suffix[1:]
    if not by_content:
        return None
    for name, fits in ("pla", pla.is_pla), ("arff", arff.is_arff), ("libsvm", libsvm.is_libsvm):
        if fits(lines):
            return name
    return "fann" if fann.is_fann(lines, data, at) else None


def _text(data: bytes, encoding: str, skip: int, at: Location) -> bytes:
    data = as_utf8(data, at.path, encoding)
    if b"\0" in data:
        raise FileError("is not a text file. Unpack it, or save it as CSV.", at)
    for space in "\xa0".encode(), "\u202f".encode():
        if space[0] in data:  # One byte is far quicker to search for.
            data = data.replace(space, b" ")
    if skip > 0:  # They are left blank, so the others keep their numbers.
        lines = data.split(b"\n", min(skip, len(data)))
        data = b"\n" * (len(lines) - 1) + (lines[-1] if len(lines) > skip else b"")
    return data
