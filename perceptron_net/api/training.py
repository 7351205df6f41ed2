"""`train`, and its result."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from perceptron_net.api.datasets import TestRows, training_data
from perceptron_net.api.models import Model
from perceptron_net.api.tables import TableLike
from perceptron_net.datasets.dataset import TrainingData
from perceptron_net.datasets.schema import Label, LoneLabelError
from perceptron_net.files import PathLike, peek_standard_input
from perceptron_net.notes import Listener, Note, tell
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.options import Choice, ColumnChoice, Reading
from perceptron_net.tables.writing.plain import format_rows
from perceptron_net.training.fit import TrainedGates
from perceptron_net.training.options import OPTIONS, Options
from perceptron_net.training.starts import gives_classes, with_started_classes
from perceptron_net.training.steps import step_table
from perceptron_net.training.train import train_gates


@dataclass(frozen=True, eq=False, repr=False)
class Fit(TrainedGates):
    """What `train` returns: the trained `gates`, and the `notes` that reading the data gave.

    With a single gate, its `weights`, `bias`, `alpha` and so on can be read from here as well.
    """

    notes: tuple[Note, ...]

    def predict(self, data: TableLike | ArrayLike) -> Array:
        """The labels for a table, a data frame or an array: (n,), or (n, targets) for several."""
        return self.model.predict(data)

    def steps(self, format: str = "text") -> str:
        """A table with a line for each row visited, as text, csv, tsv, json, markdown or latex."""
        return format_rows(*step_table(self.runs), format)

    def save(self, path: PathLike) -> None:
        """Write a file for `load_model`. Refused while a row is wrong, unless allowed."""
        self._refuse_errors()
        self.model.save(path)

    @cached_property
    def model(self) -> Model:
        """The gates and the encoding, without the training rows."""
        return Model(**vars(super().model))


Amount = float | Fraction | str
"""A number, or text such as "1/3"."""


def train(
    data: TableLike | ArrayLike, labels: TableLike | ArrayLike | None = None, *,
    # The model.
    rule: str | None = None, kernel: str | None = None, degree: int | None = None,
    gamma: Amount | None = None, coef0: Amount | None = None, products: bool = False,
    minimal: bool = False, multiclass: str | None = None, scale: bool = False,
    # The run.
    rate: Amount | None = None, start: str | Iterable[Any] | None = None,
    order: str | Iterable[int] = "cyclic", seed: int = 0, mistake: str | None = None,
    on_tie: str = "high", update: str = "label", fixed_bias: bool = False,
    epochs: int | None = None, tolerance: Amount | None = None, penalty: str | None = None,
    alpha: Amount | None = None, l1_ratio: Amount | None = None, keep: str | None = None,
    allow_errors: bool = False,
    # The rows and columns.
    target: Choice = (), inputs: Choice = (), ignore: Choice = (), categorical: Choice = (),
    positive: Label | None = None, test: TestRows | None = None,
    holdout: float | str | None = None,
    # Reading a file.
    header: bool | None = None, dialect: str | None = None, delimiter: str | None = None,
    decimal: str | None = None, skip: int | None = None, sheet: str | None = None,
    encoding: str | None = None, transpose: bool = False, missing: str | None = None,
    note: Listener | None = None, progress: Progress = silent,
    on_read: Callable[[TrainingData], object] | None = None,
) -> Fit:  # fmt: skip
    """Train a gate for each target of (rows, labels), a table, its file or a data frame.

    >>> fit = train([[3, 3], [4, 3], [1, 1]], [1, 1, -1], rule="dual")
    >>> fit.weights, fit.bias, fit.alpha
    ([1, 1], -3, [2, 0, 5])

    Each keyword is the option of `pnet train`. `on_read` is shown the encoded rows before the run.
    Data that no gate fits is no error: see the result's `converged`, `separable` and `witness`.
    """
    given = dict(locals())
    options = Options.of({name: given[name] for name in OPTIONS})
    notes: list[Note] = []

    def keep_note(heard: Note) -> None:
        if heard not in notes:
            notes.append(heard)
            tell(note, [heard])

    def read(positive: Label | None) -> TrainingData:
        return training_data(
            data, labels, Reading.among(given), ColumnChoice.among(given), positive=positive,
            test=test, holdout=holdout, seed=options.seed,
            product_degree=options.degree if options.products else None, note=keep_note,
        )  # fmt: skip

    if gives_classes(options) and any(isinstance(s, str) and s == "-" for s in (data, labels)):
        peek_standard_input()  # It may be read twice.
    try:
        rows = read(positive)
    except LoneLabelError as error:
        if not gives_classes(options):
            raise
        rows = read(error.culprit)  # The start has the other classes.
    rows = with_started_classes(rows, options) if positive is None else rows
    if on_read:
        on_read(rows)
    gates = tuple(train_gates(rows.train, options, progress))
    return Fit(gates, rows.train, rows.test, tuple(notes))
