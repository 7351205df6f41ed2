"""pnet train"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.options import OUTPUT, json_option, seed_option
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.table_options import (
    categorical_option,
    column_options,
    reading_options,
)
from perceptron_net.errors import FormatError, OptionError, quoted
from perceptron_net.training.choices import CHOICES

if TYPE_CHECKING:
    from perceptron_net.datasets.dataset import Dataset
    from perceptron_net.datasets.loading import TrainingData

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _choice(name: str, help: str) -> _Decorator:
    return click.option(
        f"--{name}", type=click.Choice(CHOICES[name], case_sensitive=False), help=help
    )


def _output(*names: str, help: str) -> _Decorator:
    return click.option(*names, type=OUTPUT, metavar="FILE", help=help)


@click.command("train")
@click.argument("data", type=click.Path())
@_output("-o", "--output", help="Write the circuit here.")
@_output("--model", help="Write the model here, with its labels and encoding.")
@_output("--plot", help="Draw the data, the boundary and the course of training.")
@_choice("rule", "How to learn.  [default: primal, or dual if features outnumber rows]")
@_choice("kernel", "The kernel.  [default with --rule kernel: poly, (x·z + 1)²]")
@click.option("--degree", metavar="D", help="Of the poly kernel, or of --products.  [default: 2]")
@click.option("--gamma", metavar="G", help="The kernel's factor γ.  [default: 1]")
@click.option("--coef0", metavar="C", help="The kernel's constant.  [default: 1]")
@click.option("--products", is_flag=True, help="Add products of the inputs as features.")
@click.option("--minimal", is_flag=True, help="Least integer weights for a gate on bits.")
@click.option("--rate", metavar="R", help="The learning rate η.  [default: 1]")
@click.option("--start", metavar="zero|random|W1,...,B", help="The first weights.  [default: zero]")
@_choice("order", "How rows are visited.  [default: cyclic]")
@seed_option
@_choice("mistake", "Update when y(w·x + b) ≤ 0, or only on a wrong answer.  [default: margin]")
@click.option("--fixed-bias", is_flag=True, help="Hold the bias at its start.")
@click.option("--epochs", metavar="N", help="Stop after N passes.")
@click.option("--tolerance", metavar="T", help="Stop when 5 passes cut the mean loss by under T.")
@_choice("penalty", "Shrink the weights at every row.")
@click.option("--alpha", metavar="A", help="The penalty's strength.  [default: 0.0001]")
@click.option("--l1-ratio", metavar="R", help="L1's share of elasticnet.  [default: 0.15]")
@_choice("keep", "Which weights to return.  [default: the last if right, else the best]")
@click.option("--allow-errors", is_flag=True, help="Accept wrong rows after --epochs (1000).")
@click.option(
    "--test", type=click.Path(), metavar="FILE", help="Also report the accuracy on these rows."
)
@click.option("--holdout", metavar="SHARE", help="Or on a share of DATA, such as 0.2.")
@click.option("--trace", is_flag=True, help="Show every update, and a small Gram matrix.")
@column_options
@categorical_option
@click.option("--positive", metavar="LABEL", help="Train this class against the rest.")
@reading_options
@json_option
def command(
    data: str,
    output: str | None,
    model: str | None,
    plot: str | None,
    trace: bool,
    as_json: bool,
    choice: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Train a gate for each target of a truth table or data file, or show that none exists.

    The exit status is 0 when every row is right, 1 when rows are left wrong, and 3 when the work
    ran out first. No file is written while a row is wrong, unless --allow-errors is given.

    \b
    Examples:
      pnet train examples/data/nand.csv -o nand.yaml
      pnet train examples/data/three_points.csv --rule dual --trace
      pnet train examples/data/xor.csv --kernel rbf -o xor.yaml
    """
    from perceptron_net.cli.train_json import fit_json
    from perceptron_net.cli.train_report import fit_text
    from perceptron_net.training.train import train

    if "-" in (output, model, plot):
        raise OptionError("-o, --model and --plot need files: the report goes to standard output.")
    if output:
        from perceptron_net.formats.registry import save, writable_suffix

        writable_suffix(output)
    if plot:
        from perceptron_net.drawing.plots.axes import plot_format
        from perceptron_net.drawing.plots.figures import FORMATS, save_plot

        plot_format(plot, FORMATS)

    def on_read(rows: "TrainingData") -> None:
        for text in rows.notes:
            if not text.endswith("choose others."):  # The report itself names the columns.
                note(text)
        if output:
            kernel = options["kernel"] or ("poly" if options["rule"] == "kernel" else "linear")
            refuse_a_circuit_on_reals(rows.train, kernel != "linear", writable_suffix(output))

    with progress_bar("Training") as progress:
        fit = train(data, **choice, **reading, **options, progress=progress, on_read=on_read)
    accepted = not fit.errors or options["allow_errors"]
    if model and accepted:
        fit.save(model)
    if output and accepted:
        save(fit.to_circuit(os.path.splitext(os.path.basename(output))[0]), output)
    if plot:
        with progress_bar("Drawing") as progress:
            save_plot(fit, plot, progress=progress)
    if as_json:
        report_json(fit_json(fit, trace))
    else:
        report(fit_text(fit, trace))
    if (output or model) and not accepted:
        note("No circuit or model was written, because rows are wrong. See --allow-errors.")
    for path in filter(None, (model, output, plot) if accepted else (plot,)):
        note(f"Wrote {path}.")
    if not accepted:
        ran_out = all(gate.ran_out for gate in fit.gates if gate.errors)
        raise click.exceptions.Exit(3 if ran_out else 1)


def refuse_a_circuit_on_reals(data: "Dataset", kernel: bool, suffix: str) -> None:
    """Say before training, and before any file is written, that -o cannot be met."""
    from perceptron_net.datasets.schema import kinds_of
    from perceptron_net.training.models.circuits import refuse_reals

    schema, kinds = data.schema, kinds_of(data.points)
    refuse_reals(schema, kinds, kernel)
    if "real" in kinds and suffix not in (".yaml", ".yml"):
        name = quoted(schema.input_features[kinds.index("real")])
        raise FormatError(
            f"a {suffix} file needs inputs that are bits, but {name} is real. Write a .yaml file."
        )
