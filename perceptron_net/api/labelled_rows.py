"""A circuit's results on a table, in the columns that the table came with."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net.columns.circuit_inputs import TableInputs
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import labels_of
from perceptron_net.tables.labelled_table import LabelledTable
from perceptron_net.tables.truth_table import RowBlock, TruthTable


def without_absent(table: TruthTable, inputs: TableInputs) -> TruthTable:
    """Without the inputs that the user did not give."""
    if not inputs.absent:
        return table
    given = [port not in inputs.absent for port in table.inputs]
    kept = np.repeat(given, [port.width for port in table.inputs])

    def pieces() -> Iterator[RowBlock]:
        return ((rows[:, kept], outputs) for rows, outputs in table.pieces())

    ports = tuple(port for port in table.inputs if port not in inputs.absent)
    return replace(table, inputs=ports, pieces=pieces)


def with_labels(table: TruthTable, inputs: TableInputs, schema: Schema) -> LabelledTable:
    """With a label for each target, and one column for each category that was given so."""
    category_of = {
        schema.input_features[position]: item.name
        for item, positions in schema.input_positions
        if item.name in inputs.categories
        for position in positions
    }
    columns = tuple(dict.fromkeys(category_of.get(p.name, p.name) for p in table.inputs))

    def records() -> Iterator[dict[str, Any]]:
        bits = (row for _, outputs in table.pieces() for row in outputs.tolist())
        for origin, row, outputs in zip(inputs.origins.tolist(), table, bits, strict=True):
            words = {name: values[origin] for name, values in inputs.categories.items()}
            given = {name: words[name] if name in words else row[name] for name in columns}
            yield given | labels_of(schema, outputs)

    targets = tuple(target.name for target in schema.targets)
    return LabelledTable(**vars(table), columns=columns, targets=targets, records=records)
