"""The two sides of a comparison, from whatever stands for them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from perceptron_net.circuit.model import Port
from perceptron_net.formats.loading import SpecificationLike, is_table, load_specification
from perceptron_net.formats.specification import Specification


def load_pair(
    a: SpecificationLike,
    b: SpecificationLike,
    *,
    mapping: Mapping[str, str] | None = None,
    **options: Any,
) -> tuple[Specification, Specification]:
    """A table is read in the light of the other side's ports. `options` are for files."""
    backwards = is_table(a) and not is_table(b)
    if not (backwards or is_table(b)):
        return load_specification(a, **options), load_specification(b, **options)
    own = options if is_table(a) and not backwards else {"note": options.get("note")}
    first = load_specification(b if backwards else a, **own)
    renamed = {y: x for x, y in (mapping or {}).items()} | dict(mapping or {})

    def ports(side: tuple[Port, ...]) -> tuple[Port, ...]:
        return tuple(replace(port, name=renamed.get(port.name, port.name)) for port in side)

    circuit = first.circuit
    beside = replace(circuit, inputs=ports(circuit.inputs), outputs=ports(circuit.outputs))
    second = load_specification(a if backwards else b, beside=beside, **options)
    return (second, first) if backwards else (first, second)
