"""pnet store"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import json_option
from perceptron_net.cli.output import columns, note, progress_bar
from perceptron_net.cli.synth import circuit_output_option, deliver
from perceptron_net.cli.table_options import reading_options
from perceptron_net.errors import listed

_SHOWN_PATTERNS = 200
_SHOWN_BITS = 64


@subcommand("store")
@click.argument("patterns", type=click.Path())
@click.option(
    "--rule", type=click.Choice(["hebb", "primal"], case_sensitive=False), default="hebb",
    show_default=True, help="Hebb's rule, or train each unit as a perceptron, which stores more.",
)  # fmt: skip
@circuit_output_option
@json_option
@heading("Choosing its columns")
@click.option(
    "--names", multiple=True, metavar="COL",
    help="The column that names the patterns.  [default: one of words]",
)  # fmt: skip
@click.option("--ignore", multiple=True, metavar="COLS", help="Columns to leave out.")
@reading_options
def command(
    patterns: str, output: str | None, as_json: bool, reading: dict[str, Any], **options: Any
) -> None:
    """Make a Hopfield net from a table of patterns, and say which of them are stable.

    A row is a pattern: cells of 1 and -1, or of 1 and 0, or a string such as ++-- or 1100.

    \b
    Examples:
      pnet store patterns.csv -o net.yaml
      pnet store patterns.csv --rule primal -o net.yaml
    """
    with progress_bar("Storing") as progress:
        stored = pn.store(patterns, **options, **reading, note=note, progress=progress)
    figures = {
        "stable": stored.stable, "rule": stored.rule, "units": len(stored.circuit.units),
        "patterns": stored.patterns,
    }  # fmt: skip
    deliver(stored.circuit, output, _summary(stored), figures if as_json else None)


def _summary(stored: "pn.Stored") -> str:
    rows = []
    for each in stored.patterns[:_SHOWN_PATTERNS]:
        verdict = "stable" if each.stable else f"unstable at {listed(each.unstable_units, 4)}"
        cut = "…" * (len(each.pattern) > _SHOWN_BITS)
        rows.append((each.name, each.pattern[:_SHOWN_BITS] + cut, verdict))
    lines = [f"{stored.summary}.", columns(rows, "<<<")]
    if rest := len(stored.patterns) - len(rows):
        lines.append(f"and {rest:,} more, which --json lists.")
    if stored.stable < len(stored.patterns) and stored.rule == "hebb":
        lines.append("--rule primal may store more of them.")
    return "\n".join(lines)
