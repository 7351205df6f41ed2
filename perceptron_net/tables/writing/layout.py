"""The layouts of any table: a heading, then the fixed text around the cells of each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from perceptron_net.alignment import display_width, padded
from perceptron_net.errors import Location, OptionError, for_terminal, listed, quoted, suggestion
from perceptron_net.files import PathLike
from perceptron_net.numeric.json_text import to_json
from perceptron_net.tables.dialects import BINARY_SUFFIXES
from perceptron_net.tables.writing.escaping import for_csv, for_markdown
from perceptron_net.tables.writing.latex import for_latex

ESCAPES: dict[str, Callable[[str], str]] = {
    "text": for_terminal, "csv": for_csv, "tsv": partial(for_csv, delimiter="\t"),
    "json": to_json, "markdown": for_markdown, "latex": for_latex,
}  # fmt: skip
"""How text is kept as text, in each format that `layout_for` knows."""

ROWS_ON_A_PAGE = 32

_FORMAT_OF_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".json": "json", ".md": "markdown", ".tex": "latex",
}  # fmt: skip


@dataclass(frozen=True)
class Layout:
    heading: str
    around: Sequence[str]  # Before each cell, and after the last.
    ending: str = ""
    widths: Sequence[int] | None = None  # To align the cells.
    between_rows: str = ""
    between_pages: str = ""


def layout_for(
    format: str,
    names: Sequence[str],
    widest: Callable[[], Sequence[int]],
    *,
    inputs: int | None = None,
    sides: str = "",
) -> Layout:
    """`widest` measures each column's cells, and is called only for a format that aligns them.

    A truth table has a divider after its `inputs`. `sides` has `l` or `r` for each column.
    """
    cells, sides = list(map(ESCAPES[format], names)), sides or "r" * len(names)
    if format in ("csv", "tsv"):
        around = separated("," if format == "csv" else "\t", len(names))
        return Layout(line_of(cells, around), around)
    if format == "json":
        return _json(names, inputs)
    least = 2 if format == "markdown" else 1
    widths = [max(least, display_width(c), w) for c, w in zip(cells, widest(), strict=True)]
    cells = aligned(cells, widths, sides)
    if format == "latex":
        around = separated(" & ", len(names), "", " \\\\\n")
        sides = sides if inputs is None else f"{sides[:inputs]}|{sides[inputs:]}"
        heading = f"\\begin{{tabular}}{{{sides}}}\n{line_of(cells, around)}\\hline\n"
        # A tabular cannot break across pages, and a longtable would need its package.
        ending = "\\end{tabular}\n"
        return Layout(heading, around, ending, widths, between_pages=f"{ending}\n{heading}")
    rules = ["-" * width for width in widths]
    if format == "markdown":
        around = separated(" | ", len(names), "| ", " |\n")
        rules = [r[1:] + ":" if side == "r" else r for r, side in zip(rules, sides, strict=True)]
        return Layout(line_of(cells, around) + line_of(rules, around), around, widths=widths)
    around = separated("  " if inputs is None else " ", len(names))
    if inputs:
        around[inputs] = " | "
    rule = line_of(rules, around).replace(" ", "-").replace("|", "+")
    return Layout(line_of(cells, around) + rule, around, widths=widths)


def _json(names: Sequence[str], inputs: int | None) -> Layout:
    lists = {"columns": names} if inputs is None else {
        "inputs": names[:inputs], "outputs": names[inputs:]
    }  # fmt: skip
    heading = "".join(f'  "{key}": {to_json(list(side))},\n' for key, side in lists.items())
    first, *keys = (f"{to_json(name)}: " for name in dict.fromkeys(names))
    around = ["\n    {" + first, *(", " + key for key in keys), "}"]
    return Layout(f'{{\n{heading}  "rows": [', around, "\n  ]\n}\n", between_rows=",")


def format_for(path: PathLike) -> str:
    """The format that a file's suffix names; aligned text for any other."""
    suffix = Path(path).suffix.lower()
    if suffix in BINARY_SUFFIXES:
        fix = "Write a .csv file, which a spreadsheet opens."
        raise OptionError(f"{suffix} files are read, but not written. {fix}", Location(str(path)))
    return _FORMAT_OF_SUFFIX.get(suffix, "text")


def require_format(format: str, known: Sequence[str]) -> None:
    if format not in known:
        raise OptionError(
            f"there is no table format {quoted(format)}.{suggestion(str(format), known)} "
            f"The formats are {listed(known, 12)}."
        )


def separated(gap: str, cells: int, start: str = "", end: str = "\n") -> list[str]:
    return [start, *[gap] * (cells - 1), end]


def aligned(cells: Sequence[str], widths: Sequence[int], sides: str) -> list[str]:
    return [padded(c, w, right=s == "r") for c, w, s in zip(cells, widths, sides, strict=True)]


def line_of(cells: Sequence[str], around: Sequence[str]) -> str:
    return "".join(text + cell for text, cell in zip(around, [*cells, ""], strict=True))
