"""pnet worksheet"""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.gradebook import class_summary, report_option, write_gradebook
from perceptron_net.cli.options import json_option, output_option
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.train_options import data_options, model_options, rule_options, run_options
from perceptron_net.errors import OptionError, for_terminal, listed, plural

if TYPE_CHECKING:
    from perceptron_net.marking.worksheets.marks import Marks


@subcommand("worksheet")
@click.argument("data", type=click.Path())
@click.argument("paths", type=click.Path(), nargs=-1, metavar="[--mark FILE...]")
@output_option
@click.option("--mark", is_flag=True, help="Mark the filled-in tables that follow.")
@report_option
@rule_options
@json_option
@heading("The run")
@run_options
@click.option(
    "--seed", type=click.IntRange(min=0), metavar="S",
    help="Which variant.  [default: 0; with --mark, the one that each sheet says]",
)  # fmt: skip
@model_options
@data_options
def command(
    data: str,
    paths: tuple[str, ...],
    mark: bool,
    output: str | None,
    gradebook: str | None,
    as_json: bool,
    choice: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Write a table of updates to fill in by hand, or mark filled-in ones.

    The sheet is for paper (.md, .tex, .txt) or a spreadsheet (.csv, .tsv). Mark with the options
    that made it. A line is right if it follows from the student's own numbers above it.

    \b
    Examples:
      pnet worksheet examples/data/three_points.csv -o sheet.csv
      pnet worksheet examples/data/nand.csv --epochs 2 --start random --seed 7 -o sheet7.tex
      pnet worksheet examples/data/three_points.csv --mark class/*.csv --report marks.csv
    """
    from perceptron_net.marking.worksheets.blank import sheet_format

    if mark != bool(paths):
        raise OptionError("to mark tables, give the data and then --mark FILE...")
    if not mark and (gradebook or as_json):
        raise OptionError(f"{'--report' if gradebook else '--json'} goes with --mark FILE...")
    sheet = pn.worksheet(data, **choice, **reading, **options, note=note)
    if not mark:
        report(sheet.text(sheet_format(output or "")).removesuffix("\n"), output)
        note(f"The right answer has {plural(sheet.rows, 'line')}.")
        return
    files = []
    with progress_bar("Marking") as progress:
        for path in paths:
            files.append(sheet.mark(path))
            progress(len(files), len(paths))
    if sheet.seed is None:
        _note_shared_variants(files)
    if gradebook:
        wrong = [file.first_wrong for file in files]
        own: dict[str, list[int | str | None]] = {
            "first_wrong_row": [cell.row if cell else None for cell in wrong],
            "first_wrong_column": [cell.column if cell else None for cell in wrong],
            "seed": [file.seed for file in files],
        }
        write_gradebook(gradebook, files, own)
    if as_json:
        report_json({"files": files}, output)
    else:
        report("\n".join([*map(_text, files), *[class_summary(files)] * (len(files) > 1)]), output)
    sys.exit(max(file.status for file in files))


def _note_shared_variants(files: Sequence["Marks"]) -> None:
    """A student who copies a friend's table must copy its variant too."""
    for seed, count in Counter(file.seed for file in files).items():
        if seed is not None and count > 1:
            note(f"Variant {seed} is on {listed(f.path for f in files if f.seed == seed)}.")


def _text(marks: "Marks") -> str:
    result = ("ok", "FAILED", "not marked")[marks.status]
    if marks.rows:
        result += f", {marks.rows_right:,} of {plural(marks.rows, 'row')} right"
    return "\n  ".join([for_terminal(f"{marks.path}: {result}"), *marks.problems])
