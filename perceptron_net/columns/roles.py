"""What the cells of a table show of its columns' roles, when no option or divider says."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.columns import bit_strings
from perceptron_net.errors import DataError, LimitError, Location, listed, option, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bus_width, column_bits
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import LABEL_LAST, PRINTED
from perceptron_net.tables.table import Table

# These match a name in lower case, with a space between its words.
_IDENTIFIER = re.compile(
    r"(.* )?id( no| nr| num| number)?|(row ?)?(index|idx)|row ?(no|nr|num|number)|unnamed 0"
    r"|(row|user|customer|patient|student|passenger|sample|record|item)id|identifier"
)
_COUNTER = re.compile(r"#|(s |sl |sr |serial )?no|nr|row|minterm|dec|decimal")
_LABEL = re.compile(r"(class|label|target|category|cluster)( id)?")
_OUTPUT = re.compile(rf"[yf]|out|output|result|{_LABEL.pattern}")
_BIAS = re.compile(r"bias|x0|intercept")
FEW_CLASSES = 10  # So few labels may well be fractions, or have one row each.
_MANY_CLASSES = 30  # So many labels are numbered without gaps.


def is_identifier(table: Table, column: Column) -> bool:
    """Whether a column is named like `Id` or `index`, and holds distinct whole numbers."""
    if not table.has_header:
        return False
    name = _words(column)
    # A name such as `No.` or `row` may be a feature, so it must stand first and count by ones.
    counter = column is table.columns[0] and _COUNTER.fullmatch(name)
    if not (counter or _IDENTIFIER.fullmatch(name)) or _LABEL.fullmatch(name):
        return False
    numbers = _numbers(column)
    if len(numbers) < 2 or numbers.dtype == np.float64 or (numbers % 1).any():
        return False
    return bool((np.diff(numbers) == 1).all()) if counter else len(set(numbers)) == len(numbers)


def counting_columns(columns: Sequence[Column], *, buses: bool, named: bool) -> int:
    """How many of the first columns are the inputs of a truth table; 0 if this is none.

    With `buses`, a column of whole numbers stands for its bits.
    """
    columns = _without_rules(columns)
    count = enumerated(columns[:-1], buses=buses)
    if not count or not hold_bits(columns[count:], buses=buses):
        return 0
    # In `y,x1,x2` for XOR, any two columns list every pattern.
    rest = [column.name for column in columns[1:]]
    if named and rest[1:] and _starts_with_target(columns) and all(map(_follows, rest, rest[1:])):
        return 0
    return 0 if _has_one_output(columns, count, named) else count


def _without_rules(columns: Sequence[Column]) -> Sequence[Column]:
    """The columns without the rows that are a dash in every one, and so say nothing."""
    rules = None
    for column in columns:
        dashes = column.rows_holding({"-"})
        rules = dashes if rules is None else np.intersect1d(rules, dashes)
        if not len(rules):
            return columns
    if rules is None or len(rules) == len(columns[0]):
        return []
    kept = np.delete(np.arange(len(columns[0])), rules)
    return [replace(column, cells=column.cells[kept]) for column in columns]


def _starts_with_target(columns: Sequence[Column]) -> bool:
    """Whether the first column is named like a target, and the last is not."""
    words = [_words(column) for column in columns]
    is_first = words[0] in ("label", "target") or (words[0] == "y" and "x" not in words)
    return is_first and not _OUTPUT.fullmatch(words[-1])


def _has_one_output(columns: Sequence[Column], count: int, named: bool) -> bool:
    """Whether all but the last column are plainly inputs, though only the first `count` count."""
    *inputs, last = names = [column.name for column in columns]
    if len(inputs) == count:
        return False
    if len(inputs) == count + 1 and (not named or _BIAS.fullmatch(_words(columns[count]))):
        return bool(columns[count].kind == "bit" and (columns[count].bits() == 1).all())
    is_output = named and _OUTPUT.fullmatch(_words(columns[-1])) and not _follows(names[-2], last)
    return bool(is_output) and all(map(_follows, inputs, inputs[1:]))


def _follows(name: str, other: str) -> bool:
    """Whether two names are neighbours in a series, such as `b` and `c`, or `x2` and `x1`."""
    return name[:-1] == other[:-1] and abs(ord(name[-1:] or " ") - ord(other[-1:] or " ")) == 1


def hold_bits(columns: Sequence[Column], *, buses: bool) -> bool:
    return all(_bits(column, buses) is not None for column in columns)


def enumerated(columns: Sequence[Column], *, buses: bool) -> int:
    """k, if the first k columns list each pattern once, or count upward; else 0."""
    rows = len(columns[0]) if columns else 0
    if rows > 64 and rows.bit_count() > 1 and not buses:  # A few rows rule out most large tables.
        heads = (replace(column, cells=column.cells[:64]) for column in columns)
        if not _enumerated(heads, 64, rows, buses):
            return 0
    return _enumerated(columns, rows, rows, buses)


def _enumerated(columns: Iterable[Column], length: int, rows: int, buses: bool) -> int:
    """`enumerated` for the first `length` rows of a table that has `rows`."""
    high_first, low_first, size = np.zeros(length, np.int64), np.zeros(length, np.int64), 1
    only_bits = True  # Numbers such as 1, 2, 3 count upward in many a table of measurements.
    for count, column in enumerate(columns, 1):
        bits = _bits(column, buses)
        # A counter has few more bits than its rows need.
        if bits is None or bits.max() == DONT_CARE or size << bits.shape[1] > 16 * rows:
            break
        size <<= bits.shape[1]
        for bit in bits.T[::-1]:
            high_first += high_first + bit
        if size == rows and np.bincount(high_first).max() == 1:
            return count
        low_first += bits[:, 0] * np.int64(size // 2)
        only_bits &= bits.shape[1] == 1 or bit_strings.width(column) > 0
        # A few rows can count by chance, so the rarer ways of counting need more of them.
        for numbers, fewest in ((high_first, 4 if high_first[0] else 3), (low_first, 5)):
            if only_bits and fewest <= rows <= size and (np.diff(numbers) == 1).all():
                return count
    return 0


def check_label(table: Table, columns: Sequence[Column], inputs: Sequence[Column]) -> None:
    """Refuse to take the last of `columns` as the only target, if it does not look like one."""
    last, at = columns[-1], Location(table.path)
    position = {column: number for number, column in enumerate(table.columns, 1)}
    group = [] if table.dialect in LABEL_LAST else _one_hot(columns, table.has_header)
    if group and not set(group).issuperset(inputs):
        start, final = position[group[0]], position[last]
        span = ",".join(str(position[column]) for column in group)
        span = f"{start}-{final}" if final - start < len(group) else span
        names = f" ({listed(column.name for column in group)})" if table.has_header else ""
        raise DataError(
            f"columns {start} to {final}{names} look like one label, since each row has a 1 in "
            f"just one of them. Give {option('target', span)} for them all, or "
            f"{option('target', final)} for the last alone.",
            at,
        )
    first = columns[0]
    if table.has_header and _starts_with_target(columns):
        raise DataError(
            f"the first column, {quoted(first.name)}, is named like a target, but the default is "
            f"the last. Give {option('target', first.name)} or {option('target', last.name)}.",
            at,
        )
    printed = table.dialect in PRINTED and enumerated(inputs, buses=True) == len(inputs)
    if printed and hold_bits([last], buses=True):  # It is a bus in a whole truth table.
        return
    if likeness := _unlike_a_label(last):
        raise DataError(
            f"the last column, {quoted(last.name)}, looks like {likeness} and not a label: it "
            f"holds {listed(last.categories().values, 3)}. Name the column of labels with "
            f"{option('target')}, even if it is this one.",
            at,
        )


def _one_hot(columns: Sequence[Column], named: bool) -> Sequence[Column]:
    """The last columns, if each row has a 1 in exactly one of them."""
    total, hot = np.zeros(len(columns[0]), np.uint8), 0
    for count, column in enumerate(reversed(columns), 1):
        if column.kind != "bit":
            break
        total += (bits := column.bits())
        hot += bool(bits.any())
        if total.max() > 1:
            break
        if total.all() and hot > 1:
            stems = {re.sub(r"(?:\W|_).*|\d+$", "", c.name) for c in columns[-count:]}
            if named and len(stems) == 1:
                return columns[-count:]
            # In a few rows, an output may be the NOT or the NOR of the inputs beside it.
            all_bits = all(one.kind == "bit" for one in columns)
            by_chance = len(total) < (6 if count == 2 else 4 if all_bits else 3)
            is_output = named and _OUTPUT.fullmatch(_words(columns[-1]))
            return [] if by_chance or is_output else columns[-count:]
    return []


def _unlike_a_label(column: Column) -> str | None:
    """What a column looks like, if its values are too many for classes."""
    if column.kind == "text":
        sample = column.cells[:1000].texts()
        return "an identifier" if len(set(sample)) == len(sample) > _MANY_CLASSES else None
    values = np.unique(_numbers(column))
    if len(values) < 3 or bit_strings.width(column):
        return None
    seldom_repeated = 2 * len(values) > len(column)
    if (values % 1).any():
        measured = seldom_repeated or len(values) > FEW_CLASSES
    else:
        spread = (values[-1] - values[0]) // len(values)
        measured = len(values) > 3 and spread >= 2 and seldom_repeated
        measured |= len(values) > _MANY_CLASSES and spread >= 1
        measured &= not _LABEL.fullmatch(_words(column))
    return "a measurement" if measured else None


def _words(column: Column) -> str:
    """Such as `passenger id` for `PassengerId`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _numbers(column: Column) -> Array:
    """The numbers that a column has, leaving out its gaps. There are none among bits or text."""
    if column.kind != "number":
        return np.zeros(0)
    if len(gaps := column.missing_rows()):
        cells = column.cells[np.delete(np.arange(len(column)), gaps)]
        column = replace(column, cells=cells)
    try:
        return column.numbers() if len(column) else np.zeros(0)
    except DataError:
        return np.zeros(0)


def _bits(column: Column, buses: bool) -> Array | None:
    """(rows, width) bits, or None if the column holds anything else."""
    try:
        return column_bits(column, bit_strings.width(column) or (bus_width(column) if buses else 1))
    except (DataError, LimitError):
        return None
