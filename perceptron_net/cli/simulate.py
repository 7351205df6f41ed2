"""pnet simulate"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    assignments,
    circuit_argument,
    input_bits_option,
    json_option,
    load_circuit,
    output_option,
)
from perceptron_net.cli.output import note, report, report_json
from perceptron_net.cli.table import format_option, write_rows
from perceptron_net.cli.table_options import read_data, reading_options
from perceptron_net.errors import OptionError, for_terminal
from perceptron_net.numeric.exact import format_number


@subcommand("simulate")
@circuit_argument
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--trace", "traced", is_flag=True, help="Show every unit's weighted sum.")
@click.option("--data", type=click.Path(), metavar="ROWS", help="Run on each row of this table.")
@click.option("--bits", is_flag=True, help="Give a trained circuit's bits, not its labels.")
@format_option
@json_option
@output_option
@reading_options
@input_bits_option
def command(
    source: str,
    values: tuple[str, ...],
    traced: bool,
    data: str | None,
    bits: bool,
    format: str | None,
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Run a circuit on one input, or on each row of a table.

    With --data, columns are matched to inputs by name, and NAME=VALUE holds in every row.
    A trained circuit takes its data's own columns, as colour=red, and gives its labels.

    \b
    Examples:
      pnet simulate adder4 a=5 b=0b1001 cin=1
      pnet simulate half_adder x1=1 x2=1 --trace
      pnet simulate adder4 --data rows.csv cin=0 --format csv
    """

    circuit, inputs = load_circuit(source, input_bits), assignments(values)
    if traced and data is not None:
        raise OptionError("--trace shows one input, so it does not go with --data.")
    table = read_data(data, reading)
    worded, categories = _has_words(circuit)
    # With categories, the names that are given say whether bits or labels are wanted.
    labels = False if bits else None if categories else worded
    if table:
        rows = pn.simulate_rows(circuit, table, fixed=inputs, labels=labels, note=note)
        write_rows(rows, format, as_json, output)
        return
    if format:
        raise OptionError("--format is for tables, so it needs --data ROWS.")
    # Programs read JSON, and there the outputs of a circuit on numbers are always bits.
    outputs = pn.simulate(circuit, inputs, labels=labels and not as_json)
    steps = pn.trace(circuit, inputs) if traced else []
    if as_json:
        sums = [{"unit": s.unit.name, "sum": s.sum, "output": s.output} for s in steps]
        words = {"labels": pn.simulate(circuit, inputs, labels=True)} if worded else {}
        report_json({"outputs": outputs} | words | ({"trace": sums} if traced else {}), output)
        return
    shown = {n: format_number(v) if type(v) is int else str(v) for n, v in outputs.items()}
    text = "\n".join(for_terminal(f"{name} = {value}") for name, value in shown.items())
    report(f"{steps}\n\n{text}" if steps else text, output)


def _has_words(circuit: "pn.Circuit") -> tuple[bool, bool]:
    """Whether it has labels other than its own bits, and whether it has categories."""
    if not circuit.encoding:
        return False, False
    from perceptron_net.datasets.circuits import stored_schema  # It loads NumPy.

    if (schema := stored_schema(circuit)) is None:
        return False, False
    labels = {tuple(map(str, target.labels)) for target in schema.targets}
    own_bits = ("-1" if circuit.bipolar else "0", "1")
    return labels != {own_bits}, any(item.values for item in schema.inputs)
