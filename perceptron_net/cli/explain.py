"""pnet explain"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    circuit_argument,
    input_bits_option,
    json_option,
    load_circuit,
    output_option,
)
from perceptron_net.cli.output import note, report, report_json
from perceptron_net.cli.table_options import read_data, reading_options


@subcommand("explain")
@circuit_argument
@click.option("--data", type=click.Path(), metavar="ROWS", help="Say what decided each row.")
@json_option
@output_option
@reading_options
@input_bits_option
def command(
    source: str,
    data: str | None,
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Put a small circuit into words, as rules or a scorecard.

    A trained circuit is explained by its data's own columns and labels.

    \b
    Examples:
      pnet explain full_adder_threshold
      pnet explain xor --data examples/data/xor.csv
    """
    explanation = pn.explain(load_circuit(source, input_bits), read_data(data, reading), note=note)
    if as_json:
        report_json(explanation, output)
    else:
        report(str(explanation), output)
