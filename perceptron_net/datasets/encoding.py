"""Turning the columns of a table, or arrays, into a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.columns import schema_columns
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.labels import (
    array_targets,
    column_codes,
    column_target,
    given_codes,
    identifier_error,
    plain_numbers,
    usable_names,
)
from perceptron_net.datasets.schema import Input, Label, Schema, in_order
from perceptron_net.errors import DataError, Location, listed, option, quoted, suggestion
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.column import as_objects
from perceptron_net.tables.cubes import expand, to_cubes
from perceptron_net.tables.frames import (
    as_array,
    as_table,
    frame_names,
    is_frame,
    is_table,
    named_array,
    table_of,
)
from perceptron_net.tables.selection import Selection
from perceptron_net.tables.spelling import TRUTH, number_in
from perceptron_net.tables.table import DONT_CARE, Column, Table


def from_table(table: Table, selection: Selection, positive: Label | None) -> Dataset:
    """Training rows, in an encoding made for them."""
    if table.dialect == "digital":  # Its rows are ORed, and any input that it omits gives 0.
        cubes = to_cubes(table, selection)
        full, count = cubes.to_table("csv", has_header=True), len(cubes.inputs)
        selection = Selection(full.columns[:count], full.columns[count:], full, names=full.names)
        return replace(from_table(full, selection, positive), origins=cubes.plain_rows()[2])
    categorical = selection.categorical
    inputs = tuple(_input_for(column, column.name in categorical) for column in selection.inputs)
    found = [column_target(c, positive, c.name in categorical) for c in selection.targets]
    targets, codes = zip(*found, strict=True)
    return _encoded(Schema(inputs, targets, selection.names), table, selection.inputs, codes)


def from_arrays(rows: Any, labels: Any, positive: Label | None) -> Dataset:
    """The same for (n, inputs) rows, and (n,) or (n, targets) labels."""
    points = as_array(rows)
    if not len(points):
        raise DataError("there are no rows.")
    names = usable_names(rows) or _default_names(points.shape[1])
    targets, codes = zip(*array_targets(labels, len(points), positive), strict=True)
    columns = (*names, *(target.name for target in targets))
    if points.dtype.kind != "U":
        schema = Schema(tuple(map(Input, names)), targets, columns)
        return Dataset(schema, points, codes)
    table = as_table(rows) if usable_names(rows) else table_of(names, list(points.T))
    inputs = tuple(_input_for(column, categorical=False) for column in table.columns)
    return _encoded(Schema(inputs, targets, columns), table, table.columns, codes)


def encode(
    schema: Schema,
    data: Any,
    labels: Any = None,
    *,
    labelled: bool = True,
    circuit: Circuit | None = None,
) -> Dataset:
    """New rows in a model's encoding: a table, its file or a data frame by name, or an array.

    Their labels are `labels`, or else the table's own if it has them and they are wanted
    (`labelled`). `circuit` is given if the schema is no more than that circuit's ports.
    """
    names = [item.name for item in schema.inputs]
    categories = any(item.values for item in schema.inputs)
    labelled = labelled and labels is None
    if is_frame(data):
        given = {name.casefold() for name in frame_names(data) or ()}
        unnamed = names == _default_names(len(names)) and given.isdisjoint(names)
        labelled = labelled and not given <= {name.casefold() for name in names}
        if unnamed and len(data.columns) == len(names):  # The model was trained on an array.
            data = as_array(data)
        elif not categories and (points := named_array(data, names)) is not None:
            if labelled:
                labels = named_array(data, [target.name for target in schema.targets])
            data = data if labelled and labels is None else points
    elif (
        hasattr(data, "to_frame") and hasattr(data, "index") and all(n in data.index for n in names)
    ):
        data = data[names]  # One row of a frame.
    if not is_table(data):
        points = as_array(data, len(names))
        if points.dtype.kind != "U" and not (len(points) and categories):
            return Dataset(schema, points, tuple(given_codes(schema, labels, len(points))))
        data, labelled = table_of(names, list(points.T)), False

    whole = as_table(data)
    table, columns, answers = schema_columns(schema, whole, circuit)
    codes = [c[table.row_numbers - 1] for c in given_codes(schema, labels, len(whole))]
    if labelled and answers:
        codes = [
            column_codes(*pair, table.skips_missing)
            for pair in zip(schema.targets, answers, strict=True)
        ]
    dataset = _encoded(schema, whole, columns, codes)
    return replace(dataset, notes=table.notes[len(whole.notes) :])


def _default_names(count: int) -> list[str]:
    return [f"x{number + 1}" for number in range(count)]


def _input_for(column: Column, categorical: bool) -> Input:
    if column.kind != "text" and not categorical:
        return Input(column.name)
    values = column.categories().values
    if {value.lower() for value in values} <= {*TRUTH, "?", ""}:  # Votes, in any letter case.
        values = tuple(value.lower() for value in values)
    elif not categorical and len(values) == len(column) > 2:
        raise identifier_error(column)
    return Input(column.name, tuple(map(str, in_order(set(values)))))


def _encoded(
    schema: Schema, table: Table, columns: Sequence[Column], codes: Sequence[Array]
) -> Dataset:
    """A row with don't-cares among its inputs becomes every row that it covers."""
    at, width = Location(table.path), len(schema.input_features)
    fix = f"Leave out columns that have many categories with {option('ignore')}."
    limits.require(len(table) * width, limits.FEATURE_CELLS, "values once encoded", at, fix)
    features: list[Array] = []
    loose: dict[int, Array] = {}
    for item, column in zip(schema.inputs, columns, strict=True):
        if item.values:
            features += _category_bits(item, column)
        elif column.kind == "bit" and not column.bipolar:
            features.append(bits := column.bits())
            if bits.max() == DONT_CARE:
                loose[len(features) - 1] = bits
        else:
            features.append(column.numbers())
    origins = None
    if loose:
        filled, origins = expand(np.column_stack(list(loose.values())), at)
        limits.require(len(origins) * width, limits.FEATURE_CELLS, "values without don't-cares", at)
        features = [values[origins] for values in features]
        codes = [values[origins] for values in codes]
        for position, bits in zip(loose, filled.T, strict=True):
            features[position] = bits
    if any(values.dtype == object for values in features):
        features = list(map(as_objects, features))
    if (numbers := columns[0].row_numbers) is not None:  # Incomplete rows were left out.
        origins = (numbers if origins is None else numbers[origins]) - 1
    return Dataset(schema, np.column_stack(features), tuple(codes), origins, table)


def _category_bits(item: Input, column: Column) -> list[Array]:
    codes, texts = column.categories()
    known = {value: position for position, value in enumerate(item.values)}
    # A model that knows only plain numbers, such as 7, takes 07 for that too.
    plain_values = bool(plain_numbers(item.values))

    def value(text: str) -> str:
        if text not in known and plain_values and (number := number_in(text, ".")) is not None:
            return format_number(number)
        return text.lower() if text not in known and text.lower() in TRUTH else text

    texts = tuple(map(value, texts))
    for code, text in enumerate(texts):
        if text not in known:
            raise column.error(
                int(np.argmax(codes == code)),
                f"{quoted(text)} was not seen in training.{suggestion(text, known)} "
                f"The categories are {listed(known)}.",
            )
    positions = np.array([known[text] for text in texts])[codes]
    hot = [1] if len(known) == 2 else range(len(known))
    return [(positions == position).view(np.uint8) for position in hot]
