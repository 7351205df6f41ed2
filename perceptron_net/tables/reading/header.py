"""Finding where a table starts under any title, and whether its first row is names or data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

import numpy as np

from perceptron_net.alignment import display_width
from perceptron_net.errors import DataError, Location, option, quoted
from perceptron_net.numeric.spelling import TRUTH, looks_numeric
from perceptron_net.tables import spelling
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.reading.grid import FEWEST_ROWS, SPACES, Grid, commonest, filled

_TITLE_ROWS = 30
_FULL_TITLE_ROWS = 3  # So many lines of a title may be as wide as the table.
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_SAMPLE_COLUMNS = 2000

_Row = Sequence[str]


def without_title(grid: Grid, path: str) -> Grid:
    """The rows under any title, with a note. A row that may be data is never part of one."""
    rows = _sample(grid)
    extents = [len(filled(row)) for row in grid.rows[: len(rows)]]
    extent, count = commonest(extents), commonest(list(map(len, grid.rows[: len(rows)])))

    def is_full(row: int) -> bool:
        longer = extents[row] > extent and len(grid.rows[row]) == count
        return extents[row] == extent or longer or "|" in rows[row]

    def is_header(row: int) -> bool:
        underlined = grid.lines[row] + 1 in grid.rules
        return underlined or _is_header(rows[row], rows[row + 1 :]) is True

    def stands_apart(row: int) -> bool:
        return grid.lines[row + 1] > grid.lines[row] + 1 and grid.lines[row] + 1 not in grid.rules

    def is_title(row: int) -> bool:
        cells = list(filter(None, rows[row]))
        return not any(map(spelling.is_value, cells[:1])) and (len(cells) < 2 or stands_apart(row))

    last = min(len(rows), _TITLE_ROWS) - 1
    top = next(filter(is_full, range(last + 1)), 0)
    # A title can have as many words as the table has columns. Then the header is still to come.
    for row in range(top + 1, min(top + 1 + _FULL_TITLE_ROWS, last)):
        if looks_numeric(rows[row - 1][0]):
            break
        votes = _votes(rows[row], rows[row + 1 :])
        if not is_full(row) or votes["number"] or not votes["name"]:
            continue
        if grid.delimiter == SPACES or stands_apart(row - 1) or "" in rows[row - 1][1:]:
            top = row if 2 * votes["name"] > extent else top  # The layout shows a title.
        elif not votes["seen"] and 2 * (votes["name"] + rows[row].count("-")) > extent:
            raise DataError(
                "this line and the one above both look like names. If it holds units, delete it. "
                f"If it is the header, give {option('skip', int(grid.lines[row - 1]))}.",
                Location(path, int(grid.lines[row])),
            )
    while top and not is_header(top) and not is_title(top - 1):
        top -= 1
    if not top:
        return grid
    lines = f"lines {grid.lines[0]} to" if top > 1 else "line"
    note = f"skipped {lines} {grid.lines[top - 1]} as a title. {option('skip')} says how many lines"
    return grid.below(top).noting("skipped", f"{note} to skip.")


def has_header(grid: Grid, path: str) -> bool:
    """Whether the first row names the columns. It is an error if that cannot be told."""
    first, *below = _sample(grid)
    line = int(grid.lines[0])
    if line + 1 in grid.rules or grid.dialect in SIMULATORS:
        return True
    if (verdict := _is_header(first, below)) is None:
        votes = list(map(_vote, first, zip_longest(*below, fillvalue="")))
        column = votes.index("name")
        raise DataError(
            f"row 1, column {column + 1}: {quoted(first[column])} is not a number, but its row "
            f"looks like data. Correct the cell, or give {option('header', True)} if this row "
            "names the columns.",
            Location(path, line),
        )
    return verdict


def header_is_doubtful(grid: Grid) -> bool:
    """Whether a first row that passes for names starts with a number, or recurs among text."""
    first, *below = _sample(grid)
    votes = _votes(first, below)
    return looks_numeric(first[0]) or (votes["seen"] > 0 and not votes["name"])


def names_over_columns(grid: Grid) -> list[str] | None:
    """Names that hold spaces, in an aligned header: the words grouped by the cells under them."""
    words, below = grid.rows[:2]
    (word_starts, word_ends), (starts, ends) = _places(grid, 0), _places(grid, 1)
    if len(digits := "".join(below)) == len(words) and not digits.strip("01xX-"):
        cuts = [0, *np.cumsum(list(map(len, below)))]  # A word a digit: `a b c y` over `011 1`.
    elif {*ends} <= {*word_ends} and ends[-1] == word_ends[-1]:
        cuts = [0, *(np.searchsorted(word_ends, ends) + 1)]
    elif {*starts} <= {*word_starts} and starts[0] == word_starts[0]:
        cuts = [*np.searchsorted(word_starts, starts), len(words)]
    else:
        return None
    return [" ".join(words[first:after]) for first, after in pairwise(cuts)]


def _places(grid: Grid, row: int) -> tuple[list[int], list[int]]:
    """Where each cell of a row starts and ends on the screen."""
    number, starts, ends, place = int(grid.lines[row]), [], [], 0
    line = grid.source.split(b"\n", number)[number - 1].decode(errors="replace")
    for cell in grid.rows[row]:
        margin, _, line = line.partition(cell or '""')
        starts.append(place + display_width(margin))
        ends.append(place := starts[-1] + display_width(cell))
    return starts, ends


def _sample(grid: Grid) -> list[_Row]:
    width = min(max(map(len, grid.rows[:_SAMPLE_ROWS])), _SAMPLE_COLUMNS)
    rows = min(len(grid), _SAMPLE_ROWS, max(_SAMPLE_CELLS // width, FEWEST_ROWS))
    return [filled(grid.row(row))[:width] for row in range(rows)]


def _is_header(row: _Row, below: Sequence[_Row]) -> bool | None:
    """Whether a row is names, by a `_vote` of each cell. None if some are names and some data."""
    if not below:
        return not any(map(looks_numeric, row))
    votes = _votes(row, below)
    if votes["name"] > votes["number"] + votes["seen"] or _numbers_columns(row, below):
        return True
    if votes["name"]:  # Beside a name, `x` is one too, and no don't-care.
        names = votes["name"] + votes["new"] + ("x" in map(str.lower, row))
        return (not votes["number"] and names > votes["seen"]) or None
    if votes["number"]:
        return False
    # There is only text, where names differ and are not among the values below.
    return votes["new"] > votes["seen"] or (not votes["seen"] and len(set(row)) == len(row))


def _votes(row: _Row, below: Sequence[_Row]) -> Counter[str]:
    return Counter(map(_vote, row, zip_longest(*below, fillvalue="")))


def _vote(cell: str, column: Sequence[str]) -> str:
    """How a cell of the first row compares with the cells below it.

    Above numbers or bits it is a "number" or a "name". Above categories it is "seen" among them or
    "new". A cell that shows nothing, such as a don't-care, is "".
    """
    word = cell.lower()
    if word in spelling.MISSING or word in ("x", "|") or spelling.is_dashes(word):
        return ""
    if looks_numeric(cell):
        return "number"
    known = [text for text in map(str.lower, column) if text not in spelling.MISSING]
    mostly_values = known and 2 * sum(map(spelling.is_value, known)) >= len(known)
    if mostly_values and word in TRUTH:
        # A letter is a value only among those of its own pair and case: `y` and `f` name T and F.
        pair = "tf" if word in "tf" else "yn"
        alike = not set(pair if cell.islower() else pair.upper()).isdisjoint(column)
        if len(word) > 1 or (alike and not any(map(looks_numeric, known))):
            return "seen"
    # A column of one letter, or of letters from different pairs, holds categories and not bits.
    if mostly_values and (any(map(looks_numeric, known)) or spelling.are_truth_values(known)):
        return "name"
    if word in known:
        return "seen"
    return "new" if len(set(known)) < len(known) else ""


def _numbers_columns(row: _Row, below: Sequence[_Row]) -> bool:
    """Whether whole numbers are names: a netlist's nodes above bits, or pandas's 0, 1, 2..."""
    pairs = zip(row, zip_longest(*below, fillvalue=""), strict=False)
    numbered = [(cell, column) for cell, column in pairs if looks_numeric(cell)]
    if len(below) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell, _ in numbered):
        return False
    numbers = [int(cell) for cell, _ in numbered]
    if len(set(numbers)) < max(len(numbers), 2):
        return False
    counts_up = len(row) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    cells = {text.lower() for _, column in numbered for text in column}
    if cells <= {"0", "1", "-1", "+1", "0.0", "1.0", *spelling.DONT_CARES, *TRUTH}:
        return sum(number > 1 for number in numbers) >= (1 if counts_up else 2)
    fractional = [re.search(r"[.,]\d*[1-9]", " ".join(column)) for _, column in numbered[:-1]]
    return counts_up and numbers[0] == 0 and all(fractional)
