"""pnet list"""

from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import json_option, output_option
from perceptron_net.cli.output import columns, report, report_json


@subcommand("list")
@json_option
@output_option
def command(as_json: bool, output: str | None) -> None:
    """List the library of circuits, usable by name from any folder.

    \b
    Example:
      pnet list
    """
    from perceptron_net.api.files import library

    circuits = library()
    if as_json:
        entries = [
            {
                "name": name,
                "description": circuit.description,
                "inputs": [port.name for port in circuit.inputs],
                "outputs": [port.name for port in circuit.outputs],
                "units": len(circuit.units),
                "delays": len(circuit.delays),
            }
            for name, circuit in circuits.items()
        ]
        report_json({"circuits": entries}, output)
    else:
        report(columns([(name, c.description) for name, c in circuits.items()], "<<"), output)
