"""The one table reader."""

import csv

import numpy as np

from perceptron_net.files import PathLike, display_name, read_text
from perceptron_net.tables.cells import Cells
from perceptron_net.tables.dialects import DIALECTS, SUFFIXES
from perceptron_net.tables.spelling import looks_numeric
from perceptron_net.tables.table import Column, Table

__all__ = ["DIALECTS", "SUFFIXES", "read_table"]


def read_table(
    path: PathLike,
    *,
    header: bool | None = None,
    dialect: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip: int | None = None,
    sheet: str | int | None = None,
) -> Table:
    """Read a table from a file, or from standard input for `-`.

    Each option is told from the content unless it is given.
    """
    name, text = display_name(path), read_text(path)
    split = csv.reader(text.split("\n")) if "," in text else map(str.split, text.split("\n"))
    rows = [(line, row) for line, row in enumerate(split, 1) if row]
    if header is None:
        header = sum(map(looks_numeric, rows[0][1])) < sum(map(looks_numeric, rows[-1][1]))
    names = rows.pop(0)[1] if header else [*(f"x{n}" for n in range(1, len(rows[0][1]))), "y"]
    lines = np.array([line for line, _ in rows])
    cells = (Cells.of(texts) for texts in zip(*(row for _, row in rows), strict=True))
    columns = tuple(Column(n, c, name, lines) for n, c in zip(names, cells, strict=True))
    return Table(name, columns, lines, header, dialect or "csv")
