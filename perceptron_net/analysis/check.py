"""Judging a circuit file: whether it loads, and whether it gives its `expect` rows."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from perceptron_net.analysis.lint import remarks
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import input_index, output_index, spelt
from perceptron_net.errors import Location, PerceptronNetError
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import load
from perceptron_net.simulation.definition import run_row


@dataclass(frozen=True)
class Check:
    """One file's verdict. `status` is its exit status; a problem marked `note:` is no fault."""

    path: str
    ok: bool
    status: int
    problems: list[str]
    rows_checked: int = 0


def check(source: Circuit | PathLike) -> Check:
    """Validate a circuit, run its `expect` rows, and point out unused and constant units.

    >>> check("half_adder").ok
    True
    """
    path = source.name if isinstance(source, Circuit) else os.fspath(source)
    try:
        circuit = source if isinstance(source, Circuit) else load(source)
    except PerceptronNetError as error:
        return Check(path, False, 2, [str(error)])
    circuits = _with_own_parts(circuit)
    faults = [fault for each in circuits for fault in _failed_rows(each)]
    notes = [_placed(f"note: {message}", at) for message, at in remarks(circuit)]
    rows = sum(len(each.expect) for each in circuits)
    return Check(path, not faults, int(bool(faults)), faults + notes, rows)


def _with_own_parts(circuit: Circuit) -> list[Circuit]:
    """The circuit, and the parts that are written in its file."""
    file = circuit.location and circuit.location.path
    found = [circuit]
    for outer in found:
        for part in (instance.circuit for instance in outer.instances):
            if (part.location and part.location.path) == file and part not in found:
                found.append(part)
    return found


def _failed_rows(circuit: Circuit) -> Iterator[str]:
    outputs = output_index(circuit)
    for row in circuit.expect:
        signals, _ = run_row(circuit, input_index(circuit).row(row.inputs))
        bits = [signals[signal] for signal in circuit.output_signals]
        got = {name: outputs.value(name, bits) for name in row.outputs}
        if wrong := [name for name in got if got[name] != row.outputs[name]]:
            yield _placed(
                f"with {spelt(row.inputs) or 'no inputs'}, "
                f"expected {spelt({name: row.outputs[name] for name in wrong})} "
                f"but got {spelt({name: got[name] for name in wrong})}.",
                row.location,
            )


def _placed(message: str, at: Location | None) -> str:
    return message if at is None else f"{at}: {message}"
