"""The result of training: a `GateFit` for each gate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from perceptron_net.datasets.dataset import Dataset, accuracy_of
from perceptron_net.datasets.schema import Label, kinds_of
from perceptron_net.errors import DataError, OptionError, listed, plural, quoted
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit, Plain
from perceptron_net.training.models.decision_functions import DecisionFunction
from perceptron_net.training.models.model import GateModel
from perceptron_net.training.repeats import Repeat
from perceptron_net.training.rules.history import History
from perceptron_net.training.separability import Verdict

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit

_Value = TypeVar("_Value")


class _OfGate(Generic[_Value]):
    """An attribute of a fit's only gate."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, fit: "TrainedGates | None", owner: type) -> _Value:
        return cast(_Value, self if fit is None else getattr(self.source(fit), self.name))

    def source(self, fit: "TrainedGates") -> GateFit:
        return fit.gate


class _OfRun(_OfGate[_Value]):
    """An attribute that the gates of one argmax run share."""

    def source(self, fit: "TrainedGates") -> GateFit:
        return fit.runs[0] if len(fit.runs) == 1 else fit.gate


@dataclass(frozen=True, eq=False, repr=False)
class TrainedGates:
    """The trained `gates`: one for each target, or for each class of a target with many.

    With a single gate, its `weights`, `bias`, `alpha` and so on can be read from here as well.
    With classes that were trained together, so can the figures of their run and its verdict.
    """

    gates: tuple[GateFit, ...]
    data: Dataset
    test_data: Dataset | None

    weights = _OfGate[list[Plain] | None]()
    bias = _OfGate[Plain]()
    alpha = _OfGate[list[Plain] | None]()
    decision_values = _OfGate[Callable[..., Array]]()
    name = _OfGate[str]()
    high = _OfGate[Label]()
    after = _OfGate[Callable[[Iterable[int]], list[DecisionFunction]]]()

    features = _OfRun[tuple[str, ...]]()
    rows = _OfRun[Array]()
    verdict = _OfRun[Verdict]()
    rule = _OfRun[str]()
    updates = _OfRun[int]()
    epochs = _OfRun[int]()
    exact = _OfRun[bool]()
    record = _OfRun[History]()
    mistakes_per_epoch = _OfRun[Array]()
    loss_per_epoch = _OfRun[Array]()
    status = _OfRun[str]()
    ran_out = _OfRun[bool]()
    loss = _OfRun[Plain]()
    margin = _OfRun[float | None]()
    novikoff_bound = _OfRun[int | float | None]()
    separable = _OfRun[bool | None]()
    support = _OfRun[list[int] | None]()
    repeat = _OfRun[Repeat | None]()
    witness = _OfRun[dict[int, Number]]()
    errors_after = _OfRun[Callable[[Iterable[int]], list[int]]]()

    def __repr__(self) -> str:
        return "<Fit " + ";\n     ".join(gate.summary for gate in self.gates) + ">"

    def _repr_html_(self) -> str:
        from perceptron_net.drawing.notebook import fit_html

        return fit_html(self)

    @property
    def runs(self) -> tuple[GateFit, ...]:
        """The first gate of each run: so every gate, but one for each target trained by argmax."""
        return tuple(gate for gate in self.gates if gate.position == 0)

    @cached_property
    def model(self) -> GateModel:
        """The gates and the encoding, without the training rows."""
        deciders = tuple(gate.decider for gate in self.gates)
        return GateModel(
            self.data.schema, deciders, kinds_of(self.data.points), self.gates[0].options.on_tie
        )

    @property
    def converged(self) -> bool:
        """Whether every gate converged."""
        return all(gate.converged for gate in self.runs)

    @property
    def errors(self) -> int:
        """The wrong answers of all the runs on their training rows."""
        return sum(gate.errors for gate in self.runs)

    @cached_property
    def accuracy(self) -> float | None:
        """The share of training rows that `predict` gets right."""
        if len(self.runs) == 1:
            return self.runs[0].accuracy
        return accuracy_of(self.model.codes(self.data), self.data)

    @cached_property
    def test_accuracy(self) -> float | None:
        """The same for the `test` or `holdout` rows, if there are any."""
        rows = self.test_data
        return accuracy_of(self.model.codes(rows), rows) if rows else None

    def to_circuit(self, name: str | None = None) -> "Circuit":
        """A circuit with the model's answers. Refused while a row is wrong, unless allowed."""
        self._refuse_errors()
        return self.model.to_circuit(name)

    def _refuse_errors(self) -> None:
        for gate in self.runs:
            if gate.failure:
                raise DataError(gate.failure)
            if gate.errors and not gate.options.allow_errors:
                raise DataError(
                    f"gate {quoted(gate.run_name)} is wrong on {plural(gate.errors, 'row')} "
                    f"({gate.status}). To keep it anyway, train with allow_errors=True."
                )

    @property
    def gate(self) -> GateFit:
        """The only gate."""
        if len(self.gates) > 1:
            names = listed(gate.name for gate in self.gates)
            raise OptionError(f"there are several gates: {names}. Pick one from `gates`.")
        return self.gates[0]
