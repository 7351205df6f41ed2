"""LIBSVM's sparse rows: a label, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, FormatError, Location, quoted
from perceptron_net.notes import Note
from perceptron_net.tables.cells import ArrayCells, TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table

_ROW = re.compile(r"\s*[-+.\d][^\s:,;]*(?:,\d+)*(?:\s+(?:\d+|qid):[^\s:,;]+)+")


def is_libsvm(lines: Sequence[str]) -> bool:
    """Whether most of these lines are such rows, not counting those that are only a label."""
    lines = [line for line in lines if len(line.split(maxsplit=1)) > 1]
    return 2 * sum(bool(_ROW.match(line)) for line in lines) > len(lines) and ":" in lines[0]


def read_libsvm(text: str, at: Location) -> Table:
    """The table with feature i as column `xi`, and the label last as `y`."""
    from perceptron_net.tables.arrow import ArrowCells, strings

    text, queries = re.sub("#.*", "", text), 0
    if "qid:" in text:
        text, queries = re.subn(r"[ \t]qid:\S+", "", text)
    if ":" not in text:
        raise DataError("there are no rows with features, such as `1 3:0.5`.", at)
    by_line = {n: row for n, line in enumerate(text.split("\n"), 1) if (row := line.strip())}
    lines = np.array(list(by_line))
    words, rows = ArrowCells(strings(list(by_line.values()))).split()
    starts_row = np.diff(rows, prepend=-1) > 0
    labels, pairs, rows = words[starts_row], words[~starts_row], rows[~starts_row]

    def fault(row: int, reason: str) -> FormatError:
        return FormatError(f"row {row + 1}: {reason}", Location(at.path, int(lines[row])))

    for n in np.flatnonzero(labels.matching(":")).tolist():
        raise fault(n, "there is no label before the features.")
    for n in np.flatnonzero(labels.matching(r"^\d+,")).tolist():
        raise fault(n, f"{quoted(labels.text(n))} is several labels. Give each row one.")
    for n in np.flatnonzero(~pairs.matching(r"^\d{1,15}:[^:]+$")).tolist():
        raise fault(rows[n], f"{quoted(pairs.text(n))} is not INDEX:VALUE, such as 3:0.5.")
    halves = pairs.split(":")[0]
    indices = halves[np.arange(0, len(halves), 2)].floats(".").astype(np.int64)
    first, last = min(int(indices.min()), 1), int(indices.max())
    limits.require(last, limits.TABLE_COLUMNS, "columns", at)
    limits.require(last * len(lines), limits.TABLE_CELLS, "cells in a table, with its zeros", at)

    values: TextCells = halves[np.arange(1, len(halves), 2)].under(["0"])
    if not np.isnan(floats := values.floats(".")).any():  # So that no column parses its zeros.
        values = ArrayCells(floats)
    places = np.zeros((last - first + 1, len(lines)), np.int32)
    places[indices - first, rows] = numbers = np.arange(1, len(values))
    for n in np.flatnonzero(places[indices - first, rows] != numbers).tolist():
        raise fault(rows[n], f"feature {indices[n]} is given twice. Remove one.")
    named = {f"x{index}": values[column] for index, column in enumerate(places, first)}
    named["y"] = labels
    columns = (Column(name, cells, at.path, lines) for name, cells in named.items())
    notes = (Note("skipped", "passed over `qid`, which groups the rows.", at),) if queries else ()
    return Table(at.path, tuple(columns), lines, False, "libsvm", notes=notes)
