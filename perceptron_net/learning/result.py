"""A learned circuit, with its accuracies and what it was chosen among."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from threadpoolctl import threadpool_limits

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset, TrainingData, accuracy_of, percent
from perceptron_net.errors import plural
from perceptron_net.learning.choice import Learner
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.learners import gate
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome, Score
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.search import constant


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
        return self._accuracy(self.data.train) or 0.0

    @cached_property
    def test_accuracy(self) -> float | None:
        return self._accuracy(self.data.test) if self.data.test else None

    @cached_property
    def one_gate(self) -> Self:
        """For comparison: logistic regression, with a gate for each target or class."""
        return self._baseline(gate.learn)

    @cached_property
    def commonest(self) -> Self:
        """For comparison: the commonest label of the training rows."""
        return self._baseline(constant)

    def _accuracy(self, rows: Dataset) -> float | None:
        return accuracy_of(circuit_codes(self.circuit, rows), rows)

    def _baseline(self, learner: Learner) -> Self:
        schema, options = self.data.train.schema, LearnOptions(seed=self._seed)
        with threadpool_limits(1):
            best = [learner(self._sample.target(n), options)[0] for n in range(len(schema.targets))]
        circuit = self._ports.circuit([candidate.network for candidate in best])
        outcome = Outcome(
            self._ports.finished(circuit), tuple(candidate.method for candidate in best)
        )
        return replace(self, _outcome=outcome)

    def __repr__(self) -> str:
        size, right = plural(len(self.circuit.units), "unit"), percent(self.accuracy)
        tested = (
            "" if self.test_accuracy is None else f", {percent(self.test_accuracy)} on the test"
        )
        return f"<Learned by {self.method}: {size}, {right} right{tested}>"
