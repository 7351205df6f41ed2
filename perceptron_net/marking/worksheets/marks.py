"""A whole sheet's marks, and what its author is told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from perceptron_net.errors import DataError, Location, for_terminal, listed, plural, quoted
from perceptron_net.marking.gradebook import percentage
from perceptron_net.marking.worksheets.cells import is_label
from perceptron_net.marking.worksheets.exercise import Exercise
from perceptron_net.marking.worksheets.following import Marked, Marker, Slip
from perceptron_net.marking.worksheets.reading import Cells, HandedIn, lines_of
from perceptron_net.numeric.exact import format_number
from perceptron_net.training.steps import Heading
from perceptron_net.training.trace import readable

_SLIPS_TOLD = 10
_GATE = Heading("gate", "gate")


@dataclass(frozen=True)
class WrongCell:
    """`row` counts the lines of the table of steps from 1, and `column` is a heading."""

    row: int
    column: str


@dataclass(frozen=True)
class Marks:
    """One sheet's marks. `status`, `score` and `problems` are as in a `Check`.

    `rows_right` counts the lines that follow from the student's own lines above. `rows` is the
    right answer's length, or less if their own run ends sooner. `seed` is that of any variant.
    """

    path: str
    ok: bool
    status: int
    problems: list[str] = field(default_factory=list)
    rows_right: int | None = None
    rows: int | None = None
    first_wrong: WrongCell | None = None
    score: float | None = None
    seed: int | None = None


def mark_sheet(sheet: HandedIn, markers: Sequence[Marker], seed: int | None) -> Marks:
    exercises = [marker.exercise for marker in markers]
    headings = list(dict.fromkeys(h for each in exercises for h in each.line(each.key[0])))
    lines = lines_of(sheet, headings, optional=("epoch", "row", "input", "target", "why"))
    parts = _by_run(lines, exercises, sheet.path)
    marked = [
        (f"gate {marker.exercise.gate.run_name}, " * marker.exercise.named, line)
        for marker, part in zip(markers, parts, strict=True)
        for line in marker.mark(part)
    ]
    wrong = [(n, line.slip) for n, (_, line) in enumerate(marked, 1) if line.slip]
    first = WrongCell(wrong[0][0], wrong[0][1].heading.name) if wrong else None
    right, problems = len(marked) - len(wrong), list(map(for_terminal, _feedback(marked)))
    return Marks(
        sheet.path, not wrong, int(bool(wrong)), problems, right, len(marked), first,
        percentage(right, len(marked)), seed,
    )  # fmt: skip


def _by_run(lines: list[Cells], exercises: Sequence[Exercise], path: str) -> list[list[Cells]]:
    """A line that names no gate belongs with the one above."""
    if len(exercises) == 1:
        return [lines]
    names = [each.gate.run_name for each in exercises]
    parts: dict[str, list[Cells]] = {name: [] for name in names}
    name: str | None = names[0]
    for line in lines:
        if text := line[_GATE]:
            name = text if text in parts else next((n for n in names if is_label(text, n)), None)
        if name is None:
            message = f"there is no gate {quoted(text)}. The gates are {listed(names)}."
            raise DataError(message, Location(path))
        parts[name].append(line)
    return list(parts.values())


def _feedback(marked: Sequence[tuple[str, Marked]]) -> Iterator[str]:
    slips = [
        f"{gate}epoch {line.epoch}, row {line.row}: {_told(line.slip)}"
        for gate, line in marked
        if line.slip and line.attempted
    ]
    yield from slips[:_SLIPS_TOLD]
    if more := len(slips[_SLIPS_TOLD:]):
        yield f"... and {plural(more, 'more line')} with a mistake."
    if blank := [(gate, line) for gate, line in marked if line.slip and not line.attempted]:
        (gate, first), count = blank[0], plural(len(blank), "line")
        yield f"{count} left to do, from {gate}epoch {first.epoch}, row {first.row}."
    if any(line.slip and line.copied for _, line in marked):
        yield "The same weights stand on lines that should change them, so they are not followed."
    elif slips:
        yield "A line counts as right if it follows from your own numbers above it."


def _told(slip: Slip) -> str:
    shown = slip.wanted
    if isinstance(shown, Fraction):
        shown = min(format_number(shown), format_number(readable(shown)), key=len)
    written = quoted(slip.written) if slip.written else "blank"
    return f"{slip.heading.name} should be {shown}, but is {written}."
