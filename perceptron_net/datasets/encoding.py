"""Turning the columns of a table, or arrays, into features and labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.columns import schema_columns
from perceptron_net.datasets.dataset import (
    Dataset,
    column_names,
    distinct_labels,
    label_codes,
    label_columns,
)
from perceptron_net.datasets.matrix import CellError
from perceptron_net.datasets.schema import Input, Label, Schema, Target, in_order, plain, spelt
from perceptron_net.errors import (
    DataError,
    Location,
    PerceptronNetError,
    listed,
    option,
    plural,
    quoted,
    suggestion,
)
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.column import as_objects
from perceptron_net.tables.cubes import expand, to_cubes
from perceptron_net.tables.frames import (
    ArrayCells,
    as_array,
    as_table,
    frame_names,
    is_frame,
    is_table,
    named_array,
    table_of,
)
from perceptron_net.tables.selection import Selection
from perceptron_net.tables.spelling import DONT_CARES, TRUTH, number_in
from perceptron_net.tables.table import DONT_CARE, Column, Table

_FEW_CLASSES = 10  # So few labels may well have one row each, or be fractions.


def is_table_source(data: object) -> bool:
    return is_table(data) and not is_frame(data)


table_from = as_table


def from_table(table: Table, selection: Selection, positive: Label | None) -> Dataset:
    """Training rows, in an encoding made for them."""
    if table.dialect == "digital":  # Its rows are ORed, and any input that it omits gives 0.
        cubes = to_cubes(table, selection)
        full, count = cubes.to_table("csv", has_header=True), len(cubes.inputs)
        selection = Selection(full.columns[:count], full.columns[count:], full, names=full.names)
        return replace(from_table(full, selection, positive), origins=cubes.plain_rows()[2])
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
    names = column_names(rows, _default_names(points.shape[1]))
    targets, codes = [], []
    for name, values in label_columns(labels, len(points)).items():
        numbered, found = distinct_labels(name, values)
        targets.append(Target.of(name, found, positive))
        codes.append(label_codes(targets[-1], numbered, found))
    columns = (*names, *(target.name for target in targets))
    if points.dtype.kind != "U":
        schema = Schema(tuple(map(Input, names)), tuple(targets), columns)
        return Dataset(schema, points, tuple(codes))
    table = as_table(rows) if list(names) == frame_names(rows) else table_of(names, list(points.T))
    inputs = tuple(_input_for(column, categorical=False) for column in table.columns)
    return _encoded(Schema(inputs, tuple(targets), columns), table, table.columns, codes)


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
    if not is_table(data):
        points = as_array(data, len(names))
        if points.dtype.kind != "U" and not (len(points) and categories):
            return Dataset(schema, points, tuple(_given_codes(schema, labels, len(points))))
        data, labelled = table_of(names, list(points.T)), False

    whole = as_table(data)
    table, columns, answers = schema_columns(schema, whole, circuit)
    codes = [c[table.row_numbers - 1] for c in _given_codes(schema, labels, len(whole))]
    for target, column in zip(schema.targets, answers if labelled else (), strict=False):
        found = _labels_in(column, False, known=target.labels, skip=table.skips_missing)
        try:
            codes.append(label_codes(target, *found))
        except CellError as error:
            raise column.error(error.row, error.reason) from None
    dataset = _encoded(schema, whole, columns, codes)
    return replace(dataset, notes=table.notes[len(whole.notes) :])


def _given_codes(schema: Schema, labels: Any, rows: int) -> list[Array]:
    if labels is None:
        return []
    given, codes = label_columns(labels, rows), []
    if len(given) != len(schema.targets):
        raise DataError(f"the labels need {plural(len(schema.targets), 'column')}.")
    for target in schema.targets if given.keys() == {t.name for t in schema.targets} else ():
        given[target.name] = given.pop(target.name)  # A frame of labels goes by name too.
    for target, values in zip(schema.targets, given.values(), strict=True):
        try:
            codes.append(label_codes(target, *distinct_labels(target.name, values)))
        except CellError as error:
            raise error.named(error.row + 1, target.name) from None
    return codes


def _default_names(count: int) -> list[str]:
    return [f"x{number + 1}" for number in range(count)]


def _input_for(column: Column, categorical: bool) -> Input:
    if column.kind != "text" and not categorical:
        return Input(column.name)
    values = column.categories().values
    if {value.lower() for value in values} <= {*TRUTH, "?", ""}:  # Votes, in any letter case.
        values = tuple(value.lower() for value in values)
    elif not categorical and len(values) == len(column) > 2:
        raise _identifier(column)
    return Input(column.name, tuple(map(str, in_order(set(values)))))


def _identifier(column: Column) -> DataError:
    name = quoted(column.name)
    return DataError(
        f"column {name} has different text on every row, such as {quoted(column.cells.text(0))}, "
        f"so it is an identifier. Leave it out with {option('ignore', column.name)}, "
        f"or keep it with {option('categorical')}.",
        Location(column.path),
    )


def _plain_numbers(texts: Sequence[str]) -> dict[str, Label]:
    """The number that each numeral spells, unless one such as `007` would lose its spelling."""
    numbers = {text: n for text in texts if (n := number_in(text, ".")) is not None}
    faithful = all(format_number(number) == text for text, number in numbers.items())
    return {text: plain(number) for text, number in numbers.items()} if faithful else {}


def _labels_in(
    column: Column, categorical: bool, *, known: Sequence[Label] = (), skip: bool = False
) -> tuple[Array, list[Label | None]]:
    """A code for each row, and the label of each code.

    That is None for a don't-care, and with `skip` for a missing label.
    """
    codes, texts = column.categories()
    gaps = {texts[code] for code in np.unique(codes[column.missing_rows()])}.difference(known)
    # Any two labels will do, but a word among more numbers, or a NaN, is a slip.
    suspect = len(texts) > 2 or "nan" in map(str.lower, texts)
    words = categorical or any(isinstance(label, str) for label in known)
    if column.kind == "number" and suspect and not words and not (skip and gaps):
        column.numbers()  # It names the first cell that is no number.
    if "" in texts and not skip:
        raise column.missing_error(int(np.argmax(codes == texts.index(""))))
    labels: dict[str, Label | None] = {**_plain_numbers(texts)}
    if isinstance(cells := column.cells, ArrayCells):
        # A frame's labels come back as they were given, so True and "1" keep their types.
        firsts = cells.values[np.unique(codes, return_index=True)[1]].tolist()
        labels |= {t: v for t, v in zip(texts, firsts, strict=True) if isinstance(v, Label)}
    free = DONT_CARES if column.kind == "bit" and not categorical else ()
    labels |= {text: None for text in texts if text.lower() in free and text not in known}
    labels |= dict.fromkeys(gaps if skip else ())
    return codes, [labels.get(text, text) for text in texts]


def _target_for(
    column: Column, found: Sequence[Label | None], positive: Label | None, categorical: bool
) -> Target:
    labels = [label for label in found if label is not None]
    at, name = Location(column.path), quoted(column.name)
    if not labels:
        raise DataError(
            f"every row of {name} is a don't-care. Leave it out with {option('ignore')}.", at
        )
    spellings: dict[str, str] = {}
    for label in labels if len(labels) > 2 and not categorical else ():
        if isinstance(label, str) and spellings.setdefault(label.lower(), label) != label:
            raise DataError(
                f"the labels {listed([spellings[label.lower()], label])} in {name} differ only in "
                f"letter case. Spell them alike, or keep them apart with {option('categorical')}.",
                at,
            )
    if len(labels) > _FEW_CLASSES and not categorical and positive is None:
        if column.kind == "text" and len(labels) == len(column):
            raise _identifier(column)
        if column.kind == "number" and any("." in spelt(x) or "/" in spelt(x) for x in labels):
            raise DataError(
                f"column {name} holds {len(labels):,} different measurements, but a target holds "
                f"classes. Choose another with {option('target')}, or keep it with "
                f"{option('categorical')}.",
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
    plain_values = bool(_plain_numbers(item.values))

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
