"""Models as versioned JSON in which every number is exact. docs/models.md has the fields."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import numpy as np

from perceptron_net import files
from perceptron_net.circuit.model import Tie
from perceptron_net.datasets.schema import FeatureKind
from perceptron_net.datasets.storage import (
    damaged,
    read_field,
    read_list,
    read_schema,
    schema_fields,
)
from perceptron_net.errors import FormatError, Location, PerceptronNetError, quoted
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import MODELS, YAML
from perceptron_net.numeric.exact import Number, parse_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.training.models.decision_functions import DecisionFunction, KernelSum, Linear
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.models.model import GateModel
from perceptron_net.training.options import Options

FORMAT, VERSION = "perceptron-net model", 2

_LARGEST_NUMBER = 10**160
_START = 100  # The format's name stands within this many bytes.


def save_model(model: GateModel, path: PathLike) -> None:
    document: dict[str, object] = {"format": FORMAT, "version": 1}
    if model.on_tie != "high":  # A reader of version 1 would pass over the key, and answer wrongly.
        document |= {"version": 2, "on_tie": model.on_tie}
    document |= schema_fields(model.schema)
    document |= {"kinds": model.kinds, "products": model.schema.products}
    gates: list[dict[str, object]] = []
    for name, decider in zip(model.schema.gate_names, model.deciders, strict=True):
        gates.append({"name": name, "bias": decider.bias})
        if isinstance(decider, Linear):
            gates[-1]["weights"] = decider.weights
        else:
            document["kernel"] = {"name": decider.kernel.name, **decider.kernel.parameters}
            support = [list(map(to_number, row)) for row in decider.support]
            gates[-1] |= {"coefficients": decider.coefficients, "support": support}
    files.write(path, to_json(document | {"gates": gates}) + "\n")


def is_model(path: PathLike) -> bool:
    """A model may have any suffix, so it is also known by how it starts."""
    if path == "-" or Path(path).suffix.lower() in MODELS:
        return True
    start = files.read_bytes(path)[:_START] if Path(path).is_file() else b""
    return FORMAT.encode() in start.replace(b"\0", b"")


def read_model(path: PathLike) -> GateModel:
    text, at = files.read_text(path), Location(files.display_name(path))
    try:
        if Path(at.path).suffix.lower() in YAML and FORMAT not in text[:_START]:
            raise FormatError("this is a circuit, not a model. `load` opens it, as `predict` does.")
        document = _parse(text)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise FormatError("this is not a model. `pnet train --model FILE` writes one.")
        if (version := read_field(document, "version", int)) not in range(1, VERSION + 1):
            raise FormatError(
                f"the model is of version {quoted(version)}, and this program reads versions "
                f"1 to {VERSION}. Upgrade perceptron-net."
            )
        if version > 1 and "on_tie" not in document:
            raise FormatError(f"a model of version {quoted(version)} must have the key 'on_tie'.")
        return _model(document)
    except PerceptronNetError as error:
        line = error.location.line if error.location else None
        raise type(error)(error.message, Location(at.path, line)) from None


def _parse(text: str) -> Any:
    try:
        return json.loads(
            text, parse_int=parse_number, parse_float=parse_number, parse_constant=str
        )
    except json.JSONDecodeError as error:
        raise FormatError(
            f"this is not a model, or it is damaged: {error.msg.lower()}.",
            Location("", error.lineno),
        ) from None
    except RecursionError:
        raise FormatError("this is not a model: it is nested too deeply.") from None


def _numbers(values: object, key: str, count: int) -> tuple[Number, ...]:
    if not isinstance(values, list) or len(values) != count:
        raise damaged(key)
    try:
        numbers = tuple(map(to_number, values))
    except PerceptronNetError:
        raise damaged(key) from None
    if not all(-_LARGEST_NUMBER <= number <= _LARGEST_NUMBER for number in numbers):
        raise damaged(key)
    return numbers


def _model(document: dict[str, Any]) -> GateModel:
    schema = read_schema(document)
    kinds, gates = read_list(document, "kinds", str), read_list(document, "gates", dict)
    known = set(kinds) <= set(get_args(FeatureKind)) and not {"binary", "bipolar"} <= set(kinds)
    if not known or len(kinds) != len(schema.input_features):
        raise damaged("kinds")
    if len(gates) != len(schema.gate_names):
        raise damaged("gates")
    kernel = _kernel(document) if "kernel" in document else None
    width = len(schema.features)

    def decider(gate: dict[str, Any]) -> DecisionFunction:
        (bias,) = _numbers([gate.get("bias")], "bias", 1)
        if kernel is None:
            return Linear(_numbers(gate.get("weights"), "weights", width), bias)
        rows = [_numbers(row, "support", width) for row in read_field(gate, "support", list)]
        coefficients = _numbers(gate.get("coefficients"), "coefficients", len(rows))
        signals = None if "real" in kinds else kinds[0]
        allowed = {1, -1 if signals == "bipolar" else 0}
        if schema.products or (signals and not all(allowed.issuperset(row) for row in rows)):
            raise damaged("support")
        support = np.array(rows, object).reshape(len(rows), width)
        return KernelSum(kernel, support, coefficients, bias, signals)

    if (on_tie := document.get("on_tie", "high")) not in get_args(Tie):
        raise damaged("on_tie")
    return GateModel(schema, tuple(map(decider, gates)), kinds, on_tie)


def _kernel(document: dict[str, Any]) -> Kernel:
    fields = read_field(document, "kernel", dict)
    parameters = {key: fields.get(key) for key in ("degree", "gamma", "coef0")}
    with suppress(PerceptronNetError):
        if kernel := Options.of(parameters | {"kernel": read_field(fields, "name", str)}).kernel:
            return kernel
    raise damaged("kernel")
