"""Stand-ins for missing values: choosing them in training, and putting them in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.errors import DataError, Location, listed, option, plural, quoted
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.exact import format_number, to_number
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.spelling import DONT_CARES


def stand_in(column: Column, categorical: bool) -> str:
    """The lower median of numbers, and otherwise the commonest value. So some row holds it."""
    if not len(known := column.without(column.missing_rows())):
        raise DataError(
            f"column {quoted(column.name)} has no value to fill its gaps with. Leave it out with "
            f"{option('ignore')}.",
            Location(column.path),
        )
    if known.kind == "number" and not categorical:
        return format_number(to_number(np.sort(known.numbers())[(len(known) - 1) // 2]))
    codes, values = known.categories()
    counts = Counter(dict(zip(values, np.bincount(codes).tolist(), strict=True)))
    open_marks = DONT_CARES if known.kind == "bit" else ()
    return min(values, key=lambda value: (value.lower() in open_marks, -counts[value], value))


def filled(columns: Sequence[Column], stand_ins: Mapping[str, str], note: Listener) -> list[Column]:
    """The columns, with a stand-in in each gap of those that have one."""
    result, counts = [], {}
    for column in columns:
        if column.name not in stand_ins or not len(gaps := column.missing_rows()):
            result.append(column)
            continue
        text = stand_ins[column.name]
        if column.decimal == "," and not any(map(str.isalpha, text)):
            text = text.replace(".", ",")
        codes, texts = column.cells.distinct()
        texts, codes = texts if text in texts else [*texts, text], codes.copy()
        codes[gaps] = texts.index(text)
        result.append(replace(column, cells=TextCells(codes, texts)))
        counts[column.name] = len(gaps)
    if counts:
        message = f"filled in {plural(sum(counts.values()), 'missing value')} of {listed(counts)}."
        note(Note("assumed", message, Location(columns[0].path)))
    return result
