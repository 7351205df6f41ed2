"""pnet synth"""

from dataclasses import asdict
from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    CIRCUIT,
    OUTPUT,
    input_bits_option,
    jobs_option,
    json_option,
    seed_option,
)
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.cli.table_options import column_options, reading_options
from perceptron_net.numeric.exact import format_number

circuit_output_option = click.option(
    "-o", "--output", type=OUTPUT, metavar="FILE",
    callback=lambda context, option, path: None if path == "-" else path,
    help="Write the circuit here, in the format of its suffix.  [default: print it as YAML]",
)  # fmt: skip


@subcommand("synth", context_settings={"show_default": True})
@click.argument("source", type=CIRCUIT, required=False)
@click.option("--expr", "equations", multiple=True, metavar="EQUATION", help="An output to build.")
@circuit_output_option
@click.option(
    "--basis",
    type=click.Choice(["threshold", "nand"]),
    default="threshold",
    help="Any units, or only the two-input NAND.",
)
@click.option(
    "--goal", type=click.Choice(["units", "depth"]), default="units", help="What to make least."
)
@json_option
@heading("Limits on each unit")
@click.option("--max-fanin", default=16, metavar="N", help="The most inputs of a unit.")
@click.option("--max-weight", default=255, metavar="W", help="The largest size of a weight.")
@click.option(
    "--margin", default=0.0, metavar="M", help="The share by which any weight may be off, as 0.1."
)
@heading("The search")
@click.option("--effort", default=1.0, metavar="E", help="Search E times as long; 0 for no search.")
@seed_option
@jobs_option
@column_options
@reading_options
@input_bits_option
def command(
    source: str | None,
    equations: tuple[str, ...],
    output: str | None,
    as_json: bool,
    choice: dict[str, Any],
    reading: dict[str, Any],
    input_bits: Any,
    **options: Any,
) -> None:
    """Find a small threshold network for a circuit, a netlist, a truth table or equations.

    Each rewrite is proved, and the result is compared with its source before it is written. A
    clocked netlist or a state table (.kiss2) gives a network that acts alike from the start.

    \b
    Examples:
      pnet synth adder4 -o small.yaml
      pnet synth --expr "y = a & (b | ~c)"
    """
    from perceptron_net.api.synthesis import synthesized
    from perceptron_net.formats.saving import CLOCKED_SUFFIXES, writable_suffix
    from perceptron_net.synthesis.synthesize import Options

    if (source is None) == (not equations):
        raise click.UsageError("Give either a SOURCE or --expr.")
    if output and writable_suffix(output) in (".th", ".onnx") and options["margin"]:
        raise click.UsageError(
            "That format rounds thresholds, which would lose the --margin. Write a .yaml file."
        )
    if source is None:
        wanted = pn.Specification(pn.from_expressions(*equations))
    else:
        wanted = pn.load_specification(
            source, reading=reading, choice=choice, input_bits=input_bits, note=note
        )
    if output and wanted.circuit.clocked and writable_suffix(output) not in CLOCKED_SUFFIXES:
        pn.save(wanted, output)  # This refuses it, and does so before the search.
    notes: list[str] = []
    with progress_bar("Synthesising") as progress:
        circuit, confirmation = synthesized(wanted, Options(**options), progress, notes.append)
    for each in notes:
        note(each)

    before, after = asdict(pn.info(wanted.circuit)), asdict(pn.info(circuit))
    keys = ("units", "wires", "depth", "max_fanin", "max_weight")
    rows = [
        (key.replace("_", " "), format_number(before[key]), format_number(after[key]))
        for key in keys + ("delays",) * wanted.circuit.clocked
    ]
    summary = columns([("", "before", "after"), *rows], "<>>")
    if not confirmation.proved:
        whole = "its step" if wanted.circuit.clocked else "the whole"
        summary += (
            f"\nEach rewrite was proved, and {whole} agrees on {confirmation.rows:,} random rows;"
            " its proof ran out of time."
        )
    figures = after | {"before": before, "confirmation": asdict(confirmation)}
    if wanted.circuit.clocked:
        figures["unknown_starts"] = list(wanted.circuit.unknown_starts)
    deliver(circuit, output, summary, figures if as_json else None)
    if confirmation.proved and not as_json:
        method = confirmation.method.replace("sat", "SAT")
        note(f"Each rewrite was proved, and so was the whole (by {method}).")


def deliver(
    circuit: "pn.Circuit", output: str | None, summary: str, figures: object | None
) -> None:
    """Save or print a new circuit, with its summary, or with its `figures` as JSON."""
    from perceptron_net.formats import yaml_writer

    if output:
        pn.save(circuit, output)
    if figures is not None:
        report_json(figures)
    elif output:
        report(summary)
    else:
        report(yaml_writer.write(circuit).rstrip("\n"))
        note(summary)
