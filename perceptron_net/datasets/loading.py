"""The one way in: from what `train` or `learn` is given to training rows and test rows."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.encoding import encode, from_arrays, from_table
from perceptron_net.datasets.schema import Label, Schema, kinds_of, product_terms
from perceptron_net.errors import DataError, OptionError, listed, option
from perceptron_net.tables.frames import TableLike, as_table, is_frame, is_table
from perceptron_net.tables.selection import Choice, bus_names, select_columns, with_buses_as_bits
from perceptron_net.tables.table import Table


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Rows in one encoding. `notes` tell the user what was chosen, guessed or left out."""

    train: Dataset
    test: Dataset | None
    notes: tuple[str, ...]


def load_training_data(
    data: TableLike | ArrayLike,
    labels: ArrayLike | None = None,
    *,
    target: Choice | None = (),
    inputs: Choice | None = (),
    ignore: Choice | None = (),
    categorical: Choice | None = (),
    positive: Label | None = None,
    test: TableLike | tuple[ArrayLike, ArrayLike] | None = None,
    holdout: float | str | None = None,
    seed: int = 0,
    product_degree: int | None = None,
    reading: Mapping[str, Any] | None = None,
) -> TrainingData:
    """Encode a table, or rows and their labels. `reading` has keywords of `read_table`."""
    options = {"target": target, "inputs": inputs, "ignore": ignore, "categorical": categorical}
    choice = {k: v for k, v in options.items() if v is not None and (type(v) is not tuple or v)}
    reading = {name: value for name, value in (reading or {}).items() if value is not None}
    if test is not None and holdout is not None:
        raise OptionError(
            f"{option('holdout')} cannot go with {option('test')}: each gives the rows to test on."
        )
    if labels is None:
        if not is_table(data):
            raise OptionError("the rows need labels: give them second, or give a table.")
        rows = _table_rows(as_table(data, **reading), choice, positive)
    elif is_table(data) and not is_frame(data):
        raise OptionError(
            f"a table holds its own labels. Name their column with {option('target')}."
        )
    elif given := choice | reading:
        raise OptionError(f"{listed(given)} can go only with a table, not with arrays.")
    else:
        rows = from_arrays(data, labels, positive)
    if product_degree:
        terms = product_terms(rows.schema.inputs, kinds_of(rows.points), product_degree)
        rows = replace(rows, schema=replace(rows.schema, products=terms))
    if holdout is not None:
        return TrainingData(*rows.split(holdout, seed), rows.notes)
    held = None if test is None else _test_rows(rows.schema, test, reading)
    return TrainingData(rows, held, rows.notes + (held.notes if held else ()))


def _table_rows(table: Table, choice: Mapping[str, Any], positive: Label | None) -> Dataset:
    selection = select_columns(table, **choice)
    classes = [] if positive is None else [column.name for column in selection.targets]
    buses = [] if "inputs" in choice else bus_names(table, selection)
    notes = (*table.notes, *selection.notes)
    if buses := [name for name in buses if name not in classes]:
        fix = f"To keep numbers, name the columns in {option('inputs')}."
        notes += (f"{table.path}: took {listed(buses)} as bits. {fix}",)
    return replace(from_table(table, with_buses_as_bits(selection, buses), positive), notes=notes)


def _test_rows(schema: Schema, test: object, reading: Mapping[str, Any]) -> Dataset:
    if is_table(test):
        read = isinstance(test, str | os.PathLike)
        table = as_table(test, **(reading if read else {"missing": reading.get("missing")}))
        rows = encode(schema, table)
        rows = replace(rows, notes=table.notes + rows.notes)
    elif isinstance(test, tuple | list) and len(test) == 2:
        rows = encode(schema, *test)
    else:
        raise OptionError("test is a table, its file, or a pair (rows, labels).")
    if not rows.codes:
        names = listed(target.name for target in schema.targets)
        raise DataError(f"the test rows need their labels: {names}.", rows.location)
    return rows
