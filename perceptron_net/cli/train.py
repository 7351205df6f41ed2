"""pnet train"""

import os
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    OUTPUT,
    Decorator,
    json_option,
    seed_option,
)
from perceptron_net.cli.output import destination, note, progress_bar, report, report_json
from perceptron_net.cli.train_options import (
    choice_option,
    data_options,
    model_options,
    rule_options,
    run_options,
)
from perceptron_net.errors import FormatError, OptionError, quoted
from perceptron_net.notes import Note

if TYPE_CHECKING:
    from perceptron_net.api.training import Fit
    from perceptron_net.datasets.dataset import Dataset, TrainingData


def _output(*names: str, help: str) -> Decorator:
    return click.option(*names, type=OUTPUT, metavar="FILE", help=help)


@subcommand("train")
@click.argument("data", type=click.Path())
@click.argument("labels", type=click.Path(), required=False, metavar="[TARGETS]")
@_output("-o", "--output", help="Write the circuit here.")
@_output("--plot", help="Draw the run: .png, .svg, .pdf, .gif, or .html to step through it.")
@click.option("--trace", is_flag=True, help="Show every update, and a small Gram matrix.")
@rule_options
@json_option
@heading("The run")
@run_options
@seed_option
@_output("--steps", help="Write a line for each row visited: .csv, .md, .tex, or - to print.")
@choice_option("keep", "Which weights to return.  [default: the last if right, else the best]")
@click.option("--allow-errors", is_flag=True, help="Accept wrong rows after --epochs (1000).")
@model_options
@heading("Noisy data")
@click.option("--scale", is_flag=True, help="Train on standardised features, and fold that back.")
@click.option("--tolerance", metavar="T", help="Stop when 5 passes cut the mean loss by under T.")
@choice_option("penalty", "Shrink the weights at every row.")
@click.option("--alpha", metavar="A", help="The penalty's strength.  [default: 0.0001]")
@click.option("--l1-ratio", metavar="R", help="L1's share of elasticnet.  [default: 0.15]")
@heading("The result")
@_output("--model", help="Write the model here, with its labels and encoding.")
@click.option("--boundary-only", is_flag=True, help="Plot just that, with axes through the origin.")
@click.option("--minimal", is_flag=True, help="Least integer weights for a gate on bits.")
@click.option(
    "--test", type=click.Path(), metavar="FILE", help="Also report the accuracy on these rows."
)
@click.option("--holdout", metavar="SHARE", help="Or on a share of DATA, such as 0.2.")
@data_options
def command(
    data: str,
    output: str | None,
    model: str | None,
    plot: str | None,
    boundary_only: bool,
    steps: str | None,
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
    from perceptron_net.api.training import train
    from perceptron_net.cli.train_json import fit_json
    from perceptron_net.cli.train_report import fit_text

    if "-" in (output, model, plot):
        raise OptionError("-o, --model and --plot need files: the report goes to standard output.")
    if steps == "-" and as_json:
        raise OptionError("--steps needs a file with --json, whose report goes to standard output.")
    if steps and (options["minimal"] or options["rule"] in ("lp", "margin")):
        solver = "--minimal" if options["minimal"] else f"--rule {options['rule']}"
        raise OptionError(f"--steps cannot go with {solver}: it visits no rows.")
    if steps:
        from perceptron_net.tables.writing.layout import format_for

        format_for(steps)
    if output:
        from perceptron_net.api.files import save
        from perceptron_net.formats.saving import writable_suffix

        writable_suffix(output)
    if plot:
        from perceptron_net.drawing.plots.figures import save_plot, training_format

        training_format(plot, boundary_only)
    elif boundary_only:
        raise OptionError("--boundary-only needs --plot FILE.")

    def unless_reported(heard: Note) -> None:
        if heard.kind != "columns":  # The report itself names them.
            note(heard)

    def on_read(rows: "TrainingData") -> None:
        if output:
            kernel = options["kernel"] or ("poly" if options["rule"] == "kernel" else "linear")
            refuse_a_circuit_on_reals(rows.train, kernel != "linear", writable_suffix(output))

    with progress_bar("Training") as progress:
        fit = train(
            data,
            **choice,
            **reading,
            **options,
            note=unless_reported,
            progress=progress,
            on_read=on_read,
        )
    diverged = any(gate.failure for gate in fit.runs)
    accepted = (not fit.errors or options["allow_errors"]) and not diverged
    if model and accepted:
        fit.save(model)
    if output and accepted:
        save(fit.to_circuit(os.path.splitext(os.path.basename(output))[0]), output)
    if plot:
        with progress_bar("Drawing") as progress:
            save_plot(fit, plot, boundary_only=boundary_only, note=note, progress=progress)
    if steps:
        _write_steps(fit, steps)
    if as_json:
        report_json(fit_json(fit, trace))
    else:
        report(fit_text(fit, trace))
    if (output or model) and not accepted:
        cause = "the run diverged." if diverged else "rows are wrong. See --allow-errors."
        note(f"No circuit or model was written, because {cause}")
    for path in (model, output, plot, steps) if accepted else (plot, steps):
        if path not in (None, "-"):
            note(f"Wrote {path}.")
    if not accepted:
        ran_out = not diverged and all(gate.ran_out for gate in fit.runs if gate.errors)
        raise click.exceptions.Exit(3 if ran_out else 1)


def _write_steps(fit: "Fit", path: str) -> None:
    from perceptron_net.tables.writing.layout import format_for
    from perceptron_net.tables.writing.plain import format_rows
    from perceptron_net.training.steps import step_table, visits_shown

    header, lines = step_table(fit.runs)
    with destination(path) as stream:
        stream.write((format_rows(header, lines, format_for(path)) + "\n" * (path == "-")).encode())
    if (visits := sum(map(visits_shown, fit.runs))) > len(lines):
        note(f"The table of steps has {len(lines):,} of the {visits:,} visits. See --epochs.")


def refuse_a_circuit_on_reals(data: "Dataset", kernel: bool, suffix: str) -> None:
    """Say before training, and before any file is written, that -o cannot be met."""
    from perceptron_net.datasets.schema import kinds_of
    from perceptron_net.formats.registry import HOLD_REALS
    from perceptron_net.training.models.circuits import refuse_reals

    schema, kinds = data.schema, kinds_of(data.points)
    refuse_reals(schema, kinds, kernel)
    if "real" in kinds and suffix not in HOLD_REALS:
        name = quoted(schema.input_features[kinds.index("real")])
        raise FormatError(
            f"a {suffix} file needs inputs that are bits, but {name} is real. Write a .yaml or a "
            ".c file. For whole numbers, `pnet convert --width` then makes bits of a .yaml file's."
        )
