"""Choosing which columns of a table are inputs, and which are targets."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from perceptron_net.columns import bit_strings, roles
from perceptron_net.errors import DataError, Location, OptionError, listed, option, plural, quoted
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.tables.column import Column
from perceptron_net.tables.frames import numbered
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

    Options come first, then a divider or the format's flags, and then `roles`. The default inputs
    are the columns that are left, but for one that numbers the rows and is not named in `keep`.

    With `unpack`, a column of strings such as `011` becomes a column for each bit. Without a header
    the targets are named `y`, or `y1`, `y2`..., and the others `x1`, `x2`...
    """
    options = {"target": choice.target, "inputs": choice.inputs, "ignore": choice.ignore}
    table = table.complete_rows(_used(table, _chosen(table, options)), note)
    chosen = _chosen(table, options)
    categories = {*choose(table, choice.categorical)}
    categories |= {c for c in table.columns if c.nominal and c.kind == "text"}
    kept = {*categories, *(c for c in table.columns if c.name in keep)}
    inputs, targets, identifiers = _roles(table, chosen, kept, categories)
    for column in targets:
        if column.nominal and len(unknown := column.rows_holding({"?"})):
            raise column.missing_error(int(unknown[0]))

    plain = [[c for c in side if c not in categories] for side in (inputs, targets)]
    bits = bit_strings.among(*plain, named=table.has_header) if unpack else {}
    named = _named_by_role(table, targets, bits)
    selection = Selection(
        tuple(part for column in inputs for part in named[column]),
        tuple(part for column in targets for part in named[column]),
        table,
        frozenset(named[column][0].name for column in categories),
        tuple(part.name for parts in named.values() for part in parts),
    )
    at = Location(table.path)
    for column in identifiers:
        fix = f"To keep it, name it in {option('inputs')}."
        message = f"passed over {quoted(column.name)}, which only numbers the rows. {fix}"
        note(Note("skipped", message, at))
    for column in list(bits)[:1]:
        note(Note("assumed", f"read cells such as {quoted(column.cells.text(0))} as bits.", at))
    if table.divider is None and not (chosen["target"] and chosen["inputs"]):
        fix = f"{option('inputs')} and {option('target')} choose others"
        note(Note("columns", f"took {selection.summary}. {fix}.", at))
    return selection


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


def _used(table: Table, chosen: Mapping[str, list[Column]]) -> list[Column]:
    """The columns in which a missing value makes a row incomplete. No label can be filled in."""
    inputs, targets = chosen["inputs"], chosen["target"]
    taken = set(chain.from_iterable(chosen.values()))
    free = [c for c in table.columns if c not in taken and not roles.may_number_rows(table, c)]
    left, right = free[:-1], free[-1:]
    if table.divider is not None:
        left = [column for column in table.columns[: table.divider] if column in free]
        right = free[len(left) :]
    elif targets:
        left = free
    return [*(() if table.missing == "fill" else inputs or left), *(targets or right)]


def _roles(
    table: Table, chosen: Mapping[str, list[Column]], kept: set[Column], categories: set[Column]
) -> tuple[list[Column], list[Column], list[Column]]:
    """The inputs, the targets, and the columns that are passed over."""
    inputs, targets = chosen["inputs"], chosen["target"]
    taken = set(chain.from_iterable(chosen.values()))
    free = [column for column in table.columns if column not in taken]
    if table.divider is not None:
        left = set(table.columns[: table.divider])
        targets = targets or [column for column in free if column not in left]
        free = [column for column in free if column in left]
        _check(table, targets, "a target")
    if free and not (inputs or targets or free[0] in kept):
        roles.refuse_sideways(table, free[0])
    suspects = [c for c in free if c not in kept and roles.may_number_rows(table, c)]
    others = [column for column in free if column not in suspects]
    if len(others) < (not inputs) + (not targets):
        others, suspects = free, []
    passed = []
    if not inputs:
        if_kept = [column for column in free if targets or column not in others[-1:]]
        passed = [column for column in suspects if roles.numbers_rows(table, column, if_kept)]
        others = [column for column in free if column not in passed]
    if not targets:
        count = roles.count_targets(table, others) if others[1:] and not inputs else 1
        targets = others[-count:]
        if others[1:] and targets[-1] not in categories:
            roles.check_label(table, others, count, inputs or others[:-count])
        others = others[:-count]
    _check(table, inputs or others, "an input")
    _check(table, targets, "a target")
    return inputs or others, targets, passed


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
    others = [part for column, run in parts.items() if column not in targets for part in run]
    ordered = others + outputs
    names = dict(zip(ordered, numbered(len(ordered), len(others)), strict=True))
    return {column: [part.called(names[part]) for part in run] for column, run in parts.items()}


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
