"""pnet equiv"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

import perceptron_net as pn
from perceptron_net.circuit.values import spelt
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import CIRCUIT, input_bits_option, json_option, output_option
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.proof_options import (
    STATUS,
    comparison_options,
    coverage,
    timeout_option,
    undecided,
)
from perceptron_net.cli.table_options import column_options, reading_options
from perceptron_net.errors import for_terminal
from perceptron_net.verification.wording import assumed_starts, given

_PROOFS = {
    "structure": "they reduce to the same gates",
    "exhaustion": "every input was tried",
    "sat": "proved by SAT sweeping",
    "regions": "every region, edge and corner that the units' lines make was tried",
    "lp": "proved by SAT and exact linear programs",
    "states": "every input was tried in every state that they can reach",
    "induction": "proved for all time by induction",
}


@subcommand("equiv")
@click.argument("sources", metavar="A B", type=CIRCUIT, nargs=2)
@timeout_option
@json_option
@output_option
@comparison_options
@column_options
@reading_options
@input_bits_option
def command(
    sources: tuple[str, str],
    timeout: float,
    pairing: dict[str, Any],
    choice: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Prove two circuits, or a circuit and a truth table, equal.

    Clocked circuits are compared from their starts, over all time.
    The exit status is 0 for a proof, 1 for a counterexample and 3 for undecided.

    \b
    Examples:
      pnet equiv half_adder half_adder_merged
      pnet equiv mine.yaml adder.aig --map sum=f,cout=cOut --set cin=0
    """
    from perceptron_net.api.sources import check_input_bits, load_pair
    from perceptron_net.tables.options import ColumnChoice, Reading

    check_input_bits(input_bits, sources)
    sides = load_pair(
        *sources, pairing["mapping"], Reading(**reading), ColumnChoice(**choice),
        input_bits=input_bits, note=note,
    )  # fmt: skip
    with progress_bar("Proving") as progress:
        result = pn.equivalent(*sides, **pairing, timeout=timeout, progress=progress)
    tables = [
        (source, side.rows, 1 << len(side.circuit.input_names))
        for source, side in zip(sources, sides, strict=True)
        if side.rows is not None and not side.circuit.clocked
    ]
    if as_json:
        _, covered, rows = min(tables, key=lambda table: table[1], default=(None, None, None))
        report_json(vars(result) | {"rows_covered": covered, "rows": rows}, output)
    else:
        lines = [
            *_verdict(result, sources, timeout),
            *assumed_starts(result.unknown_starts),
            *(coverage(*table) for table in tables),
        ]
        report("\n".join(map(for_terminal, lines)), output)
    sys.exit(STATUS[result.equivalent])


def _verdict(result: "pn.Equivalence", sources: Sequence[str], timeout: float) -> Iterator[str]:
    if result.outputs is None:
        method = result.method
        yield f"Equivalent: {_PROOFS[method]}." if result else undecided(timeout, method)
        return
    first, second = result.counterexample or {}, result.second_inputs or {}
    when = "" if result.steps is None else f", at step {result.steps - 1}"
    yield f"Not equivalent. With {given(first, result.steps)}{when}:"
    same = all(first.get(name) == value for name, value in second.items())
    asides = ("", "" if same else f" (for {spelt(second)})")
    for source, outputs, aside in zip(sources, result.outputs, asides, strict=True):
        yield f"  {source} gives {spelt(outputs)}{aside}"
