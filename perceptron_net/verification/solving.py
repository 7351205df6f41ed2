"""Running a circuit backwards: an input that gives some outputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.state import state_index
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.errors import DataError, OptionError, listed, quoted, suggestion
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.definition import run_sequence
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT, Deadline, OutOfTime
from perceptron_net.verification.goals import Inputs, meet, named_inputs
from perceptron_net.verification.miter import Miter, values_on
from perceptron_net.verification.search import Method


@dataclass(frozen=True)
class Solution:
    """`solvable` is True with `inputs`, False after a proof that none exist, None if undecided.

    The result itself is true only when it has inputs. For a clocked circuit each input has a list
    of `steps` values: the shortest run that gives the outputs, which it does at its last step.
    """

    solvable: bool | None
    inputs: Inputs | None
    method: Method
    steps: int | None = field(default=None, repr=False)
    unknown_starts: tuple[str, ...] = field(default=(), repr=False)
    """The state bits that were taken to start low, because the file does not say."""

    def __bool__(self) -> bool:
        return self.solvable is True


def solve(
    circuit: Circuit,
    values: Mapping[str, object],
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Solution:
    """An input on which the named outputs or inner units have these values.

    Inputs may be named too, to fix them. A clocked circuit is run from its start.

    >>> solve(load("adder4"), {"sum": 9, "cout": 0, "a": 4, "cin": 0}).inputs
    {'a': 4, 'b': 5, 'cin': 0}
    """
    if not isinstance(values, Mapping):
        raise OptionError(f"values must be a dict of names, not a {type(values).__name__}.")
    circuit = _with_units_as_outputs(circuit, values)
    deadline = Deadline.start(timeout, progress)
    ins, outs = input_index(circuit), output_index(circuit)
    wanted = outs.assign({name: value for name, value in values.items() if name in outs.fields})
    held = ins.assign({name: value for name, value in values.items() if name in ins.fields})
    if not wanted:
        raise DataError(f"name an output and its value, such as {circuit.outputs[0].name}=1.")

    side, unknown = Specification(circuit), circuit.unknown_starts
    cells = Miter.around(circuit, [side], deadline)
    wires = cells.wires(held)
    try:
        outputs, _ = cells.include(side, wires)
        goal = cells.all_of(outputs[position] ^ (not bit) for position, bit in wanted.items())
        witness = meet(cells, [goal], deadline, likely=True)
    except OutOfTime as stop:
        return Solution(None, None, stop.method, unknown_starts=unknown)
    if witness.rows is None:
        return Solution(False, None, witness.method, unknown_starts=unknown)
    rows = [values_on(wires, row) for row in witness.rows]
    *_, last = run_sequence(circuit, rows)
    if any(last.outputs[position] != bit for position, bit in wanted.items()):
        raise RuntimeError("a solution did not survive simulation; please report this bug")
    inputs = named_inputs(circuit, rows, over_time=circuit.clocked)
    return Solution(True, inputs, witness.method, len(rows) if circuit.clocked else None, unknown)


def _with_units_as_outputs(circuit: Circuit, names: Iterable[str]) -> Circuit:
    """The circuit with an output for each name that is no port's, but a unit's or the state's."""
    ports = output_index(circuit).fields | input_index(circuit).fields
    if not (others := [name for name in names if name not in ports]):
        return circuit
    # Under `update` a unit's name is also that of its state, which is what a step shows.
    named = enumerate(circuit.units, circuit.first_unit)
    units: dict[str, tuple[int, ...]] = {unit.name: (signal,) for signal, unit in named}
    for name, (position, width, _) in state_index(circuit).fields.items():
        first = circuit.first_state + position
        units[name] = tuple(range(first, first + width))
    for name in others:
        if name not in units:
            hint = suggestion(str(name), [*ports, *units])
            hint = hint or f" The outputs are {listed(port.name for port in circuit.outputs)}."
            raise DataError(f"there is no output, input or unit {quoted(name)}.{hint}")
    inner = (Port(name, units[name]) for name in others)
    return replace(circuit, outputs=(*circuit.outputs, *inner))
