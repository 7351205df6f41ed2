"""Espresso's PLA format, as espresso(5) defines it: cubes, and the sets that they belong to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE, Cubes, as_matrix, without_conflicts
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, LimitError, Location, listed, plural, quoted
from perceptron_net.notes import Note
from perceptron_net.tables.frames import from_cubes
from perceptron_net.tables.reading.statements import statements, unescaped, unknown_directive
from perceptron_net.tables.table import Table

TYPES = {
    "f": (1,), "fd": (1, DONT_CARE), "fr": (0, 1), "fdr": (0, 1, DONT_CARE),
    "r": (0,), "dr": (0, DONT_CARE),
}  # fmt: skip
"""The `Cubes.sets` of each `.type`. A don't-care comes last, so it wins wherever rows overlap."""

_DIRECTIVES = (".i", ".o", ".p", ".ilb", ".ob", ".type", ".e", ".end")
_SYNONYMS = str.maketrans("234xX", "-~1--", "|")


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


def is_pla(lines: Sequence[str]) -> bool:
    """Whether a file that starts with these lines declares a PLA's inputs."""
    return any(re.fullmatch(r"\s*\.i\s+[0-9]+\s*(#.*)?", line) for line in lines)


def read_pla(text: str, at: Location) -> Table:
    """A row for each input that the PLA settles, with those that its `.type` implies last."""
    file = _parse(text, at.path)
    cubes = _cubes(file)
    try:
        return from_cubes(cubes, "pla", has_header=".ilb" in file.directives)
    except LimitError as error:
        hint = " If only the listed rows are meant, add `.type fr`." * cubes.total
        raise LimitError(error.message + hint, at) from None


def read_cubes(text: str, path: str) -> Cubes:
    """The rows as they stand, which may cover too many inputs to write out."""
    return _cubes(_parse(text, path))


def _cubes(file: _File) -> Cubes:
    start, notes = Location(file.path, 1), []
    width, count = file.count(".i", start), file.count(".o", start)
    ended = not file.directives.keys().isdisjoint((".e", ".end"))
    if ".p" in file.directives:
        stated, at = file.count(".p", start, 0), file.directives[".p"][1]
        message = f"`.p` says {stated}, but the file has {plural(len(file.rows), 'row')}."
        if stated > len(file.rows) and not ended:
            raise FormatError(f"{message} If it is not truncated, end it with `.e`.", at)
        if stated != len(file.rows):
            notes.append(Note("skipped", f"{message} The count is passed over.", at))
    elif not file.rows and not ended:
        raise FormatError("the file has no rows. Is it truncated?", file.directives[".o"][1])
    inputs = file.names(".ilb", width, "x", file.directives.get(".ob", [()])[0])
    outputs = file.names(".ob", count, "z", inputs)
    words, at = file.directives.get(".type", (["fd"], start))
    if (kind := " ".join(words).lower()) not in TYPES:
        raise FormatError(f"`.type` is one of {listed(TYPES)}, not {quoted(kind)}.", at)
    rows = as_matrix(file.rows, width + count)
    cubes = Cubes(
        tuple(inputs), tuple(outputs), rows[:, :width], rows[:, width:], TYPES[kind],
        bipolar=False, path=file.path, lines=np.array(file.lines, int), notes=tuple(notes),
    )  # fmt: skip
    return without_conflicts(cubes, range(1, len(rows) + 1))


def _parse(text: str, path: str) -> _File:
    file, row, sizes = _File(path), "", None
    for words, at in statements(unescaped(text), path):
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
