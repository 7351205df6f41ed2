"""Judging a circuit file: whether it loads, gives its `expect` rows, and meets a marker's terms."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from perceptron_net.analysis.lint import remarks
from perceptron_net.analysis.marking import load_answer, too_many_units, unwritten_weights
from perceptron_net.analysis.reference import load_reference
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike, as_circuit
from perceptron_net.circuit.values import input_index, output_index, spelt
from perceptron_net.errors import (
    Location,
    OptionError,
    OverwriteError,
    PerceptronNetError,
    for_terminal,
    option,
)
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import SpecificationLike
from perceptron_net.numeric.exact import Number
from perceptron_net.simulation.definition import run_row
from perceptron_net.verification.clock import DEFAULT_TIMEOUT

_Values = Mapping[str, Number]


@dataclass(frozen=True)
class Check:
    """One file's verdict. `status` is its exit status; a problem marked `note:` is no fault."""

    path: str
    ok: bool
    status: int
    problems: list[str]
    rows_checked: int = 0
    units: int | None = None
    equivalent: bool | None = None
    counterexample: dict[str, Number] | None = None


def check(
    source: CircuitLike,
    *,
    against: "SpecificationLike | None" = None,
    max_units: int | None = None,
    explicit: bool = False,
    parts: PathLike | None = None,
    by_position: bool = False,
    mapping: Mapping[str, str] | None = None,
    fixed: Mapping[str, object] | None = None,
    outputs: str | Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Check:
    """Validate a circuit, run its `expect` rows, and point out unused and constant units.

    For marking, it must also equal `against`, have at most `max_units` units, and if `explicit`,
    have every weight written in its own file. It may then use no other file but the library's and
    those in the folder `parts`. The other options are those of `equivalent`.

    >>> check("half_adder", against="half_adder_merged", max_units=5).ok
    True
    """
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else as_circuit(source).name
    if parts is not None and (against is None or not os.path.isdir(parts)):
        raise OptionError(f"{option('parts')} names a folder, and goes with {option('against')}.")
    reference = None if against is None else load_reference(against, [source], parts=parts)
    try:
        circuit = load_answer(source, parts) if reference else as_circuit(source)
        notes = [_placed(f"note: {message}", at) for message, at in remarks(circuit)]
    except OverwriteError:
        raise
    except PerceptronNetError as error:
        return Check(path, False, 2, [str(error)])
    circuits = _with_own_parts(circuit)
    faults = [fault for each in circuits for fault in _failed_rows(each)]
    if max_units is not None:
        faults += [_placed(*fault) for fault in too_many_units(circuit, max_units)]
    if explicit:
        faults += [_placed(*fault) for fault in unwritten_weights(circuits)]
    status, equal, counterexample = int(bool(faults)), None, None
    if reference:
        from perceptron_net.verification.equivalence import equivalent

        try:
            result = equivalent(
                circuit, reference, by_position=by_position, mapping=mapping, fixed=fixed,
                outputs=outputs, timeout=timeout,
            )  # fmt: skip
        except PerceptronNetError as error:
            status = 2
            faults.append(str(error))
        else:
            equal, counterexample = result.equivalent, result.counterexample
            if equal is None:
                status = status or 3
                faults.append(
                    f"the comparison ran out of time. Allow more with {option('timeout')}."
                )
            elif result.outputs:
                status, (got, expected) = 1, result.outputs
                faults.append(_wrong(counterexample or {}, expected, got))
    rows, units = sum(len(each.expect) for each in circuits), len(circuit.units)
    return Check(path, not status, status, faults + notes, rows, units, equal, counterexample)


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
            expected, given = ({name: side[name] for name in wrong} for side in (row.outputs, got))
            yield _placed(_wrong(row.inputs, expected, given), row.location)


def _wrong(inputs: _Values, expected: _Values, got: _Values) -> str:
    given = spelt(inputs) or "no inputs"
    return for_terminal(f"with {given}, expected {spelt(expected)} but got {spelt(got)}.")


def _placed(message: str, at: Location | None) -> str:
    return message if at is None else f"{at}: {message}"
