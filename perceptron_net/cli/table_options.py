"""The options of every command that reads a table."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.output import note
from perceptron_net.tables.dialects import DIALECTS

if TYPE_CHECKING:
    from perceptron_net.tables.table import Table

_Command = Callable[..., Any]
_Decorator = Callable[[_Command], _Command]


def _gathered(argument: str, **options: _Decorator) -> _Decorator:
    """Options that reach a command as one dict, which holds only those that were given."""

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def gathering(**given: Any) -> Any:
            values = {name: given.pop(name) for name in options}
            chosen = {name: value for name, value in values.items() if value not in (None, ())}
            return command(**given, **{argument: chosen})

        decorated: _Command = gathering
        for option in reversed(options.values()):
            decorated = option(decorated)
        return decorated

    return decorate


def _columns(name: str, help: str) -> _Decorator:
    return click.option(name, multiple=True, metavar="COLS", help=help)


reading_options = _gathered(
    "reading",
    header=click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    dialect=click.option(
        "--dialect", type=click.Choice(DIALECTS, case_sensitive=False), metavar="D",
        help=f"The kind of table: {', '.join(DIALECTS)}.  [default: by its content]",
    ),
    delimiter=click.option(
        "--delimiter", metavar="C", help="What parts the cells: a character, tab or space."
    ),
    decimal=click.option(
        "--decimal", type=click.Choice(["point", "comma"], case_sensitive=False),
        help="The decimal mark.",
    ),
    skip=click.option(
        "--skip", type=click.IntRange(min=0), metavar="N", help="The lines above the table."
    ),
    sheet=click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    missing=click.option(
        "--missing", type=click.Choice(["error", "skip"], case_sensitive=False),
        help="What to do with a row that lacks a value.  [default: error]",
    ),
)  # fmt: skip
"""Gives a command `reading`: keywords for `read_table`, or the argument of `read_with_notes`."""

column_options = _gathered(
    "choice",
    target=_columns("--target", "Output columns, by name or position from 1.  [default: the last]"),
    inputs=_columns("--inputs", "Input columns, such as a,b or 1-4.  [default: the others]"),
    ignore=_columns("--ignore", "Columns to leave out."),
)
"""Gives a command `choice`: keywords for `select_columns`."""

categorical_option = _columns("--categorical", "Columns whose numbers are names of categories.")
"""Gives a command `categorical`, for `select_columns`."""


def read_with_notes(path: str, reading: dict[str, Any]) -> "Table":
    """Read a table, and say what was left out of it."""
    from perceptron_net.tables.reading.reader import read_table

    table = read_table(path, **reading)
    for text in table.notes:
        note(text)
    return table
