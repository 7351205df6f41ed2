"""Weka's ARFF: attributes declared by name and type, and then dense or sparse rows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.errors import DataError, FormatError, Location, listed, plural, quoted
from perceptron_net.tables.column import Column
from perceptron_net.tables.reading.grid import from_rows, split
from perceptron_net.tables.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = r"(?:\{[\d.\s]+\})"
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{.*?\}}|\w+)[^{{}}]*{_WEIGHT}?", re.IGNORECASE
)
_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"((?:{_QUOTED}|[^,])*+),")
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    name: str
    numeric: bool
    values: Sequence[str]  # Those that a nominal attribute may take.


def is_arff(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if not line.lstrip().startswith("%")), None)
    if first is None:  # The comments at the top can be longer than the sample.
        return len(lines) > 1
    return bool(re.match(r"\s*@(relation|attribute)\s", first, re.IGNORECASE))


def read_arff(text: str, at: Location) -> Table:
    """A column for each attribute. All but the numeric ones are `nominal`."""
    if not (data := _DATA.search(text)):
        raise FormatError("an ARFF file needs a line `@data` above its rows.", at)
    head = text[: data.start()]
    if not (attributes := list(_attributes(head, at))):
        raise DataError("there is no `@attribute`.", at)
    body = "\n" * head.count("\n") + text[data.end() :]
    grid = None if any(sign in body for sign in "'\"%{") else split(body.encode(), ",", at)
    if grid is None or {*map(len, grid.rows)} != {len(attributes)}:
        grid = from_rows(_rows(body, attributes, at), at)
    if not len(grid):
        raise DataError("there are no rows.", at)
    columns = []
    for attribute, cells in zip(attributes, grid.columns(at, len(attributes)), strict=True):
        column = Column(attribute.name, cells, at.path, grid.lines, nominal=not attribute.numeric)
        for stray in column.others({*attribute.values, "?"})[:1] if attribute.values else ():
            reason = f"is not one of its declared values, {listed(attribute.values)}."
            raise column.error_at(stray, f"{quoted(stray)} {reason}")
        columns.append(column)
    return Table(at.path, tuple(columns), grid.lines, True, "arff")


def _lines(text: str, at: Location) -> Iterator[tuple[str, Location]]:
    """The lines that hold more than a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if (found := _BEFORE_COMMENT.match(line)) and (content := found[0].strip()):
            yield content, Location(at.path, number)


def _attributes(head: str, at: Location) -> Iterator[_Attribute]:
    statements: list[tuple[list[str], Location]] = []
    for line, place in _lines(head, at):
        if line.startswith("@") or not statements:  # A list of values may run over several lines.
            statements.append(([], place))
        statements[-1][0].append(line)
    for lines, place in statements:
        line = " ".join(lines)
        if line.lower().startswith("@relation"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise FormatError(f"{quoted(line)} is not `@attribute NAME TYPE`.", place)
        name, kind = _unquoted(found[1]), found[2].lower()
        if kind[0] != "{" and kind not in (*_NUMERIC, "string", "date"):
            raise FormatError(
                f"attribute {quoted(name)} has the type {quoted(kind)}. "
                "Only numeric, string, date and a list such as {a, b} can be read.",
                place,
            )
        yield _Attribute(name, kind in _NUMERIC, _values(found[2][1:-1]) if kind[0] == "{" else ())


def _rows(
    body: str, attributes: Sequence[_Attribute], at: Location
) -> Iterator[tuple[int, list[str]]]:
    # A sparse row leaves out each 0, which for a nominal attribute is its first value.
    zeros = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    lines = list(_lines(body, at))
    limits.require(len(lines) * len(zeros), limits.TABLE_CELLS, "cells in a table", at)
    for number, (line, place) in enumerate(lines, 1):
        if re.search(rf",\s*{_WEIGHT}$", line):
            raise FormatError("this row has a weight, which cannot be used. Remove it.", place)
        sparse = line.startswith("{") and line.endswith("}")
        row = _filled(line[1:-1], zeros, place) if sparse else _values(line, len(zeros))
        if len(row) < len(zeros) or any(row[len(zeros) :]):
            declared = f"the file declares {plural(len(zeros), 'attribute')}"
            raise DataError(f"row {number} has {plural(len(row), 'value')}, but {declared}.", place)
        yield place.line or 0, row


def _filled(pairs: str, zeros: Sequence[str], at: Location) -> list[str]:
    row, given = list(zeros), set()
    for pair in filter(None, map(str.strip, _FIELD.findall(pairs + ","))):
        found = re.fullmatch(r"([0-9]{1,9})\s+(.+)", pair)
        if not found or (index := int(found[1])) >= len(row) or index in given:
            raise FormatError(
                f"{quoted(pair)} is not INDEX VALUE, with a new index from 0 to {len(row) - 1}.", at
            )
        given.add(index)
        row[index] = _unquoted(found[2])
    return row


def _values(line: str, wanted: int = 2) -> list[str]:
    """The values between commas, or if those are too few, between commas and spaces."""
    fields = _FIELD.findall(line + ",")
    return list(map(_unquoted, fields if len(fields) >= max(wanted, 2) else _WORD.findall(line)))


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(\W)", r"\1", text[1:-1]).strip() if re.fullmatch(_QUOTED, text) else text
