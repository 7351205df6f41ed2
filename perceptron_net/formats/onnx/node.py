"""One node of a model: its errors, and running it on constants."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.reference import ReferenceEvaluator

from perceptron_net.errors import FormatError, Location, PerceptronNetError, listed, quoted
from perceptron_net.numeric.signs import Array

Shape = tuple[int, ...]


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
        """The outputs, by ONNX's own implementation of the operator."""
        proto = onnx.NodeProto()
        proto.CopyFrom(self.proto)
        names = ["" if value is None else f"in{n}" for n, value in enumerate(operands)]
        proto.ClearField("domain")
        proto.input[:] = names
        given = {name: value for name, value in zip(names, operands, strict=True) if name}
        with blaming(self, self.at), np.errstate(all="ignore"):
            # Given a bare node, the evaluator would assume the latest version of its operator.
            outputs = list(map(helper.make_empty_tensor_value_info, proto.output))
            graph = helper.make_graph([proto], "node", [], outputs)
            results = ReferenceEvaluator(graph, opsets={"": self.opset}).run(None, given)
        return [np.asarray(result) for result in results]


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
