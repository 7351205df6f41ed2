"""Which columns are targets when no option or divider says: by the names, and then by the rows.

Where two readings are plausible this stops, and gives the option for each. So that one row never
turns one reading into another, a stop lies between any two that the rows decide.
"""

from collections.abc import Sequence

import numpy as np

from perceptron_net.columns import names, rows
from perceptron_net.errors import DataError, Location, listed, option, quoted
from perceptron_net.numeric.spelling import looks_numeric
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import LABEL_LAST, PRINTED
from perceptron_net.tables.table import Table

_LONGEST_NAMES = 40  # More letters than this are tiresome to type.


def count_targets(table: Table, columns: Sequence[Column]) -> int:
    """How many of the last `columns` are targets."""
    by_names = names.last_targets(columns) if table.has_header else 0
    if by_names == 1 or table.dialect in LABEL_LAST:
        return 1
    # Our own Markdown prints a bus as one number, and has no divider.
    listing = rows.listing(columns, buses=table.dialect == "markdown")
    by_rows = len(columns) - listing.inputs if listing.inputs else 0
    if by_names:
        if listing.sure and by_rows not in (0, by_names):
            why = "the names and the rows disagree on which columns are outputs"
            raise _stop(table, why, columns[-by_names:], columns[-by_rows:])
        return by_names
    if by_rows > 1:
        return _several_outputs(table, columns, by_rows, sure=listing.sure)
    _refuse_misplaced(table, columns, 1)
    if not by_rows:
        _refuse_outputs_first(table, columns)
    _refuse_remark(table, columns)
    return 1


def _several_outputs(table: Table, columns: Sequence[Column], count: int, *, sure: bool) -> int:
    """The targets, where the rows suggest a truth table with `count` outputs."""
    if sure:
        _refuse_misplaced(table, columns, count)
        first = columns[-count]
        named_as_input = table.has_header and names.INPUT.fullmatch(names.words(first))
        if not named_as_input and not (count == 2 and rows.is_bias(first)):
            return count
        # Textbooks give a gate its bias as one more input, just before its one output.
        every_pattern = len(table) == 2 ** (len(columns) - count)
        if count == 2 and every_pattern and (named_as_input or not table.has_header):
            return 1
    _refuse_misplaced(table, columns, 1)
    why = "this may be a truth table with several outputs, or a sample with one label"
    for column in columns:
        try:
            if rows.as_bits(column, buses=table.dialect == "markdown") is None:
                column.bits()
        except DataError as slip:  # One cell that is no bit is the likeliest cause.
            why = f"{slip.message} As it stands, {why}"
    raise _stop(table, why, columns[-count:], columns[-1:])


def _may_be_whole(table: Table) -> bool:
    """Whether there are 2, 4, 8... rows, as in a whole truth table."""
    return len(table).bit_count() == 1


def _refuse_outputs_first(table: Table, columns: Sequence[Column]) -> None:
    backward = rows.listing(columns[::-1], buses=False) if _may_be_whole(table) else rows.Listing()
    # A constant first column is a textbook's bias, and no output.
    if backward.sure and backward.inputs < len(columns) and not rows.is_bias(columns[0]):
        why = "the last columns list every pattern, as the inputs of a truth table do"
        raise _stop(table, why, columns[: -backward.inputs], columns[-1:])


def _refuse_remark(table: Table, columns: Sequence[Column]) -> None:
    *others, last = columns
    if table.has_header and last.kind == "text":
        listing = rows.listing(others, buses=False)
        if listing.sure and listing.inputs < len(others):
            why = f"{quoted(last.name)} may be the label, or a remark beside a truth table"
            raise _stop(table, why, [last], ignore=[last])


def _refuse_misplaced(table: Table, columns: Sequence[Column], count: int) -> None:
    misplaced = names.misplaced_targets(columns) if table.has_header else []
    if not set(misplaced).issubset(columns[-count:]):
        why = f"{quoted(misplaced[0].name)} is named like a target, but the default is the last"
        after = () if misplaced[0] is columns[0] else columns[columns.index(misplaced[-1]) + 1 :]
        raise _stop(table, why, misplaced, columns[-count:], ignore=after)


