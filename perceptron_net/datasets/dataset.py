"""Rows ready for training or prediction, with their labels as codes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.datasets.matrix import CellError
from perceptron_net.datasets.schema import Schema
from perceptron_net.errors import Location, OptionError, PerceptronNetError, option, plural, quoted
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array

SKIPPED, UNSEEN = -1, -2
"""Among the codes of labels: a don't-care, and a class that the model has no gate for."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`points` is (n, encoded inputs). For each target, `codes` has the positions of its labels.

    Row i came from the user's row `origins[i]`, counted from 0; None means row i itself.
    """

    schema: Schema
    points: Array
    codes: tuple[Array, ...]
    origins: Array | None = None
    path: str | None = None  # Of the table that the rows came from, if any.
    lines: Array | None = None  # The line there of each of the user's rows.

    @property
    def row_numbers(self) -> Array:
        """The user's number for each row, from 1. A row that the table only implies is 0."""
        return (np.arange(len(self.points)) if self.origins is None else self.origins) + 1

    @property
    def labelled(self) -> Array:
        """Whether each row has a label for some target."""
        codes = np.array(self.codes).reshape(len(self.codes), len(self.points))
        return np.asarray((codes != SKIPPED).any(0))

    def rows(self, chosen: Array) -> "Dataset":
        codes = tuple(codes[chosen] for codes in self.codes)
        origins = self.row_numbers[chosen] - 1
        return replace(self, points=self.points[chosen], codes=codes, origins=origins)

    def split(self, holdout: float | str | Number, seed: int) -> tuple["Dataset", "Dataset"]:
        """The rows to train on, and a random share to test on, each in their own order."""
        try:
            count, share = len(self.points), to_number(holdout)
        except PerceptronNetError as error:
            raise OptionError(f"{option('holdout')}: {error}") from None
        if not 0 <= share <= 1:
            shown = quoted(holdout)
            raise OptionError(f"{option('holdout')} must be a number from 0 to 1, not {shown}.")
        if not 0 < (size := round(share * count)) < count:
            side = "test" if size == 0 else "train"
            rows = plural(count, "row")
            raise OptionError(f"{option('holdout')} leaves none of the {rows} to {side} on.")
        held = np.random.default_rng(seed).permutation(count) < size
        return self.rows(~held), self.rows(held)

    @contextmanager
    def naming_cells(self) -> Iterator[None]:
        """Turn an error about a place in an array into one about the user's row and column."""
        try:
            yield
        except CellError as error:
            row, name = int(self.row_numbers[error.row]), self.schema.features[error.column]
            at = None if self.lines is None else Location(str(self.path), int(self.lines[row - 1]))
            raise error.named(row, name, at) from None

    @property
    def location(self) -> Location | None:
        return Location(self.path) if self.path else None


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Rows to train on, and perhaps rows to test on, in one encoding."""

    train: Dataset
    test: Dataset | None


def labels_for(schema: Schema, codes: Sequence[Array]) -> Array:
    """The labels at these positions: (n,), or (n, targets) for several."""
    labels = [label for target in schema.targets for label in target.labels]
    # NumPy would turn numbers into text to match any text among them.
    dtype = object if len({isinstance(label, str) for label in labels}) > 1 else None
    columns = [np.array(t.labels, dtype)[c] for t, c in zip(schema.targets, codes, strict=True)]
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def accuracy_of(answers: Sequence[Array], data: Dataset) -> float | None:
    """The share of labelled rows on which every target is right; None if there is none."""
    if not data.codes:
        return None
    wanted = np.array(data.codes)
    right = ((np.array(answers) == wanted) | (wanted == SKIPPED)).all(axis=0)[data.labelled]
    return float(right.mean()) if len(right) else None


def percent(share: float) -> str:
    """Never 100% unless every row is right."""
    return "100%" if share == 1 else f"{min(share, 0.9999):.2%}"
