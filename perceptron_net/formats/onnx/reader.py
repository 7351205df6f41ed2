"""Reading an ONNX model as a circuit, by running it on symbols in place of numbers."""

from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

from perceptron_net import files, limits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, bit_names, bits_of
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import FormatError, Location
from perceptron_net.formats.onnx import metadata
from perceptron_net.formats.onnx.graph import Graph, read_graph
from perceptron_net.formats.onnx.network import Comparison, StepFunction, Translation, Value
from perceptron_net.formats.onnx.node import blaming
from perceptron_net.formats.onnx.operators import OPERATORS
from perceptron_net.formats.onnx.sums import Sum, difference
from perceptron_net.formats.onnx.tensors import tensor
from perceptron_net.notes import Note
from perceptron_net.numeric.exact import Number

_RANKING = ("Softmax", "LogSoftmax", "Div", "Reciprocal", "Sigmoid", "Tanh")


def read(data: bytes, path: str, input_bits: Signals | None = None) -> Specification:
    at = Location(files.display_name(path))
    graph = read_graph(data, path, OPERATORS)
    signals = range(FIRST_INPUT, FIRST_INPUT + prod(graph.shape))
    with blaming("the metadata", at):
        kept = metadata.from_text(text) if (text := graph.metadata.get(metadata.KEY)) else None
        if kept and len(bits_of(kept.inputs)) != len(signals):
            raise FormatError("the metadata names other inputs than the model has.", at)
    if not input_bits and (graph.dtype == bool or (kept and not any(p.real for p in kept.inputs))):
        input_bits = "bipolar" if kept and kept.bipolar else "binary"
    given: Sequence[Value] = [Sum((signal,), (1,)) for signal in signals]
    if input_bits:
        limits.require(len(signals), limits.BUS_WIDTH, "bits in a bus", at)
        low = -1 if input_bits == "bipolar" else 0
        given = [StepFunction(Comparison(Sum((s,), (1,)), None, 0), low, low, 1) for s in signals]
    columns = graph.columns or bit_names("x", len(signals))
    inputs = [Port(name, (s,), not input_bits) for name, s in zip(columns, signals, strict=True)]
    if input_bits and not graph.columns:
        inputs = [Port("x", tuple(signals))]

    net = Translation(len(signals), not input_bits, graph.dtype, at)
    results = _run(graph, net, given)
    if not results:
        raise FormatError("the output is empty.", at)
    limits.require(len(results), limits.BUS_WIDTH, "bits in a bus", at)
    encoding = _encoding(net, results[0], inputs)
    notes = [] if encoding else list(graph.notes)  # A classifier's other output is its scores.
    names = bits_of(kept.outputs) if kept else bit_names("y", len(results))
    if len(names) != len(results):
        raise FormatError("the metadata names other outputs than the model has.", at)
    bits, signed = _outputs(net, results, names, notes)
    outputs: Sequence[Port] = [Port(claim_name("y", set(bits_of(inputs))), tuple(bits))]
    if kept:
        inputs = list(metadata.connected(kept.inputs, iter(signals), real=not input_bits))
        outputs = metadata.connected(kept.outputs, iter(bits))
        signed, encoding = kept.bipolar, kept.encoding
    bipolar = input_bits == "bipolar" if input_bits else signed
    circuit = Circuit(
        files.from_system(Path(path).stem), tuple(inputs), tuple(outputs),
        net.units(bipolar, set(bits_of(inputs)), kept.units if kept else {}), bipolar,
        location=at, encoding=encoding,
    )  # fmt: skip
    if net.close and not graph.ours:
        message = (
            f"sums are taken exactly. A runtime rounds them to {net.floats.name}, "
            "so it may break an exact tie, or a near one, the other way."
        )
        notes.append(Note("assumed", message, at))
    notes += [
        Note("assumed", f"{sign} is read as +1 where its sum is exactly 0. ONNX gives 0 there.", at)
        for sign in net.unchecked
    ]
    return Specification(circuit, notes=tuple(notes))


