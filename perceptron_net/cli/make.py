"""pnet make"""

import re

import click

import perceptron_net as pn
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import json_option
from perceptron_net.cli.synth import circuit_output_option, deliver
from perceptron_net.errors import plural


@subcommand("make")
@click.argument("kind")
@click.argument("size", metavar="N", type=int)
@click.option("--k", "at_least", type=int, metavar="K", help="For at-least: how many must be high.")
@click.option("--counts", metavar="LIST", help="For symmetric: the counts that fire, as 1,3-5.")
@circuit_output_option
@json_option
def command(
    kind: str,
    size: int,
    at_least: int | None,
    counts: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Generate a circuit on N bits.

    \b
    KIND is one of:
      adder          a + b + cin, by ripple: 2N units
      shallow-adder  the same in two layers: 2N units
      compact-adder  the same in N + 1 units
      comparator     a > b, in one unit
      multiplier     a × b
      parity         whether an odd number of x are high
      majority       whether more than half are
      at-least       whether K or more are
      symmetric      whether the number of high bits is in --counts
      popcount       that number

    \b
    Examples:
      pnet make adder 8 -o adder8.yaml
      pnet make symmetric 9 --counts 3-6
    """

    circuit = pn.make(
        kind, size, at_least=at_least, counts=None if counts is None else _numbers(counts)
    )
    figures = pn.info(circuit)
    summary = f"{circuit.name}: {plural(figures.units, 'unit')}, depth {figures.depth}"
    deliver(circuit, output, summary, figures if as_json else None)


def _numbers(text: str) -> set[int]:
    numbers: set[int] = set()
    for item in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,5})(?:(?:-|\.\.)(\d{1,5}))?\s*", item)
        if match is None or int(match[1]) > int(match[2] or match[1]):
            raise click.BadParameter(
                f"{item!r} is not a count or a range such as 3-6.", param_hint="--counts"
            )
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return numbers
