"""One sheet of an Excel or OpenDocument workbook, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from perceptron_net import limits
from perceptron_net.errors import (
    DataError,
    Location,
    listed,
    option,
    quoted,
    suggestion,
)
from perceptron_net.notes import Note
from perceptron_net.numeric.spelling import looks_numeric
from perceptron_net.tables import spelling
from perceptron_net.tables.reading.arrays import opening
from perceptron_net.tables.reading.grid import Grid, from_rows

_Place = tuple[int, int]  # A row and a column, from 0.
_CELL = re.compile(rb'<c\b([^>]*?)\br="([A-Z]+)(\d+)"([^>]*)(?<!/)>(.*?)</c>', re.DOTALL)


def read_workbook(data: bytes, sheet: str | int | None, skip: int, at: Location) -> Grid:
    """The sheet of this name or position from 1, or else the first visible one with a table."""
    with opening("a workbook", at):
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            if not any("/" in name and name.endswith(".xml") for name in archive.namelist()):
                raise DataError("is a zip archive, and not a workbook. Unpack it.", at)
            _check_size(archive, at)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if not (names := book.sheet_names):
            raise DataError("there are no sheets in the workbook.", at)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        choices = visible or names if sheet is None else [_sheet_named(sheet, names, at)]
        is_xlsx = archive is not None and "xl/workbook.xml" in archive.namelist()
        merges = is_xlsx or archive is None  # The library reads none from OpenDocument.
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in choices]
        # A cover sheet of one row or column is passed over.
        chosen = max(sheets, key=lambda one: min(one.height, one.width, 2))
        rows = [list(map(_text, row)) for row in chosen.to_python(skip_empty_area=False)]
        if archive and is_xlsx:
            stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
            _mark(rows, _valueless_cells(_sheet_xml(archive, chosen.name), stale=bool(stale)))
        if merges:
            _mark(rows, list(_merged_cells(rows, chosen.merged_cell_ranges or ())))
    note = f"read the sheet {quoted(chosen.name)}. {option('sheet')} chooses another."
    notes = (Note("assumed", note),) if sheet is None and len(names) > 1 else ()
    return replace(from_rows(enumerate(rows[skip:], skip + 1), at), dialect="xlsx", notes=notes)


def _mark(rows: list[list[str]], marks: Iterable[tuple[_Place, str]]) -> None:
    """Write in these cells why they have no value, and keep the rows equally long."""
    for (row, column), mark in marks:
        rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = mark
    width = max(map(len, rows), default=0)
    for cells in rows:
        cells += [""] * (width - len(cells))


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _valueless_cells(xml: bytes, *, stale: bool) -> Iterator[tuple[_Place, str]]:
    """Errors such as `#N/A`, and formulas with no saved value. The library gives both as empty."""
    if b't="e"' not in xml and b"</f>" not in xml:
        return
    # XlsxWriter saves 0 for every formula, and asks the next program to work them out.
    stale = stale and set(re.findall(rb"</f>\s*<v>([^<]+)", xml)) == {b"0"}
    for before, letters, row, after, content in _CELL.findall(xml):
        place, value = (int(row) - 1, _column_number(letters) - 1), re.search(rb"<v>[^<]+", content)
        if value and b't="e"' in before + after:
            error = value[0][3:].decode()
            yield place, error if error.lower() in spelling.SHEET_ERRORS else "#VALUE!"
        elif b"<f" in content and (stale or not (value or b't="str"' in before + after)):
            yield place, spelling.NO_SAVED_VALUE


def _merged_cells(
    rows: list[list[str]], ranges: Iterable[tuple[_Place, _Place]]
) -> Iterator[tuple[_Place, str]]:
    """The cells of data that a merge hides. Those in titles and headings are left empty."""
    first = next((n for n, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    for (top, left), (bottom, right) in ranges:
        for row in range(top, min(bottom + 1, len(rows))):
            filled = list(filter(None, rows[row]))
            numeric = any(map(looks_numeric, filled)) and (len(filled) > 1 or row > first)
            if rows[top][left : left + 1] > [""] and (numeric or first < top < bottom):
                columns = range(left + (row == top), min(right + 1, len(rows[row])))
                yield from (((row, column), spelling.MERGED) for column in columns)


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
