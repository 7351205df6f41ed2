"""One node of a model: its errors, and running it on constants. `Nodes` makes new ones."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from perceptron_net.errors import FormatError, Location, PerceptronNetError, listed, quoted
from perceptron_net.numeric.signs import Array

Shape = tuple[int, ...]
OPSET = 13  # Of the nodes that we make. Old enough for any runtime since 2021.


@dataclass(frozen=True, eq=False)
class Node:
    """One use of an operator. `shape` and `dtype` are those of its first output."""

    proto: onnx.NodeProto
    opset: int
    at: Location
    attributes: Mapping[str, Any]
    shape: Shape = ()
    dtype: np.dtype[Any] = field(default=np.dtype(np.float32))

    def __str__(self) -> str:
        operator = quoted(self.proto.op_type).strip("'")
        if self.proto.name:
            return f"node {quoted(self.proto.name)} ({operator})"
        return f"the {operator} node that gives {listed(self.proto.output)}"

    def error(self, reason: str) -> FormatError:
        return FormatError(f"{self} {reason}", self.at)

    def run(self, operands: list[Array | None]) -> list[Array]:
        """The outputs, by ONNX's own implementation where that follows its specification."""
        operator = self.proto.op_type
        if operator in ("Flatten", "Reshape", "Squeeze", "Unsqueeze"):
            return [np.asarray(operands[0]).reshape(self.shape)]
        if operator in ("Slice", "Pad"):
            own: Any = _slice if operator == "Slice" else _pad
            return [own(*operands, **self.attributes)]
        proto = onnx.NodeProto()
        proto.CopyFrom(self.proto)
        names = ["" if value is None else f"in{n}" for n, value in enumerate(operands)]
        proto.ClearField("domain")
        proto.input[:] = names
        given = {name: value for name, value in zip(names, operands, strict=True) if name}
        with np.errstate(all="ignore"):
            # Given a bare node, the evaluator would assume the latest version of its operator.
            outputs = list(map(helper.make_empty_tensor_value_info, proto.output))
            graph = helper.make_graph([proto], "node", [], outputs)
            results = ReferenceEvaluator(graph, opsets={"": self.opset}).run(None, given)
        return [np.asarray(result) for result in results]


def _slice(data: Array, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Array:
    cuts = [slice(None)] * data.ndim
    for n, axis in enumerate(range(len(starts)) if axes is None else axes):
        # Python would give nothing for a backward slice that starts before the first element.
        start = max(int(starts[n]), -data.shape[axis])
        cuts[axis] = slice(start, int(ends[n]), 1 if steps is None else int(steps[n]))
    return data[tuple(cuts)]


def _pad(data: Array, pads: Any, value: Any = None, axes: Any = None, mode: Any = None) -> Array:
    widths = np.zeros((data.ndim, 2), int)
    widths[slice(None) if axes is None else axes] = np.reshape(pads, (2, -1)).T
    cuts = np.maximum(-widths, 0)  # A negative width crops.
    kept = data[tuple(slice(a, size - b) for (a, b), size in zip(cuts, data.shape, strict=True))]
    if mode in (None, b"constant"):
        return np.pad(kept, widths + cuts, constant_values=0 if value is None else value)
    return np.asarray(np.pad(kept, widths + cuts, mode.decode()))


class Nodes:
    """New nodes and their constants, each with a numbered name."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *operands: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name = f"{self.prefix}{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def cast(self, name: str, dtype: type) -> str:
        return self.add("Cast", name, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def _constant(self, value: Array) -> str:
        name = f"{self.prefix}constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


@contextmanager
def blaming(culprit: object, at: Location) -> Iterator[None]:
    """The onnx library has no one error type for a malformed node or tensor."""
    try:
        yield
    except (PerceptronNetError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise FormatError(f"{culprit} is not valid ONNX: {reason}.", at) from None
