"""What `train` returns: a `Fit`, which holds a `GateFit` for each gate."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import kinds_of
from perceptron_net.errors import DataError, OptionError, listed, plural, quoted
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit, Plain
from perceptron_net.training.models.model import Model, accuracy_of
from perceptron_net.training.settings import Settings

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The trained `gates`: one for each target, or for each class of a target with many.

    With a single gate, its `weights`, `bias`, `alpha` and so on can be read from here as well.
    """

    gates: tuple[GateFit, ...]
    settings: Settings
    data: Dataset
    test_data: Dataset | None = None

    def __repr__(self) -> str:
        return "<Fit " + ";\n     ".join(gate.summary for gate in self.gates) + ">"

    def _repr_html_(self) -> str:
        from perceptron_net.drawing.notebook import fit_html

        return fit_html(self)

    @cached_property
    def model(self) -> Model:
        """The gates and the encoding, without the training rows."""
        deciders = tuple(gate.decider for gate in self.gates)
        return Model(self.data.schema, deciders, kinds_of(self.data.points))

    @property
    def converged(self) -> bool:
        """Whether every gate converged."""
        return all(gate.converged for gate in self.gates)

    @property
    def errors(self) -> int:
        """The wrong answers of all the gates on their training rows."""
        return sum(gate.errors for gate in self.gates)

    @cached_property
    def accuracy(self) -> float | None:
        """The share of training rows that `predict` gets right."""
        if len(self.gates) == 1:
            return self.gate.accuracy
        return accuracy_of(self.model.codes(self.data), self.data)

    @cached_property
    def test_accuracy(self) -> float | None:
        """The same for the `test` or `holdout` rows, if there are any."""
        rows = self.test_data
        return accuracy_of(self.model.codes(rows), rows) if rows else None

    def predict(self, data: Any) -> Array:
        """The labels for an array, a `Table` or its file: (n,), or (n, targets) for several."""
        return self.model.predict(data)

    def to_circuit(self, name: str | None = None) -> "Circuit":
        """A circuit with the model's answers. Refused while a row is wrong, unless allowed."""
        self._refuse_errors()
        return self.model.to_circuit(name)

    def save(self, path: PathLike) -> None:
        """Write a file for `load_model`. Refused while a row is wrong, unless allowed."""
        self._refuse_errors()
        self.model.save(path)

    def _refuse_errors(self) -> None:
        for gate in self.gates:
            if gate.errors and not self.settings.allow_errors:
                raise DataError(
                    f"gate {quoted(gate.name)} is wrong on {plural(gate.errors, 'row')} "
                    f"({gate.status}). To keep it anyway, train with allow_errors=True."
                )

    @property
    def gate(self) -> GateFit:
        """The only gate."""
        if len(self.gates) > 1:
            names = listed(gate.name for gate in self.gates)
            raise OptionError(f"there are several gates: {names}. Pick one from `gates`.")
        return self.gates[0]

    @property
    def weights(self) -> list[Plain] | None:
        return self.gate.weights

    @property
    def bias(self) -> Plain:
        return self.gate.bias

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            of_a_gate = hasattr(GateFit, name) or name in GateFit.__match_args__
            if name.startswith("_") or not of_a_gate:
                raise AttributeError(f"'Fit' object has no attribute {name!r}")
            return getattr(self.gate, name)
