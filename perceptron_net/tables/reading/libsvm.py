"""LIBSVM's sparse rows: a label, then `index:value` for each feature that is not 0."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, FormatError, Location, quoted
from perceptron_net.notes import Note
from perceptron_net.tables.cells import ArrayCells, TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table

_PAIRS = re.compile(r"(?:[0-9]{1,18}:[^\s:]++\s*+)*+")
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
    labels: list[str] = []
    lines, counts, features, words = [], [], [], ["0"]
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        label, pairs, *_ = *line.split(maxsplit=1), ""
        found, reason = pairs.replace(":", " ").split(), None
        if ":" in label:
            reason = "there is no label before the features."
        elif re.match(r"\d+,", label):
            reason = f"{quoted(label)} is several labels. Give each row one."
        elif not _PAIRS.fullmatch(pairs):
            wrong = next(pair for pair in pairs.split() if not _PAIRS.fullmatch(pair))
            reason = f"{quoted(wrong)} is not INDEX:VALUE, such as 3:0.5."
        elif len(set(given := list(map(int, found[::2])))) < len(given):
            reason = f"feature {Counter(given).most_common(1)[0][0]} is given twice. Remove one."
        if reason:
            raise FormatError(f"row {len(labels) + 1}: {reason}", Location(at.path, number))
        labels.append(label)
        lines.append(number)
        counts.append(len(given))
        features += given
        words += found[1::2]
    if not features:
        raise DataError("there are no rows with features, such as `1 3:0.5`.", at)
    indices, row_lines = np.array(features), np.array(lines)
    first, last = min(int(indices.min()), 1), int(indices.max())
    limits.require(last, limits.TABLE_COLUMNS, "columns", at)
    limits.require(last * len(lines), limits.TABLE_CELLS, "cells in a table, with its zeros", at)

    values = TextCells.of(words)
    if not np.isnan(floats := values.floats(".")).any():  # So that no column parses its zeros.
        values = ArrayCells(floats)
    places = np.zeros((last - first + 1, len(lines)), np.int32)
    places[indices - first, np.repeat(np.arange(len(lines)), counts)] = np.arange(1, len(values))
    named = {f"x{index}": values[column] for index, column in enumerate(places, first)}
    named["y"] = TextCells.of(labels)
    columns = (Column(name, cells, at.path, row_lines) for name, cells in named.items())
    notes = (Note("skipped", "passed over `qid`, which groups the rows.", at),) if queries else ()
    return Table(at.path, tuple(columns), row_lines, False, "libsvm", notes=notes)
