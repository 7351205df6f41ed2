"""A table format as data: a heading, then the fixed text around the fields of a row."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perceptron_net.numeric.exact import Number, format_number
from perceptron_net.tables.writing import escaping

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable


@dataclass(frozen=True)
class Field:
    """A printed column: `width` bits from column `start` of the inputs and outputs together."""

    name: str
    start: int
    width: int = 1
    real: bool = False


@dataclass(frozen=True)
class Layout:
    heading: str
    fields: Sequence[Field]
    around: Sequence[str]  # Before each field, and after the last.
    ending: str = ""
    widths: Sequence[int] | None = None  # To align the fields.
    between_rows: str = ""
    spell_real: Callable[[Number], str] = format_number
    signed: bool = True  # Whether a ±1 circuit's low is written −1.


def port_fields(table: "TruthTable") -> list[Field]:
    """A field for each port, so that a bus is one number."""
    fields, start = [], 0
    for port in (*table.inputs, *table.outputs):
        fields.append(Field(port.name, start, port.width, port.real))
        start += port.width
    return fields


def line_of(cells: Sequence[str], around: Sequence[str]) -> str:
    return "".join(text + cell for text, cell in zip(around, [*cells, ""], strict=True))


def csv_line(cells: Sequence[str], delimiter: str = ",") -> str:
    """One line of CSV, in which no cell is a spreadsheet formula."""
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(map(escaping.for_spreadsheet, cells))
    return line.getvalue()[:-2] + "\n"