def _run(graph: Graph, net: Translation, given: Sequence[Value]) -> list[Value]:
    tensors = {**graph.constants, graph.input: tensor(given, graph.shape)}
    last_reader = {name: node for node in graph.nodes for name in node.proto.input}
    for node in graph.nodes:
        with blaming(node, node.at):
            operands = [tensors[name] if name else None for name in node.proto.input]
            result = OPERATORS[node.proto.op_type](net, node, *operands)
        results = result if isinstance(result, list) else [result]
        tensors.update(zip(node.proto.output, results, strict=False))
        for name in node.proto.input:
            if last_reader[name] is node and name != graph.output:
                tensors.pop(name, None)
    return list(tensors[graph.output].flat)


def _encoding(net: Translation, result: Value, inputs: Sequence[Port]) -> dict[str, Any] | None:
    """The names of a classifier's classes, as a trained circuit keeps them."""
    if not (curve := net.curve_in(result)) or not curve.labels:
        return None
    names = bits_of(inputs)
    target = claim_name("y", set(names))
    return {
        "columns": [*names, target],
        "inputs": [{"name": name} for name in names],
        "targets": [{"name": target, "labels": list(curve.labels)}],
    }


def _outputs(
    net: Translation, values: Sequence[Value], names: Sequence[str], notes: list[Note]
) -> tuple[list[int], bool]:
    """The output bits, and whether the model gives them as signs."""
    steps = [value for value in values if isinstance(value, StepFunction)]
    if steps and all(isinstance(value, StepFunction) or not value.sources for value in values):
        levels = {step.levels for step in steps}
        steps = [v if isinstance(v, StepFunction) else _constant(net, v, levels) for v in values]
        return list(map(net.signal, steps, names)), any(low < 0 for low, _ in levels)
    scores, last = list(map(net.sum, values)), False
    curve = net.curve_in(scores[0])
    if curve and curve.node.proto.op_type == "ArgMax" and scores[0].plain and not scores[1:]:
        scores, last = list(curve.sums), bool(curve.node.attributes.get("select_last_index"))
        if len(curve.labels) == 2:  # As in a trained circuit, two labels are one bit.
            first, second = _ranked(net, scores, notes)
            return [_above(net, difference(second, first), last)], False
    elif not scores[1:]:
        centre = curve.centre or 0 if curve and scores[0].plain else 0
        return [_above(net, scores[0].affine(1, -centre), False)], False
    order = slice(None, None, -1 if last else 1)
    names = bit_names("y", len(scores))
    return net.one_hot(_ranked(net, scores, notes)[order], names[order])[order], False


def _above(net: Translation, total: Sum, on_tie: bool) -> int:
    return net.signal(StepFunction(Comparison(total, None, 0), 0, int(on_tie), 1), "y")


def _constant(net: Translation, total: Sum, levels: set[tuple[Number, Number]]) -> StepFunction:
    """A constant among the signs of an output, such as their padding."""
    value = total.rational().offset
    sides = {value == high for low, high in levels if value in (low, high)}
    if len(sides) != 1:
        raise FormatError(
            f"the output has the constant {float(value):g} among its signs, a third value.", net.at
        )
    return StepFunction(Comparison(Sum(offset=int(sides.pop())), None, 0), 0, 0, 1)


def _ranked(net: Translation, scores: list[Sum], notes: list[Note]) -> list[Sum]:
    """The scores from before any softmax or sigmoid, which keeps their order."""
    while all(score.plain for score in scores):
        curves = [curve for score in scores if (curve := net.curve_in(score))]
        nodes = {curve.node for curve in curves}
        if len(curves) < len(scores) or len(nodes) > 1 or nodes.pop().proto.op_type not in _RANKING:
            break
        if curves[0].centre is not None:
            message = (
                f"scores are ranked exactly. In {net.floats.name}, {curves[0].node} "
                "saturates, so a runtime may see a tie between large ones and take the first."
            )
            notes.append(Note("assumed", message, net.at))
        scores = [curve.sums[0] for curve in curves]
    return scores
