"""pnet run"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import state_index
from perceptron_net.circuit.values import input_index
from perceptron_net.cli.command import ASSIGNMENTS, heading, subcommand
from perceptron_net.cli.options import (
    OUTPUT,
    assignments,
    circuit_argument,
    input_bits_option,
    json_option,
    output_option,
)
from perceptron_net.cli.output import destination, note, progress_bar
from perceptron_net.cli.table import format_option, write_rows
from perceptron_net.cli.table_options import read_data, reading_options
from perceptron_net.errors import OptionError, plural, quoted
from perceptron_net.files import write


@subcommand("run")
@circuit_argument
@click.argument("values", nargs=-1, metavar="[NAME=V0,V1,...]...")
@click.option("--data", type=click.Path(), metavar="ROWS", help="A table with a row for each step.")
@click.option(
    "--steps", type=click.IntRange(min=1), metavar="N",
    help="How many.  [default: as many as the inputs have, or until the state repeats]",
)  # fmt: skip
@click.option("--all", "all_units", is_flag=True, help="Add the state and the inner units.")
@click.option("--plot", type=OUTPUT, metavar="FILE", help="A timing diagram: .png, .svg or .pdf.")
@format_option
@json_option
@output_option
@heading("The start, and random inputs")
@click.option(
    "--start", "starts", multiple=True, metavar=ASSIGNMENTS,
    help="The state at step 0, as q=1 count=5, or all of it as a pattern such as ++-- or 1100.",
)  # fmt: skip
@click.option(
    "--noise", type=float, default=0, metavar="SHARE", help="Flip this share of the start's bits."
)
@click.option(
    "--seed", type=click.IntRange(min=0), metavar="S",
    help="Draw the inputs that are not given at random. It also seeds --noise.",
)  # fmt: skip
@reading_options
@input_bits_option
def command(
    source: str,
    values: tuple[str, ...],
    data: str | None,
    steps: int | None,
    starts: tuple[str, ...],
    noise: float,
    seed: int | None,
    all_units: bool,
    plot: str | None,
    format: str | None,
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Step a clocked circuit through time, with a row for each step.

    An input keeps its last value. -o also takes .vcd, for a waveform viewer.

    \b
    Examples:
      pnet run serial_adder a=1,1,0 b=1,0,0
      pnet run counter enable=1 --steps 10 --start count=6 --plot counter.svg
      pnet run hopfield --start ++++---- --noise 0.125
      pnet run sequence_detector --seed 1 --steps 1000 --all -o waves.vcd
    """
    from perceptron_net.api.run_result import is_vcd
    from perceptron_net.api.running import circuit_to_run

    if output and is_vcd(output) and (format or as_json):
        flag = "--json" if as_json else f"--format {format}"
        raise OptionError(f"{flag} and a .vcd file disagree. Give one of them.")
    circuit = circuit_to_run(source, input_bits, note)
    inputs, start = _inputs_and_start(circuit, values, starts)
    table = read_data(data, reading)
    if table is not None and (several := [n for n, v in inputs.items() if isinstance(v, list)]):
        raise OptionError(f"with --data, {quoted(several[0])} takes one value, for every step.")
    result = pn.run(
        circuit, table, fixed=inputs, steps=steps, start=start, seed=seed, noise=noise,
        all_units=all_units, note=note,
    )  # fmt: skip
    if plot:
        _save_plot(result, plot)
    if output and is_vcd(output):
        with destination(output) as stream, progress_bar("Running") as progress:
            result.write(stream, "vcd", progress=progress)
    else:
        write_rows(result.table, format, as_json, output)
    if circuit.clocked and not circuit.inputs and steps is None and table is None:
        note(_ending(result))


def _inputs_and_start(
    circuit: Circuit, values: tuple[str, ...], starts: tuple[str, ...]
) -> tuple[dict[str, object], dict[str, object] | str]:
    """--start takes every NAME=VALUE after it, so the inputs among those are handed back."""
    patterns = [word for word in starts if "=" not in word]
    named = assignments(word for word in starts if "=" in word)
    late = named.keys() & input_index(circuit).fields.keys() - state_index(circuit).fields.keys()
    if not patterns and len(late) == len(named) > 0:
        raise OptionError(f"--start sets the state, but {quoted(min(late))} is an input.")
    inputs = assignments([*values, *(f"{name}={named.pop(name)}" for name in sorted(late))])
    if patterns and (named or len(patterns) > 1):
        raise OptionError("a pattern is the whole start, so give --start nothing else.")
    return _with_lists(inputs), patterns[0] if patterns else _with_lists(named)


def _with_lists(values: dict[str, str]) -> dict[str, object]:
    return {name: text.split(",") if "," in text else text for name, text in values.items()}


def _save_plot(result: "pn.Run", path: str) -> None:
    from perceptron_net.drawing.plots.axes import figure_bytes, plot_format

    format = plot_format(path)
    figure: Any = result.plot().figure
    write(path, figure_bytes(figure, format, note))


def _ending(result: "pn.Run") -> str:
    if result.period is None:
        return f"no state repeats in {plural(result.steps, 'step')}. Take more with --steps."
    if result.period == 1:
        return f"settled at step {result.settled}: the state changes no more."
    return f"the state repeats every {result.period} steps, from step {result.settled} on."
