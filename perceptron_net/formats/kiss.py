"""KISS2 state tables, whose rows are `inputs state next outputs`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE, Cubes, as_matrix, without_conflicts
from perceptron_net.circuit.model import Delay, bit_names
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.state_machine import ANY_STATE, CodedMachine, StateMachine
from perceptron_net.errors import FormatError, Location, plural, quoted, suggestion
from perceptron_net.files import decode
from perceptron_net.formats.tabular import specification
from perceptron_net.notes import Note
from perceptron_net.tables.reading.statements import statements, unknown_directive

_ENDS = (".e", ".end", ".end_kiss")
_DIRECTIVES = (".i", ".o", ".s", ".p", ".r", ".ilb", ".ob", ".model", ".start_kiss", *_ENDS)
_ANY = ("*", "-", "ANY")

_Directives = dict[str, tuple[list[str], Location]]


class _Row(NamedTuple):
    inputs: str
    state: str
    next: str
    outputs: str
    line: int


def read(data: bytes, path: str) -> CodedMachine:
    """States are numbered from the start as they appear, unless their names are already codes."""
    machine = _machine(*_parse(decode(data, path), path), path)
    if all(re.fullmatch(f"[01]{{{machine.width}}}", name) for name in machine.names):
        return coded(machine, [int(name, 2) for name in machine.names])
    return coded(machine, range(len(machine.names)))


def coded(machine: StateMachine, codes: Sequence[int]) -> CodedMachine:
    """The circuit in which the bus `state` holds each state's code."""
    cubes, width = machine.cubes, machine.width
    bits = np.array([[code >> bit & 1 for bit in range(width)] for code in codes], np.uint8)
    next_bits = np.where(machine.targets[:, None] == ANY_STATE, DONT_CARE, bits[machine.targets])
    taken = {name.partition("[")[0] for name in cubes.inputs + cubes.outputs}
    state, coming = (bit_names(claim_name(name, taken), width) for name in ("state", "next"))
    cubes = replace(
        cubes,
        inputs=(*cubes.inputs, *state),
        outputs=(*cubes.outputs, *["next state"] * width),
        patterns=np.hstack([cubes.patterns, bits[machine.sources]]),
        values=np.hstack([cubes.values, next_bits]),
    )
    without_conflicts(cubes, np.unique(cubes.lines, return_inverse=True)[1] + 1)
    found = specification(replace(cubes, outputs=(*machine.cubes.outputs, *coming)))
    step, labels = found.circuit, dict(zip(map(tuple, bits.tolist()), machine.names, strict=True))
    circuit = replace(
        step,
        inputs=step.inputs[:-1],
        outputs=step.outputs[:-1],
        delays=tuple(map(Delay, state, step.output_signals[-width:], bits[0].tolist())),
        description="States: " + ", ".join(map("{} = {}".format, machine.names, codes)) + ".",
    )
    return CodedMachine(
        circuit, found.care, found.rows, found.notes, found.cubes, machine=machine, labels=labels
    )


def _parse(text: str, path: str) -> tuple[_Directives, list[_Row]]:
    directives: _Directives = {}
    rows = []
    for (word, *rest), at in statements(text, path):
        if word not in _ENDS and not directives.keys().isdisjoint(_ENDS):
            raise FormatError(f"{quoted(word)} comes after the end. Remove one of them.", at)
        if not word.startswith("."):
            rows.append(_row([word, *rest], *_sizes(directives, at), at))
        elif word not in _DIRECTIVES:
            raise unknown_directive(word, _DIRECTIVES, at)
        elif word in directives:
            raise FormatError(f"`{word}` is given twice. Remove one.", at)
        else:
            directives[word] = rest, at
    if not rows:
        raise FormatError("the file has no rows. Is it truncated?", Location(path))
    return directives, rows


def _sizes(directives: _Directives, at: Location) -> tuple[int, int]:
    if not {".i", ".o"} <= directives.keys():
        raise FormatError("a state table starts with `.i INPUTS` and `.o OUTPUTS`.", at)
    return _count(directives, ".i"), _count(directives, ".o", least=1)


