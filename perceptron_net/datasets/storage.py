"""A schema as plain data, which model files and trained circuits hold alike."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any, TypeVar

from perceptron_net import limits
from perceptron_net.datasets.schema import Input, Label, Schema, Target, plain
from perceptron_net.errors import FormatError

_Value = TypeVar("_Value")


def schema_fields(schema: Schema) -> dict[str, object]:
    targets = [{key: value for key, value in asdict(t).items() if value} for t in schema.targets]
    inputs = list(map(input_fields, schema.inputs))
    return {"columns": schema.columns, "inputs": inputs, "targets": targets}


def input_fields(item: Input) -> dict[str, object]:
    """All are text. A bus has no `name`, so a release that knows no widths refuses it."""
    fields = {
        "bus" if item.width else "name": item.name,
        "values": list(item.values),
        "words": list(item.words),
        "width": item.width and str(item.width),
        "signals": item.bipolar and "bipolar",
        "fill": item.fill,
    }
    return {key: value for key, value in fields.items() if value}


def _read_input(fields: Mapping[str, object]) -> Input:
    fill = read_field(fields, "fill", str) if "fill" in fields else None
    if "bus" not in fields:
        values, words = (read_list(fields, key, str, []) for key in ("values", "words"))
        if words and (values or len(words) != 2 or words[0] == words[1]):
            raise damaged("words")
        return Input(read_field(fields, "name", str), values, fill, words=words)
    width = read_field(fields, "width", str)
    if not re.fullmatch("[1-9][0-9]{0,8}", width) or int(width) > limits.BUS_WIDTH:
        raise damaged("width")
    bipolar = fields.get("signals") == "bipolar"
    return Input(read_field(fields, "bus", str), (), fill, int(width), bipolar)


def read_schema(document: object) -> Schema:
    inputs = tuple(map(_read_input, read_list(document, "inputs", dict)))
    targets = []
    for item in read_list(document, "targets", dict):
        labels = [
            plain(x) if isinstance(x, Fraction) else x for x in read_list(item, "labels", Label)
        ]
        if len(set(labels)) < max(len(labels), 2):
            raise damaged("labels")
        name, rest = read_field(item, "name", str), read_field(item, "rest", bool, False)
        targets.append(Target(name, tuple(labels), rest))
    if not inputs or any(len(set(item.values)) < len(item.values) for item in inputs):
        raise damaged("inputs")
    if not targets:
        raise damaged("targets")
    width = sum(len(item.features) for item in inputs)
    products = tuple(map(tuple, read_list(document, "products", list, [])))
    for term in products:
        if not 2 <= len(term) <= limits.DEGREE or not all(
            type(f) is int and 0 <= f < width for f in term
        ):
            raise damaged("products")
    return Schema(inputs, tuple(targets), read_list(document, "columns", str), products)


def damaged(key: str) -> FormatError:
    return FormatError(f"the model's `{key}` is missing or damaged. Train and save it again.")


def read_field(
    owner: object, key: str, kind: type[_Value], default: _Value | None = None
) -> _Value:
    value = owner.get(key, default) if isinstance(owner, Mapping) else None
    if not isinstance(value, kind) or value == "":
        raise damaged(key)
    return value


def read_list(
    owner: object, key: str, kind: Any, default: list[Any] | None = None
) -> tuple[Any, ...]:
    items = read_field(owner, key, list, default)
    if not all(isinstance(item, kind) for item in items):
        raise damaged(key)
    return tuple(items)
