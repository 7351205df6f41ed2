"""The arguments of `train`, checked and encoded: all that can be refused before a long run."""

from dataclasses import dataclass, replace
from typing import Any

from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.encoding import (
    encode,
    from_arrays,
    from_table,
    is_table_source,
    table_from,
)
from perceptron_net.datasets.schema import Label, Schema, kinds_of, product_terms
from perceptron_net.errors import DataError, OptionError, listed
from perceptron_net.tables.selection import bus_names, select_columns, with_buses_as_bits
from perceptron_net.training.settings import Settings, number_option

_COLUMN_OPTIONS = ("target", "inputs", "ignore", "categorical")
_READING_OPTIONS = ("header", "dialect", "delimiter", "decimal", "skip", "sheet")


@dataclass(frozen=True, eq=False)
class Task:
    """The rows to train on, how to train, and any rows to test on."""

    data: Dataset
    settings: Settings
    test: Dataset | None
    buses: tuple[str, ...]  # The columns of numbers that were taken as bits.


def prepare(
    data: Any,
    labels: Any = None,
    *,
    positive: Label | None = None,
    test: Any = None,
    holdout: float | str | None = None,
    **options: Any,
) -> Task:
    choice, reading = _taken(options, _COLUMN_OPTIONS), _taken(options, _READING_OPTIONS)
    settings = Settings.of(**options)
    if test is not None and holdout is not None:
        raise OptionError("--holdout cannot go with --test: each gives the rows to test on.")
    buses: list[str] = []
    if is_table_source(data):
        if labels is not None:
            raise OptionError("a table holds its own labels. Name their column with target=.")
        table = table_from(data, **reading)
        selection = select_columns(table, **choice)
        if not choice.get("inputs"):
            classes = [] if positive is None else [column.name for column in selection.targets]
            buses = [name for name in bus_names(table, selection) if name not in classes]
        dataset = from_table(table, with_buses_as_bits(selection, buses), positive)
    elif labels is None:
        example = 'frame[["a", "b"]], frame["y"]' if hasattr(data, "columns") else "rows, labels"
        raise OptionError(f"the rows need labels, as in train({example}).")
    elif choice or reading:
        raise OptionError(f"{listed(choice | reading)} can go only with a table, not with arrays.")
    else:
        dataset = from_arrays(data, labels, positive)
    if settings.products:
        terms = product_terms(dataset.schema.inputs, kinds_of(dataset.points), settings.degree)
        dataset = replace(dataset, schema=replace(dataset.schema, products=terms))

    held = None
    if holdout is not None:
        dataset, held = dataset.split(number_option("holdout", holdout), settings.seed)
    elif test is not None:
        held = _test_rows(dataset.schema, test, reading)
    return Task(dataset, settings, held, tuple(buses))


def _taken(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Remove these options, and return those of them that were given."""
    return {name: value for name in names if (value := options.pop(name, None)) is not None}


def _test_rows(schema: Schema, test: Any, reading: dict[str, Any]) -> Dataset:
    if is_table_source(test):
        rows = encode(schema, table_from(test, **reading))
    elif isinstance(test, tuple | list) and len(test) == 2:
        rows = encode(schema, *test)
    else:
        raise OptionError("test is a table, its file, or a pair (rows, labels).")
    if not rows.codes:
        names = listed(target.name for target in schema.targets)
        raise DataError(f"the test rows need their labels: {names}.", rows.location)
    return rows
