"""Rows ready for training or prediction, with their labels as codes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from perceptron_net.datasets.matrix import CellError
from perceptron_net.datasets.schema import Label, Schema, Target, spelt
from perceptron_net.errors import (
    DataError,
    Location,
    OptionError,
    PerceptronNetError,
    option,
    plural,
    quoted,
)
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import as_array as as_array
from perceptron_net.tables.table import Table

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
    table: Table | None = None
    notes: tuple[str, ...] = ()  # What was left out or guessed, for the user to read.

    @property
    def row_numbers(self) -> Array:
        """The user's number for each row, from 1. A row that the table only implies is 0."""
        return (np.arange(len(self.points)) if self.origins is None else self.origins) + 1

    @property
    def labelled(self) -> Array:
        """Whether each row has a label for some target."""
        return np.asarray(
            (np.array(self.codes).reshape(len(self.codes), len(self.points)) != SKIPPED).any(0)
        )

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
            at = self.table.location(row - 1) if self.table else None
            raise error.named(row, name, at) from None

    @property
    def location(self) -> Location | None:
        return Location(self.table.path) if self.table else None


def label_columns(labels: Any, rows: int) -> dict[str, Array]:
    """Users' labels as one named array for each target."""
    try:
        array = np.asarray(labels)
    except ValueError:
        raise DataError("the rows of labels differ in length.") from None
    if array.ndim not in (1, 2) or len(array) != rows or not array.size:
        raise DataError(
            f"there are {plural(rows, 'row')}, but the labels have shape {array.shape}. "
            "Give one label for each row."
        )
    array = array.reshape(rows, -1)
    defaults = [f"y{n + 1}" for n in range(array.shape[1])] if array.shape[1] > 1 else ["y"]
    if isinstance(name := getattr(labels, "name", None), str):
        defaults = [name]
    return dict(zip(column_names(labels, defaults), array.T, strict=True))


def column_names(frame: Any, defaults: list[str]) -> list[str]:
    """A data frame's own names, if they are text and all differ."""
    names = list(getattr(frame, "columns", ()))
    usable = all(name and isinstance(name, str) for name in names)
    return names if usable and len(set(names)) == len(defaults) else defaults


def distinct_labels(name: str, values: Array) -> tuple[Array, list[Label]]:
    """A code for each value, and the label of each code."""
    codes = values != values[0]
    firsts = [0, int(codes.argmax())][: 1 + int(codes.any())]
    if (codes & (values != values[firsts[-1]])).any():  # Two labels need no sorting.
        keys = values.astype(str) if values.dtype == object else values
        _, found, codes = np.unique(keys, return_index=True, return_inverse=True)
        firsts = found.tolist()
    labels = [label.item() if isinstance(label, np.generic) else label for label in values[firsts]]
    for row, label in zip(firsts, labels, strict=True):
        if not isinstance(label, Label) or (isinstance(label, float) and not np.isfinite(label)):
            raise DataError(
                f"row {row + 1}, column {quoted(name)}: {quoted(label)} is not a label. "
                "Give text or a number, or remove the row."
            )
    return codes.view(np.uint8) if codes.dtype == bool else codes, labels


def label_codes(target: Target, codes: Array, found: Sequence[Label | None]) -> Array:
    """Each row's position in the target's labels, given its position in `found`.

    None is a don't-care. A third label for a target that has two raises `CellError`.
    """
    spellings = {spelt(label) for label in found if label is not None}
    positions = [SKIPPED if label is None else target.code(label, spellings) for label in found]
    for code, (label, position) in enumerate(zip(found, positions, strict=True)):
        if position is None and label is not None and len(target.labels) == 2:
            low, high = (quoted(spelt(known)) for known in target.labels)
            reason = f"the label {quoted(spelt(label))} is new. The model knows {low} and {high}."
            raise CellError(int(np.argmax(codes == code)), 0, reason)
    return np.array([UNSEEN if p is None else p for p in positions], np.int16).take(codes)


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
