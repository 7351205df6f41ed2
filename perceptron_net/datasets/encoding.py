"""Turning the columns of a table, or arrays, into features and labels."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.datasets.dataset import (
    Dataset,
    as_array,
    as_table,
    column_names,
    distinct_labels,
    label_codes,
    label_columns,
)
from perceptron_net.datasets.matching import match_columns
from perceptron_net.datasets.matrix import CellError
from perceptron_net.datasets.schema import (
    Input,
    Label,
    Schema,
    Target,
    in_order,
    plain,
)
from perceptron_net.errors import (
    DataError,
    Location,
    PerceptronNetError,
    listed,
    plural,
    quoted,
    suggestion,
)
from perceptron_net.numeric.exact import parse_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.column import as_objects
from perceptron_net.tables.cubes import expand, to_cubes
from perceptron_net.tables.selection import Selection
from perceptron_net.tables.spelling import DONT_CARES, TRUTH, number_in
from perceptron_net.tables.table import DONT_CARE, Column, Table

_FEW_CLASSES = 10  # So few labels may well have one row each, or be fractions.


def is_table_source(data: object) -> bool:
    return isinstance(data, Table | str | os.PathLike)


def table_from(source: Any, **reading: Any) -> Table:
    from perceptron_net.tables.reading.reader import read_table

    return source if isinstance(source, Table) else read_table(source, **reading)


def from_table(table: Table, selection: Selection, positive: Label | None) -> Dataset:
    """Training rows, in an encoding made for them."""
    if table.dialect == "digital":
        table, selection, origins = _written_out(table, selection)
        data = from_table(table, selection, positive)
        return replace(data, origins=origins)
    categorical = selection.categorical
    inputs = tuple(_input_for(column, column.name in categorical) for column in selection.inputs)
    found = [_labels_in(column, column.name in categorical) for column in selection.targets]
    targets = tuple(
        _target_for(column, labels, positive, column.name in categorical)
        for column, (_, labels) in zip(selection.targets, found, strict=True)
    )
    codes = [label_codes(target, *pair) for target, pair in zip(targets, found, strict=True)]
    return _encoded(Schema(inputs, targets, selection.names), table, selection.inputs, codes)


def from_arrays(rows: Any, labels: Any, positive: Label | None) -> Dataset:
    """The same for (n, inputs) rows, and (n,) or (n, targets) labels."""
    points = as_array(rows)
    if not len(points):
        raise DataError("there are no rows.")
    names = column_names(rows, [f"x{number + 1}" for number in range(points.shape[1])])
    targets, codes = [], []
    for name, values in label_columns(labels, len(points)).items():
        numbered, found = distinct_labels(name, values)
        targets.append(Target.of(name, found, positive))
        codes.append(label_codes(targets[-1], numbered, found))
    columns = (*names, *(target.name for target in targets))
    if points.dtype.kind != "U":
        schema = Schema(tuple(map(Input, names)), tuple(targets), columns)
        return Dataset(schema, points, tuple(codes))
    table = as_table(names, points)
    inputs = tuple(_input_for(column, categorical=False) for column in table.columns)
    return _encoded(Schema(inputs, tuple(targets), columns), table, table.columns, codes)


def encode(schema: Schema, data: Any, labels: Any = None) -> Dataset:
    """New rows in a model's encoding: a table, its file or an array. Labels are optional."""
    if is_table_source(data):
        table = table_from(data)
        columns, label_sources = match_columns(schema, table)
        codes = []
        for target, column in zip(schema.targets, label_sources, strict=False):
            found = _labels_in(column, categorical=False, known=target.labels)
            try:
                codes.append(label_codes(target, *found))
            except CellError as error:
                raise column.error(error.row, error.reason) from None
        return _encoded(schema, table, columns, codes)

    names = [item.name for item in schema.inputs]
    if shared := set(names) & set(getattr(data, "columns", ())):  # A data frame goes by name.
        if missing := [name for name in names if name not in shared]:
            raise DataError(f"there is no column for input {listed(missing)}.")
        data = data[names]
    points, codes = as_array(data, len(names)), []
    if labels is not None:
        given = label_columns(labels, len(points))
        if len(given) != len(schema.targets):
            raise DataError(f"the labels need {plural(len(schema.targets), 'column')}.")
        for target, values in zip(schema.targets, given.values(), strict=True):
            try:
                codes.append(label_codes(target, *distinct_labels(target.name, values)))
            except CellError as error:
                raise error.named(error.row + 1, target.name) from None
    if points.dtype.kind == "U" or (len(points) and any(item.values for item in schema.inputs)):
        table = as_table(names, points.astype(str))
        return _encoded(schema, table, table.columns, codes)
    return Dataset(schema, points, tuple(codes))


