"""pnet table"""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    circuit_argument,
    input_bits_option,
    json_option,
    output_option,
    set_option,
)
from perceptron_net.cli.output import destination, note, progress_bar
from perceptron_net.cli.table_options import column_options, reading_options
from perceptron_net.errors import OptionError
from perceptron_net.progress import silent
from perceptron_net.tables.dialects import FORMATS

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable

format_option = click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="How to write the rows.  [default: by the suffix of -o, else text]",
)


@subcommand("table")
@circuit_argument
@set_option
@click.option("--all", "all_units", is_flag=True, help="Add a column for each inner unit.")
@format_option
@json_option
@output_option
@column_options
@reading_options
@input_bits_option
def command(
    source: str,
    format: str | None,
    all_units: bool,
    fixed: dict[str, str],
    choice: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Print a circuit's truth table, with - where an output is a don't-care.

    A clocked circuit gives its state table: state and inputs, then next state and outputs.

    \b
    Examples:
      pnet table half_adder --all
      pnet table serial_adder
      pnet table adder4 --set a=5 cin=0 --format csv
      pnet table full_adder --format logisim -o full_adder.txt
    """
    from perceptron_net.api.files import load_specification
    from perceptron_net.api.rows import truth_table

    wanted = load_specification(
        source, reading=reading, choice=choice, input_bits=input_bits, note=note
    )
    table = truth_table(wanted, fixed=fixed, all_units=all_units)
    write_rows(table, format, as_json, output)


def write_rows(table: "TruthTable", format: str | None, as_json: bool, output: str | None) -> None:
    """Stream a table where and how the options say."""
    from perceptron_net.tables.writing.layout import format_for

    if as_json and format not in (None, "json"):
        raise OptionError(f"--json and --format {format} disagree. Give one of them.")
    format = "json" if as_json else format or format_for(output or "")
    # On a terminal the rows themselves show progress, and a bar would tangle with them.
    bar = nullcontext(silent) if output is None and sys.stdout.isatty() else progress_bar("Writing")
    with destination(output) as stream, bar as progress:
        table.write(stream, format, progress=progress)
