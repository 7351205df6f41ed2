"""A filled-in table, as the text of each cell. A bad cell is a wrong answer, and not an error."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from perceptron_net.errors import DataError, Location, listed
from perceptron_net.files import PathLike, display_name, read_bytes
from perceptron_net.marking.worksheets.cells import number_written
from perceptron_net.marking.worksheets.exercise import ROW_DATA, Exercise
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.grid import Grid
from perceptron_net.tables.reading.reader import read_cells
from perceptron_net.tables.writing.escaping import from_spreadsheet
from perceptron_net.training.steps import Heading

Cells = dict[Heading, str]

_VARIANT = re.compile(r"\bvariant[ :]+(\d{1,39})\b", re.IGNORECASE)
_TITLE_LINES = 100


@dataclass(frozen=True)
class HandedIn:
    """`variant` is the seed that the sheet says it was made with."""

    grid: Grid
    variant: int | None
    path: str


def read_sheet(path: PathLike) -> HandedIn:
    data, at = read_bytes(path), Location(display_name(path))
    if not isinstance(grid := read_cells(data, Reading(), at), Grid):
        raise DataError("this is not a worksheet. Save it as CSV, Excel or Markdown.", at)
    top = (cell for n in range(min(len(grid), _TITLE_LINES)) for cell in grid.row(n))
    # In Markdown it stands outside the table.
    stated = _VARIANT.search("\n".join([*top, data.replace(b"\0", b"").decode("latin-1")]))
    return HandedIn(grid, int(stated[1]) if stated else None, at.path)


def lines_of(
    sheet: HandedIn, headings: Sequence[Heading], optional: Collection[str]
) -> list[Cells]:
    """The lines under the header. Columns of the `optional` kinds may be missing."""
    grid = sheet.grid
    rows = [list(map(from_spreadsheet, grid.row(n))) for n in range(len(grid))]
    tried = [_columns(row, headings) for row in rows[:_TITLE_LINES]]
    columns = max(tried, key=len, default={})
    if missing := [h.name for h in headings if h not in columns and h.kind not in optional]:
        message = f"the table has no column for {listed(missing)}. Keep the worksheet's headings."
        raise DataError(message, Location(sheet.path))
    top, lines = tried.index(columns), []
    for row, number in zip(rows[top + 1 :], grid.lines[top + 1 :].tolist(), strict=True):
        cells = dict(enumerate(_in_place(row, rows[top], sheet, number)))
        line = {heading: cells.get(place, "") for heading, place in columns.items()}
        # A remark, or the header again on a new page, is no line of the table.
        if any(map(number_written, line.values())):
            lines.append(line)
    return lines


def is_attempted(line: Cells) -> bool:
    return any(text for heading, text in line.items() if heading.kind not in ROW_DATA)


def in_turn(exercise: Exercise, lines: Sequence[Cells]) -> Iterator[Cells]:
    """The line for each visit: by epoch and row if those place most lines, or else in order."""
    places, numbers = (Heading("epoch", "epoch"), Heading("row", "row")), exercise.gate.row_numbers
    by_turn = {
        tuple(n and n.value for n in (number_written(line.get(h, "")) for h in places)): line
        for line in sorted(lines, key=is_attempted)  # Of two lines for one visit, the later counts.
    }
    placed = by_turn.keys() & {(epoch, numbers[index]) for epoch, index in exercise.turns}
    if 2 * len(placed) > len(lines) and not exercise.restarts:
        lines = [by_turn.get((visit.epoch, visit.row), {}) for visit in exercise.key]
    elif lines and not any(text for h, text in lines[0].items() if h.kind in ("sum", "prediction")):
        lines = lines[is_attempted(lines[0]) :]  # Weights alone, at the top, are the start.
    return chain(lines, repeat({}))


def _in_place(row: list[str], header: list[str], sheet: HandedIn, line: int) -> list[str]:
    """The row, unless its cells may have slipped into other columns."""
    at, delimiter = Location(sheet.path, line), sheet.grid.delimiter or ""
    if delimiter == "," and len(row) > len(header):
        width = len(header) - (header[-1] == "instructions")
        if number_written(row[width]):
            message = "this line has more cells than the header. Write 0.5, and not 0,5."
            raise DataError(message, at)
    if delimiter and not delimiter.strip(" ") and number_written(row[-1]):
        if "why" in header[: len(row)] and number_written(row[why := header.index("why")]):
            row = [*row[:why], "", *row[why:]]
        if len(row) != len(header):
            message = "with only spaces between cells, a blank one cannot be placed. Save as CSV."
            raise DataError(message, at)
    return row


def _columns(names: Sequence[str], headings: Sequence[Heading]) -> dict[Heading, int]:
    """The place of each heading among the names. Equal names pair in order."""
    found: dict[Heading, int] = {}
    for form in (str, _loosely):
        free: dict[str, list[int]] = {}
        for place in sorted(set(range(len(names))) - set(found.values())):
            free.setdefault(form(names[place]), []).append(place)
        for heading in headings:
            if heading not in found and (places := free.get(form(heading.name))):
                found[heading] = places.pop(0)
    return found


def _loosely(name: str) -> str:
    """A spreadsheet in a Western code page shows α as `Î±`, and writes it as `?` or `a`."""
    name = unicodedata.normalize("NFKC", name).casefold()
    name = re.sub(r"^(?:alpha|î±|[?a](?=[\d\[(]))", "α", re.sub("^bias", "b", name))
    return re.sub(r"[\s_()?]", "", name)
