"""Choosing which columns of a table are inputs, and which are targets."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from perceptron_net.columns import bit_strings, roles
from perceptron_net.errors import DataError, Location, OptionError, listed, option, plural, quoted
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.tables.buses import bit_columns, bus_width
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import LABEL_LAST
from perceptron_net.tables.options import Choice, ColumnChoice
from perceptron_net.tables.table import Table


@dataclass(frozen=True)
class Selection:
    """At least one input and one target. No name repeats on either side."""

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    table: Table  # Where they come from, without any rows that were skipped.
    categorical: frozenset[str] = frozenset()  # The names of the columns to take as categories.
    names: tuple[str, ...] = ()  # Of all the table's columns, with those that were left out.

    @property
    def summary(self) -> str:
        """Such as `2 inputs ('a', 'b') and 1 output ('y')`."""
        return " and ".join(
            f"{plural(len(columns), role)} ({listed(column.name for column in columns)})"
            for role, columns in (("input", self.inputs), ("output", self.targets))
        )


def select_columns(
    table: Table,
    choice: ColumnChoice = ColumnChoice(),
    note: Listener = unheard,
    *,
    keep: Container[str] = (),
    unpack: bool = True,
) -> Selection:
    """The inputs and targets that the options name, and the defaults for those that they do not.

    The default targets stand right of the divider. With no divider and no choice made, bits that
    count in the first columns make all the others targets. Else it is the last column, unless that
    looks like no label. The default inputs are the others, but for a column that numbers the rows
    and whose name is not in `keep`.

    With `unpack`, a column of strings such as `011` becomes a column for each bit. Without a header
    the targets are named `y`, or `y1`, `y2`..., and the others `x1`, `x2`...
    """
    options = {"target": choice.target, "inputs": choice.inputs, "ignore": choice.ignore}
    while True:  # Without its incomplete rows, a table may show other roles for its columns.
        chosen = _chosen(table, options)
        categories = {*choose(table, choice.categorical)}
        categories |= {c for c in table.columns if c.nominal and c.kind == "text"}
        found = _roles(table, chosen, {*categories, *(c for c in table.columns if c.name in keep)})
        if (complete := table.complete_rows([*found.inputs, *found.targets], note)) is table:
            break
        table = complete
    _check(table, found.inputs, "an input")
    _check(table, found.targets, "a target")
    if found.rivals and found.targets[0] not in categories:
        roles.check_label(table, found.rivals, found.inputs)
    for column in found.targets:
        if column.nominal and len(unknown := column.rows_holding({"?"})):
            raise column.missing_error(int(unknown[0]))

    plain = [[c for c in side if c not in categories] for side in (found.inputs, found.targets)]
    bits = bit_strings.among(*plain, named=table.has_header) if unpack else {}
    named = _named_by_role(table, found.targets, bits)
    selection = Selection(
        tuple(part for column in found.inputs for part in named[column]),
        tuple(part for column in found.targets for part in named[column]),
        table,
        frozenset(named[column][0].name for column in categories),
        tuple(part.name for parts in named.values() for part in parts),
    )
    at = Location(table.path)
    for column in found.identifiers:
        fix = f"To keep it, name it in {option('inputs')}."
        message = f"passed over {quoted(column.name)}, which only numbers the rows. {fix}"
        note(Note("skipped", message, at))
    for column in list(bits)[:1]:
        note(Note("assumed", f"read cells such as {quoted(column.cells.text(0))} as bits.", at))
    if table.divider is None and not (chosen["target"] and chosen["inputs"]):
        fix = f"{option('inputs')} and {option('target')} choose others"
        note(Note("columns", f"took {selection.summary}. {fix}.", at))
    return selection


class _Roles(NamedTuple):
    inputs: Sequence[Column]
    targets: Sequence[Column]
    identifiers: Sequence[Column] = ()  # The columns that were passed over.
    rivals: Sequence[Column] = ()  # If the target is only the last of several columns, those.


def _chosen(table: Table, options: Mapping[str, Choice]) -> dict[str, list[Column]]:
    """The columns that each option names. None may be named by two."""
    chosen = {keyword: choose(table, choice) for keyword, choice in options.items()}
    role: dict[Column, str] = {}
    for keyword, columns in chosen.items():
        for column in columns:
            if role.setdefault(column, keyword) != keyword:
                raise OptionError(
                    f"column {quoted(column.name)} is in both {option(role[column])} and "
                    f"{option(keyword)}. Leave it out of one."
                )
    return chosen


def _roles(table: Table, chosen: Mapping[str, list[Column]], kept: set[Column]) -> _Roles:
    inputs, targets = chosen["inputs"], chosen["target"]
    taken = set(chain.from_iterable(chosen.values()))
    free = [column for column in table.columns if column not in taken]
    identifiers = [c for c in free if c not in kept and roles.is_identifier(table, c)]
    others = [column for column in free if column not in identifiers]
    if table.divider is not None:
        left = set(table.columns[: table.divider])
        targets = targets or [column for column in free if column not in left]
        if inputs or not (rest := [column for column in others if column in left]):
            return _Roles(inputs or [column for column in free if column in left], targets)
        return _Roles(rest, targets, [column for column in identifiers if column in left])
    if not inputs and not targets and table.dialect not in LABEL_LAST:
        # Our Markdown has no divider, and its only input may be a bus called `index`.
        buses = table.dialect == "markdown"
        for columns in (others, free) if buses else (others,):
            if count := roles.counting_columns(columns, buses=buses, named=table.has_header):
                passed = identifiers if columns is others else ()
                return _Roles(columns[:count], columns[count:], passed)
    if len(others) < (not inputs) + (not targets):
        others, identifiers = free, []
    if targets:
        return _Roles(inputs or others, targets, () if inputs else identifiers)
    return _Roles(inputs or others[:-1], others[-1:], identifiers, others if others[1:] else ())


def bus_names(table: Table, selection: Selection) -> list[str]:
    """The columns of numbers that are buses, if this is a whole table as `pnet table` prints it."""
    inputs = selection.inputs
    if table.dialect == "markdown":  # It has no divider, so only a bus among the inputs tells.
        printed = any(column.kind == "number" for column in inputs)
    else:
        printed = table.dialect == "text" and table.divider is not None
    if not printed or roles.enumerated(inputs, buses=True) < len(inputs):
        return []
    numbers = (column for column in (*inputs, *selection.targets) if column.kind == "number")
    return [
        column.name
        for column in numbers
        if column.name not in selection.categorical and roles.hold_bits([column], buses=True)
    ]


def with_buses_as_bits(selection: Selection, buses: Container[str]) -> Selection:
    """The selection with a column for each bit of these buses."""

    def as_bits(columns: Sequence[Column]) -> tuple[Column, ...]:
        runs = (bit_columns(c, bus_width(c)) if c.name in buses else [c] for c in columns)
        return tuple(chain.from_iterable(runs))

    return replace(selection, inputs=as_bits(selection.inputs), targets=as_bits(selection.targets))


def choose(table: Table, choice: Choice) -> list[Column]:
    """The columns that one option names, each once, in the order given."""
    words = choice if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
    found: list[Column] = []
    for word in words:
        if not isinstance(word, str):
            position = table.labels.index(word) + 1 if word in table.labels else word
            found += _at(table, str(position))
        elif whole := _named(table, word):
            found += whole
        else:
            for part in map(str.strip, word.split(",")):
                found += _named(table, part) or _at(table, part)
    return list(dict.fromkeys(found))


def _named(table: Table, name: str) -> list[Column]:
    if name in table.names:
        return [table.column(name)]
    bit = re.compile(re.escape(name) + r"\[\d+\]")
    return [column for column in table.columns if bit.fullmatch(column.name)]


def _at(table: Table, word: str) -> Sequence[Column]:
    if not (span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
        raise table.unknown_column(word)
    first, last = int(span[1]), int(span[2] or span[1])
    if not 1 <= first <= last <= len(table.columns):
        raise DataError(
            f"there is no column {word}: positions run from 1 to {len(table.columns)}.",
            Location(table.path),
        )
    return table.columns[first - 1 : last]


def _named_by_role(
    table: Table, targets: Sequence[Column], bits: Mapping[Column, list[Column]]
) -> dict[Column, list[Column]]:
    """For each column in order, itself or its `bits`, under the names that their role gives."""
    parts = {column: bits.get(column, [column]) for column in table.columns}
    if table.has_header or table.dialect in ("libsvm", "pla"):
        return parts
    outputs = [part for column in targets for part in parts[column]]
    names = {c: f"y{n}" if len(outputs) > 1 else "y" for n, c in enumerate(outputs, 1)}
    others = [part for part in chain.from_iterable(parts.values()) if part not in names]
    names |= {column: f"x{number}" for number, column in enumerate(others, 1)}
    # A column that keeps its name also keeps what has been read of it.
    return {
        column: [c if c.name == names[c] else replace(c, name=names[c]) for c in run]
        for column, run in parts.items()
    }


def _check(table: Table, columns: Sequence[Column], role: str) -> None:
    at = Location(table.path)
    if not columns:
        suspects = ["delimiter"] if len(table.columns) == 1 else ["target", "inputs", "ignore"]
        fix = ", ".join(map(option, suspects))
        size = plural(len(table.columns), "column")
        raise DataError(f"no column is left to be {role}: the table has {size}. Check {fix}.", at)
    name, count = Counter(column.name for column in columns).most_common(1)[0]
    if count > 1:
        raise DataError(
            f"{count} columns are called {quoted(name)}. Rename them, or give the position of "
            f"one to {option('ignore')}.",
            at,
        )
