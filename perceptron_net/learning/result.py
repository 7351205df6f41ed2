"""A learned circuit, with its accuracies and what it was chosen among."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset, TrainingData, accuracy_of, percent
from perceptron_net.datasets.schema import Label
from perceptron_net.errors import plural
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import LayeredNetwork
from perceptron_net.learning.learners import constant, gate, linear
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome, Score
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.schedule import fits_at_once
from perceptron_net.learning.trials import Folds
from perceptron_net.numeric.signs import Array


class Recall(NamedTuple):
    """Of the `rows` that have a label, the share that get it; and how many of all rows get it."""

    target: str
    label: Label
    rows: int
    recall: float | None
    predicted: int


@dataclass(frozen=True, eq=False, repr=False)
class LearnedCircuit:
    """A learned circuit. Each accuracy is that circuit's own, measured when it is first read."""

    _outcome: Outcome
    data: TrainingData
    _sample: Sample
    _ports: Ports
    _seed: int

    @property
    def circuit(self) -> Circuit:
        return self._outcome.circuit

    @property
    def methods(self) -> tuple[str, ...]:
        """The learner that won, for each target. Given layers are one network for them all."""
        return self._outcome.methods

    @property
    def method(self) -> str:
        return ", ".join(dict.fromkeys(self.methods))

    @property
    def exact(self) -> bool:
        """Whether the aim was to fit every row: they were a complete table, or too few to split."""
        return self._sample.exact

    @property
    def scores(self) -> tuple[Score, ...]:
        """Every network that was compared, with its size before it was refitted and shrunk."""
        return self._outcome.scores

    @property
    def losses(self) -> tuple[float, ...]:
        """With given layers, the mean cross-entropy over each part of the run."""
        return self._outcome.losses

    @cached_property
    def accuracy(self) -> float:
        """The share of training rows on which every target is right."""
        return accuracy_of(self._answers, self.data.train) or 0.0

    @cached_property
    def test_accuracy(self) -> float | None:
        return accuracy_of(self._test_answers, self.data.test) if self.data.test else None

    @property
    def classes(self) -> tuple[Recall, ...]:
        """How each class fares on the training rows."""
        return _recalls(self._answers, self.data.train)

    @property
    def test_classes(self) -> tuple[Recall, ...]:
        return _recalls(self._test_answers, self.data.test) if self.data.test else ()

    @cached_property
    def one_gate(self) -> Self:
        """For comparison: logistic regression, with a gate for each target or class."""
        return self._baseline(_plain_gate)

    @cached_property
    def commonest(self) -> Self:
        """For comparison: the commonest label of the training rows."""
        return self._baseline(_constant)

    @cached_property
    def _answers(self) -> list[Array]:
        return circuit_codes(self.circuit, self.data.train)

    @cached_property
    def _test_answers(self) -> list[Array]:
        return circuit_codes(self.circuit, self.data.test) if self.data.test else []

    def _baseline(
        self, learner: Callable[[Sample, LearnOptions], tuple[str, LayeredNetwork]]
    ) -> Self:
        targets, options = range(len(self._sample.classes)), LearnOptions(seed=self._seed)
        with threadpool_limits(1):
            found = [learner(self._sample.target(number), options) for number in targets]
        methods, networks = zip(*found, strict=True)
        circuit = self._ports.finished(self._ports.circuit(networks))
        return replace(self, _outcome=Outcome(circuit, methods))

    def __repr__(self) -> str:
        size, right = plural(len(self.circuit.units), "unit"), percent(self.accuracy)
        tested = (
            "" if self.test_accuracy is None else f", {percent(self.test_accuracy)} on the test"
        )
        return f"<Learned by {self.method}: {size}, {right} right{tested}>"


def _plain_gate(sample: Sample, options: LearnOptions) -> tuple[str, LayeredNetwork]:
    if sample.exact or not fits_at_once(sample):
        plain = gate.learn(sample, options)[0]
        return plain.method, plain.network
    (best,), _ = linear.learn(Folds.of(sample), options)
    return best.method, best.final()


def _constant(sample: Sample, options: LearnOptions) -> tuple[str, LayeredNetwork]:
    return constant.METHOD, constant.learn(sample, options)[0].network


def _recalls(answers: list[Array], data: Dataset) -> tuple[Recall, ...]:
    found = []
    for target, given, wanted in zip(data.schema.targets, answers, data.codes, strict=True):
        for code, label in enumerate(target.labels):
            hits, predicted = given[wanted == code] == code, int(np.sum(given == code))
            recall = float(hits.mean()) if len(hits) else None
            found.append(Recall(target.name, label, len(hits), recall, predicted))
    return tuple(found)
