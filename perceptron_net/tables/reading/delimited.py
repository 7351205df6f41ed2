"""Delimited, aligned and Markdown text: its delimiter, comments and rules."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from perceptron_net.errors import DataError, Location, OptionError, option, plural, quoted
from perceptron_net.files import decode
from perceptron_net.notes import Note
from perceptron_net.numeric.spelling import is_plain_number
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.grid import SPACES, Grid, commonest, from_rows, split

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 1 << 17  # Characters; the most that the csv module takes in one cell.
_JUDGED_ROWS, _JUDGED_COLUMNS = 20, 50  # So many show whether a delimiter cuts cleanly.
_WIDE_GAPS = "  "  # As a delimiter: two spaces or more, so that a cell may hold single ones.
_MARKS, _GAPS = ("\t", ";", ",", "|"), (SPACES, _WIDE_GAPS)
_DELIMITERS = (*_MARKS, *_GAPS)  # The first wins a tie.
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}

_SEP_LINE = re.compile(rb'\n*"?sep=([^\w\n"])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(rb"^[ \t]*(?:#(?:[ \t#].*)?|```\w*)$", re.MULTILINE)
_RULE = re.compile(r"^(?=[-=~_+|: \t]++$).*(?:--|==|~~|__|-:|:-).*", re.MULTILINE)
_RULE_BYTES = re.compile(_RULE.pattern.encode(), re.MULTILINE)
_LATER_RULE = re.compile(rb"\n[-=~_+|: \t]++$", re.MULTILINE)  # Far quicker to search for.
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*-)[-+:| \t]+")
_MARKDOWN_CELL = re.compile(r"((?:[^\\|]|\\.?)*+)\|")
_LOGISIM_SIGN = re.compile(r"^\s*~~~|\w\[\d+\.\.0\]")
_BADLY_CUT = re.compile(r"[,;\t]|.\||\|.|\d +[-+]?\d")


def sample_lines(data: bytes) -> list[str]:
    """The first lines that hold anything but a comment."""
    lines: list[str] = []
    size = 0
    for found in re.finditer(rb"(?m)^.*\S.*", data):
        if not _COMMENT.match(found[0]):
            lines.append(found[0][:_SAMPLE_SIZE].decode(errors="replace"))
            size += len(found[0])
        if len(lines) == _SAMPLE_LINES or size > _SAMPLE_SIZE:
            break
    return lines


def delimiter_named(word: str) -> str:
    word = str(word)
    delimiter = _DELIMITER_NAMES.get(word.lower(), word)
    if not re.fullmatch(r"[\t !#-/:-@\\^-`|~]", delimiter):
        raise OptionError(
            f"{quoted(word)} cannot be a delimiter. Give one punctuation mark, tab or space."
        )
    return delimiter


def read_delimited(data: bytes, reading: Reading, at: Location) -> Grid:
    """Cut UTF-8 text into rows, by what it shows unless `reading` says."""
    dialect, delimiter = reading.dialect, reading.delimiter
    if stated := _SEP_LINE.match(data):
        delimiter = delimiter or (chr(stated[1][0]) if chr(stated[1][0]) in _DELIMITERS else None)
        data = b"\n" * stated[0].count(b"\n") + data[stated.end() :]
    sample = sample_lines(data)
    if dialect == "markdown" or (not dialect and not delimiter and _is_markdown(sample)):
        return _markdown(decode(data, at.path, "utf-8"), reading.sheet, at)

    comments: dict[int, str] = {}
    if b"#" in data or b"`" in data[:_SAMPLE_SIZE]:
        data, comments = _removed(_COMMENT, data)
    like_logisim = any(map(_LOGISIM_SIGN.search, sample[:20])) and "|" in "".join(sample)
    if like_logisim:
        sample = [line.partition("#")[0] for line in sample]
    sample = [line for line in sample if line.strip() and not _RULE.match(line)]
    delimiter = delimiter or _likeliest_delimiter(sample, dialect)
    aligned = delimiter in _GAPS
    dialect = dialect or ("csv" if not aligned else "logisim" if like_logisim else "text")

    rules: dict[int, str] = {}
    if aligned and b"#" in data:
        data = re.sub(b"#.*" if dialect == "logisim" else rb"[ \t]#[ \t].*", b"", data)
    if (aligned or delimiter == "|") and (_RULE_BYTES.match(data) or _LATER_RULE.search(data)):
        data, rules = _removed(_RULE_BYTES, data)
    if aligned and sample and re.search(r"\S\||\|\S", sample[-1]):
        data = data.replace(b"|", b" | ")
    if delimiter == _WIDE_GAPS:
        rows = (_cells(line, delimiter) for line in decode(data, at.path, "utf-8").split("\n"))
        grid = from_rows(enumerate(rows, 1), at)
    else:
        grid = split(data, delimiter, at)
    return Grid(grid.rows, grid.lines, grid.rest, dialect, delimiter, rules, comments, source=data)


def names_in_comment(grid: Grid, width: int) -> list[str]:
    """The names in a comment just above the first row, where NumPy and gnuplot put them."""
    comment = grid.comments.get(int(grid.lines[0]) - 1)
    if comment and "#" in comment and grid.delimiter:
        for line in (comment.lstrip("# \t"), comment):
            if len(set(names := _cells(line, grid.delimiter))) == len(names) == width:
                return names
    return []


def _removed(pattern: re.Pattern[bytes], text: bytes) -> tuple[bytes, dict[int, str]]:
    """The text with some lines left blank, and those lines by number."""
    found, line, counted = {}, 1, 0

    def blank(match: re.Match[bytes]) -> bytes:
        nonlocal line, counted
        line += text.count(b"\n", counted, match.start())
        counted = match.start()
        found[line] = match[0].decode(errors="replace")
        return b""

    return pattern.sub(blank, text), found


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == _WIDE_GAPS:
        return re.split(r"\s{2,}|\t", line.strip())
    if delimiter == SPACES:
        line = line.replace("|", " | ").replace("\t", " ").strip()
    row = next(csv.reader([line[:_SAMPLE_SIZE]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _likeliest_delimiter(lines: Sequence[str], dialect: str | None) -> str:
    """The one that cuts most lines into equally many cells, and leaves no other inside them.

    Neither library will do. Put here, `csv.Sniffer` failed 29 of 270 tests of tables (titles,
    aligned text, ragged rows) and CleverCSV 0.8.5 failed 31, nearly all on the bar that divides
    `a b | y`. CleverCSV also took 0.25 s of CPU time to import.
    """

    def score(delimiter: str) -> float:
        rows = [_cells(line, delimiter) for line in lines]
        width = commonest(sizes := list(map(len, rows)))
        if width < (3 if delimiter == "|" else 2):  # One bar is a divider between spaced cells.
            return 0
        cells = [cell for row in rows[-_JUDGED_ROWS:] for cell in row[:_JUDGED_COLUMNS]]
        well_cut = sum(
            not _BADLY_CUT.search(cell) or any(is_plain_number(cell, m) for m in ".,")
            for cell in cells
        )
        return sizes.count(width) / len(rows) + well_cut / len(cells)

    if dialect == "logisim" or not lines:
        return SPACES
    candidates = _DELIMITERS if not dialect else _GAPS if dialect == "text" else _MARKS
    scores = {delimiter: score(delimiter) for delimiter in candidates}
    best = max(scores, key=scores.__getitem__)
    # A single column has no delimiter. A tab is the least likely to cut one of its cells.
    return best if scores[best] else "\t"


def _is_markdown(lines: Sequence[str]) -> bool:
    """Whether most lines are framed in bars, or a rule with bars stands under a row of as many."""
    if 2 * sum(line.lstrip()[:1] == line.rstrip()[-1:] == "|" for line in lines) > len(lines):
        return True
    return any(
        _MARKDOWN_RULE.fullmatch(line)
        and _RULE.match(line)
        and line.count("|") == above.count("|") > 1
        for above, line in pairwise(lines)
    )


def _markdown(text: str, choice: str | int | None, at: Location) -> Grid:
    """The only table, or the one at this position from 1."""
    rules: set[int] = set()
    prose: list[int] = []
    tables: list[list[tuple[int, list[str]]]] = [[]]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        rows = tables[-1]
        under_row = bool(rows) and rows[-1][0] == number - 1
        # Another table starts where a row that follows a gap has a rule under it.
        under_header = under_row and len(rows) > 1 and rows[-2][0] < number - 2
        under_header &= number - 2 not in rules
        if _RULE.match(line) or ((under_header or not rules) and _MARKDOWN_RULE.fullmatch(line)):
            if "|" in line:
                if under_header and rules:
                    tables.append([rows.pop()])
                rules.add(number)
        elif "|" in line:
            cells = _MARKDOWN_CELL.findall(line.removeprefix("|") + " |")
            rows.append((number, [_without_markup(cell.strip()) for cell in cells]))
        elif line:
            prose.append(number)
    position = str(1 if choice is None and len(tables) == 1 else choice)
    if position not in map(str, range(1, len(tables) + 1)):
        starts = ", ".join(str(rows[0][0]) for rows in tables if rows)
        raise DataError(
            f"there {'are' if len(tables) > 1 else 'is'} {plural(len(tables), 'table')} here, "
            f"starting on line {starts}. Choose one by its position, as in {option('sheet', 1)}.",
            at,
        )
    grid = from_rows(tables[int(position) - 1], at)
    skipped = f"skipped {plural(len(prose), 'line')} of text"
    notes = (Note("skipped", f"{skipped}, from line {prose[0]}."),) if prose else ()
    return replace(grid, dialect="markdown", delimiter="|", rules=rules, notes=notes)


def _without_markup(cell: str) -> str:
    if marked := re.fullmatch(r"(\*\*?|`|\$)(.*[^\\*])\1", cell):
        cell = marked[2]
    return re.sub(r"\\([^\w\s]|_)", r"\1", cell)
