"""The `ai.onnx.ml` operators that scikit-learn's linear classifiers use, as standard ones."""

from typing import Any

import numpy as np
from onnx import helper

from perceptron_net.formats.onnx.node import Node, Nodes

ML_DOMAIN = "ai.onnx.ml"
_TRANSFORMS = {"NONE": "Identity", "LOGISTIC": "Sigmoid", "SOFTMAX": "Softmax"}


def _floats(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def _scaler(graph: Nodes, x: str, *, offset: Any = 0, scale: Any = 1) -> list[str]:
    centred = graph.add("Sub", graph.cast(x, np.float32), _floats(offset))
    return [graph.add("Mul", centred, _floats(scale))]


def _binarizer(graph: Nodes, x: str, *, threshold: float = 0) -> list[str]:
    above = graph.add("Greater", graph.cast(x, np.float32), _floats(threshold))
    return [graph.cast(above, np.float32)]


def _extractor(graph: Nodes, x: str, positions: str) -> list[str]:
    return [graph.add("Gather", x, graph.add("Reshape", positions, np.array([-1])), axis=-1)]


def _classifier(graph: Nodes, x: str, **given: Any) -> list[str]:
    """The label and the scores. `multi_class` changes neither."""
    names = [name.decode() for name in given.get("classlabels_strings", ())]
    labels = np.array(names or given["classlabels_ints"])
    biases = _floats(given.get("intercepts", [0] * len(labels)))
    weights = _floats(given["coefficients"]).reshape(len(biases), -1)
    if len(biases) == 1:  # One score tells two classes apart.
        weights, biases = np.vstack([-weights, weights]), np.hstack([-biases, biases])
    rows = graph.add("Reshape", graph.cast(x, np.float32), np.array([-1, weights.shape[1]]))
    scores = graph.add("Gemm", rows, weights, biases, transB=1)
    transform = given.get("post_transform", b"NONE").decode()
    return [
        graph.add("Gather", labels, graph.add("ArgMax", scores, axis=1, keepdims=0)),
        graph.add(_TRANSFORMS.get(transform, transform), scores),
    ]


def _support_vectors(graph: Nodes, x: str, **given: Any) -> list[str]:
    """A linear kernel makes them one gate, whose sum is above 0 for the first class."""
    shares = np.array(given.pop("coefficients"))
    vectors = np.reshape(given["support_vectors"], (len(shares), -1))
    for key in given.keys() & {"classlabels_strings", "classlabels_ints"}:
        given[key] = given[key][::-1]
    return _classifier(graph, x, coefficients=shares @ vectors, intercepts=given["rho"], **given)


LOWERED: dict[str, Any] = {
    "ArrayFeatureExtractor": _extractor,
    "Binarizer": _binarizer,
    "LinearClassifier": _classifier,
    "Scaler": _scaler,
    "SVMClassifier": _support_vectors,
    "ZipMap": lambda graph, scores, **labels: [scores],
}


def lowered(node: Node) -> Nodes:
    """Standard nodes with the same inputs and outputs as this one."""
    proto = node.proto
    graph = Nodes(f"{proto.name or proto.output[0]}/")
    given = {each.name: helper.get_attribute_value(each) for each in proto.attribute}
    if given.get("kernel_type", b"LINEAR") != b"LINEAR" or len(given.get("rho", ())) > 1:
        raise node.error("is read only with a linear kernel and two classes, where it is one gate.")
    results = LOWERED[proto.op_type](graph, *proto.input, **given)
    for result, name in zip(results, proto.output, strict=True):
        graph.add("Identity", result)
        graph.nodes[-1].output[0] = name
    return graph
