"""pnet solve"""

import sys
from typing import Any

import click

import perceptron_net as pn
from perceptron_net.circuit.values import spelt
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    assignments,
    circuit_argument,
    input_bits_option,
    json_option,
    load_circuit,
    output_option,
    set_option,
)
from perceptron_net.cli.output import progress_bar, report, report_json
from perceptron_net.cli.proof_options import STATUS, timeout_option, undecided
from perceptron_net.errors import for_terminal
from perceptron_net.verification.wording import assumed_starts


@subcommand("solve")
@circuit_argument
@click.argument("values", nargs=-1, metavar="NAME=VALUE...")
@set_option
@timeout_option
@json_option
@output_option
@input_bits_option
def command(
    source: str,
    values: tuple[str, ...],
    fixed: dict[str, str],
    timeout: float,
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Find an input that gives these outputs, or prove that none does.

    An inner unit may be named as an output is. A clocked circuit gets the shortest run from
    its start, as words for `pnet run`. A trained circuit takes and gives its data's own
    categories and labels.
    The exit status is 0 for an input, 1 for none and 3 for undecided.

    \b
    Examples:
      pnet solve adder4 sum=9 cout=1
      pnet solve adder4 sum=9 --set a=4
    """

    circuit, wanted = (
        load_circuit(source, input_bits, clocked=True),
        assignments([*values, *map("=".join, fixed.items())]),
    )
    with progress_bar("Solving") as progress:
        result = pn.solve(circuit, wanted, timeout=timeout, progress=progress)
    if as_json:
        report_json(result, output)
    else:
        lines = [_answer(result, wanted, timeout), *assumed_starts(result.unknown_starts)]
        report("\n".join(map(for_terminal, lines)), output)
    sys.exit(STATUS[result.solvable])


def _answer(result: "pn.Solution", wanted: dict[str, str], timeout: float) -> str:
    if result.inputs is not None:
        given: dict[str, Any] = dict(result.inputs)
        row = (f"{n}={v}" if isinstance(v, str) else spelt({n: v}) for n, v in given.items())
        return " ".join(row) or (f"--steps {result.steps}" if result.steps else "")
    if result.solvable is None:
        return undecided(timeout, result.method)
    return f"No input gives {' '.join(f'{name}={value}' for name, value in wanted.items())}."
