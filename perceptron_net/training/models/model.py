"""A trained model: all that is needed to label new rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_net.circuit.model import Circuit, Tie
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import FeatureKind, Schema, Target
from perceptron_net.errors import listed, plural
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear, largest_sum


@dataclass(frozen=True, eq=False, repr=False)
class GateModel:
    """`deciders` has a decision function for each of `schema.gate_names`.

    `kinds` says of each encoded input whether training saw only bits in it. `on_tie` is what a
    target of two labels answers at a sum of 0.
    """

    schema: Schema
    deciders: tuple[DecisionFunction, ...]
    kinds: tuple[FeatureKind, ...]
    on_tie: Tie = "high"

    def __repr__(self) -> str:
        inputs = plural(len(self.schema.inputs), "input")
        return f"<Model of {listed(self.schema.gate_names)} from {inputs}>"

    @cached_property
    def read_schema(self) -> Schema:
        """The schema, knowing which columns no gate weighs. A kernel reads them all."""
        gates = [gate.weights for gate in self.deciders if isinstance(gate, Linear)]
        if len(gates) < len(self.deciders):
            return self.schema
        terms = [*((n,) for n in range(len(self.kinds))), *self.schema.products]
        weighed = (term for term, *weights in zip(terms, *gates, strict=True) if any(weights))
        return self.schema.reading({position for term in weighed for position in term})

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
            fires = np.greater_equal if self.on_tie == "high" else np.greater
            return [
                fires(self.deciders[gates][0].signs(rows), 0).view(np.uint8)
                if len(target.labels) == 2
                else largest_sum(self.deciders[gates], rows)
                for target, gates in self.by_target()
            ]

    def to_circuit(self, name: str | None = None) -> Circuit:
        """A circuit that gives the model's answer on every input, ties included."""
        from perceptron_net.training.models.circuits import to_circuit

        return to_circuit(self, name)
