"""Running a circuit backwards: an input that gives some outputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.errors import DataError, OptionError, listed, quoted, suggestion
from perceptron_net.logic.lowering import require_bits
from perceptron_net.numeric.exact import Number
from perceptron_net.progress import Progress, silent
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT, Deadline, OutOfTime
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.search import Method, find_row, output_bits


@dataclass(frozen=True)
class Solution:
    """`solvable` is True with `inputs`, False after a proof that none exist, None if undecided.

    The result itself is true only when it has inputs.
    """

    solvable: bool | None
    inputs: dict[str, Number] | None
    method: Method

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

    Inputs may be named too, to fix them.

    >>> solve(load("adder4"), {"sum": 9, "cout": 0, "a": 4, "cin": 0}).inputs
    {'a': 4, 'b': 5, 'cin': 0}
    """
    if not isinstance(values, Mapping):
        raise OptionError(f"values must be a dict of names, not a {type(values).__name__}.")
    require_bits(circuit, "solving")
    circuit = _with_units_as_outputs(circuit, values)
    deadline, ins, outs = (
        Deadline.start(timeout, progress),
        input_index(circuit),
        output_index(circuit),
    )
    wanted = outs.assign({name: value for name, value in values.items() if name in outs.fields})
    held = ins.assign({name: value for name, value in values.items() if name in ins.fields})
    if not wanted:
        raise DataError(f"name an output and its value, such as {circuit.outputs[0].name}=1.")

    cells = Miter(ins.width, deadline)
    inputs = [int(held.get(n, literal)) for n, literal in enumerate(cells.input_literals)]
    try:
        outputs = cells.outputs_of(circuit, inputs)
        goal = cells.all_of(outputs[position] ^ (not bit) for position, bit in wanted.items())
        finding = find_row(cells, [goal], deadline, likely=True)
    except OutOfTime:
        return Solution(None, None, "timeout")
    if finding.row is None:
        return Solution(False, None, finding.method)
    row = [int(held.get(position, bit)) for position, bit in enumerate(finding.row)]
    given = output_bits(circuit, row)
    if any(given[position] != bit for position, bit in wanted.items()):
        raise RuntimeError("a solution did not survive simulation; please report this bug")
    return Solution(True, ins.values(row), finding.method)


def _with_units_as_outputs(circuit: Circuit, names: Iterable[str]) -> Circuit:
    """The circuit with an output for each name that is no port's, and so must be a unit's."""
    ports = output_index(circuit).fields | input_index(circuit).fields
    if not (others := [name for name in names if name not in ports]):
        return circuit
    units = {unit.name: signal for signal, unit in enumerate(circuit.units, circuit.first_unit)}
    for name in others:
        if name not in units:
            hint = suggestion(str(name), [*ports, *units])
            hint = hint or f" The outputs are {listed(port.name for port in circuit.outputs)}."
            raise DataError(f"there is no output, input or unit {quoted(name)}.{hint}")
    inner = (Port(name, (units[name],)) for name in others)
    return replace(circuit, outputs=(*circuit.outputs, *inner))
