"""A model as a threshold network with the same answer on every input."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.circuits import WeightedSum, add_argmax, add_at_least, start_circuit
from perceptron_net.datasets.matrix import Signals
from perceptron_net.datasets.schema import FeatureKind, Schema
from perceptron_net.errors import FormatError, listed
from perceptron_net.numeric.exact import Number
from perceptron_net.training.models.decision_functions import DecisionFunction, KernelSum
from perceptron_net.training.models.kernels import values_on_bits
from perceptron_net.training.models.model import GateModel

_USE_A_MODEL = "Keep it as a model, which `pnet train --model` saves and `predict` takes."


def to_circuit(model: GateModel, name: str | None = None) -> Circuit:
    """A unit for each gate; for a target of many classes, outputs that mark the largest sum."""
    kernel = any(isinstance(decider, KernelSum) for decider in model.deciders)
    refuse_reals(model.schema, model.kinds, kernel)
    schema = model.schema
    network = _Network(model, name)
    for target, gates in model.by_target():
        names, sums = schema.gate_names[gates], list(map(network.sum_of, model.deciders[gates]))
        if len(target.labels) == 2:
            (weights, bias), low = sums[0], model.on_tie == "low"
            network.builder.unit(names[0], weights, bias=bias, on_tie="low" if low else None)
        else:
            add_argmax(network.builder, names, sums, network.taken, network.bipolar)
    for gate in schema.gate_names:
        network.builder.output(gate)
    return network.builder.build()


def refuse_reals(schema: Schema, kinds: Iterable[FeatureKind], kernel: bool) -> None:
    """Units can neither multiply real inputs nor apply a kernel to them."""
    reals = [n for n, kind in zip(schema.input_features, kinds, strict=True) if kind == "real"]
    if reals and (kernel or schema.products):
        what = "a kernel model" if kernel else "a model with products"
        raise FormatError(
            f"{what} becomes a circuit only if every input is a bit, "
            f"and these are not: {listed(reals)}. {_USE_A_MODEL}"
        )


class _Network:
    """Adds the hidden units that the gates' sums read. Gates share any that they have in common."""

    def __init__(self, model: GateModel, name: str | None) -> None:
        schema = self.schema = model.schema
        self.builder = start_circuit(schema, model.kinds, name)
        self.bipolar = "bipolar" in model.kinds
        self.signals: Signals = "bipolar" if self.bipolar else "binary"
        self.inputs = schema.input_features
        self.taken = {*schema.features, *schema.gate_names}
        self.hidden: dict[object, str] = {}

    def sum_of(self, decider: DecisionFunction) -> WeightedSum:
        if isinstance(decider, KernelSum):
            return self._staircases(decider)
        count, features = len(self.inputs), self.schema.features
        weights = dict(zip(self.inputs, decider.weights, strict=False))
        products = zip(features[count:], self.schema.products, decider.weights[count:], strict=True)
        for name, term, weight in products:
            if weight and term not in self.hidden:
                # A product of ±1 signals is high when an even number of them are low.
                gate = "and" if not self.bipolar else "xor" if len(term) % 2 else "xnor"
                self.hidden[term] = self.builder.gate(name, gate, [self.inputs[f] for f in term])
            if weight:
                weights[name] = weight
        return weights, decider.bias

    def _staircases(self, decider: KernelSum) -> WeightedSum:
        """A kernel's value depends on one count, so it is a sum of steps at "at least k"."""
        values = values_on_bits(decider.kernel, len(self.inputs), self.signals)
        rises = [(k, b - a) for k, (a, b) in enumerate(pairwise(values), 1) if a != b]
        shared = decider.kernel.counts_shared_ones(self.signals)
        wires = len(decider.support) * len(rises) * len(self.inputs)
        limits.require(wires, limits.WIRES, "wires for this kernel", fix=_USE_A_MODEL)
        weights: dict[str, Number] = {}
        bias = decider.bias + values[0] * sum(decider.coefficients)
        for row, coefficient in zip(
            (decider.support == 1).tolist(), decider.coefficients, strict=True
        ):
            pattern = "".join("01"[bit] for bit in row)
            label = pattern if len(row) <= 16 else str(len(self.hidden))
            if shared:
                terms = {name: 1 for name, bit in zip(self.inputs, row, strict=True) if bit}
            else:
                terms = {name: 1 - 2 * bit for name, bit in zip(self.inputs, row, strict=True)}
            for level, rise in rises:
                if level > len(terms):
                    break
                if (pattern, level) not in self.hidden:
                    name = claim_name(
                        f"{'shares' if shared else 'differs'}{level}_{label}", self.taken
                    )
                    threshold = level if shared else level - sum(row)
                    self.hidden[pattern, level] = add_at_least(
                        self.builder, name, terms, threshold, self.bipolar
                    )
                step, height = self.hidden[pattern, level], coefficient * rise
                if self.bipolar:  # The step's signal is 2·bit − 1.
                    height = Fraction(height, 2)
                    bias += height
                weights[step] = weights.get(step, 0) + height
        return weights, bias
