"""Labelled rows, as the learners see them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED
from perceptron_net.numeric.signs import Array

_ENOUGH_FOR_AN_ESTIMATE = 20_000  # Rows.
_NO_ACCIDENT = 10  # Rows on which two independent bits would both have been high.


@dataclass(frozen=True, eq=False)
class Sample:
    """`points` is (rows, inputs), with bits as 0 and 1. `labels` is (rows, targets), of codes.

    With `exact`, the rows are all that matter, so the aim is to fit them and not to generalise.
    With `ranks`, real inputs give only their order, so they can be cut but not added up.
    `weights` says how much each row counts, and is 1 on average.
    """

    points: Array
    labels: Array
    classes: tuple[int, ...]
    reals: Array  # Whether each input is a real number.
    weights: Array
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

    @cached_property
    def wanted(self) -> Array:
        """For one target: (outputs, rows) floats, which are 1 where the output should be high."""
        classes = np.arange(int(self.classes == (2,)), self.classes[0])
        return np.asarray(self.label == classes[:, None], np.float32)

    @property
    def known(self) -> Array:
        """(rows, targets): whether there is a label."""
        return np.asarray(self.labels != SKIPPED)

    @cached_property
    def is_logic(self) -> bool:
        """Whether the inputs are free bits. Those of a category are never high together."""
        if self.reals.any():
            return False
        bits = self.at_most().points > 0
        shares, together = bits.mean(axis=0), (bits[:, 1:] & bits[:, :-1]).any(axis=0)
        return not (~together & (len(bits) * shares[1:] * shares[:-1] > _NO_ACCIDENT)).any()

    @property
    def boolean(self) -> bool:
        """Whether this is one function from bits to a bit."""
        return self.classes == (2,) and not self.reals.any()

    def rows(self, chosen: Array | slice) -> "Sample":
        points, labels, weights = self.points[chosen], self.labels[chosen], self.weights[chosen]
        return replace(self, points=points, labels=labels, weights=weights)

    def unweighted(self) -> "Sample":
        """For learners that count rows: each one repeated, or left out, in line with its weight."""
        if self.exact or (self.weights == 1).all():
            return self
        marks = (np.arange(len(self)) + 0.5) * self.weights.mean()
        drawn = self.rows(np.searchsorted(self.weights.cumsum(), marks))
        return replace(drawn, weights=np.ones(len(self)))

    def at_most(self, count: int = _ENOUGH_FOR_AN_ESTIMATE) -> "Sample":
        """Evenly spaced rows, for an estimate."""
        return self.rows(slice(None, None, math.ceil(len(self) / count)))

    def target(self, number: int) -> "Sample":
        """The rows that have a label for one target."""
        if len(self.classes) == 1 and self.known.all():
            return self
        labels = self.labels[:, [number]]
        own = replace(self, labels=labels, classes=(self.classes[number],))
        return own.rows(labels[:, 0] != SKIPPED) if (labels == SKIPPED).any() else own

    def wrong(self, answers: Array) -> Array:
        """Whether each row of (rows, targets) codes has a mistake."""
        return np.asarray(((answers != self.labels) & self.known).any(axis=1))
