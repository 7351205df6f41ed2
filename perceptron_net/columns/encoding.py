"""Turning the columns of a table, or arrays, into a `Dataset`."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE, expand
from perceptron_net.circuit.model import Circuit
from perceptron_net.columns import roles
from perceptron_net.columns.features import feature_bits
from perceptron_net.columns.functions import to_cubes, with_buses
from perceptron_net.columns.gaps import filled, stand_in
from perceptron_net.columns.labels import (
    array_targets,
    column_codes,
    column_target,
    given_codes,
    identifier_error,
    usable_names,
)
from perceptron_net.columns.model_columns import schema_columns
from perceptron_net.columns.selection import Selection, select_columns
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Input, Label, Schema, in_order
from perceptron_net.errors import DataError, Location, listed, option
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.numeric.arrays import as_array, as_objects, frame_labels
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH
from perceptron_net.tables.buses import bus_width
from perceptron_net.tables.column import Column
from perceptron_net.tables.frames import from_cubes, from_frame, numbered, table_of
from perceptron_net.tables.options import ColumnChoice
from perceptron_net.tables.table import Table


def from_table(
    table: Table, choice: ColumnChoice, positive: Label | None, note: Listener
) -> Dataset:
    """Training rows, in an encoding made for them."""
    selection = select_columns(table, choice, note)
    inputs, targets = selection.inputs, selection.targets if positive is None else ()
    # Without a divider, only a bus among the inputs shows that we printed the table.
    printed = table.divider or (
        table.dialect == "markdown" and any(c.kind == "number" for c in inputs)
    )
    buses = roles.buses(table, inputs, targets) if printed and "inputs" not in choice.given else []
    if buses := [column for column in buses if column.name not in selection.categorical]:
        fix = f"To keep numbers, name the columns in {option('inputs')}."
        message = f"took {listed(column.name for column in buses)} as bits. {fix}"
        note(Note("assumed", message, Location(table.path)))
        selection = with_buses(selection, {bus: bus_width(bus) for bus in buses})
    return _from_selection(table, selection, positive, note)


def _from_selection(
    table: Table, selection: Selection, positive: Label | None, note: Listener
) -> Dataset:
    if table.dialect == "digital":  # Its rows are ORed, and any input that it omits gives 0.
        cubes = to_cubes(selection)
        full, count = from_cubes(cubes, "csv", has_header=True), len(cubes.inputs)
        selection = Selection(full.columns[:count], full.columns[count:], full, names=full.names)
        return replace(
            _from_selection(full, selection, positive, note), origins=cubes.plain_rows()[2]
        )
    categorical = selection.categorical
    inputs, columns = _inputs_for(selection.inputs, categorical, table.missing == "fill", note)
    found = [column_target(c, positive, c.name in categorical) for c in selection.targets]
    targets, codes = zip(*found, strict=True)
    return _encoded(Schema(inputs, targets, selection.names), table, columns, codes, note)


def from_arrays(
    rows: Any, labels: Any, positive: Label | None, fill: bool = False, note: Listener = unheard
) -> Dataset:
    """The same for (n, inputs) rows, and (n,) or (n, targets) labels."""
    points = as_array(rows)
    if not len(points):
        raise DataError("there are no rows.")
    names = usable_names(rows) or numbered(points.shape[1], points.shape[1])
    targets, codes = zip(*array_targets(labels, len(points), positive), strict=True)
    columns = (*names, *(target.name for target in targets))
    if points.dtype.kind != "U" and not fill:
        truths = {str(name) for name in frame_labels(rows) if np.asarray(rows[name]).dtype == bool}
        inputs = tuple(Input.of_truth(n, "true") if n in truths else Input(n) for n in names)
        return Dataset(Schema(inputs, targets, columns), points, codes)
    table = from_frame(rows) if usable_names(rows) else table_of(names, list(points.T))
    inputs, given = _inputs_for(table.columns, (), fill, note)
    return _encoded(Schema(inputs, targets, columns), table, given, codes, note)


def encode_table(
    schema: Schema, whole: Table, labels: Any, labelled: bool, circuit: Circuit | None,
    note: Listener,
) -> Dataset:  # fmt: skip
    """New rows in a model's encoding, with `labels`, or if `labelled` with any of their own."""
    table, columns, answers = schema_columns(schema, whole, circuit, note)
    codes = [c[table.row_numbers - 1] for c in given_codes(schema, labels, len(whole))]
    if labelled and answers:
        codes = [
            column_codes(*pair, table.skips_missing)
            for pair in zip(schema.targets, answers, strict=True)
        ]
    return _encoded(schema, whole, columns, codes, note)


def _inputs_for(
    columns: Sequence[Column], categorical: Container[str], fill: bool, note: Listener
) -> tuple[tuple[Input, ...], list[Column]]:
    """An encoding for these columns, and the columns themselves: with `fill`, without gaps."""
    stand_ins = {c.name: stand_in(c, c.name in categorical) for c in columns if fill}
    columns = filled(columns, stand_ins, note)
    inputs = (_input_for(column, column.name in categorical) for column in columns)
    return tuple(replace(item, fill=stand_ins.get(item.name)) for item in inputs), columns


def _input_for(column: Column, categorical: bool) -> Input:
    if column.kind != "text" and not categorical:
        if column.kind == "bit" and len(rows := column.rows_holding(TRUTH)):
            return Input.of_truth(column.name, column.cells.text(int(rows[0])).lower())
        return Input(column.name)
    values = column.categories().values
    if {value.lower() for value in values} <= {*TRUTH, "?", ""}:  # Votes, in any letter case.
        values = tuple(value.lower() for value in values)
    elif not categorical and len(values) == len(column) > 2:
        raise identifier_error(column)
    return Input(column.name, tuple(map(str, in_order(set(values)))))


def _encoded(
    schema: Schema, table: Table, columns: Sequence[Column], codes: Sequence[Array], note: Listener
) -> Dataset:
    """A row with don't-cares among its inputs becomes every row that it covers."""
    at, width = Location(table.path), len(schema.input_features)
    fix = f"Leave out columns that have many categories with {option('ignore')}."
    limits.require(len(table) * width, limits.FEATURE_CELLS, "values once encoded", at, fix)
    features: list[Array] = []
    loose: dict[int, Array] = {}
    for item, column in zip(schema.inputs, columns, strict=True):
        if item.values or item.width:
            found = feature_bits(item, column, note)
            features += [2 * bit.astype(np.int8) - 1 for bit in found] if item.bipolar else found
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
    return Dataset(
        schema, np.column_stack(features), tuple(codes), origins, table.path, table.lines
    )
