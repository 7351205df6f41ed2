"""Bringing a circuit file of an earlier format version up to the present one."""

import json
import re
from typing import Any

from perceptron_net.errors import FormatError, Location, quoted
from perceptron_net.formats.yaml_tree import Quoted, Section
from perceptron_net.numeric.exact import parse_number

VERSION = 3
STATELESS_VERSION = 2
"""Version 3 added only time, so other circuits are saved in a form that more releases read."""

_ENCODING_FOLLOWS = "Trained by pnet. `pnet predict` reads columns and labels as follows: "


def migrate(tree: Section, path: str) -> None:
    """Rewrite the circuit and its parts in place. A part has the version of the file around it."""
    circuits = [(tree, str(VERSION))]
    for circuit, outer_version in circuits:  # The list grows as parts are found.
        version = str(circuit.get("version", outer_version)).removesuffix(".0")
        if version not in ("1", "2", str(VERSION)):
            raise FormatError(
                f"this is format version {quoted(version)}, but this release reads versions up to "
                f"{VERSION}. Upgrade perceptron-net.",
                Location(path, circuit.lines.get("version", circuit.line)),
            )
        if version == "1":
            _drop_leading_zeros(circuit)
        # Not only under `version: 1`, since that line could be left out.
        _move_encoding(circuit)
        if isinstance(parts := circuit.get("parts"), Section):
            circuits += [(part, version) for part in parts.values() if isinstance(part, Section)]


def _drop_leading_zeros(circuit: Section) -> None:
    """In version 1, `0011` in an `expect` row was eleven."""
    for row in circuit.get("expect") or []:
        for name, value in row.items() if isinstance(row, Section) else ():
            if isinstance(value, str):
                row[name] = re.sub(r"^\s*\+?0+(?=[0-9])", "", value)


def _move_encoding(circuit: Section) -> None:
    """Version 1 kept the encoding as JSON in the description. Damaged JSON stays there as text."""
    before, found, text = str(circuit.get("description")).partition(_ENCODING_FOLLOWS)
    if not found or "encoding" in circuit:
        return
    decoder = json.JSONDecoder(parse_float=parse_number, object_hook=_section)
    try:
        encoding, end = decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return
    if isinstance(encoding, Section):
        circuit.update(encoding=encoding, description=(before + text[end:]).strip())


def _section(fields: dict[str, Any]) -> Section:
    if isinstance(labels := fields.get("labels"), list):
        fields["labels"] = [Quoted(label) if type(label) is str else label for label in labels]
    return Section(fields)
