"""The sheet that is handed out."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import PurePath
from textwrap import fill

from perceptron_net.alignment import Cell
from perceptron_net.errors import Location, OptionError, for_terminal
from perceptron_net.files import PathLike
from perceptron_net.marking.worksheets.exercise import Exercise
from perceptron_net.marking.worksheets.instructions import instructions
from perceptron_net.tables.writing.escaping import for_markdown
from perceptron_net.tables.writing.latex import for_latex
from perceptron_net.tables.writing.layout import format_for, require_format
from perceptron_net.tables.writing.plain import format_rows
from perceptron_net.training.steps import Heading, as_rows

_ROOM_TO_WRITE = {"text": " " * 6, "markdown": " " * 6, "latex": "____", "csv": None, "tsv": None}
_SUFFIXES = ("", ".csv", ".tsv", ".md", ".tex", ".txt")
_PAGE_WIDTH = 80
# Excel reads a CSV file in the local code page, which would garble these signs.
_IN_ASCII = str.maketrans(
    {"η": "eta", "α": "alpha", "Σ": "the total of", "·": "*", "−": "-", "‖": "|"}
)
_LATEX_SPACING = r"\small\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.4}"


def sheet_format(path: PathLike) -> str:
    if PurePath(path).suffix.lower() not in _SUFFIXES:
        message = "a worksheet is .csv or .tsv for a spreadsheet, or .md, .tex or .txt for paper."
        raise OptionError(message, Location(str(path)))
    return format_for(path)


def blank_sheet(exercises: Sequence[Exercise], variant: int | None, format: str) -> str:
    require_format(format, list(_ROOM_TO_WRITE))
    told = instructions(exercises)
    if variant is not None:
        told[0] = f"Variant {variant} (hand this in with your table). {told[0]}"
    header, rows = as_rows([line for e in exercises for line in _lines(e, _ROOM_TO_WRITE[format])])
    if format in ("csv", "tsv"):  # Beside the table, so that the file is still a plain one.
        each = ceil(len(told) / len(rows))
        for number, row in enumerate(rows):
            row.append(" ".join(told[number * each : (number + 1) * each]).translate(_IN_ASCII))
        return format_rows([*header, "instructions"], rows, format)
    if format == "latex":
        items = "".join(f"\\item {for_latex(s.replace('‖', '||'))}\n" for s in told)
        table = format_rows(header, rows, format)
        return f"\\begin{{itemize}}\n{items}\\end{{itemize}}\n\n{{{_LATEX_SPACING}\n{table}}}\n"
    # Plain text has Markdown's bars too: with spaces alone, a blank cell could not be read back.
    items = "\n".join(
        f"- {for_markdown(line)}" if format == "markdown"
        else fill(f"- {for_terminal(line)}", _PAGE_WIDTH, subsequent_indent="  ")
        for line in told
    )  # fmt: skip
    return f"{items}\n\n{format_rows(header, rows, 'markdown')}"


def _lines(exercise: Exercise, blank: str | None) -> list[dict[Heading, Cell]]:
    visits = (replace(exercise.first_visits[index], epoch=epoch) for epoch, index in exercise.turns)
    return [
        {h: cell if h.kind in exercise.given else blank for h, (_, cell) in line.items()}
        for line in map(exercise.line, visits)
    ]
