"""The ISCAS BENCH format, with the lookup tables and constants that ABC adds to it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.gates import GATES
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import FormatError, Location, plural, quoted, suggestion
from perceptron_net.files import decode
from perceptron_net.formats.covers import Cover, add_covers
from perceptron_net.formats.latches import Latch, add_latches, level_sensitive, start_notes
from perceptron_net.formats.netlist import as_netlist, file_text, spelling
from perceptron_net.formats.unit_covers import PARITY_CUBES, covers_of
from perceptron_net.tables.reading.statements import escaped, unescaped

_PORT = re.compile(r"(INPUT|OUTPUT)\s*\(\s*([^\s(),]+)\s*\)", re.IGNORECASE)
_GATE = re.compile(r"([^\s=(),]+)\s*=\s*(\w+)(?:\s+0[xX]([0-9a-fA-F]+))?\s*(?:\(([^()]*)\))?")
_KINDS = {gate: gate for gate in GATES} | {"buf": "buffer", "buff": "buffer", "inv": "not"}
_CONSTANTS = {"vdd": 1, "gnd": -1}
# By their starts. All but the first are ABC's.
_FLIP_FLOPS = {"dff": None, "dff0": 0, "dff1": 1, "dffrse": None}
# The format has no starts, so this comment is how a written file says that they are known.
_STARTS_LOW = "# Every DFF starts low."
# ABC takes any line that starts with one of these words for a port.
_SPELL = spelling("%#=(),", "INPUT|OUTPUT")
# By the bit that every input must have, and the output when they do.
_UNIFORM = {("1", True): "AND", ("1", False): "NAND", ("0", True): "NOR", ("0", False): "OR"}


def read(data: bytes, path: str) -> Specification:
    builder = Builder(PurePath(path).stem, plain_names=True, at=Location(path))
    driven: list[str] = []
    tables: list[Cover] = []
    lines = unescaped(decode(data, path)).split("\n")
    usual_start = 0 if _STARTS_LOW in map(str.strip, lines) else None
    for number, whole in enumerate(lines, 1):
        line, at = whole.partition("#")[0].strip(), Location(path, number)
        if port := _PORT.fullmatch(line):
            if port[1].upper() == "INPUT":
                driven.append(builder.input(port[2], at=at))
            else:
                builder.output(port[2], at=at)
        elif (gate := _GATE.fullmatch(line)) and bool(gate[3]) == (gate[2].lower() == "lut"):
            name, kind, listing = gate[1], gate[2].lower(), (gate[4] or "").strip()
            sources = [source.strip() for source in listing.split(",")] if listing else []
            if kind == "lut":
                tables.append(_lookup_table(name, int(gate[3], 16), sources, at))
            elif kind in _CONSTANTS and not sources:
                driven.append(builder.unit(name, bias=_CONSTANTS[kind], at=at))
            elif kind in _KINDS:
                driven.append(builder.gate(name, _KINDS[kind], sources, at=at))
            elif kind in _FLIP_FLOPS:
                if not sources or sources[1:] != ["gnd"] * 4 * (kind == "dffrse"):
                    message = f"{quoted(name)} takes one signal, and no clock or reset: q = DFF(d)."
                    raise FormatError(message, at)
                start = _FLIP_FLOPS[kind] if kind != "dff" else usual_start
                driven += add_latches(builder, [Latch(name, sources[0], start, at)])
            elif kind in ("latch", "dlatch"):
                raise level_sensitive(name, "Use DFF.", at)
            else:
                hint = suggestion(kind, [*_KINDS, "dff"])
                raise FormatError(f"unknown gate {quoted(gate[2])}.{hint}", at)
        elif line:
            message = f"{quoted(line)} is not INPUT(a), OUTPUT(y) or a gate such as y = AND(a, b)."
            raise FormatError(message, at)
    add_covers(builder, tables, driven)
    circuit = builder.build()
    return Specification(circuit, notes=start_notes(circuit, path))


def _lookup_table(name: str, table: int, sources: Sequence[str], at: Location) -> Cover:
    """Bit r of the table is the output on row r, in which the first source is the lowest bit."""
    limits.require(len(sources), limits.LUT_INPUTS, "inputs to a LUT", at)
    rows = 1 << len(sources)
    if table >> rows:
        message = f"the table of {quoted(name)} is too long for {plural(len(sources), 'input')}."
        raise FormatError(message, at)
    ones = (row for row in range(table.bit_length()) if table >> row & 1)
    return Cover(name, sources, [f"{rows + row:b}"[:0:-1] for row in ones], at=at)


def write(circuit: Circuit) -> str:
    return escaped(file_text(_lines(circuit)))


def _lines(circuit: Circuit) -> Iterator[str]:
    logic, names, latches = as_netlist(circuit, _SPELL)
    yield f"# {_SPELL(circuit.name)}"
    if latches and not circuit.unknown_starts:
        yield _STARTS_LOW
    yield from (f"INPUT({name})" for name in names.inputs)
    yield from (f"OUTPUT({name})" for name in names.outputs)
    for name, source, start in latches:
        if start:  # A bit that starts high is stored inverted.
            stored, coming = (claim_name(f"{name}.{s}", names.taken) for s in ("inv", "inv_next"))
            yield from (f"{name} = NOT({stored})", f"{coming} = NOT({source})")
            yield f"{stored} = DFF({coming})"
        else:
            yield f"{name} = DFF({source})"
    inverses: dict[str, str] = {}

    def product(name: str, sources: Sequence[str], cube: str, value: bool) -> Iterator[str]:
        wires = [pair for pair in zip(sources, cube, strict=True) if pair[1] != "-"]
        usual = "0" if cube.count("0") > cube.count("1") else "1"
        for source, bit in wires:
            if bit != usual and source not in inverses:
                inverses[source] = claim_name(f"{source}.not", names.taken)
                yield f"{inverses[source]} = NOT({source})"
        kind = _UNIFORM[usual, value]
        if len(wires) == 1:
            kind = "NOT" if kind.startswith("N") else "BUFF"
        read = (source if bit == usual else inverses[source] for source, bit in wires)
        yield f"{name} = {kind}({', '.join(read)})"

    for name, sources, cubes, value, _ in covers_of(
        logic, names, widest_gate=limits.WIRES, small=0
    ):
        if not sources:
            yield f"{name} = {'vdd' if cubes else 'gnd'}"
        elif tuple(cubes) == PARITY_CUBES:
            yield f"{name} = {'XOR' if value else 'XNOR'}({', '.join(sources)})"
        elif len(cubes) == 1:
            yield from product(name, sources, cubes[0], value)
        else:
            terms = [claim_name(f"{name}{letter}", names.taken) for letter in "abc"]
            for term, cube in zip(terms, cubes, strict=True):  # The three cubes of a majority.
                yield from product(term, sources, cube, True)
            yield from product(name, terms, "000", not value)
