"""`--input-bits`, which every command that takes a circuit has."""

from typing import Any

import click

from perceptron_net.cli.options import CIRCUIT


def add_input_bits(command: click.Command) -> None:
    """Give the command the option, if it reads circuits. It acts on every ONNX model among them."""
    circuits = [str(param.name) for param in command.params if param.type is CIRCUIT]
    run = command.callback
    if not (circuits and run) or any(param.name == "input_bits" for param in command.params):
        return

    def with_input_bits(input_bits: Any, **given: Any) -> Any:
        if not input_bits:
            return run(**given)
        from perceptron_net.formats.loading import onnx_inputs, require_onnx

        values = (given[name] for name in circuits)
        require_onnx(one for v in values for one in (v if isinstance(v, tuple) else [v]))
        with onnx_inputs(input_bits):
            return run(**given)

    command.callback = with_input_bits
    command.params.append(
        click.Option(
            ["--input-bits"], type=click.Choice(["binary", "bipolar"], case_sensitive=False),
            help="An ONNX model's inputs are 0 and 1, or -1 and +1.  [default: real numbers]",
        )
    )  # fmt: skip
