"""The options of every command that reads a table."""

from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.options import Decorator, gathered
from perceptron_net.cli.output import note
from perceptron_net.errors import OptionError
from perceptron_net.tables.dialects import DIALECTS

if TYPE_CHECKING:
    from perceptron_net.tables.table import Table


def _columns(name: str, help: str) -> Decorator:
    return click.option(name, multiple=True, metavar="COLS", help=help)


reading_options = gathered(
    "reading",
    "Reading a table",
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
    sheet=click.option(
        "--sheet", metavar="NAME", help="Which sheet, Markdown table, or arrays (X,y) to read."
    ),
    encoding=click.option("--encoding", metavar="NAME", help="The text's encoding, as cp1251."),
    transpose=click.option(
        "--transpose", is_flag=True, default=None, help="Each line is a variable, not a row."
    ),
    missing=click.option(
        "--missing", type=click.Choice(["error", "skip", "fill"], case_sensitive=False),
        help="What to do with a row that lacks a value. Only training chooses what to fill in.  "
        "[default: error, or the model's own stand-in]",
    ),
)  # fmt: skip
"""Gives a command `reading`: keywords for `read_table`."""

column_options = gathered(
    "choice",
    "Choosing its columns",
    target=_columns("--target", "Output columns, by name or position from 1.  [default: the last]"),
    inputs=_columns("--inputs", "Input columns, such as a,b or 1-4.  [default: the others]"),
    ignore=_columns("--ignore", "Columns to leave out."),
)
"""Gives a command `choice`: the fields of `ColumnChoice`."""


categorical_option = _columns("--categorical", "Columns whose numbers are names of categories.")


def read_data(path: str | None, reading: dict[str, Any]) -> "Table | None":
    """The table of --data, without which the options for tables are refused."""
    if path is None and reading:
        raise OptionError(f"--{next(iter(reading))} is for tables, so it needs --data ROWS.")
    if path is None:
        return None
    from perceptron_net.api.tables import read_table

    return read_table(path, **reading, note=note)
