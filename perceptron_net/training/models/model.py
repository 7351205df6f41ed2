"""A trained model: all that is needed to label new rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.dataset import Dataset, labels_for
from perceptron_net.datasets.encoding import encode
from perceptron_net.datasets.schema import FeatureKind, Schema, Target
from perceptron_net.errors import listed, plural
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import TableLike
from perceptron_net.training.models.decision_functions import DecisionFunction, largest_sum


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`deciders` has a decision function for each of `schema.gate_names`.

    `kinds` says of each encoded input whether training saw only bits in it.
    """

    schema: Schema
    deciders: tuple[DecisionFunction, ...]
    kinds: tuple[FeatureKind, ...]

    def __repr__(self) -> str:
        inputs = plural(len(self.schema.inputs), "input")
        return f"<Model of {listed(self.schema.gate_names)} from {inputs}>"

    def by_target(self) -> Iterator[tuple[Target, slice]]:
        """Each target, and where its gates are."""
        end = 0
        for target in self.schema.targets:
            start, end = end, end + len(target.gate_codes)
            yield target, slice(start, end)

    def codes(self, data: Dataset) -> list[Array]:
        """For each target, the position among its labels of each row's answer."""
        with data.naming_cells():
            rows = self.schema.with_products(data.points)
            return [
                (self.deciders[gates][0].signs(rows) >= 0).view(np.uint8)
                if len(target.labels) == 2
                else largest_sum(self.deciders[gates], rows)
                for target, gates in self.by_target()
            ]

    def predict(self, data: TableLike | ArrayLike) -> Array:
        """The labels for a table, a data frame or an array: (n,), or (n, targets) for several."""
        return labels_for(self.schema, self.codes(encode(self.schema, data, labelled=False)))

    def decision_values(self, data: TableLike | ArrayLike) -> Array:
        """The (n, gates) float sums. A gate is high where its sum is 0 or more."""
        dataset = encode(self.schema, data, labelled=False)
        with dataset.naming_cells():
            rows = self.schema.with_products(dataset.points)
            return np.column_stack([decider.sums(rows) for decider in self.deciders])

    def to_circuit(self, name: str | None = None) -> Circuit:
        """A circuit that gives the model's answer on every input, ties included."""
        from perceptron_net.training.models.circuits import to_circuit

        return to_circuit(self, name)

    def save(self, path: PathLike) -> None:
        """Write the model as versioned JSON, which `load_model` reads."""
        from perceptron_net.training.models.model_file import save_model

        save_model(self, path)
