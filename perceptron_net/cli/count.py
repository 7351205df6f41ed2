"""pnet count"""

import click

from perceptron_net.cli.cluster import executor_for, scheduler_option
from perceptron_net.cli.options import (
    assignments,
    circuit_argument,
    jobs_option,
    json_option,
    output_option,
    seed_option,
    set_option,
)
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.cli.proof_options import comma_separated
from perceptron_net.errors import plural


@click.command("count")
@circuit_argument
@set_option
@click.option("--samples", type=click.IntRange(min=1), metavar="N", help="Try N random inputs.")
@seed_option
@jobs_option
@scheduler_option
@json_option
@output_option
def command(
    source: str,
    fixed: tuple[str, ...],
    samples: int | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    output: str | None,
) -> None:
    """Count how often each output is high, over all inputs or random ones.

    \b
    Examples:
      pnet count adder4
      pnet count adder4 --set a=15,cin=1
      pnet count adder4 --samples 1000000 --seed 7
    """
    from perceptron_net.formats.loading import load
    from perceptron_net.simulation.sweeps import count

    circuit, held = load(source, note=note), assignments(comma_separated(fixed))
    with executor_for(scheduler) as executor, progress_bar("Counting") as progress:
        found = count(
            circuit, fixed=held, samples=samples, seed=seed, jobs=jobs, executor=executor,
            progress=progress,
        )  # fmt: skip
    if as_json:
        report_json(found, output)
        return
    rows = [(name, f"{ones:,}", f"{ones / found.rows:.4%}") for name, ones in found.ones.items()]
    title = f"All {plural(found.rows, 'row')}" if samples is None else plural(samples, "random row")
    report(f"{title}\n" + columns([("output", "ones", "share"), *rows], "<>>"), output)
