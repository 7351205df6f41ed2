"""Reading an ONNX model as a circuit, by running it on symbols in place of numbers."""

from collections.abc import Sequence
from math import prod
from pathlib import Path

from perceptron_net import files, limits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, bit_names
from perceptron_net.errors import FormatError, Location
from perceptron_net.formats.onnx.graph import Graph, read_graph
from perceptron_net.formats.onnx.network import Comparison, Network, Step, Value
from perceptron_net.formats.onnx.node import blaming
from perceptron_net.formats.onnx.operators import OPERATORS
from perceptron_net.formats.onnx.sums import Sum
from perceptron_net.formats.onnx.tensors import tensor
from perceptron_net.formats.specification import Specification

_RANKING = ("Softmax", "LogSoftmax", "Sigmoid", "Tanh")


def read(data: bytes, path: str, input_bits: Signals | None = None) -> Specification:
    at = Location(files.display_name(path))
    graph = read_graph(data, path, OPERATORS)
    input_bits = input_bits or ("binary" if graph.boolean else None)
    signals = range(FIRST_INPUT, FIRST_INPUT + prod(graph.shape))
    given: Sequence[Value] = [Sum((signal,), (1,)) for signal in signals]
    if input_bits:
        limits.require(len(signals), limits.BUS_WIDTH, "bits in a bus", at)
        low = -1 if input_bits == "bipolar" else 0
        given = [Step(Comparison(Sum((s,), (1,)), None, 0), low, low, 1) for s in signals]
        inputs = [Port("x", tuple(signals))]
    else:
        names = bit_names("x", len(signals))
        inputs = [Port(name, (s,), real=True) for name, s in zip(names, signals, strict=True)]

    net = Network(len(signals), not input_bits, at)
    results = _run(graph, net, given)
    if not results:
        raise FormatError("the output is empty.", at)
    limits.require(len(results), limits.BUS_WIDTH, "bits in a bus", at)
    outputs, signed = _outputs(net, results)
    bipolar = input_bits == "bipolar" if input_bits else signed
    circuit = Circuit(
        files.from_system(Path(path).stem), tuple(inputs), (Port("y", tuple(outputs)),),
        net.units(bipolar), bipolar, location=at,
    )  # fmt: skip
    notes = [
        f"{at}: {sign} is read as +1 where its sum is exactly 0. ONNX gives 0 there."
        for sign in net.unchecked
    ]
    return Specification(circuit, notes=(*graph.notes, *notes))


def _run(graph: Graph, net: Network, given: Sequence[Value]) -> list[Value]:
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


def _outputs(net: Network, values: Sequence[Value]) -> tuple[list[int], bool]:
    """The output bits, and whether the model gives them as signs."""
    if all(isinstance(value, Step) for value in values):
        steps = [value for value in values if isinstance(value, Step)]
        bits = list(map(net.signal, steps, bit_names("y", len(steps))))
        return bits, any(step.levels[0] < 0 for step in steps)
    scores, last = list(map(net.sum, values)), False
    curve = net.curve_in(scores[0])
    if curve and curve.node.proto.op_type == "ArgMax" and _is_plain(scores[0]) and not scores[1:]:
        scores, last = list(curve.sums), bool(curve.node.attributes.get("select_last_index"))
    elif not scores[1:]:
        centre = curve.centre or 0 if curve and _is_plain(scores[0]) else 0
        return [
            net.signal(Step(Comparison(scores[0].affine(1, -centre), None, 0), 0, 0, 1), "y")
        ], False
    order = slice(None, None, -1 if last else 1)
    names = bit_names("y", len(scores))
    return net.one_hot(_ranked(net, scores)[order], names[order])[order], False


def _is_plain(score: Sum) -> bool:
    return score == Sum(score.sources, (1,))


def _ranked(net: Network, scores: list[Sum]) -> list[Sum]:
    """The scores from before any softmax or sigmoid, which keeps their order."""
    while all(map(_is_plain, scores)):
        curves = [curve for score in scores if (curve := net.curve_in(score))]
        nodes = {curve.node for curve in curves}
        if len(curves) < len(scores) or len(nodes) > 1 or nodes.pop().proto.op_type not in _RANKING:
            break
        scores = [curve.sums[0] for curve in curves]
    return scores
