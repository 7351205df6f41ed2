"""pnet count"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.cluster import executor_for, scheduler_option
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    circuit_argument,
    input_bits_option,
    jobs_option,
    json_option,
    load_circuit,
    output_option,
    seed_option,
    set_option,
)
from perceptron_net.cli.output import columns, progress_bar, report, report_json
from perceptron_net.errors import plural


@subcommand("count")
@circuit_argument
@set_option
@click.option("--samples", type=click.IntRange(min=1), metavar="N", help="Try N random inputs.")
@seed_option
@json_option
@output_option
@heading("Sharing the work")
@jobs_option
@scheduler_option
@input_bits_option
def command(
    source: str,
    fixed: dict[str, str],
    samples: int | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Count how often each output is high, over all inputs or random ones.

    \b
    Examples:
      pnet count adder4
      pnet count adder4 --set a=15,cin=1
      pnet count adder4 --samples 1000000 --seed 7
    """

    circuit = load_circuit(source, input_bits)
    with executor_for(scheduler) as executor, progress_bar("Counting") as progress:
        found = pn.count(
            circuit, fixed=fixed, samples=samples, seed=seed, jobs=jobs, executor=executor,
            progress=progress,
        )  # fmt: skip
    if as_json:
        report_json(found, output)
        return
    rows = [(name, f"{ones:,}", f"{ones / found.rows:.4%}") for name, ones in found.ones.items()]
    title = f"All {plural(found.rows, 'row')}" if samples is None else plural(samples, "random row")
    report(f"{title}\n" + columns([("output", "ones", "share"), *rows], "<>>"), output)
