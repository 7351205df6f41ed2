"""Circuits that read a schema's features and give its labels, however they were learned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.constructions import first_largest, require_comparisons
from perceptron_net.circuit.gates import tie_free
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import FeatureKind, Input, Schema, Target
from perceptron_net.datasets.storage import read_schema, schema_fields
from perceptron_net.errors import DataError, FormatError, PerceptronNetError
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array

WeightedSum = tuple[Mapping[str, Number], Number]
"""The weight on each signal, and the bias."""


def start_circuit(
    schema: Schema, kinds: Sequence[FeatureKind], name: str | None = None, keep_schema: bool = False
) -> Builder:
    """A builder with an input for each feature, in which a sum of 0 is high.

    Its outputs must be `gate_names`. It keeps the schema if told to, or if its ports say less.
    """
    bipolar, fields = "bipolar" in kinds, schema_fields(schema)
    of_ports = port_schema(schema.input_features, schema.gate_names, bipolar)
    builder = Builder(
        name or "_".join(target.name for target in schema.targets[:4]),
        signals="bipolar" if bipolar else "binary",
        on_tie="high",
        encoding=fields if keep_schema or fields != schema_fields(of_ports) else None,
        plain_names="real" not in kinds,
    )
    for feature, kind in zip(schema.input_features, kinds, strict=True):
        builder.input(feature, real=kind == "real")
    return builder


def add_argmax(
    builder: Builder,
    names: Sequence[str],
    sums: Sequence[WeightedSum],
    taken: set[str],
    bipolar: bool,
) -> None:
    """Units with these names, of which only that of the largest sum is high; the first on a tie.

    A unit compares each pair of sums, under a name that is not `taken`.
    """
    # A weight that cancels is still written, so no term counts as shared.
    require_comparisons([zip(weights, repeat(n)) for n, (weights, _) in enumerate(sums)])

    def at_least(first: int, second: int) -> str:
        weights = Counter(sums[first][0])
        weights.subtract(sums[second][0])
        name = claim_name(f"{names[first]}>={names[second]}", taken)
        return builder.unit(name, weights, bias=sums[first][1] - sums[second][1])

    def winner(position: int, votes: Mapping[str, int], threshold: int) -> str:
        return add_at_least(builder, names[position], votes, threshold, bipolar)

    first_largest(len(names), at_least, winner)


def add_at_least(
    builder: Builder, name: str, terms: Mapping[str, int], threshold: int, bipolar: bool
) -> str:
    """A unit that is high when the weights of its high inputs add up to `threshold` or more."""
    weights, bias = tie_free(tuple(terms.values()), threshold, bipolar)
    return builder.unit(name, dict(zip(terms, weights, strict=True)), bias=bias)


def stored_schema(circuit: Circuit) -> Schema | None:
    """The schema that a circuit keeps, if it still fits the ports."""
    if not circuit.encoding:
        return None
    try:
        schema = read_schema(circuit.encoding)
    except PerceptronNetError as error:
        raise FormatError(f"in `encoding`, {error.message}", circuit.location) from None
    outputs = len(schema.gate_names) == len(circuit.output_names)
    return schema if outputs and schema.input_features == circuit.input_names else None


def port_schema(inputs: Sequence[str], outputs: Sequence[str], bipolar: bool) -> Schema:
    """A column for each input bit, and a target of two labels for each output bit."""
    targets = tuple(Target(name, (-1 if bipolar else 0, 1)) for name in outputs)
    return Schema(tuple(map(Input, inputs)), targets, (*inputs, *outputs))


def circuit_points(circuit: Circuit, data: Dataset) -> Array:
    """The rows as the circuit reads them."""
    points = data.points
    if (circuit.encoding or {}).get("signals") == "bipolar" and not circuit.bipolar:
        points = np.where(points == -1, 0, points)  # It was rebuilt on 0 and 1 after training.
    return counts_as_bits(circuit, points)


def counts_as_bits(circuit: Circuit, numbers: Array) -> Array:
    """In a circuit learned from a sample of bits, an input may be a count. More is then 1."""
    learned = "scores" in (circuit.encoding or {}) and not (circuit.reals or circuit.bipolar)
    if not (learned and numbers.dtype.kind in "iuf" and (numbers > 1).any()):
        return numbers
    with np.errstate(invalid="ignore"):
        return np.where((numbers > 1) & (numbers % 1 == 0), 1, numbers)


def circuit_codes(circuit: Circuit, data: Dataset) -> list[Array]:
    """For each target, the position among its labels of the circuit's answer on each row."""
    from perceptron_net.simulation.evaluation import evaluate

    try:
        high = iter(evaluate(circuit, circuit_points(circuit, data)).T > 0)
    except DataError as error:
        raise DataError(error.message, data.location) from None
    outputs = [[next(high) for _ in target.gate_codes] for target in data.schema.targets]
    return [bits[0].astype(np.intp) if len(bits) == 1 else np.argmax(bits, 0) for bits in outputs]
