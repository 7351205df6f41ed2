"""The two sides of a comparison, from whatever stands for them."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.errors import OptionError
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import is_table, load_specification
from perceptron_net.formats.specification import Specification, as_specification

if TYPE_CHECKING:
    from perceptron_net.tables.table import Table

Source: TypeAlias = "Circuit | Specification | Table | PathLike"


def load_pair(
    a: Source, b: Source, *, mapping: Mapping[str, str] | None = None, **options: Any
) -> tuple[Specification, Specification]:
    """A table is read in the light of the other side's ports. `options` are for files."""
    backwards = _is_tabular(a) and not _is_tabular(b)
    first = to_specification(b if backwards else a, **options)
    if not (backwards or _is_tabular(b)):
        return first, to_specification(b, **options)
    renamed = {y: x for x, y in (mapping or {}).items()} | dict(mapping or {})

    def ports(side: tuple[Port, ...]) -> tuple[Port, ...]:
        return tuple(replace(port, name=renamed.get(port.name, port.name)) for port in side)

    circuit = first.circuit
    beside = replace(circuit, inputs=ports(circuit.inputs), outputs=ports(circuit.outputs))
    second = to_specification(a if backwards else b, beside=beside, **options)
    return (second, first) if backwards else (first, second)


def to_specification(
    source: Source, *, beside: Circuit | None = None, **options: Any
) -> Specification:
    if isinstance(source, Circuit | Specification):
        return as_specification(source)
    if isinstance(source, str | os.PathLike):
        return load_specification(source, beside=beside, **options)

    from perceptron_net.formats.tabular import from_table
    from perceptron_net.tables.table import Table

    if not isinstance(source, Table):
        raise OptionError(
            f"a {type(source).__name__} cannot be compared. Give a circuit, a file's name, "
            "or what `read_table` returns."
        )
    return from_table(source, {}, beside)


def _is_tabular(source: Source) -> bool:
    if isinstance(source, str | os.PathLike):
        return is_table(source)
    return not isinstance(source, Circuit | Specification)
