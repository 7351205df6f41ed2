"""A model's graph for one row: checked, with its constants folded and every shape known.

Nothing is expanded here, so a model that is too large is refused at little cost.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from perceptron_net import files, limits
from perceptron_net.errors import FormatError, Location, listed, quoted
from perceptron_net.formats.onnx.external_data import ExternalData
from perceptron_net.formats.onnx.node import Node, Shape, blaming
from perceptron_net.numeric.signs import Array

RESHAPING = frozenset((
    "Concat", "DepthToSpace", "Expand", "Flatten", "Gather", "Identity", "Pad", "Reshape", "Slice",
    "SpaceToDepth", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze",
))  # fmt: skip
_FOLDED = RESHAPING | {
    "Abs", "Add", "And", "Cast", "CastLike", "Ceil", "Clip", "Constant", "ConstantOfShape",
    "DequantizeLinear", "Div", "Equal", "Exp", "Floor", "Greater", "GreaterOrEqual", "Less",
    "LessOrEqual", "Log", "Max", "Min", "Mod", "Mul", "Neg", "Not", "Or", "Pow", "QuantizeLinear",
    "Range", "Reciprocal", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum",
    "Relu", "Round", "Shape", "Sigmoid", "Sign", "Size", "Sqrt", "Sub", "Tanh", "Where",
}  # fmt: skip
QUANTISERS = ("BipolarQuant", "Quant", "IntQuant")
OWN_DOMAIN, DECIMAL_SUMS = "perceptron_net", "DecimalSums"
_WEIGHING = ("Conv", "Gemm", "MatMul", DECIMAL_SUMS)
_ELEMENTWISE = frozenset((
    "Add", "Div", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Mul", "Sub", "Where",
))  # fmt: skip
_ROUNDING = {"ROUND": np.rint, "HALF_EVEN": np.rint, "CEIL": np.ceil, "FLOOR": np.floor}
# These have no rule for their shape in some versions, so they borrow one.
_SHAPED_AS = {"GreaterOrEqual": "Greater", "LessOrEqual": "Less", DECIMAL_SUMS: "Gemm"}
_SHAPE_VALUES = 64  # A longer constant is not a shape or a list of axes.


@dataclass(frozen=True)
class Graph:
    """`nodes` lead from the input to the output, in order. Their other operands are constants."""

    input: str
    shape: Shape
    boolean: bool
    nodes: list[Node]
    constants: Mapping[str, Array]
    output: str
    notes: list[str]


def read_graph(data: bytes, path: str, operators: Container[str]) -> Graph:
    """`operators` are those that may act on what depends on the input."""
    at = Location(files.display_name(path))
    model = _parse(data, at)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in stored]
    if len(inputs) != 1:
        found = listed(each.name for each in inputs) or "none"
        raise FormatError(f"the model must have one input, but it has {found}.", at)
    output, *others = [each.name for each in model.graph.output]
    notes = [f"{at}: only the first output, {quoted(output)}, is read."] if others else []
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    folding = _Folding(stored, inputs[0], path, at)
    for proto in _needed(model.graph, output):
        folding.add(Node(proto, opset, at, {}), operators)
    if output in folding.constants or output not in folding.tensors:
        raise FormatError(f"the output {quoted(output)} does not depend on the input.", at)
    shape, dtype = folding.tensors[inputs[0].name]
    boolean = dtype.kind == "b"
    return Graph(inputs[0].name, shape, boolean, folding.nodes, folding.constants, output, notes)


def _parse(data: bytes, at: Location) -> onnx.ModelProto:
    if data.startswith(b"version https://git-lfs"):
        raise FormatError("this is a Git LFS pointer, not the model. Run `git lfs pull`.", at)
    try:
        model = onnx.load_model_from_string(data)
    except (DecodeError, UnicodeDecodeError):
        model = onnx.ModelProto()
    # The operator sets come after the graph, so a file that is cut between fields lacks them.
    if not model.graph.output or not {"", "ai.onnx"} & {e.domain for e in model.opset_import}:
        raise FormatError("this is not a whole ONNX model. Is it truncated, or another format?", at)
    return model


def _needed(graph: onnx.GraphProto, output: str) -> list[onnx.NodeProto]:
    wanted, nodes = {output}, []
    for proto in reversed(graph.node):
        if not wanted.isdisjoint(proto.output):
            wanted.update(filter(None, proto.input))
            nodes.append(proto)
    return nodes[::-1]


class _Folding:
    """Takes nodes in order. It runs those on constants, and measures and keeps the others."""

    def __init__(
        self,
        stored: Mapping[str, onnx.TensorProto],
        source: onnx.ValueInfoProto,
        path: str,
        at: Location,
    ) -> None:
        self.stored, self.external, self.at = stored, ExternalData(path, at), at
        self.constants: dict[str, Array] = {}
        self.nodes: list[Node] = []
        self.values = self.sums = self.wires = 0

        tensor = source.type.tensor_type
        sizes = [max(axis.dim_value, 0) for axis in tensor.shape.dim]
        self.rows = sizes[0] if sizes[1:] else 0  # An export may fix the size of a batch.
        shape = (1, *sizes[1:]) if sizes[1:] else tuple(size or 1 for size in sizes)
        if not tensor.HasField("shape") or not all(shape):
            raise FormatError(
                f"input {quoted(source.name)} has no fixed shape. "
                "Export it with a size for every axis but the first, which counts the rows.",
                at,
            )
        limits.require(prod(shape), limits.PORT_BITS, "inputs", at)
        with blaming(f"input {quoted(source.name)}", at):
            self.tensors = {source.name: (shape, helper.tensor_dtype_to_np_dtype(tensor.elem_type))}

    def add(self, node: Node, operators: Container[str]) -> None:
        proto, operator = node.proto, node.proto.op_type
        for name in filter(None, proto.input):
            if name not in self.tensors:
                if name not in self.stored:
                    raise node.error(f"reads {quoted(name)}, which no earlier node gives.")
                self._keep(name, self._array(self.stored[name]))
        if again := [name for name in proto.output if name in self.tensors]:
            raise node.error(f"gives {listed(again)}, which already has a value.")
        varying = [name for name in proto.input if name and name not in self.constants]
        folded = operator in ("Shape", "Size") or not varying
        folded |= operator == "CastLike" and proto.input[0] in self.constants
        standard = proto.domain in ("", "ai.onnx")
        if not (
            operator in QUANTISERS
            or (standard and operator in (_FOLDED if folded else operators))
            or (proto.domain, operator, folded) == (OWN_DOMAIN, DECIMAL_SUMS, False)
        ):
            raise node.error(
                "is an operation on constants that is not read. Fold it when exporting."
                if folded
                else "cannot be part of a circuit, whose units only compare sums with thresholds."
            )
        if operator == "Constant" and len(proto.attribute) == 1 and proto.attribute[0].t.data_type:
            self._keep(proto.output[0], self._array(proto.attribute[0].t))
            return
        with blaming(node, self.at):
            attributes = {each.name: helper.get_attribute_value(each) for each in proto.attribute}
            node = replace(node, attributes=attributes)
            if self.rows > 1 and not folded:
                self._for_one_row(proto, len(self.tensors[varying[0]][0]))
            results = self._infer(node)
            self._spend(sum(prod(shape) for shape, _ in results.values()))
            if folded:
                self._fold(node)
                return
            self.tensors.update(results)
            shape, dtype = results[proto.output[0]]
            self.nodes.append(node := replace(node, shape=shape, dtype=dtype))
            self.wires += self._wires(node)
        limits.require(prod(shape), limits.UNITS, f"values from {node}", self.at)
        self.sums += prod(shape) if operator in _WEIGHING else 0
        limits.require(self.sums, limits.UNITS, f"units by {node}", self.at)
        limits.require(self.wires, limits.WIRES, f"wires by {node}", self.at)

    def _keep(self, name: str, value: Array) -> None:
        self.constants[name], self.tensors[name] = value, (value.shape, value.dtype)

    def _spend(self, values: int) -> None:
        self.values += values
        limits.require(self.values, limits.ONNX_VALUES, "values in the model's tensors", self.at)

    def _array(self, tensor: onnx.TensorProto) -> Array:
        with blaming(f"tensor {quoted(tensor.name)}", self.at):
            self._spend(abs(prod(tensor.dims)))
            if tensor.data_location == onnx.TensorProto.EXTERNAL:
                tensor.raw_data = self.external.read(tensor)
                tensor.ClearField("data_location")
            return numpy_helper.to_array(tensor)

    def _for_one_row(self, proto: onnx.NodeProto, rank: int) -> None:
        """Cut down the constants into which an export has baked the size of its batch."""
        for position, name in enumerate(proto.input):
            if (value := self.constants.get(name)) is None:
                continue
            if proto.op_type in ("Reshape", "Expand") and value[:1].tolist() == [self.rows]:
                value = np.array([1, *value[1:]])
            elif proto.op_type in _ELEMENTWISE and value.ndim == rank > 1:
                repeats = len(value) == self.rows and (value == value[0]).all()
                value = value[:1] if repeats else value
            proto.input[position] = f"{name} for {proto.output[0]}"
            self._keep(proto.input[position], value)

    def _infer(self, node: Node) -> dict[str, tuple[Shape, np.dtype[Any]]]:
        """The shape and the type of each output."""
        proto = onnx.NodeProto()
        proto.CopyFrom(node.proto)
        proto.ClearField("domain")
        given = {name: self.tensors[name] for name in proto.input if name}
        if proto.op_type in QUANTISERS:
            shapes = [shape for shape, _ in given.values()]
            return {proto.output[0]: (np.broadcast_shapes(*shapes), given[proto.input[0]][1])}
        proto.op_type = _SHAPED_AS.get(proto.op_type, proto.op_type)
        # Earlier versions count a last window that starts in the padding. Runtimes drop it.
        opset = max(node.opset, 22) if proto.op_type.endswith("Pool") else node.opset
        types = {
            name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(dtype), shape)
            for name, (shape, dtype) in given.items()
        }
        known = {
            name: numpy_helper.from_array(self.constants[name])
            for name in given.keys() & self.constants.keys()
            if self.constants[name].size <= _SHAPE_VALUES or proto.op_type == "Split"
        }
        inferred = onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(proto.op_type, opset), proto, types, known,
            opset_imports=[helper.make_opsetid("", opset)],
        )  # fmt: skip
        results = {}
        for name in proto.output if proto.op_type == "Split" else proto.output[:1]:
            tensor = inferred[name].tensor_type
            sizes = [a.dim_value if a.HasField("dim_value") else -1 for a in tensor.shape.dim]
            if not tensor.HasField("shape") or min(sizes, default=0) < 0:
                raise node.error("gives a tensor with no fixed shape.")
            results[name] = (tuple(sizes), helper.tensor_dtype_to_np_dtype(tensor.elem_type))
        return results

    def _fold(self, node: Node) -> None:
        operands = [self._stand_in(name) if name else None for name in node.proto.input]
        if node.proto.op_type in QUANTISERS:
            results = [_quantised(node, *map(np.asarray, operands))]
        else:
            results = node.run(operands)
        for name, value in zip(node.proto.output, results, strict=True):
            self._keep(name, value)

    def _stand_in(self, name: str) -> Array:
        """The constant, or else zeros of the right shape and type."""
        shape, dtype = self.tensors[name]
        return self.constants.get(name, np.broadcast_to(np.zeros((), dtype), shape))

    def _wires(self, node: Node) -> int:
        """About how many terms the node's sums have."""
        operator, names, size = node.proto.op_type, node.proto.input, prod(node.shape)
        if operator in ("MaxPool", "AveragePool"):
            return size * int(prod(node.attributes["kernel_shape"]))
        if operator not in _WEIGHING or not size:
            return 0
        on_left = names[0] in self.constants
        if (weights := self.constants.get(names[not on_left])) is None:
            return 0
        axis = 1 if operator == "Conv" else -2 if on_left and node.shape[1:] else -1
        units = node.shape[axis] if weights.ndim > 1 else 1
        self._spend(weights.size * (size // units - 1) // 4)  # A weight of 0 takes some time too.
        return int(np.count_nonzero(weights)) * size // units


def _quantised(node: Node, value: Array, scale: Array, *rest: Array) -> Array:
    """QONNX's quantisers on weights, which may have any number of bits."""
    if not rest:
        return np.asarray(np.where(value >= 0, scale, -scale))
    zero, bits = rest
    signed, narrow = node.attributes.get("signed", 1), node.attributes.get("narrow", 1)
    levels = value / scale + zero
    if signed and (bits == 1).all():
        levels = np.where(levels >= 0, 1, -1).astype(value.dtype)
    else:
        half, mode = 2 ** (bits - 1), node.attributes.get("rounding_mode", b"ROUND").decode()
        if mode.upper() not in _ROUNDING:
            raise node.error(f"rounds by {quoted(mode)}, but only {listed(_ROUNDING)} are read.")
        ends = (narrow - half, half - 1) if signed else (0, 2 * half - 1 - narrow)
        levels = _ROUNDING[mode.upper()](np.clip(levels, *ends))
    return np.asarray((levels - zero) * scale, value.dtype)
