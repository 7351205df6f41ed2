"""Checking what `expect` is given: rows, or for a clocked circuit sequences."""

from collections.abc import Mapping

from perceptron_net.circuit.model import Circuit, Expectation, ExpectedSequence
from perceptron_net.circuit.state import start_bits
from perceptron_net.circuit.values import input_index, is_series, output_index
from perceptron_net.errors import CircuitError, Location, plural, quoted, suggestion

ANY_VALUE = "-"
"""In a sequence, an output that is not checked at that step."""

_NO_OUTPUT = "no output is named, so there is nothing to check. Add one."


def expected_row(circuit: Circuit, row: Mapping[str, object], at: Location | None) -> Expectation:
    inputs, outputs = input_index(circuit), output_index(circuit)
    given, wanted = _sides(circuit, row)
    for name, value in row.items():
        if is_series(value):
            message = f"{quoted(name)} has a sequence, but the circuit has no `delays` or `update`."
            raise CircuitError(message, culprit=name)
    found = Expectation(
        {name: inputs.number(name, row[name]) for name in given},
        {name: outputs.number(name, row[name]) for name in wanted},
        at,
    )
    inputs.row(found.inputs)
    if not outputs.assign(found.outputs):
        raise CircuitError(_NO_OUTPUT)
    return found


def expected_sequence(
    circuit: Circuit, row: Mapping[str, object], at: Location | None
) -> ExpectedSequence:
    """An input keeps its last value, and an output has an entry for every step."""
    inputs, outputs = input_index(circuit), output_index(circuit)
    start: dict[str, int] = {}
    if isinstance(values := row.get("start"), Mapping):
        row = {name: value for name, value in row.items() if name != "start"}
        bits = start_bits(circuit, values).items()
        start = {circuit.state_names[position]: 1 if bit else inputs.low for position, bit in bits}
    given, wanted = _sides(circuit, row)
    series = {name: list(value) if is_series(value) else [value] for name, value in row.items()}
    length = max(map(len, series.values()), default=0)
    for name, entries in series.items():
        if not entries or (name not in given and len(entries) != length):
            raise CircuitError(
                f"{quoted(name)} has {plural(len(entries), 'value')} for {plural(length, 'step')}. "
                f'Give an output one for each step, with "{ANY_VALUE}" where it does not matter.',
                culprit=name,
            )
        entries += entries[-1:] * (length - len(entries))
    steps = tuple(
        Expectation(
            {name: inputs.number(name, series[name][step]) for name in given},
            {n: outputs.number(n, v) for n in wanted if not _is_any(v := series[n][step])},
        )
        for step in range(length)
    )
    for step in steps:
        inputs.row(step.inputs)
        outputs.assign(step.outputs)
    if not any(step.outputs for step in steps):
        raise CircuitError(_NO_OUTPUT)
    return ExpectedSequence(steps, start, at)


def _is_any(value: object) -> bool:
    return value is None or (isinstance(value, str) and value == ANY_VALUE)


def _sides(circuit: Circuit, row: Mapping[str, object]) -> tuple[list[str], list[str]]:
    """The names in a row that are inputs, and those that are outputs to check."""
    inputs, outputs = input_index(circuit).fields, output_index(circuit).fields
    for name in row:
        if name not in inputs and name not in outputs:
            hint = suggestion(name, [*inputs, *outputs])
            raise CircuitError(f"there is no input or output {quoted(name)}.{hint}", None, name)
    given = [name for name in row if name in inputs]
    return given, [n for n in row if n not in inputs] or [n for n in given if n in outputs]
