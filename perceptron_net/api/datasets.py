"""Tables, data frames and arrays as a `Dataset`: to train on, or in a model's encoding."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.api.tables import TableLike, as_table, is_table
from perceptron_net.circuit.model import Circuit
from perceptron_net.columns.encoding import encode_table, from_arrays, from_table
from perceptron_net.columns.labels import given_codes
from perceptron_net.columns.roles import may_number_rows
from perceptron_net.datasets.dataset import Dataset, TrainingData
from perceptron_net.datasets.schema import Label, Schema, kinds_of, product_terms
from perceptron_net.errors import DataError, Location, OptionError, listed, option, plural, quoted
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.arrays import as_array, frame_names, is_frame, named_array
from perceptron_net.tables.column import Column
from perceptron_net.tables.frames import numbered, table_of
from perceptron_net.tables.options import ColumnChoice, Reading
from perceptron_net.tables.table import Table

TestRows = TableLike | tuple[ArrayLike, ArrayLike]


def training_data(
    data: TableLike | ArrayLike,
    labels: TableLike | ArrayLike | None,
    reading: Reading,
    choice: ColumnChoice,
    *,
    positive: Label | None = None,
    test: TestRows | None = None,
    holdout: float | str | None = None,
    seed: int = 0,
    product_degree: int | None = None,
    note: Listener = unheard,
) -> TrainingData:
    """A table, or rows and their labels, in an encoding made for them."""
    if test is not None and holdout is not None:
        raise OptionError(
            f"{option('holdout')} cannot go with {option('test')}: each gives the rows to test on."
        )
    fill = reading.missing == "fill"
    if labels is None:
        if not is_table(data):
            raise OptionError("the rows need labels: give them second, or give a table.")
        rows = from_table(as_table(data, reading, note), choice, positive, note)
    elif is_table(labels) and not is_frame(labels):
        rows = from_table(_side_by_side(data, labels, reading, note), choice, positive, note)
    elif is_table(data) and not is_frame(data):
        raise OptionError(
            f"a table holds its own labels. Name their column with {option('target')}."
        )
    elif given := choice.given + replace(reading, missing=None if fill else reading.missing).given:
        raise OptionError(f"{listed(given)} can go only with a table, not with arrays.")
    else:
        rows = from_arrays(data, labels, positive, fill, note)
    if product_degree:
        terms = product_terms(rows.schema.inputs, kinds_of(rows.points), product_degree)
        rows = replace(rows, schema=replace(rows.schema, products=terms))
    if holdout is not None:
        return TrainingData(*rows.split(holdout, seed))
    held = None if test is None else _test_rows(rows.schema, test, reading, note)
    return TrainingData(rows, held)


def _side_by_side(data: object, labels: TableLike, reading: Reading, note: Listener) -> Table:
    """A table of inputs and a table of targets as one, with a divider between them."""
    if not is_table(data):
        raise OptionError("labels in a file go with rows in a file or a data frame, not an array.")
    if all(isinstance(source, str) and source == "-" for source in (data, labels)):
        raise OptionError("only one of the two files can be standard input.")
    left, right = (as_table(source, reading, note) for source in (data, labels))
    if len(left) != len(right):
        fix = ""
        if len(left.columns) == len(right.columns) > len(right):
            fix = f" If each column is a case, give {option('transpose', True)}."
        elif right.has_header and len(left) == len(right) + 1:
            remedy = "add a header" if left.has_header else f"give {option('header', False)}"
            fix = f" If its first line is a label, {remedy}."
        raise DataError(
            f"it has {plural(len(right), 'row')} of targets, but {left.path} has {len(left):,}. "
            f"Give one for each row of inputs.{fix}",
            Location(right.path),
        )
    inputs, targets = list(left.columns), list(right.columns)
    if not left.has_header:
        inputs = list(map(Column.called, inputs, numbered(len(inputs), len(inputs))))
    if not right.has_header:
        targets = list(map(Column.called, targets, numbered(len(targets), inputs=0)))
    for column in [c for c in targets if left.has_header and c.name in left.names]:
        # Both files may have a key, such as `id`, which shows whether their rows are in step.
        if not right.has_header or column.cells.texts() != left.column(column.name).cells.texts():
            raise DataError(
                f"both files have a column {quoted(column.name)}, and the two differ. Put the rows "
                "in the same order, or give the targets a header with another name.",
                Location(right.path),
            )
        if may_number_rows(right, column):
            targets.remove(column)
        else:
            inputs.remove(left.column(column.name))
    return Table(
        left.path, (*inputs, *targets), left.lines, left.has_header or right.has_header, "csv",
        divider=len(inputs), missing=left.missing,
    )  # fmt: skip


def _test_rows(schema: Schema, test: object, reading: Reading, note: Listener) -> Dataset:
    if is_table(test):
        own = reading if isinstance(test, str | os.PathLike) else Reading(missing=reading.missing)
        rows = encode(schema, as_table(test, own, note), note=note)
    elif isinstance(test, tuple | list) and len(test) == 2:
        rows = encode(schema, *test, note=note)
    else:
        raise OptionError("test is a table, its file, or a pair (rows, labels).")
    if not rows.codes:
        names = listed(target.name for target in schema.targets)
        raise DataError(f"the test rows need their labels: {names}.", rows.location)
    return rows


def encode(
    schema: Schema,
    data: Any,
    labels: Any = None,
    *,
    labelled: bool = True,
    circuit: Circuit | None = None,
    note: Listener = unheard,
) -> Dataset:
    """New rows in a model's encoding: a table, its file or a data frame by name, or an array.

    Their labels are `labels`, or else the table's own if it has them and they are wanted
    (`labelled`). `circuit` is given if the schema is no more than that circuit's ports.
    """
    names = [item.name for item in schema.inputs]
    coded = any(item.values or item.width for item in schema.inputs)
    labelled = labelled and labels is None
    if is_frame(data):
        given = {name.casefold() for name in frame_names(data) or ()}
        unnamed = names == numbered(len(names), len(names)) and given.isdisjoint(names)
        labelled = labelled and not given <= {name.casefold() for name in names}
        if unnamed and len(data.columns) == len(names):  # The model was trained on an array.
            data = as_array(data)
        elif not coded and (points := named_array(data, names)) is not None:
            if labelled:
                labels = named_array(data, [target.name for target in schema.targets])
            data = data if labelled and labels is None else points
    elif (
        hasattr(data, "to_frame") and hasattr(data, "index") and all(n in data.index for n in names)
    ):
        data = data[names]  # One row of a frame.
    if not is_table(data):
        points = as_array(data, len(names))
        gaps = points.dtype.kind == "f" and any(x.fill for x in schema.inputs)
        coded = coded or (gaps and bool(np.isnan(points).any()))
        if points.dtype.kind != "U" and not (len(points) and coded):
            return Dataset(schema, points, tuple(given_codes(schema, labels, len(points))))
        data, labelled = table_of(names, list(points.T)), False
    return encode_table(schema, as_table(data, Reading(), note), labels, labelled, circuit, note)