def _input_for(column: Column, categorical: bool) -> Input:
    if column.kind != "text" and not categorical:
        return Input(column.name)
    values = column.categories().values
    if {value.lower() for value in values} <= {*TRUTH, "?", ""}:  # Votes, in any letter case.
        values = tuple(value.lower() for value in values)
    elif not categorical and len(values) == len(column) > 2:
        raise _identifier(column)
    by_label = {_label(value): value for value in values}
    return Input(column.name, tuple(by_label[label] for label in in_order(by_label)))


def _identifier(column: Column) -> DataError:
    name = quoted(column.name)
    return DataError(
        f"column {name} has different text on every row, such as {quoted(column.cells.text(0))}, "
        f"so it is an identifier. Leave it out with --ignore {name}, "
        "or keep it with --categorical.",
        Location(column.path),
    )


def _label(text: str) -> Label:
    """A value of `Column.categories`, in which a number is spelt plainly."""
    return text if number_in(text, ".") is None else plain(parse_number(text))


def _labels_in(
    column: Column, categorical: bool, known: Sequence[Label] = ()
) -> tuple[Array, list[Label | None]]:
    """A code for each row, and the label of each code: None for a don't-care."""
    codes, texts = column.categories()
    # Any two labels will do, but a word among more numbers, or a NaN, is a slip.
    suspect = len(texts) > 2 or "nan" in map(str.lower, texts)
    words = categorical or any(isinstance(label, str) for label in known)
    if column.kind == "number" and suspect and not words:
        column.numbers()  # It names the first cell that is no number.
    if "" in texts:
        row = int(np.argmax(codes == texts.index("")))
        raise column.error(row, "the label is empty. Fill it in, or remove the row.")
    free = DONT_CARES if column.kind == "bit" and not categorical else ()
    return codes, [None if t.lower() in free and t not in known else _label(t) for t in texts]


def _target_for(
    column: Column, found: Sequence[Label | None], positive: Label | None, categorical: bool
) -> Target:
    labels = [label for label in found if label is not None]
    at, name = Location(column.path), quoted(column.name)
    if not labels:
        raise DataError(f"every row of {name} is a don't-care. Leave it out with --ignore.", at)
    spellings: dict[str, str] = {}
    for label in labels if len(labels) > 2 and not categorical else ():
        if isinstance(label, str) and spellings.setdefault(label.lower(), label) != label:
            raise DataError(
                f"the labels {listed([spellings[label.lower()], label])} in {name} differ only in "
                "letter case. Spell them alike, or keep them apart with --categorical.",
                at,
            )
    if len(labels) > _FEW_CLASSES and not categorical and positive is None:
        if column.kind == "text" and len(labels) == len(column):
            raise _identifier(column)
        if column.kind == "number" and not all(isinstance(label, int) for label in labels):
            raise DataError(
                f"column {name} holds {len(labels):,} different measurements, but a target holds "
                "classes. Choose another with --target, or keep it with --categorical.",
                at,
            )
    try:
        return Target.of(column.name, labels, positive)
    except PerceptronNetError as error:
        raise type(error)(error.message, at) from None


def _encoded(
    schema: Schema, table: Table, columns: Sequence[Column], codes: Sequence[Array]
) -> Dataset:
    """A row with don't-cares among its inputs becomes every row that it covers."""
    at, width = Location(table.path), len(schema.input_features)
    fix = "Leave out columns that have many categories with --ignore."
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
    return Dataset(schema, np.column_stack(features), tuple(codes), origins, table)


def _category_bits(item: Input, column: Column) -> list[Array]:
    codes, texts = column.categories()
    known = {value: position for position, value in enumerate(item.values)}
    texts = tuple(t.lower() if t not in known and t.lower() in TRUTH else t for t in texts)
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


def _written_out(table: Table, selection: Selection) -> tuple[Table, Selection, Array]:
    """Digital's rows are ORed and the rest are 0: the same function with a row for each input."""
    cubes = to_cubes(table, selection)
    rows, values, origins = cubes.plain_rows()
    cells = np.array(["0", "1", "-"])[np.hstack([rows, values])]
    full = replace(as_table([*cubes.inputs, *cubes.outputs], cells), path=table.path)
    count = len(cubes.inputs)
    return full, Selection(full.columns[:count], full.columns[count:], names=full.names), origins
