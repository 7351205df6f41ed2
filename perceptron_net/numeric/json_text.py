"""JSON in which exact numbers stay exact."""

import dataclasses
import json
from collections.abc import Mapping
from fractions import Fraction

from perceptron_net.numeric.exact import format_number


def to_json(value: object, indent: str | None = "") -> str:
    """JSON for plain values, dataclasses and arrays; on one line if `indent` is None.

    A number is written in full, and one with no finite decimal becomes a string such as "1/3".
    The standard encoder would have to round both through a float.
    """
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        text = format_number(value)
        return f'"{text}"' if "/" in text else text
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    inner = None if indent is None else indent + "  "
    if isinstance(value, Mapping):
        items = [f"{to_json(str(key))}: {to_json(item, inner)}" for key, item in value.items()]
        return _enclose("{}", items, indent)
    if isinstance(value, list | tuple):
        items = [to_json(item, inner) for item in value]
        return _enclose("[]", items, indent if any(item[0] in "{[" for item in items) else None)
    if hasattr(value, "tolist"):
        return to_json(value.tolist(), indent)
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _enclose(brackets: str, items: list[str], indent: str | None) -> str:
    if indent is None or not items:
        return brackets[0] + ", ".join(items) + brackets[1]
    lines = ",\n".join(f"{indent}  {item}" for item in items)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"
