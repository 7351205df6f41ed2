"""A class's results, as `check` and `worksheet` both give them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import click

from perceptron_net.cli.options import OUTPUT
from perceptron_net.cli.output import destination, note
from perceptron_net.errors import listed, plural

if TYPE_CHECKING:
    from perceptron_net.alignment import Cell
    from perceptron_net.marking.check import Check
    from perceptron_net.marking.worksheets.marks import Marks

_RESULTS = {0: "ok", 1: "failed", 2: "not marked", 3: "undecided"}


def _writable(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path:
        from perceptron_net.tables.writing.layout import format_for

        format_for(path)
    return path


report_option = click.option(
    "--report", "gradebook", type=OUTPUT, metavar="FILE", callback=_writable,
    help="Write a gradebook here.",
)  # fmt: skip


def write_gradebook(
    path: str, files: "Sequence[Check | Marks]", own: "Mapping[str, Sequence[Cell]]"
) -> None:
    """`own` are the command's own columns."""
    from perceptron_net.marking.gradebook import students
    from perceptron_net.tables.writing.layout import format_for
    from perceptron_net.tables.writing.plain import format_rows

    authors = students([file.path for file in files])
    columns: dict[str, Sequence[Cell]] = {
        "file": [file.path for file in files],
        "result": [_RESULTS[file.status] for file in files],
        "rows_right": [file.rows_right for file in files],
        "rows": [file.rows for file in files],
        **own,
        "problem": [None if f.ok else f.problems[0].partition("\n")[0] for f in files],
        "student": [author.name for author in authors],
        "score": [file.score for file in files],
    }
    if any(author.id for author in authors):
        columns["student_id"] = [author.id for author in authors]
    table = format_rows(list(columns), zip(*columns.values(), strict=True), format_for(path))
    with destination(path) as stream:
        stream.write(table.encode(errors="backslashreplace"))
    if twice := [author.name for author, count in Counter(authors).items() if count > 1]:
        note(f"The gradebook has more than one line for {listed(twice)}.")


def class_summary(files: "Sequence[Check | Marks]") -> str:
    counts = Counter(file.status for file in files)
    results = ", ".join(f"{counts[n]:,} {word}" for n, word in _RESULTS.items() if counts[n])
    summary = f"{plural(len(files), 'file')}: {results}."
    if shares := [Fraction(file.rows_right or 0, file.rows) for file in files if file.rows]:
        tenths = 1000 * sum(shares) // len(shares)  # Rounded down, as each score is.
        summary += f" On average, {tenths / 10}% of rows are right."
    return summary
