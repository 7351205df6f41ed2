"""Working one line from any values, such as a student's own. The rule itself is `visit_from`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import KernelSum, Linear
from perceptron_net.training.steps import Slot, Visit, raised_alphas, visit_from
from perceptron_net.training.trace import is_small_dual
from perceptron_net.training.training_set import Sums

Values = Mapping[Slot, Number]
"""Each weight, bias and α. One that is left out is 0."""


@dataclass(frozen=True)
class State:
    """`pending` is what the lines of a batch have to add so far."""

    values: Values
    pending: Values = field(default_factory=dict)

    def after(self, change: Values, *, waits: bool) -> "State":
        pending = _added(self.pending, change)
        return State(self.values, pending) if waits else State(_added(self.values, pending))


def _added(values: Values, change: Values) -> Values:
    return {**values, **{slot: simplest(values.get(slot, 0) + by) for slot, by in change.items()}}


def values_of(sums: Sums) -> Values:
    values = {Slot("b", number): function.bias for number, function in enumerate(sums)}
    for number, function in enumerate(sums):
        weights = function.weights if isinstance(function, Linear) else ()
        values |= {Slot("weight", number, place): w for place, w in enumerate(weights)}
    return values


def change_in(gate: GateFit, visit: Visit) -> Values:
    before, after = values_of(visit.before), values_of(visit.after)
    raised = raised_alphas(gate, visit) if gate.rule in ("dual", "kernel") else ()
    change = {slot: after[slot] - value for slot, value in before.items()}
    return change | dict.fromkeys(raised, gate.examples.step)


def visit_in(gate: GateFit, state: State, index: int, epoch: int) -> Visit:
    return visit_from(gate, tuple(_sums(gate, state.values)), index, epoch)


def with_sums(gate: GateFit, visit: Visit, sums: Sequence[Number]) -> Visit:
    """The visit as it would go if its sums were these. Moving the biases brings that about."""
    moved = zip(visit.before, visit.sums, sums, strict=True)
    before = tuple(replace(f, bias=simplest(f.bias + new - old)) for f, old, new in moved)
    return visit_from(gate, before, visit.index, visit.epoch)


def by_alphas(gate: GateFit, state: State) -> State:
    """The state with the weights that its α make: a dual run's sums may be worked from either."""
    if gate.options.kernel or not is_small_dual(gate):
        return state
    weights = {}
    for number in range(gate.examples.gates):
        amounts = _signed_alphas(gate, state.values, number).items()
        for place, column in enumerate(gate.rows.T):
            total = sum(amount * to_number(column[row]) for row, amount in amounts)
            weights[Slot("weight", number, place)] = simplest(total)
    return replace(state, values={**state.values, **weights})


def _sums(gate: GateFit, values: Values) -> Iterator[Linear | KernelSum]:
    for number in range(gate.examples.gates):
        bias = values[Slot("b", number)]
        if kernel := gate.options.kernel:
            amounts = _signed_alphas(gate, values, number)
            support = gate.rows[np.array(list(amounts), int)]
            signals = gate.examples.matrix.signals
            yield KernelSum(kernel, support, tuple(amounts.values()), bias, signals)
        else:
            places = range(len(gate.features))
            yield Linear(tuple(values[Slot("weight", number, place)] for place in places), bias)


def _signed_alphas(gate: GateFit, values: Values, number: int) -> dict[int, Number]:
    """α·y for each row that has any, in one gate of the run."""
    signs = gate.examples.side(number)
    return {
        slot.place: value * int(signs[slot.place])
        for slot, value in values.items()
        if slot.kind == "α" and slot.gate == number and value
    }
