"""A trained model: all that is needed to label new rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED, Dataset
from perceptron_net.datasets.encoding import encode
from perceptron_net.datasets.schema import Kind, Schema, Target
from perceptron_net.errors import listed, plural
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import Decider, largest_sum

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`deciders` has a sum for each of `schema.gate_names`, and `kinds` a kind for each input."""

    schema: Schema
    deciders: tuple[Decider, ...]
    kinds: tuple[Kind, ...]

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

    def predict(self, data: Any) -> Array:
        """The labels for an array, a `Table` or its file: (n,), or (n, targets) for several."""
        return labels_for(self.schema, self.codes(encode(self.schema, data, labelled=False)))

    def decision_values(self, data: Any) -> Array:
        """The (n, gates) float sums. A gate is high where its sum is 0 or more."""
        dataset = encode(self.schema, data, labelled=False)
        with dataset.naming_cells():
            rows = self.schema.with_products(dataset.points)
            return np.column_stack([decider.sums(rows) for decider in self.deciders])

    def to_circuit(self, name: str | None = None) -> "Circuit":
        """A circuit that gives the model's answer on every input, ties included."""
        from perceptron_net.training.models.circuits import to_circuit

        return to_circuit(self, name)

    def save(self, path: PathLike) -> None:
        """Write the model as versioned JSON, which `load_model` reads."""
        from perceptron_net.training.models.model_file import save_model

        save_model(self, path)


def labels_for(schema: Schema, codes: Sequence[Array]) -> Array:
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
    skipped = wanted == SKIPPED
    right = ((np.array(answers) == wanted) | skipped).all(axis=0)[~skipped.all(axis=0)]
    return float(right.mean()) if len(right) else None


def percent(share: float) -> str:
    """Never 100% unless every row is right."""
    return "100%" if share == 1 else f"{min(share, 0.9999):.2%}"
