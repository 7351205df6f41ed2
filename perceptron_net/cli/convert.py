"""pnet convert"""

from dataclasses import replace
from typing import Any

import click

from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    CIRCUIT,
    OUTPUT,
    assignments_option,
    input_bits_option,
    json_option,
)
from perceptron_net.cli.output import note, progress_bar, report_json
from perceptron_net.cli.table_options import column_options, reading_options


@subcommand("convert")
@click.argument("source", metavar="IN", type=CIRCUIT)
@click.argument("destination", metavar="OUT", type=OUTPUT)
@click.option("--merge-wires", "merged", is_flag=True, help="Make parallel wires one.")
@click.option("--flatten", "flat", is_flag=True, help="Open every part, leaving plain units.")
@click.option(
    "--centre", "--center", "centred", is_flag=True, help="Centre every threshold in its gap."
)
@assignments_option(
    "--width", "widths", "Make real inputs whole numbers of so many bits, as age=7."
)
@json_option
@column_options
@reading_options
@input_bits_option
def command(
    source: str,
    destination: str,
    merged: bool,
    flat: bool,
    centred: bool,
    widths: dict[str, str],
    choice: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    input_bits: Any,
) -> None:
    """Write a circuit or a truth table in another format, chosen by suffix.

    The formats are YAML (.yaml), BLIF (.blif), AIGER (.aig, .aag), BENCH (.bench), PLA (.pla),
    threshold lists (.th), Verilog (.v), ONNX (.onnx), C (.c, written only) and truth tables (.csv,
    .txt, .md). KISS2 state tables (.kiss2) are read only. A table or a PLA keeps don't-cares. YAML,
    BLIF, AIGER, BENCH and Verilog keep state. It prints nothing, but with --json gives the size of
    the circuit, as `pnet info` does.

    \b
    Examples:
      pnet convert adder4 adder4.v
      pnet convert adder4 adder4.c
      pnet convert table.csv circuit.yaml
      pnet convert network.onnx network.v --input-bits bipolar
    """
    from perceptron_net.api.files import load, load_specification, save
    from perceptron_net.circuit.transforms import centre_thresholds, flatten, merge_wires
    from perceptron_net.formats.saving import holds_dont_cares, writable_suffix

    writable_suffix(destination)
    specification = load_specification(
        source, reading=reading, choice=choice, input_bits=input_bits, note=note
    )
    bits = {name: click.INT(text) for name, text in widths.items()}
    circuit = load(specification.circuit, width=bits)
    circuit = flatten(circuit) if flat else circuit
    circuit = centre_thresholds(circuit) if centred else circuit
    circuit = merge_wires(circuit) if merged else circuit
    with progress_bar("Writing") as progress:
        save(replace(specification, circuit=circuit), destination, progress=progress)
    if specification.care and not holds_dont_cares(destination):
        advice = "`pnet synth` would use" if circuit.clocked else "A table or a PLA would keep"
        note(
            f"{source} has don't-cares, which are set to 0 in {destination}, unless its own logic "
            f"gives 1 there. {advice} them."
        )
    if as_json:
        from perceptron_net.circuit.info import info

        written = {"path": destination, "dont_cares": specification.care is not None}
        report_json(written | vars(info(circuit)))
