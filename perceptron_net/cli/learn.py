"""pnet learn"""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    OUTPUT,
    jobs_option,
    json_option,
    seed_option,
)
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.table_options import categorical_option, column_options, reading_options
from perceptron_net.errors import OptionError, quoted
from perceptron_net.learning.options import METHODS

if TYPE_CHECKING:
    from perceptron_net.datasets.dataset import TrainingData


def _widths(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{quoted(text)} is not widths, such as 2 or 64,32.") from None


def _class_weight(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> str | dict[str, float] | None:
    if text is None or text == "balanced":
        return text
    try:
        pairs = (word.rsplit("=", 1) for word in text.split(","))
        return {label.strip(): float(weight) for label, weight in pairs}
    except ValueError:
        wanted = "'balanced', or weights such as fail=10,ok=1"
        raise click.BadParameter(f"{quoted(text)} is not {wanted}.") from None


@subcommand("learn")
@click.argument("data", type=click.Path())
@click.argument("labels", type=click.Path(), required=False, metavar="[TARGETS]")
@click.option("-o", "--output", type=OUTPUT, metavar="FILE", help="Write the circuit here.")
@click.option("--plot", type=OUTPUT, metavar="FILE", help="Draw the regions, or how the run went.")
@click.option(
    "--hidden", metavar="N,...", callback=_widths,
    help="Train hidden layers of these widths.  [default: find the structure]",
)  # fmt: skip
@click.option("--holdout", metavar="SHARE", help="Measure on this share of DATA, such as 0.2.")
@click.option("--test", type=click.Path(), metavar="FILE", help="Or measure on these rows.")
@click.option("--tried", is_flag=True, help="List the size and accuracy of each network tried.")
@json_option
@heading("Limits")
@click.option("--max-units", type=int, metavar="N", help="The most units in the circuit.")
@click.option("--max-fanin", type=int, metavar="N", help="The most inputs to a unit.")
@click.option("--max-weight", type=int, metavar="W", help="The largest size of a weight.")
@heading("The search")
@click.option(
    "--method", type=click.Choice(METHODS), metavar="NAME",
    help=f"Use one learner: {', '.join(METHODS)}.",
)  # fmt: skip
@click.option(
    "--class-weight", metavar="balanced", callback=_class_weight,
    help="Count every class alike, however rare. Or give weights: fail=10,ok=1.",
)  # fmt: skip
@click.option("--weights", metavar="COLUMN", help="This column says how much each row counts.")
@click.option("--effort", default=1.0, metavar="E", help="Scale the work.  [default: 1]")
@seed_option
@jobs_option
@heading("Choosing its columns")
@click.option("--positive", metavar="LABEL", help="Learn this class against the rest.")
@categorical_option
@column_options
@reading_options
def command(
    data: str,
    output: str | None,
    plot: str | None,
    tried: bool,
    as_json: bool,
    choice: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Learn a whole network of perceptrons from a truth table or data file.

    With no --hidden, it compares several learners on rows held back from DATA, and gives the
    smallest circuit that is as good as the best. A complete truth table is fitted exactly.

    \b
    Examples:
      pnet learn examples/data/xor.csv --hidden 2 -o xor.yaml
      pnet learn examples/data/ring.csv --holdout 0.25 --plot ring.png
    """
    from perceptron_net.api.learning import learn
    from perceptron_net.cli import learn_report

    if "-" in (output, plot):
        raise OptionError("-o and --plot need files: the report goes to standard output.")
    if output:
        from perceptron_net.api.files import save
        from perceptron_net.formats.saving import writable_suffix

        writable_suffix(output)
    if plot:
        from perceptron_net.drawing.plots.axes import plot_format
        from perceptron_net.drawing.plots.learning import save_learning_plot

        plot_format(plot)

    def on_read(rows: "TrainingData") -> None:
        from perceptron_net.cli.train import refuse_a_circuit_on_reals

        if output:
            refuse_a_circuit_on_reals(rows.train, False, writable_suffix(output))

    with progress_bar("Learning") as progress:
        learned = learn(
            data, **choice, **reading, **options, note=note, progress=progress, on_read=on_read
        )
        circuit = learned.circuit
        if output:
            circuit = replace(circuit, name=os.path.splitext(os.path.basename(output))[0])
        figures = learn_report.figures(learned) | {"name": circuit.name}
    if output:
        save(circuit, output)
    if plot:
        save_learning_plot(learned, plot, note)
    if as_json:
        report_json(figures)
    else:
        report(learn_report.text(learned, figures, tried))
    for path in filter(None, (output, plot)):
        note(f"Wrote {path}.")
