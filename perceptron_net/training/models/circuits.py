"""A model as a threshold network with the same answer on every input."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import combinations, pairwise

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder, Signals
from perceptron_net.circuit.gates import tie_free
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.schema import Kind, Schema
from perceptron_net.errors import FormatError, listed
from perceptron_net.numeric.exact import Number
from perceptron_net.training.models.decision_functions import Decider, KernelSum
from perceptron_net.training.models.kernels import table
from perceptron_net.training.models.model import Model
from perceptron_net.training.models.model_file import encoding_of

_Sum = tuple[Mapping[str, Number], Number]
"""The weight on each signal, and the bias."""

_USE_A_MODEL = "Save it with --model instead."


def to_circuit(model: Model, name: str | None = None) -> Circuit:
    """A unit for each gate; for a target of many classes, outputs that mark the largest sum."""
    kernel = any(isinstance(decider, KernelSum) for decider in model.deciders)
    refuse_reals(model.schema, model.kinds, kernel)
    schema = model.schema
    network = _Network(model, name or "_".join(target.name for target in schema.targets[:4]))
    for target, gates in model.by_target():
        names, sums = schema.gate_names[gates], list(map(network.sum_of, model.deciders[gates]))
        if len(target.labels) == 2:
            network.add(names[0], sums[0])
        else:
            network.add_largest(names, sums)
    for gate in schema.gate_names:
        network.builder.output(gate)
    return network.builder.build()


def refuse_reals(schema: Schema, kinds: Iterable[Kind], kernel: bool) -> None:
    """Units can neither multiply real inputs nor apply a kernel to them."""
    reals = [n for n, kind in zip(schema.input_features, kinds, strict=True) if kind == "real"]
    if reals and (kernel or schema.products):
        what = "a kernel model" if kernel else "a model with --products"
        raise FormatError(
            f"{what} becomes a circuit only if every input is a bit, "
            f"and these are not: {listed(reals)}. {_USE_A_MODEL}"
        )


class _Network:
    def __init__(self, model: Model, name: str) -> None:
        schema = self.schema = model.schema
        self.bipolar = "bipolar" in model.kinds
        self.signals: Signals = "bipolar" if self.bipolar else "binary"
        self.builder = Builder(
            name,
            signals=self.signals,
            on_tie="high",
            encoding=encoding_of(schema, self.bipolar),
            plain_names="real" not in model.kinds,
        )
        self.inputs = schema.input_features
        self.taken = {*schema.features, *schema.gate_names}
        self.hidden: dict[object, str] = {}
        for feature, kind in zip(self.inputs, model.kinds, strict=True):
            self.builder.input(feature, real=kind == "real")

    def add(self, name: str, total: _Sum) -> str:
        return self.builder.unit(name, total[0], bias=total[1])

    def add_largest(self, names: tuple[str, ...], sums: list[_Sum]) -> None:
        """A class wins if it beats each one before it, and is not beaten by any after it."""
        votes: list[dict[str, int]] = [{} for _ in names]
        for first, second in combinations(range(len(names)), 2):
            weights = Counter(sums[first][0])
            weights.subtract(sums[second][0])
            name = claim_name(f"{names[first]}>={names[second]}", self.taken)
            self.add(name, (weights, sums[first][1] - sums[second][1]))
            votes[first][name], votes[second][name] = 1, -1
        for position, (name, wanted) in enumerate(zip(names, votes, strict=True)):
            self._at_least(name, wanted, len(names) - 1 - position)

    def _at_least(self, name: str, terms: Mapping[str, int], threshold: int) -> str:
        weights, bias = tie_free(tuple(terms.values()), threshold, self.bipolar)
        return self.add(name, (dict(zip(terms, weights, strict=True)), bias))

    def sum_of(self, decider: Decider) -> _Sum:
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

    def _staircases(self, decider: KernelSum) -> _Sum:
        """A kernel's value depends on one count, so it is a sum of steps at "at least k"."""
        values = table(decider.kernel, len(self.inputs), self.signals)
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
                    self.hidden[pattern, level] = self._at_least(name, terms, threshold)
                step, height = self.hidden[pattern, level], coefficient * rise
                if self.bipolar:  # The step's signal is 2·bit − 1.
                    height = Fraction(height, 2)
                    bias += height
                weights[step] = weights.get(step, 0) + height
        return weights, bias
