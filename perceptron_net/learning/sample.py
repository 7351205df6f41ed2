"""Labelled rows, as the learners see them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED
from perceptron_net.numeric.signs import Array

_ENOUGH_FOR_AN_ESTIMATE = 20_000  # Rows.


@dataclass(frozen=True, eq=False)
class Sample:
    """`points` is (rows, inputs), with bits as 0 and 1. `labels` is (rows, targets), of codes.

    With `exact`, the rows are all that matter, so the aim is to fit them and not to generalise.
    With `ranks`, real inputs give only their order, so they can be cut but not added up.
    """

    points: Array
    labels: Array
    classes: tuple[int, ...]
    reals: Array  # Whether each input is a real number.
    exact: bool = False
    ranks: bool = False

    def __len__(self) -> int:
        return len(self.points)

    @property
    def inputs(self) -> int:
        return int(self.points.shape[1])

    @cached_property
    def label(self) -> Array:
        """The codes of a sample that has one target."""
        return self.labels[:, 0].astype(np.intp)

    @property
    def boolean(self) -> bool:
        """Whether this is one function from bits to a bit."""
        return self.classes == (2,) and not self.reals.any()

    def rows(self, chosen: Array | slice) -> "Sample":
        return replace(self, points=self.points[chosen], labels=self.labels[chosen])

    def at_most(self, count: int = _ENOUGH_FOR_AN_ESTIMATE) -> "Sample":
        """Evenly spaced rows, for an estimate."""
        return self.rows(slice(None, None, math.ceil(len(self) / count)))

    def target(self, number: int) -> "Sample":
        """The rows that have a label for one target."""
        labels = self.labels[:, [number]]
        own = replace(self, labels=labels, classes=(self.classes[number],))
        return own.rows(labels[:, 0] != SKIPPED) if (labels == SKIPPED).any() else own

    def wrong(self, answers: Array) -> Array:
        """Whether each row of (rows, targets) codes has a mistake."""
        return np.asarray(((answers != self.labels) & (self.labels != SKIPPED)).any(axis=1))
