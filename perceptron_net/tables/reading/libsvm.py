"""LIBSVM's sparse rows: a label, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, FormatError, Location, quoted
from perceptron_net.notes import Note
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.decimals import read_floats
from perceptron_net.tables.reading.grid import SPACES, split
from perceptron_net.tables.table import Table

_ROW = re.compile(r"\s*[-+.\d][^\s:,;]*(?:,\d+)*(?:\s+(?:\d+|qid):[^\s:,;]+)+")


def is_libsvm(lines: Sequence[str]) -> bool:
    """Whether most of these lines are such rows, not counting those that are only a label."""
    lines = [line for line in lines if len(line.split(maxsplit=1)) > 1]
    return 2 * sum(bool(_ROW.match(line)) for line in lines) > len(lines) and ":" in lines[0]


def read_libsvm(text: str, at: Location) -> Table:
    """The table with feature i as column `xi`, and the label last as `y`."""
    text, queries = re.sub("#.*", "", text), 0
    if "qid:" in text:
        text, queries = re.subn(r"[ \t]qid:\S+", "", text)
    grid = split(text, SPACES, at)
    rows = np.repeat(np.arange(len(grid)), grid.counts - 1)
    pairs = grid.cells[np.delete(np.arange(len(grid.cells)), grid.firsts)] if len(grid) else None
    if not pairs:
        raise DataError("there are no rows with features, such as `1 3:0.5`.", at)
    data = grid.cells.data
    colons = np.append(np.flatnonzero(np.frombuffer(data, np.uint8) == ord(":")), len(data))
    colon = np.minimum(colons[np.searchsorted(colons, pairs.starts)], pairs.ends)
    indices = read_floats(TextCells(data, pairs.starts, colon), ".")

    def refuse(row: int, reason: str) -> FormatError:
        return FormatError(f"row {row + 1}: {reason}", Location(at.path, int(grid.lines[row])))

    labels = grid.cells[grid.firsts]
    unlabelled = colons[np.searchsorted(colons, labels.starts)] < labels.ends
    if unlabelled.any():
        raise refuse(int(unlabelled.argmax()), "there is no label before the features.")
    if several := re.search(r"(?m)^[ \t]*\d+,\S*", text) if "," in text else None:
        row = int(np.searchsorted(grid.lines, text.count("\n", 0, several.start()) + 1))
        raise refuse(row, f"{quoted(several[0])} is several labels. Give each row one.")
    wrong = (colon == pairs.ends) | ~(indices >= 0) | (indices != np.rint(indices))
    if wrong[pair := int(wrong.argmax())]:
        raise refuse(rows[pair], f"{quoted(pairs.text(pair))} is not INDEX:VALUE, such as 3:0.5.")
    first, last = min(int(indices.min()), 1), int(indices.max())
    limits.require(last, limits.TABLE_COLUMNS, "columns", at)
    limits.require(last * len(grid), limits.TABLE_CELLS, "cells in a table, with its zeros", at)

    # Every cell starts as a "0" put before the text.
    shape, place = (last - first + 1, len(grid)), (indices.astype(np.intp) - first, rows)
    starts, ends = np.zeros(shape, np.int32), np.ones(shape, np.int32)
    starts[place], ends[place] = colon + 2, pairs.ends + 1
    if (lost := starts[place] != colon + 2).any():
        pair = int(lost.argmax())
        raise refuse(rows[pair], f"feature {int(indices[pair])} is given twice. Remove one.")
    features = TextCells(b"0" + data, starts, ends)
    named = {f"x{index}": features[index - first] for index in range(first, last + 1)}
    columns = (
        Column(n, cells, at.path, grid.lines) for n, cells in (named | {"y": labels}).items()
    )
    notes = (Note("skipped", "passed over `qid`, which groups the rows.", at),) if queries else ()
    return Table(at.path, tuple(columns), grid.lines, False, "libsvm", notes=notes)
