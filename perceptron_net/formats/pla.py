"""Espresso's PLA format: a sum of products for each output. `tables.reading.pla` parses it."""

from collections.abc import Iterator

from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError
from perceptron_net.files import decode
from perceptron_net.formats.collapsing import output_cubes
from perceptron_net.formats.netlist import file_text, names_for, spelling
from perceptron_net.formats.specification import Specification
from perceptron_net.formats.tabular import specification
from perceptron_net.tables.reading.pla import read_cubes
from perceptron_net.tables.reading.statements import escaped

_SPELL = spelling("%#\\|")


def read(data: bytes, path: str) -> Specification:
    return specification(read_cubes(decode(data, path), path))


def write(circuit: Circuit) -> str:
    if not circuit.inputs:
        raise FormatError("a PLA needs at least one input. Use .blif instead.", circuit.location)
    return escaped(file_text(_lines(circuit)))


def _lines(circuit: Circuit) -> Iterator[str]:
    names = names_for(circuit, _SPELL, pass_through=False)
    count = len(names.outputs)
    rows: dict[str, int] = {}
    for output, cubes in enumerate(output_cubes(circuit), 1):
        for cube in cubes:
            rows[cube] = rows.get(cube, 0) | 1 << count - output
    rows = rows or {"-" * len(names.inputs): 0}
    yield from (f".i {len(names.inputs)}", f".o {count}")
    yield " ".join((".ilb", *names.inputs))
    yield " ".join((".ob", *names.outputs))
    yield f".p {len(rows)}"
    yield from (f"{cube} {outputs:0{count}b}" for cube, outputs in rows.items())
    yield ".e"
