"""pnet info"""

from dataclasses import asdict
from typing import Any

from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    circuit_argument,
    input_bits_option,
    json_option,
    load_circuit,
    output_option,
)
from perceptron_net.cli.output import columns, report, report_json
from perceptron_net.numeric.exact import format_number


@subcommand("info")
@circuit_argument
@json_option
@output_option
@input_bits_option
def command(
    source: str,
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Show a circuit's size and shape, with its parts expanded.

    \b
    Example:
      pnet info adder4
    """
    from perceptron_net.circuit.info import info
    from perceptron_net.circuit.model import summary
    from perceptron_net.circuit.state import state_ports

    circuit = load_circuit(source, input_bits, clocked=True)
    figures = info(circuit)
    if as_json:
        report_json(figures, output)
        return
    shown = {k: v if isinstance(v, str) else format_number(v) for k, v in asdict(figures).items()}
    named = {"inputs": circuit.inputs, "outputs": circuit.outputs, "delays": state_ports(circuit)}
    for key, ports in named.items():
        shown[key] += f" ({summary(ports)})" if ports else ""
    if not circuit.clocked:
        del shown["delays"]
    if circuit.update:
        shown["update"] = circuit.update
    report(columns([(key.replace("_", " "), value) for key, value in shown.items()], "<<"), output)
