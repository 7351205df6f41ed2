"""Finding a model's inputs and targets among the columns of a new table."""

from collections.abc import Sequence
from dataclasses import replace

from perceptron_net.datasets.schema import Schema, Target
from perceptron_net.errors import DataError, Location, listed, plural
from perceptron_net.tables.buses import bit_columns
from perceptron_net.tables.table import Column, Table


def match_columns(schema: Schema, table: Table) -> tuple[list[Column], list[Column]]:
    """The column of each input, and of each target if all of those are there with labels."""
    inputs, targets = ([item.name for item in side] for side in (schema.inputs, schema.targets))
    if not table.has_header and table.dialect != "libsvm":
        unlabelled = [name for name in schema.columns if name not in targets]
        layouts = (schema.columns, inputs, unlabelled, inputs + targets)
        names = next((names for names in layouts if len(names) == len(table.columns)), None)
        if names is None:
            raise DataError(
                f"there are {plural(len(table.columns), 'column')} and no header, but the model "
                f"reads {len(inputs)}: {listed(inputs)}. Add a header, or give just those.",
                Location(table.path),
            )
        renamed = (replace(c, name=name) for c, name in zip(table.columns, names, strict=True))
        table = replace(table, columns=tuple(renamed))
    table = _with_bits(table, inputs + targets)
    if table.has_header and set(table.names).isdisjoint(inputs):
        unknown = table.unknown_column(inputs[0])
        raise DataError(f"{unknown.message} If those are data, give --no-header.", unknown.location)
    labels = list(map(table.column, targets)) if set(targets) <= set(table.names) else []
    if all(map(_is_left_open, labels, schema.targets)):
        labels = []
    return list(map(table.column, inputs)), labels


def _is_left_open(column: Column, target: Target) -> bool:
    """Whether a column of labels holds only blanks or `?`, for the model to fill in."""
    blanks = {"", "?"}.difference(target.labels)
    return column.cells.text(0) in blanks and blanks.issuperset(column.cells.distinct()[1])


def _with_bits(table: Table, names: Sequence[str]) -> Table:
    """The table with a bus's column as its bits, where `names` has those, such as `a[0]`."""
    wanted, present, columns = set(names), set(table.names), []
    for column in table.columns:
        width = 0
        while (bit := f"{column.name}[{width}]") in wanted and bit not in present:
            width += 1
        columns += bit_columns(column, width) if width and column.name not in wanted else [column]
    return replace(table, columns=tuple(columns))
