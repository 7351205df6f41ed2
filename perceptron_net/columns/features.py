"""The bits that stand for a column of categories, or of whole numbers."""

import numpy as np

from perceptron_net.datasets.schema import Input
from perceptron_net.errors import Location, listed, plural, quoted, suggestion
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import number_bits
from perceptron_net.tables.column import Column


def feature_bits(item: Input, column: Column, note: Listener) -> list[Array]:
    """A column of 0 and 1 for each of the input's `features`. An unseen category sets none."""
    if item.width:
        return list(number_bits(column, item.width).T)
    codes, texts = column.categories()
    values = list(map(item.value_for, texts))
    if unseen := [text for text, value in zip(texts, values, strict=True) if value is None]:
        rows = np.flatnonzero(np.array([value is None for value in values])[codes])
        two = len(item.values) == 2
        taken = quoted(item.values[0]) if two else "none of its categories"
        message = (
            f"in {plural(len(rows), 'row')}, {quoted(item.name)} has a value that was not seen in "
            f"training: {listed(unseen)}. It counts as {taken}.{suggestion(unseen[0], item.values)}"
        )
        note(Note("assumed", message, Location(column.path, int(column.lines[rows[0]]))))
    bit_of: dict[str | None, int] = {value: bit for bit, value in enumerate(item.marked)}
    bits = np.array([bit_of.get(value, -1) for value in values])[codes]
    return [(bits == bit).view(np.uint8) for bit in range(len(item.marked))]
