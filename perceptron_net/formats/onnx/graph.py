"""A model's graph for one row: checked, with its constants folded and every shape known.

Nothing is expanded here, so a model that is too large is refused at little cost.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from perceptron_net import files, limits
from perceptron_net.errors import FormatError, Location, listed, quoted
from perceptron_net.formats.onnx.decimal_sums import DECIMAL_SUMS, OWN_DOMAIN
from perceptron_net.formats.onnx.external_data import ExternalData
from perceptron_net.formats.onnx.lowering import LOWERED, ML_DOMAIN, lowered
from perceptron_net.formats.onnx.node import OPSET, Node, Shape, blaming
from perceptron_net.notes import Note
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
PRODUCER = "perceptron-net"
# QONNX's and FINN's operators have no schema to check their attributes against.
_CUSTOM = {
    "BipolarQuant": (),
    **dict.fromkeys(("Quant", "IntQuant"), ("signed", "narrow", "rounding_mode")),
    "MultiThreshold": ("out_dtype", "out_scale", "out_bias", "data_layout"),
}
_DECIDING = (*_CUSTOM, "Sign", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
_WEIGHING = ("Conv", "Gemm", "MatMul", DECIMAL_SUMS)
_ELEMENTWISE = frozenset((
    "Add", "Div", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Mul", "Sub", "Where",
))  # fmt: skip
ROUNDING = {"ROUND": np.rint, "HALF_EVEN": np.rint, "CEIL": np.ceil, "FLOOR": np.floor}
# These have no rule for their shape in some versions, so they borrow one.
_SHAPED_AS = {"GreaterOrEqual": "Greater", "LessOrEqual": "Less", DECIMAL_SUMS: "Gemm"}
_OLDEST_OPSET = 7  # Before it, attributes ruled broadcasting and training. Runtimes refuse those.
_SHAPE_VALUES = 64  # A longer constant is not a shape or a list of axes.


@dataclass(frozen=True)
class Graph:
    """`nodes` lead from the input to the output, in order. Their other operands are constants.

    `columns` names the input's values, if the model took each as an input of its own.
    """

    input: str
    shape: Shape
    dtype: np.dtype[Any]
    nodes: list[Node]
    constants: Mapping[str, Array]
    output: str
    notes: list[Note]
    metadata: Mapping[str, str]
    ours: bool
    columns: list[str]


def read_graph(data: bytes, path: str, operators: Container[str]) -> Graph:
    """`operators` are those that may act on what depends on the input."""
    at = Location(files.display_name(path))
    model = _parse(data, at)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in stored]
    columns, nodes = [], []
    types = {each.type.SerializeToString() for each in inputs}
    if (
        inputs[1:]
        and len(types) == 1
        and [a.dim_value for a in inputs[0].type.tensor_type.shape.dim][1:] == [1]
    ):
        columns = [each.name for each in inputs]
        inputs = [helper.make_value_info(", ".join(columns), inputs[0].type)]
        inputs[0].type.tensor_type.shape.dim[1].dim_value = len(columns)
        nodes = [Node(helper.make_node("Split", [inputs[0].name], columns, axis=1), OPSET, at, {})]
    if len(inputs) != 1:
        found = listed(each.name for each in inputs) or "none"
        raise FormatError(
            f"the model must have one input, or one column each of one type, but it has {found}.",
            at,
        )
    output, *others = [each.name for each in model.graph.output]
    only = Note("skipped", f"only the first output, {quoted(output)}, is read.", at)
    notes = [only] if others else []
    versions = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    for node in _needed(
        (Node(p, max(versions or [OPSET]), at, {}) for p in model.graph.node), output
    ):
        if node.proto.domain != ML_DOMAIN or node.proto.op_type not in LOWERED:
            nodes.append(node)
            continue
        with blaming(node, at):
            _require_known(node, onnx.defs.get_schema(node.proto.op_type, ML_DOMAIN).attributes)
            standard = lowered(node)
        stored.update({tensor.name: tensor for tensor in standard.constants})
        nodes += [Node(proto, OPSET, at, {}) for proto in standard.nodes]
    folding = _Folding(stored, inputs[0], path, at)
    for node in _needed(nodes, output):
        folding.add(node, operators)
    what = "wires, with those that find the largest score"
    limits.require(folding.wires + folding.ranking_wires, limits.WIRES, what, at)
    if output in folding.constants or output not in folding.tensors:
        raise FormatError(f"the output {quoted(output)} does not depend on the input.", at)
    shape, dtype = folding.tensors[inputs[0].name]
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    return Graph(
        inputs[0].name, shape, dtype, folding.nodes, folding.constants, output, notes,
        metadata, model.producer_name == PRODUCER, columns,
    )  # fmt: skip


def _parse(data: bytes, at: Location) -> onnx.ModelProto:
    if data.startswith(b"version https://git-lfs"):
        raise FormatError("this is a Git LFS pointer, not the model. Run `git lfs pull`.", at)
    try:
        model = onnx.load_model_from_string(data)
    except (DecodeError, UnicodeDecodeError):
        model = onnx.ModelProto()
    # The operator sets come after the graph, so a file that is cut between fields lacks them.
    domains = {each.domain for each in model.opset_import}
    if not model.graph.output or domains.isdisjoint(("", "ai.onnx", ML_DOMAIN)):
        raise FormatError("this is not a whole ONNX model. Is it truncated, or another format?", at)
    return model


def _needed(nodes: Iterable[Node], output: str) -> list[Node]:
    wanted, kept = {output}, []
    for node in reversed(list(nodes)):
        if not wanted.isdisjoint(node.proto.output):
            several = node.proto.op_type in ("Dropout", "MaxPool")
            if several and not wanted.isdisjoint(node.proto.output[1:]):
                raise node.error("has several outputs, and only its first is read.")
            wanted.update(filter(None, node.proto.input))
            kept.append(node)
    return kept[::-1]


def _require_known(node: Node, known: Container[str]) -> None:
    if unknown := [each.name for each in node.proto.attribute if each.name not in known]:
        raise node.error(f"has an attribute that is not read: {listed(unknown)}.")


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
        self.ranking_wires = 0  # To compare each pair of the latest sums, should they be scores.
        self.digits = 1  # The bits that stand for each of the latest values.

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
            operator in (QUANTISERS if folded else _CUSTOM)
            or (standard and operator in (_FOLDED if folded else operators))
            or (proto.domain, operator, folded) == (OWN_DOMAIN, DECIMAL_SUMS, False)
        ):
            raise node.error(
                "is an operation on constants that is not read. Fold it when exporting."
                if folded
                else "is not among the operators that are read, which compare sums with thresholds."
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
            shape, dtype = results[proto.output[0]]
            node = replace(node, shape=shape, dtype=dtype)
            if folded:
                self._fold(node)
                return
            self.tensors.update(results)
            self.nodes.append(node)
            wires = self._wires(node) * self.digits
            if operator in _WEIGHING:
                self.sums += prod(shape)
                # Two ±1 rows agree on about half of their wires, which cancel.
                self.ranking_wires = (prod(shape) - 1) * wires // 4
            elif operator in _DECIDING:
                self.ranking_wires, self.digits = 0, self._digits(node)
                self.sums += prod(shape) * (self.digits - 1)
            elif operator != "ArgMax" and prod(shape) < prod(self.tensors[varying[0]][0]):
                self.ranking_wires = 0  # A pool or a slice leaves fewer scores.
            self.wires += wires
        limits.require(prod(shape), limits.UNITS, f"values from {node}", self.at)
        limits.require(self.sums, limits.UNITS, f"units by {node}", self.at)
        limits.require(self.wires, limits.WIRES, f"wires by {node}", self.at)

    def _digits(self, node: Node) -> int:
        last = self.constants.get(node.proto.input[-1], np.ones(1))
        if node.proto.op_type == "MultiThreshold":
            return int(last.shape[-1])
        return int(last.max()) if node.proto.op_type in ("Quant", "IntQuant") else 1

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
            array = numpy_helper.to_array(tensor)
            return array.astype(str) if array.dtype == object else array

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
        if proto.op_type in _CUSTOM:
            _require_known(node, _CUSTOM[proto.op_type])
            shapes = [shape for shape, _ in given.values()]
            shapes = shapes if proto.op_type in QUANTISERS else shapes[:1]
            return {proto.output[0]: (np.broadcast_shapes(*shapes), given[proto.input[0]][1])}
        if proto.op_type == DECIMAL_SUMS:
            _require_known(node, ())
            del proto.input[3:]
        if node.opset < _OLDEST_OPSET:
            raise node.error(
                f"is of operator set {node.opset}, and the oldest that is read is {_OLDEST_OPSET}."
            )
        if proto.op_type == "Slice" and len(proto.input) == 1:  # Its old rule skips negative ends.
            (cut,) = node.run([self._stand_in(proto.input[0])])
            return {proto.output[0]: (cut.shape, cut.dtype)}
        for attribute in proto.attribute if proto.op_type == "Squeeze" else ():
            attribute.ints.sort()  # Its old rule takes the axes to be in order.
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
        schema = onnx.defs.get_schema(proto.op_type, opset)
        opsets = [helper.make_opsetid("", opset)]
        _require_known(node, schema.attributes)
        inferred = onnx.shape_inference.infer_node_outputs(
            schema, proto, types, known, None, opsets
        )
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


def rounding_mode(node: Node) -> str:
    mode: str = node.attributes.get("rounding_mode", b"ROUND").decode().upper()
    if mode not in ROUNDING:
        raise node.error(f"rounds by {quoted(mode)}, but only {listed(ROUNDING)} are read.")
    return mode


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
        half = 2 ** (bits - 1)
        ends = (narrow - half, half - 1) if signed else (0, 2 * half - 1 - narrow)
        levels = ROUNDING[rounding_mode(node)](np.clip(levels, *ends))
    return np.asarray((levels - zero) * scale, value.dtype)
