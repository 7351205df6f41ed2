"""`worksheet`: a table of updates to work by hand, and the marks for filled-in ones."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from numpy.typing import ArrayLike

from perceptron_net.api.tables import TableLike
from perceptron_net.api.training import Amount, train
from perceptron_net.datasets.schema import Label
from perceptron_net.errors import DataError, Location, OverwriteError, PerceptronNetError, option
from perceptron_net.files import PathLike, display_name, peek_standard_input, refuse_link, write
from perceptron_net.marking.worksheets.blank import blank_sheet, sheet_format
from perceptron_net.marking.worksheets.exercise import Exercise, refuse_unworkable, require_short
from perceptron_net.marking.worksheets.following import Marker
from perceptron_net.marking.worksheets.marks import Marks, mark_sheet
from perceptron_net.marking.worksheets.reading import HandedIn, read_sheet
from perceptron_net.notes import Listener, Note
from perceptron_net.tables.options import Choice


@dataclass(frozen=True, eq=False)
class Worksheet:
    """What `worksheet` returns. `rows` is how many lines the right answer has."""

    rows: int
    seed: int | None
    _markers: Callable[[int], list[Marker]] = field(repr=False)
    _has_variants: bool = field(repr=False)
    _source: str | None = field(repr=False)

    def text(self, format: str = "text") -> str:
        """The blank sheet with its instructions, as text, csv, tsv, markdown or latex."""
        exercises = [marker.exercise for marker in self._markers(self.seed or 0)]
        return blank_sheet(exercises, (self.seed or 0) if self._has_variants else None, format)

    def save(self, path: PathLike) -> None:
        """Write the blank sheet, in the format of the file's suffix."""
        write(path, self.text(sheet_format(path)))

    def mark(self, path: PathLike) -> Marks:
        """Mark a filled-in sheet. Unless a `seed` was given, it is the variant that it says."""
        name = display_name(path)
        try:
            refuse_link(path, self._source)
            sheet = read_sheet(path)
            seed = self._seed_for(sheet) if self._has_variants else None
            return mark_sheet(sheet, self._markers(seed or 0), seed)
        except OverwriteError:
            raise
        except PerceptronNetError as error:
            return Marks(name, False, 2, error.lines())

    def _seed_for(self, sheet: HandedIn) -> int:
        seed, at = sheet.variant if self.seed is None else self.seed, Location(sheet.path)
        if seed is None:
            raise DataError("this does not say which variant it is. Keep its instructions.", at)
        if sheet.variant not in (None, seed):
            raise DataError(f"this is variant {sheet.variant}, but {seed} was set.", at)
        return seed


def worksheet(
    data: TableLike | ArrayLike, labels: TableLike | ArrayLike | None = None, *,
    # The model.
    rule: str | None = None, kernel: str | None = None, degree: int | None = None,
    gamma: Amount | None = None, coef0: Amount | None = None, products: bool = False,
    multiclass: str | None = None,
    # The run.
    rate: Amount | None = None, start: str | Iterable[Any] | None = None,
    order: str | Iterable[int] = "cyclic", seed: int | None = None, mistake: str | None = None,
    on_tie: str = "high", update: str = "label", fixed_bias: bool = False,
    epochs: int | None = None,
    # The rows and columns.
    target: Choice = (), inputs: Choice = (), ignore: Choice = (), categorical: Choice = (),
    positive: Label | None = None,
    # Reading a file.
    header: bool | None = None, dialect: str | None = None, delimiter: str | None = None,
    decimal: str | None = None, skip: int | None = None, sheet: str | None = None,
    encoding: str | None = None, transpose: bool = False, missing: str | None = None,
    note: Listener | None = None,
) -> Worksheet:  # fmt: skip
    """The table of `Fit.steps` as an exercise. The options are those of `train`.

    With `start="random"` or `order="shuffle"`, each `seed` makes a variant.

    >>> sheet = worksheet([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> sheet.save("blank.csv")
    >>> marks = sheet.mark("blank.csv")
    >>> marks.rows_right, marks.rows, marks.first_wrong
    (0, 18, WrongCell(row=1, column='sum'))
    """
    options = dict(locals())
    refuse_unworkable(options)
    if any(isinstance(source, str) and source == "-" for source in (data, labels)):
        peek_standard_input()  # It is read for each variant.

    @cache
    def markers(variant: int) -> list[Marker]:
        own: Any = options | {"seed": variant, "note": note if variant == (seed or 0) else None}
        fit = train(**own, on_read=lambda rows: require_short(len(rows.train.points)))
        return list(map(Marker, Exercise.of_runs(fit.runs)))

    exercises = [marker.exercise for marker in markers(seed or 0)]
    chosen = exercises[0].gate.options
    varies = chosen.start == "random" or chosen.order == "shuffle"
    if note and seed is not None and not varies:
        needed = option("start", "random")
        note(Note("skipped", f"Every {option('seed')} gives the same sheet without {needed}."))
    return Worksheet(
        sum(len(exercise.key) for exercise in exercises), seed, markers, varies,
        os.fspath(data) if isinstance(data, str | os.PathLike) else None,
    )  # fmt: skip
