"""pnet tolerance"""

from dataclasses import asdict
from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.cluster import executor_for, scheduler_option
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    OUTPUT,
    circuit_argument,
    input_bits_option,
    json_option,
    load_circuit,
    output_option,
    seed_option,
)
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.errors import plural
from perceptron_net.numeric.exact import format_number

_UNITS_SHOWN = 20
_POINTS_PLOTTED = 20


@subcommand("tolerance", context_settings={"show_default": True})
@circuit_argument
@click.option("--sigma", default=0.05, metavar="S", help="The noise, as a share of each weight.")
@click.option(
    "--centre", "--center", "centred", is_flag=True, help="Centre every threshold in its gap first."
)
@click.option("--plot", type=OUTPUT, metavar="FILE", help="Plot the yield against sigma.")
@json_option
@output_option
@heading("The trials")
@click.option("--trials", default=1000, metavar="N", help="How many noisy copies to try.")
@click.option(
    "--samples",
    type=int,
    metavar="N",
    help="Try N random rows.  [default: every row, or 4096 above 16 inputs]",
)
@seed_option
@click.option("--jobs", type=click.IntRange(min=1), default=1, metavar="J", help="Threads.")
@scheduler_option
@input_bits_option
def command(
    source: str,
    centred: bool,
    plot: str | None,
    scheduler: str | None,
    as_json: bool,
    output: str | None,
    input_bits: Any,
    **options: Any,
) -> None:
    """Find each unit's margin, and how often the circuit survives noisy weights.

    \b
    Example:
      pnet tolerance half_adder --sigma 0.1 --trials 5000 --plot yield.png
    """
    from perceptron_net.robustness.tolerance import WIDEST_SIGMA

    if plot:
        from perceptron_net.drawing.plots.axes import plot_format
        from perceptron_net.drawing.plots.yield_plot import save_yield_plot

        plot_format(plot)
        widest = min(4 * options["sigma"], WIDEST_SIGMA) or 0.2
        options["curve"] = [widest * n / _POINTS_PLOTTED for n in range(_POINTS_PLOTTED + 1)]
    circuit = load_circuit(source, input_bits)
    circuit = pn.centre_thresholds(circuit) if centred else circuit
    with executor_for(scheduler) as executor, progress_bar("Trying") as progress:
        result = pn.tolerance(circuit, **options, executor=executor, progress=progress)
    if plot:
        save_yield_plot(result, plot)
    if as_json:
        weakest = [unit.name for unit in result.weakest[:_UNITS_SHOWN]]
        report_json(asdict(result) | {"weakest": weakest}, output)
    else:
        report(_text(result), output)
    if not centred and (tied := sum(unit.margin == 0 for unit in result.units)):
        note(
            f"A sum sits on the threshold in {plural(tied, 'unit')}, which leaves no margin. "
            "Try --centre, and keep that with `pnet convert IN OUT --centre`."
        )


def _text(result: "pn.Tolerance") -> str:
    low, high = result.interval
    rows = (
        f"all {plural(result.rows, 'row')}"
        if result.exhaustive
        else plural(result.rows, "random row")
    )
    table = [
        (unit.name, f"{float(unit.margin):.2%}", format_number(unit.gap), f"{unit.flips:.1%}")
        for unit in result.weakest[:_UNITS_SHOWN]
    ]
    more = len(result.units) - len(table)
    return (
        f"Right on {rows} in {result.right:,} of {result.trials:,} trials "
        f"at sigma {result.sigma:g}: {result.share:.1%} (95% interval {low:.1%} to {high:.1%}).\n\n"
        + columns([("unit", "margin", "gap", "flips"), *table], "<>>>")
        + (f"\n... and {more:,} stronger units, which --json lists." if more else "")
    )
