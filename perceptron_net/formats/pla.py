"""Espresso's PLA format: a sum of products for each output."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, Location, plural, quoted
from perceptron_net.files import decode
from perceptron_net.formats.collapsing import output_cubes
from perceptron_net.formats.netlist import (
    escaped,
    file_text,
    names_for,
    spelling,
    statements,
    unescaped,
    unknown_directive,
)
from perceptron_net.formats.specification import Specification
from perceptron_net.formats.tabular import specification
from perceptron_net.tables.cubes import Cubes, without_conflicts
from perceptron_net.tables.table import DONT_CARE

_SPELL = spelling("%#\\|")
_DIRECTIVES = (".i", ".o", ".p", ".ilb", ".ob", ".type", ".e", ".end")
_SYNONYMS = str.maketrans("234xX", "-~1--", "|")
# What each output character says under each `.type`. When rows are ORed, 0 says nothing.
_MEANINGS = {
    "f": {"1": 1, "0": 0, "-": 0, "~": 0},
    "fd": {"1": 1, "0": 0, "-": DONT_CARE, "~": 0},
    "fr": {"1": 1, "0": 0, "-": DONT_CARE, "~": DONT_CARE},
    "fdr": {"1": 1, "0": 0, "-": DONT_CARE, "~": DONT_CARE},
}


@dataclass
class _File:
    path: str
    directives: dict[str, tuple[list[str], Location]] = field(default_factory=dict)
    rows: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def count(self, directive: str, at: Location, least: int = 1) -> int:
        if directive not in self.directives:
            raise FormatError("a PLA starts with `.i INPUTS` and `.o OUTPUTS`.", at)
        words, at = self.directives[directive]
        if not re.fullmatch("[0-9]{1,30}", " ".join(words)) or int(words[0]) < least:
            raise FormatError(f"`{directive}` takes one whole number, {least} or more.", at)
        limits.require(int(words[0]), limits.PORT_BITS, "inputs, outputs or rows", at)
        return int(words[0])

    def names(self, directive: str, count: int, stem: str, others: Sequence[str]) -> list[str]:
        if directive not in self.directives:
            taken = set(others)
            return [claim_name(f"{stem}{number}", taken) for number in range(count)]
        words, at = self.directives[directive]
        if len(words) != count or len(set(words)) != count:
            raise FormatError(
                f"`{directive}` needs {plural(count, 'different name')}, and has "
                f"{len(set(words))}. Correct it, or the count above.",
                at,
            )
        return words


def read(data: bytes, path: str) -> Specification:
    file = _parse(data, path)
    width = file.count(".i", Location(path, 1))
    count = file.count(".o", Location(path, 1))
    if ".p" in file.directives and file.count(".p", Location(path), 0) != len(file.rows):
        (stated,), at = file.directives[".p"]
        message = f"`.p` says {stated}, but the file has {plural(len(file.rows), 'row')}."
        raise FormatError(f"{message} It is truncated, or the count is wrong.", at)
    if not file.rows and file.directives.keys().isdisjoint((".p", ".e", ".end")):
        raise FormatError("the file has no rows. Is it truncated?", file.directives[".o"][1])
    inputs = file.names(".ilb", width, "x", file.directives.get(".ob", [()])[0])
    outputs = file.names(".ob", count, "z", inputs)
    words, at = file.directives.get(".type", (["fd"], Location(path)))
    if (kind := " ".join(words).lower()) not in _MEANINGS:
        raise FormatError(f"`.type` is f, fd, fr or fdr, not {quoted(kind)}.", at)

    codes = np.zeros((2, 128), np.uint8)
    for side, meanings in enumerate((_MEANINGS["fd"], _MEANINGS[kind])):
        codes[side, list(map(ord, meanings))] = list(meanings.values())
    text = np.frombuffer("".join(file.rows).encode(), np.uint8).reshape(-1, width + count)
    cubes = Cubes(
        tuple(inputs), tuple(outputs), codes[0, text[:, :width]], codes[1, text[:, width:]],
        ored="r" not in kind, bipolar=False, path=path, lines=np.array(file.lines),
    )  # fmt: skip
    return specification(without_conflicts(cubes))


def _parse(data: bytes, path: str) -> _File:
    file, row, sizes = _File(path), "", None
    for words, at in statements(unescaped(decode(data, path)), path):
        word = words[0]
        if not file.directives.keys().isdisjoint((".e", ".end")):
            raise FormatError(f"{quoted(word)} comes after `.e`. Remove one of them.", at)
        if word.startswith("."):
            if word not in _DIRECTIVES:
                raise unknown_directive(word, _DIRECTIVES, at)
            if word in file.directives:
                raise FormatError(f"`{word}` is given twice. Remove one.", at)
            file.directives[word] = (words[1:], at)
            continue
        sizes = sizes or (file.count(".i", at), file.count(".o", at))
        file.lines += [] if row else [at.line or 0]
        parts = [part.translate(_SYNONYMS) for part in " ".join(words).replace("|", " ").split()]
        # A row may wrap, but one with a gap is whole, unless the gap is where its inputs end.
        misfit = not row and len(parts) == 2 and len(parts[0]) != sizes[0]
        row += "".join(parts)
        if misfit or len(row) > sum(sizes):
            raise _bad_row(file, sizes)
        if len(row) == sum(sizes):
            if row[: sizes[0]].strip("01-") or row[sizes[0] :].strip("01-~"):
                raise _bad_row(file, sizes)
            file.rows.append(row)
            row = ""
    if row and sizes:
        raise _bad_row(file, sizes)
    return file


def _bad_row(file: _File, sizes: tuple[int, int]) -> FormatError:
    return FormatError(
        f"this row does not fit `.i {sizes[0]}` and `.o {sizes[1]}`. "
        "Give 0, 1 or - for each input, and then 0, 1, - or ~ for each output.",
        Location(file.path, file.lines[-1]),
    )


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
