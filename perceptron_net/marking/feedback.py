"""A mistake, told in the names of the file's own ports, with the working that led to it."""

from collections.abc import Mapping
from textwrap import indent

from perceptron_net.alignment import columns
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import state_index
from perceptron_net.circuit.values import input_index, output_index, spelt
from perceptron_net.errors import for_terminal
from perceptron_net.numeric.exact import Number, format_number
from perceptron_net.simulation.definition import Trace, run_sequence, trace
from perceptron_net.verification.equivalence import Difference
from perceptron_net.verification.goals import named_inputs
from perceptron_net.verification.wording import given

_UNITS_SHOWN, _STEPS_SHOWN, _STATE_PORTS_SHOWN = 30, 30, 12

_Values = Mapping[str, Number]


def mistake(inputs: str, expected: _Values, got: _Values, when: str = "") -> str:
    """A sentence on the outputs that differ."""
    wrong = [name for name in expected if got[name] != expected[name]]
    wanted, found = (spelt({name: side[name] for name in wrong}) for side in (expected, got))
    return for_terminal(f"with {inputs}, expected {wanted}{when} but got {found}.")


def explained(answer: Circuit, wrong: Difference, *, over_time: bool) -> str:
    """The mistake, and under it each unit's sum or, over time, each step."""
    mended = [bit ^ (position in wrong.differing) for position, bit in enumerate(wrong.outputs)]
    got, expected = map(output_index(answer).values, (wrong.outputs, mended))
    steps = len(wrong.rows) if over_time else None
    inputs = given(named_inputs(answer, wrong.rows, over_time=over_time), steps)
    when = f" at step {steps - 1}" if steps else ""
    working = _steps(answer, wrong) if over_time else _sums(answer, wrong)
    return f"{mistake(inputs, expected, got, when)}\n{indent(working, '  ')}"


def _sums(answer: Circuit, wrong: Difference) -> str:
    steps = trace(answer, input_index(answer).values(wrong.rows[0]))
    more = len(steps) - _UNITS_SHOWN
    rest = f"\n... and {more:,} more, which `pnet simulate` can trace." if more > 0 else ""
    return repr(Trace(steps[:_UNITS_SHOWN])) + rest


def _steps(answer: Circuit, wrong: Difference) -> str:
    """The inputs, the state and the outputs of the last steps. All but the very last are right."""
    outputs, state = output_index(answer), state_index(answer)
    inner = [port.name for port in state.ports if port.name not in outputs.fields]
    inner = inner if len(inner) <= _STATE_PORTS_SHOWN else []
    lines = [["step", *(p.name for p in answer.inputs), *inner, *(p.name for p in answer.outputs)]]
    moments = enumerate(zip(wrong.rows, run_sequence(answer, wrong.rows), strict=True))
    for step, (row, moment) in list(moments)[-_STEPS_SHOWN:]:
        values = [step, *input_index(answer).values(row).values()]
        values += [state.value(name, moment.state) for name in inner]
        lines.append(list(map(format_number, [*values, *outputs.values(moment.outputs).values()])))
    earlier = len(wrong.rows) - _STEPS_SHOWN
    first = f"... after {earlier:,} more, which `pnet run` can show:\n" if earlier > 0 else ""
    return first + columns(lines, ">" * len(lines[0])) + "  <- wrong"
