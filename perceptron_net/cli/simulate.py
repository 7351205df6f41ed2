"""pnet simulate"""

from typing import TYPE_CHECKING

import click

from perceptron_net.cli.options import assignments, circuit_argument, json_option, output_option
from perceptron_net.cli.output import columns, report, report_json
from perceptron_net.numeric.exact import Number, format_number
from perceptron_net.tables.escaping import for_terminal

if TYPE_CHECKING:
    from perceptron_net.simulation.definition import Step


@click.command("simulate")
@circuit_argument
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--trace", "traced", is_flag=True, help="Show every unit's weighted sum.")
@json_option
@output_option
def command(
    source: str, values: tuple[str, ...], traced: bool, as_json: bool, output: str | None
) -> None:
    """Run a circuit on one input.

    \b
    Examples:
      pnet simulate adder4 a=5 b=0b1001 cin=1
      pnet simulate half_adder x1=1 x2=1 --trace
    """
    from perceptron_net.formats.registry import load
    from perceptron_net.simulation.definition import simulate, trace

    circuit, inputs = load(source), assignments(values)
    outputs = simulate(circuit, inputs)
    steps = trace(circuit, inputs) if traced else []
    if as_json:
        sums = [{"unit": s.unit.name, "sum": s.sum, "output": s.output} for s in steps]
        report_json({"outputs": outputs} | ({"trace": sums} if traced else {}), output)
        return
    text = "\n".join(f"{for_terminal(n)} = {format_number(value)}" for n, value in outputs.items())
    if steps:
        rows = [(s.unit.name, _working(s), format_number(s.sum), str(s.output)) for s in steps]
        text = (
            columns([("unit", "weights·inputs + bias", "sum", "output"), *rows], "<<>>")
            + f"\n\n{text}"
        )
    report(text, output)


def _working(step: "Step") -> str:
    def factor(number: Number) -> str:
        text = format_number(number)
        return f"({text})" if number < 0 or "/" in text else text

    products = zip(step.unit.weights, step.inputs, strict=True)
    return " + ".join([*(f"{factor(w)}·{factor(x)}" for w, x in products), factor(step.unit.bias)])