def _count(directives: _Directives, directive: str, least: int = 0) -> int:
    words, at = directives[directive]
    if not re.fullmatch("[0-9]{1,30}", " ".join(words)) or int(words[0]) < least:
        raise FormatError(f"`{directive}` takes one whole number, {least} or more.", at)
    return int(words[0])


def _row(words: list[str], inputs: int, outputs: int, at: Location) -> _Row:
    words = words if inputs else ["", *words]
    sizes = [len(word) for word in words[::3]]
    if len(words) != 4 or sizes != [inputs, outputs] or (words[0] + words[3]).strip("01-"):
        raise FormatError(
            f"this row does not fit `.i {inputs}` and `.o {outputs}`. Give the inputs, the state, "
            "the next state and the outputs, with 0, 1 or - for each bit.",
            at,
        )
    return _Row(words[0], words[1], words[2], words[3], at.line or 0)


def _machine(directives: _Directives, rows: list[_Row], path: str) -> StateMachine:
    names = _states(directives, rows, path)
    notes = _miscounts(directives, len(rows), len(names))
    width, count = len(rows[0].inputs), len(rows[0].outputs)
    total = sum(len(names) if row.state in _ANY else 1 for row in rows)
    limits.require(total * (width + count), limits.TABLE_CELLS, "cells in a table", Location(path))
    rows = [
        row._replace(state=state)
        for row in rows
        for state in (names if row.state in _ANY else [row.state])
    ]
    taken: set[str] = set()
    cubes = Cubes(
        _ports(directives, ".ilb", width, "x", taken), _ports(directives, ".ob", count, "z", taken),
        as_matrix([row.inputs for row in rows], width),
        as_matrix([row.outputs for row in rows], count),
        sets=(0, 1), bipolar=False, path=path, lines=np.array([row.line for row in rows]),
        notes=notes,
    )  # fmt: skip
    number = {name: number for number, name in enumerate(names)}
    sources = np.array([number[row.state] for row in rows])
    targets = np.array([number.get(row.next, ANY_STATE) for row in rows])
    return StateMachine(names, cubes, sources, targets)


def _states(directives: _Directives, rows: Sequence[_Row], path: str) -> tuple[str, ...]:
    """The start, then the states that have rows, then the others, each in the file's order."""
    mentioned = [row.state for row in rows] + [row.next for row in rows]
    names = [name for name in dict.fromkeys(mentioned) if name not in _ANY]
    if not names:
        raise FormatError("no row names a state.", Location(path))
    words, at = directives.get(".r", (names[:1], None))
    if (start := " ".join(words)) not in names:
        message = f"the start, {quoted(start)}, is no state of the table."
        raise FormatError(message + suggestion(start, names), at)
    return tuple(dict.fromkeys([start, *names]))


def _miscounts(directives: _Directives, rows: int, states: int) -> tuple[Note, ...]:
    notes = []
    for directive, count, what in ((".p", rows, "row"), (".s", states, "state")):
        if directive in directives and (stated := _count(directives, directive)) != count:
            at = directives[directive][1]
            message = f"`{directive}` says {stated}, but the file has {plural(count, what)}."
            if directive == ".p" and stated > count and directives.keys().isdisjoint(_ENDS):
                raise FormatError(f"{message} If it is not truncated, end it with `.e`.", at)
            notes.append(Note("skipped", f"{message} The count is passed over.", at))
    return tuple(notes)


def _ports(
    directives: _Directives, directive: str, count: int, stem: str, taken: set[str]
) -> tuple[str, ...]:
    limits.require(count, limits.PORT_BITS, "inputs or outputs")
    names, at = directives.get(directive, ([f"{stem}{n}" for n in range(count)], None))
    if not len(names) == len(set(names) - taken) == count:
        message = f"`{directive}` needs {plural(count, 'name')} that no other port has."
        raise FormatError(message, at)
    taken.update(names)
    return tuple(names)