def check_label(
    table: Table, columns: Sequence[Column], count: int, inputs: Sequence[Column]
) -> None:
    """Refuse to take the last `count` columns as targets, if the last does not look like one."""
    last, alone = columns[-1], count == 1 and table.dialect not in LABEL_LAST
    group = rows.one_hot(columns, table.has_header) if alone else []
    if group and not set(group).issuperset(inputs):
        why = "the last columns look like one label, since each row has a 1 in just one of them"
        raise _stop(table, why, group, [last])
    if (likeness := rows.unlike_a_label(last)) and last not in buses(table, inputs, [last]):
        raise DataError(
            f"the last column, {quoted(last.name)}, looks like {likeness} and not a label: it "
            f"holds {listed(last.categories().values, 3)}. Name the column of labels with "
            f"{option('target')}, even if it is this one.",
            Location(table.path),
        )


def buses(table: Table, inputs: Sequence[Column], targets: Sequence[Column]) -> list[Column]:
    """The columns of numbers, if this is a whole truth table as `pnet table` prints it."""
    if table.dialect not in PRINTED or not _may_be_whole(table):
        return []
    if rows.listing(inputs, buses=True) != rows.Listing(len(inputs), sure=len(table) > 2):
        return []
    numbers = (column for column in (*inputs, *targets) if column.kind == "number")
    return [column for column in numbers if rows.as_bits(column, buses=True) is not None]


def refuse_sideways(table: Table, first: Column) -> None:
    """Stop at a wide table whose rows each start with a name of their own."""
    if first is not table.columns[0] or first.kind != "text" or len(table) >= len(table.columns):
        return
    named = table.has_header and not all(map(looks_numeric, table.names[1:]))
    if named and (len(table) <= 2 or may_number_rows(table, first)):  # Two words make a bit.
        return
    if any(column.kind == "text" for column in table.columns[1:]):
        return
    if len(first.categories().values) == len(table):
        raise DataError(
            f"each row starts with a name, such as {quoted(first.cells.text(0))}, so the table may "
            f"lie on its side. Give {option('transpose', True)} if the rows are its variables, or "
            f"else {option('ignore', '1')}.",
            Location(table.path),
        )


def may_number_rows(table: Table, column: Column) -> bool:
    """Whether a column is named like `Id`, or stands first and is named like `No.`."""
    name = names.words(column)
    counter = column is table.columns[0] and names.COUNTER.fullmatch(name)
    named = counter or (names.IDENTIFIER.fullmatch(name) and not names.LABEL.fullmatch(name))
    return table.has_header and bool(named)


def numbers_rows(table: Table, column: Column, inputs: Sequence[Column]) -> bool:
    """Whether such a column does only number the rows. It is among the `inputs` if not."""
    repeats = len(column) - len(column.cells.distinct()[1])
    numbers = rows.numbers(column)
    # A name such as `No.` or `row` may be a feature's, so it must count by ones as well.
    is_counter = names.COUNTER.fullmatch(names.words(column))
    counts = column.kind != "text" and (np.diff(np.sort(numbers)) == 1).all()
    if not repeats and (counts if is_counter else not (numbers % 1).any()):
        return True
    # One repeat stays in doubt, since the column would pass without that row.
    if repeats > 1 and (is_counter or column.kind == "bit"):
        return False
    raise DataError(
        f"{quoted(column.name)} is named as if it numbered the rows, but its values leave that in "
        f"doubt. Give {option('ignore', _spelt(table, [column]))} to leave it out, or "
        f"{option('inputs', _spelt(table, inputs))} to keep it.",
        Location(table.path),
    )


def _stop(
    table: Table, why: str, *targets: Sequence[Column], ignore: Sequence[Column] = ()
) -> DataError:
    fixes = [option("target", _spelt(table, columns)) for columns in targets]
    fixes += [option("ignore", _spelt(table, ignore))] if ignore else []
    return DataError(f"{why}. Give {', or '.join(fixes)}.", Location(table.path))


def _spelt(table: Table, columns: Sequence[Column]) -> str:
    """Columns as an option takes them: by name if that is short and plain, else by position."""
    text = ",".join(column.name for column in columns)
    plain = all(c.name.isidentifier() and table.names.count(c.name) == 1 for c in columns)
    if table.has_header and plain and len(text) <= _LONGEST_NAMES:
        return text
    first, *rest = positions = [table.columns.index(column) + 1 for column in columns]
    is_span = rest and positions == list(range(first, rest[-1] + 1))
    return f"{first}-{rest[-1]}" if is_span else ",".join(map(str, positions))
