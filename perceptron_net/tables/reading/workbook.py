"""One sheet of an Excel or OpenDocument workbook, as rows of text."""

import io
import re
import zipfile

from python_calamine import CalamineWorkbook

from perceptron_net import limits
from perceptron_net.errors import (
    DataError,
    FormatError,
    Location,
    PerceptronNetError,
    listed,
    quoted,
    suggestion,
)
from perceptron_net.tables.reading.grid import from_rows
from perceptron_net.tables.reading.syntax import Source


def read_workbook(data: bytes, sheet: str | int | None, skip: int, at: Location) -> Source:
    """The sheet of this name or position from 1, or else the first that holds a table."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), at)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if not (names := book.sheet_names):
            raise DataError("there are no sheets in the workbook.", at)
        choices = names if sheet is None else [_sheet_named(sheet, names, at)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in choices]
        # A cover sheet of one row or column is passed over.
        chosen = max(sheets, key=lambda one: min(one.height, one.width, 2))
        name, rows = chosen.name, chosen.to_python(skip_empty_area=False)
    except PerceptronNetError:
        raise
    except Exception as error:  # A damaged archive can raise nearly anything, in either library.
        raise FormatError(f"is not a workbook that can be read ({error}).", at) from None
    texts = (list(map(_text, row)) for row in rows[skip:])
    others = sheet is None and len(names) > 1
    notes = (f"read the sheet {quoted(name)}. --sheet chooses another.",) if others else ()
    return Source(from_rows(enumerate(texts, skip + 1), at), "xlsx", notes=notes)


def _check_size(archive: zipfile.ZipFile, at: Location) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.require(unpacked, limits.FILE_BYTES, "bytes in the unpacked workbook", at)
    for member in archive.infolist():
        if "worksheets/" in member.filename:
            sheet = archive.read(member)
            letters = set(re.findall(rb""" r=["']([A-Z]{1,7})\d""", sheet))
            height = max(
                map(int, set(re.findall(rb""" r=["'][A-Z]*(\d{1,10})""", sheet))), default=0
            )
            width = max(map(_column_number, letters), default=0)
            fix = "Delete the cells that lie far from the table, or save it as CSV."
            limits.require(width * height, limits.SHEET_CELLS, "cells in a sheet", at, fix)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))


def _sheet_named(sheet: str | int, names: list[str], at: Location) -> str:
    known = {str(position): name for position, name in enumerate(names, 1)}
    if isinstance(sheet, str):
        known |= {name: name for name in names}
    if str(sheet) not in known:
        hint = suggestion(str(sheet), names) or f" The sheets are {listed(names)}."
        raise DataError(f"there is no sheet {quoted(sheet)}.{hint}", at)
    return known[str(sheet)]


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).replace("\0", "").replace("\xa0", " ")
