"""The ISCAS BENCH format."""

import re
from pathlib import PurePath

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.gates import GATES
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError, Location, quoted, suggestion
from perceptron_net.files import decode

_PORT = re.compile(r"(INPUT|OUTPUT)\s*\(\s*([^\s(),]+)\s*\)", re.IGNORECASE)
_GATE = re.compile(r"([^\s=(),]+)\s*=\s*(\w+)\s*(?:\(([^()]*)\))?")
_KINDS = {gate: gate for gate in GATES} | {"buf": "buffer", "buff": "buffer", "inv": "not"}
_CONSTANTS = {"vdd": 1, "gnd": -1}


def read(data: bytes, path: str) -> Circuit:
    builder = Builder(PurePath(path).stem, plain_names=True, at=Location(path))
    for number, whole in enumerate(decode(data, path).split("\n"), 1):
        line, at = whole.partition("#")[0].strip(), Location(path, number)
        if port := _PORT.fullmatch(line):
            (builder.input if port[1].upper() == "INPUT" else builder.output)(port[2], at=at)
        elif gate := _GATE.fullmatch(line):
            name, kind = gate[1], gate[2].lower()
            sources = [source.strip() for source in gate[3].split(",")] if gate[3] else []
            if kind in _CONSTANTS and not sources:
                builder.unit(name, bias=_CONSTANTS[kind], at=at)
            elif kind in _KINDS:
                builder.gate(name, _KINDS[kind], sources, at=at)
            elif kind in ("dff", "latch"):
                raise FormatError(
                    f"{quoted(name)} is a latch, and a circuit has no memory. Cut the latches "
                    "first, making their two sides inputs and outputs (ABC's `comb` does).",
                    at,
                )
            else:
                raise FormatError(f"unknown gate {quoted(gate[2])}.{suggestion(kind, _KINDS)}", at)
        elif line:
            message = f"{quoted(line)} is not INPUT(a), OUTPUT(y) or a gate such as y = AND(a, b)."
            raise FormatError(message, at)
    return builder.build()
