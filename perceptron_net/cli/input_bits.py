"""`--input-bits`, which every command that takes a circuit has."""

from typing import Any

import click

from perceptron_net.cli.options import CIRCUIT


def add_input_bits(command: click.Command) -> None:
    """Give the command the option, if it reads circuits. It acts on every ONNX model among them."""
    names = {param.name for param in command.params}
    if "input_bits" not in names and any(param.type is CIRCUIT for param in command.params):
        command.params.append(
            click.Option(
                ["--input-bits"], type=click.Choice(["binary", "bipolar"], case_sensitive=False),
                expose_value=False, callback=_declare,
                help="An ONNX model's inputs are 0 and 1, or -1 and +1.  [default: real numbers]",
            )
        )  # fmt: skip


def _declare(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    if value and not ctx.resilient_parsing:
        from perceptron_net.formats.registry import onnx_inputs

        ctx.with_resource(onnx_inputs(value))
