"""Espresso's PLA format: a sum of products for each output. `tables.reading.pla` parses it."""

from perceptron_net.circuit.cubes import as_texts
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import FormatError
from perceptron_net.files import decode
from perceptron_net.formats.collapsing import output_cubes
from perceptron_net.formats.netlist import file_text, names_for, spelling
from perceptron_net.formats.tabular import specification
from perceptron_net.tables.reading.pla import TYPES, read_cubes
from perceptron_net.tables.reading.statements import escaped

_SPELL = spelling("%#\\|")


def read(data: bytes, path: str) -> Specification:
    return specification(read_cubes(decode(data, path), path))


def write(wanted: Specification) -> str:
    circuit, cubes = wanted.circuit, wanted.cubes
    if not circuit.inputs:
        raise FormatError("a PLA needs at least one input. Use .blif instead.", circuit.location)
    kinds = {sets: kind for kind, sets in TYPES.items()}
    if cubes and cubes.sets in kinds and len(cubes.lines):
        # Its rows serve at any width, where those that it leaves out could not be listed.
        kind = kinds[cubes.sets]
        rows = list(zip(as_texts(cubes.patterns), as_texts(cubes.values), strict=True))
    else:
        kind, rows = "fd", _rows(circuit, "1")
        rows += _rows(wanted.care, "-", inverted=True) if wanted.care else []
    names = names_for(circuit, _SPELL, pass_through=False)
    rows = rows or [("-" * len(names.inputs), "0" * len(names.outputs))]
    lines = [
        f".i {len(names.inputs)}", f".o {len(names.outputs)}",
        " ".join((".ilb", *names.inputs)), " ".join((".ob", *names.outputs)),
        *[f".type {kind}"] * (wanted.care is not None), f".p {len(rows)}",
        *map(" ".join, rows), ".e",
    ]  # fmt: skip
    return escaped(file_text(lines))


def _rows(circuit: Circuit, sign: str, *, inverted: bool = False) -> list[tuple[str, str]]:
    """Each cube once, with `sign` for the outputs that it belongs to."""
    count = len(circuit.output_names)
    rows: dict[str, int] = {}
    for output, cubes in enumerate(output_cubes(circuit, inverted=inverted), 1):
        for cube in cubes:
            rows[cube] = rows.get(cube, 0) | 1 << count - output
    return [(cube, f"{outputs:0{count}b}".replace("1", sign)) for cube, outputs in rows.items()]
