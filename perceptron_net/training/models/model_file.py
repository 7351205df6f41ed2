"""Models as versioned JSON in which every number is exact. docs/training.md has the fields."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any, TypeVar, get_args

import numpy as np

from perceptron_net import files, limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.schema import Input, Kind, Label, Schema, Target, plain
from perceptron_net.errors import FormatError, Location, PerceptronNetError, quoted
from perceptron_net.files import PathLike
from perceptron_net.numeric.exact import Number, parse_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.training.models.decision_functions import Decider, KernelSum, Linear
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.models.model import Model
from perceptron_net.training.settings import Settings

FORMAT, VERSION = "perceptron-net model", 1

_LARGEST_NUMBER = 10**160

_Value = TypeVar("_Value")


def save_model(model: Model, path: PathLike) -> None:
    document: dict[str, object] = {"format": FORMAT, "version": VERSION}
    document |= _schema_fields(model.schema)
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


def load_model(path: PathLike) -> Model:
    """The model that `pnet train --model` or `Fit.save` wrote. Nothing in the file is run."""
    text, at = files.read_text(path), Location(files.display_name(path))
    try:
        document = _parse(text)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise FormatError("this is not a model. `pnet train --model FILE` writes one.")
        if (version := _field(document, "version", int)) != VERSION:
            raise FormatError(
                f"the model is of version {quoted(version)}, and this program reads version "
                f"{VERSION}. Upgrade perceptron-net."
            )
        return _model(document)
    except PerceptronNetError as error:
        line = error.location.line if error.location else None
        raise type(error)(error.message, Location(at.path, line)) from None


def encoding_of(schema: Schema, bipolar: bool) -> dict[str, object] | None:
    """A circuit's encoding, unless the circuit's own ports say it all."""
    outputs = tuple(Target(name, (-1 if bipolar else 0, 1)) for name in schema.gate_names)
    bare = _bare_schema(schema.input_features, outputs)
    fields = _schema_fields(schema)
    return None if fields == _schema_fields(bare) else fields


def schema_of(circuit: Circuit) -> Schema:
    """A circuit's encoding, if it still fits the ports; else the ports."""
    if circuit.encoding:
        try:
            schema = _schema(circuit.encoding)
        except PerceptronNetError as error:
            message = f"in `encoding`, {error.message}"
            raise FormatError(message, circuit.location) from None
        outputs = len(schema.gate_names) == len(circuit.output_names)
        if outputs and schema.input_features == circuit.input_names:
            return schema
    return bare_schema(circuit)


def bare_schema(circuit: Circuit) -> Schema:
    labels = (-1 if circuit.bipolar else 0, 1)
    return _bare_schema(circuit.input_names, tuple(Target(n, labels) for n in circuit.output_names))


def _bare_schema(inputs: tuple[str, ...], targets: tuple[Target, ...]) -> Schema:
    return Schema(tuple(map(Input, inputs)), targets, (*inputs, *(t.name for t in targets)))


def _schema_fields(schema: Schema) -> dict[str, object]:
    inputs, targets = (
        [{key: value for key, value in asdict(item).items() if value} for item in side]
        for side in (schema.inputs, schema.targets)
    )
    return {"columns": schema.columns, "inputs": inputs, "targets": targets}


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


def _damaged(key: str) -> FormatError:
    return FormatError(f"the model's `{key}` is missing or damaged. Train and save it again.")


def _field(owner: object, key: str, kind: type[_Value], default: _Value | None = None) -> _Value:
    value = owner.get(key, default) if isinstance(owner, Mapping) else None
    if not isinstance(value, kind) or value == "":
        raise _damaged(key)
    return value


def _items(owner: object, key: str, kind: Any, default: list[Any] | None = None) -> tuple[Any, ...]:
    items = _field(owner, key, list, default)
    if not all(isinstance(item, kind) for item in items):
        raise _damaged(key)
    return tuple(items)


def _numbers(values: object, key: str, count: int) -> tuple[Number, ...]:
    if not isinstance(values, list) or len(values) != count:
        raise _damaged(key)
    try:
        numbers = tuple(map(to_number, values))
    except PerceptronNetError:
        raise _damaged(key) from None
    if not all(-_LARGEST_NUMBER <= number <= _LARGEST_NUMBER for number in numbers):
        raise _damaged(key)
    return numbers


def _schema(document: object) -> Schema:
    inputs = tuple(
        Input(_field(item, "name", str), _items(item, "values", str, []))
        for item in _items(document, "inputs", dict)
    )
    targets = []
    for item in _items(document, "targets", dict):
        labels = [plain(x) if isinstance(x, Fraction) else x for x in _items(item, "labels", Label)]
        if len(set(labels)) < max(len(labels), 2):
            raise _damaged("labels")
        name, rest = _field(item, "name", str), _field(item, "rest", bool, False)
        targets.append(Target(name, tuple(labels), rest))
    if not inputs or any(len(set(item.values)) < len(item.values) for item in inputs):
        raise _damaged("inputs")
    if not targets:
        raise _damaged("targets")
    width = sum(len(item.features) for item in inputs)
    products = tuple(map(tuple, _items(document, "products", list, [])))
    for term in products:
        if not 2 <= len(term) <= limits.DEGREE or not all(
            type(f) is int and 0 <= f < width for f in term
        ):
            raise _damaged("products")
    return Schema(inputs, tuple(targets), _items(document, "columns", str), products)


def _model(document: dict[str, Any]) -> Model:
    schema = _schema(document)
    kinds, gates = _items(document, "kinds", str), _items(document, "gates", dict)
    known = set(kinds) <= set(get_args(Kind)) and not {"binary", "bipolar"} <= set(kinds)
    if not known or len(kinds) != len(schema.input_features):
        raise _damaged("kinds")
    if len(gates) != len(schema.gate_names):
        raise _damaged("gates")
    kernel = _kernel(document) if "kernel" in document else None
    width = len(schema.features)

    def decider(gate: dict[str, Any]) -> Decider:
        (bias,) = _numbers([gate.get("bias")], "bias", 1)
        if kernel is None:
            return Linear(_numbers(gate.get("weights"), "weights", width), bias)
        rows = [_numbers(row, "support", width) for row in _field(gate, "support", list)]
        coefficients = _numbers(gate.get("coefficients"), "coefficients", len(rows))
        signals = None if "real" in kinds else kinds[0]
        allowed = {1, -1 if signals == "bipolar" else 0}
        if schema.products or (signals and not all(allowed.issuperset(row) for row in rows)):
            raise _damaged("support")
        support = np.array(rows, object).reshape(len(rows), width)
        return KernelSum(kernel, support, coefficients, bias, signals)

    return Model(schema, tuple(map(decider, gates)), kinds)


def _kernel(document: dict[str, Any]) -> Kernel:
    fields = _field(document, "kernel", dict)
    parameters = {key: fields.get(key) for key in ("degree", "gamma", "coef0")}
    try:
        kernel = Settings.of(kernel=_field(fields, "name", str), **parameters).kernel
    except PerceptronNetError:
        kernel = None
    if kernel is None:
        raise _damaged("kernel")
    return kernel
