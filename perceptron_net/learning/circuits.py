"""Layered networks as one circuit, with the ports and labels of the data."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.circuits import WeightedSum, add_argmax, start_circuit
from perceptron_net.datasets.schema import FeatureKind, Schema
from perceptron_net.learning.constant_units import without_constant_units
from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.recoding import Recoding
from perceptron_net.numeric.exact import to_number


@dataclass(frozen=True)
class Ports:
    """What a circuit for some data reads and gives. With any real input, none is bipolar.

    With `scored`, the circuit is to have calibrated scores.
    """

    schema: Schema
    kinds: tuple[FeatureKind, ...]
    recoding: Recoding
    scored: bool

    @property
    def bipolar(self) -> bool:
        return "bipolar" in self.kinds

    def signal_names(self, networks: Sequence[LayeredNetwork]) -> list[list[str]]:
        """For each network, what its inputs and hidden units are called in `circuit`."""
        taken = {*self.schema.input_features, *self.schema.gate_names}
        names, depths = [], itertools.count(1)
        for network in networks:
            names.append(list(self.schema.input_features))
            for layer, depth in zip(network.layers, depths, strict=False):
                numbers = range(1, len(layer.weights) + 1)
                names[-1] += [claim_name(f"h{depth}_{number}", taken) for number in numbers]
        return names

    def of_target(self, number: int) -> "Ports":
        return replace(self, schema=replace(self.schema, targets=(self.schema.targets[number],)))

    def circuit(self, networks: Sequence[LayeredNetwork]) -> Circuit:
        """The networks side by side, on recoded inputs. Between them they give every target."""
        wires = sum(
            np.count_nonzero(layer.weights) for network in networks for layer in network.layers
        )
        limits.require(int(wires), limits.WIRES, "wires")
        schema, bipolar = self.schema, self.bipolar
        builder = start_circuit(schema, self.kinds, keep_schema=self.scored)
        signals, gates = self.signal_names(networks), iter(schema.gate_names)
        taken = {*schema.gate_names, *itertools.chain(*signals)}
        for network, names in zip(networks, signals, strict=True):
            for layer, start in zip(network.layers, network.starts, strict=False):
                for signal, (weights, bias) in enumerate(_sums(layer, names, bipolar), start):
                    if network.needed[signal]:
                        builder.unit(names[signal], weights, bias=bias)
            for target, layer in enumerate(network.outputs):
                sums = list(_sums(layer, names, bipolar))
                outputs = [next(gates) for _ in sums]
                if len(sums) > 1 and not network.one_hot:
                    # A class that wins on no row is constant, so it must not beat the others.
                    given = network.given(self.recoding.points, target)
                    rivals = [outputs[code] for code in given]
                    add_argmax(builder, rivals, [sums[code] for code in given], taken, bipolar)
                    for output in outputs:
                        if output not in rivals:
                            builder.unit(output, {}, bias=-1)
                    continue
                for output, (weights, bias) in zip(outputs, sums, strict=True):
                    builder.unit(output, weights, bias=bias)
        for gate in schema.gate_names:
            builder.output(gate)
        return without_constant_units(builder.build(), self.recoding.points)

    def finished(self, circuit: Circuit) -> Circuit:
        """The last step for every learned circuit, after which it reads the data's own numbers."""
        restored = replace(circuit, units=tuple(map(self.recoding.restored, circuit.units)))
        return without_constant_units(restored, self.recoding.values)


def _sums(layer: Layer, names: Sequence[str], bipolar: bool) -> Iterator[WeightedSum]:
    sources, weights = np.array([names[source] for source in layer.sources], object), layer.weights
    whole = not (weights % 1).any() and np.abs(weights).max(initial=0) < 2**53
    for row, threshold in zip(weights, layer.thresholds.tolist(), strict=True):
        read = np.flatnonzero(row)
        values = row[read].astype(np.int64).tolist() if whole else list(map(to_number, row[read]))
        bias = sum(values) - 2 * to_number(threshold) if bipolar else -to_number(threshold)
        yield dict(zip(sources[read], values, strict=True)), bias
