"""pnet flips"""

import sys
from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.cluster import executor_for, scheduler_option
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    assignments,
    circuit_argument,
    input_bits_option,
    jobs_option,
    json_option,
    load_circuit,
    output_option,
    seed_option,
)
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.cli.proof_options import STATUS, timeout_option, undecided
from perceptron_net.cli.table_options import read_data, reading_options
from perceptron_net.datasets.schema import spelt


@subcommand("flips")
@circuit_argument
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--data", type=click.Path(), metavar="ROWS", help="Start from each row of a table.")
@click.option(
    "--max", "farthest", type=click.IntRange(min=1), metavar="K",
    help="Try every set of up to K flips, and only search past that.",
)  # fmt: skip
@click.option("--count", is_flag=True, help="Count the sets that change an output, by size.")
@json_option
@output_option
@heading("The search")
@timeout_option
@seed_option
@jobs_option
@scheduler_option
@reading_options
@input_bits_option
def command(
    source: str,
    values: tuple[str, ...],
    data: str | None,
    farthest: int | None,
    count: bool,
    timeout: float,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Find the fewest input bits whose flipping changes an output.

    In a trained circuit, giving a category another value is one flip.
    The exit status is 0 when that is proved for every row, 1 when no flips change an output, and 3
    when some row has only bounds.

    \b
    Examples:
      pnet flips and x1=0 x2=0
      pnet flips adder4 a=5 b=9 cin=0 --max 3 --count
    """

    circuit, inputs = load_circuit(source, input_bits), assignments(values)
    table = read_data(data, reading)
    with executor_for(scheduler) as executor, progress_bar("Flipping") as progress:
        found = pn.flips(
            circuit, inputs, data=table, max=farthest, count=count, timeout=timeout, seed=seed,
            jobs=jobs, executor=executor, note=note, progress=progress,
        )  # fmt: skip
    never = any(row.at_least > found.inputs for row in found.rows)
    proved = not found.timed_out and all(row.fewest for row in found.rows)
    if as_json:
        report_json(found, output)
    elif never:
        report("No flips change an output: the outputs are constant.", output)
    else:
        report(_table(found, numbered=data is not None), output)
    if not (proved or never):
        limited = f"Only bounds past {farthest} flips. Try more with --max."
        note(undecided(timeout) if found.timed_out else limited)
    sys.exit(STATUS[False if never else proved or None])


def _table(found: "pn.Flips", *, numbered: bool) -> str:
    distances = range(min(max((len(row.changed) for row in found.rows), default=0), found.inputs))
    lines = [["row", "fewest", *(f"at {k + 1}" for k in distances), "flip", "to change"]]
    for row in found.rows:
        counts = [f"{row.changed[k]:,}" if k < len(row.changed) else "" for k in distances]
        labels = [f"{name}={spelt(label)}" for name, label in (row.labels or {}).items()]
        example = [" ".join(names or ()) for names in (row.flipped, labels or row.outputs)]
        lines.append([str(row.row), _bounds(row), *counts, *example])
    sides = ">>" + ">" * len(distances) + "<<"
    return columns([line[not numbered :] for line in lines], sides[not numbered :])


def _bounds(row: "pn.RowFlips") -> str:
    if row.fewest:
        return str(row.fewest)
    return f"{row.at_least} to {row.at_most}" if row.at_most else f"{row.at_least} or more"
