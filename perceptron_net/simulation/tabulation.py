"""The rows of a truth table with their outputs, worked out a piece at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.state import next_ports, state_ports
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.wiring import renumbered, rewired_ports
from perceptron_net.errors import DataError, bits_hint, listed, option
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import engine_for, output_bits, piece_rows
from perceptron_net.simulation.listing import counting


def table_rows(circuit: Circuit, held: Mapping[int, Number]) -> int:
    """How many rows the table has. One that cannot be listed is refused."""
    if loose := [circuit.names[s] for s in sorted(circuit.reals) if s - FIRST_INPUT not in held]:
        raise DataError(
            f"a table cannot list every value of the real input {listed(loose)}. Fix each with "
            f"{option('fixed', {loose[0]: 1})}, or give rows to `pnet simulate --data`."
            + bits_hint(circuit.location),
            circuit.location,
        )
    free, example = len(circuit.input_names) - len(held), option("fixed", {"a": 1})
    fix = f"Fix some with {example}, or sample the outputs with `pnet count --samples N`."
    limits.require(free, limits.TABLE_INPUTS, "inputs for a table", circuit.location, fix)
    return 1 << free


def tabulate(wanted: Specification, held: Mapping[int, Number]) -> Iterator[tuple[Array, Array]]:
    """Pieces of the table in order, each as its inputs and its outputs."""
    size = min(piece_rows(wanted.circuit), piece_rows(wanted.care or wanted.circuit))
    pieces = counting(wanted.circuit, held, size)
    return with_outputs(wanted, pieces, table_rows(wanted.circuit, held))


def with_outputs(
    wanted: Specification, pieces: Iterable[Array], rows: int
) -> Iterator[tuple[Array, Array]]:
    """Each piece of so many `rows` in all, with its outputs: 0, 1 or `DONT_CARE`."""
    circuit, care = wanted.circuit, wanted.care
    engine = engine_for(circuit, rows)
    care_engine = engine_for(care, rows) if care else engine
    for inputs in pieces:
        outputs = output_bits(circuit, inputs, engine)
        if care:
            matters = output_bits(care, inputs, care_engine)
            outputs[:, -matters.shape[1] :][matters == 0] = DONT_CARE
        yield inputs, outputs


def state_table(wanted: Specification) -> Specification:
    """A clocked circuit's step, from the state and the inputs to the next state and the outputs.

    An output that is the state itself, by the same name, has no second column.
    """
    clocked = wanted.circuit
    first_state, bits = clocked.first_state, len(clocked.delays)
    state = set(enumerate(clocked.state_names, first_state))
    outputs = next_ports(clocked) + clocked.outputs
    repeated = [state.issuperset(zip(p.signals, p.bit_names, strict=True)) for p in outputs]

    def reordered(step: Circuit) -> Circuit:
        moved = list(range(len(step.names)))
        moved[FIRST_INPUT:first_state] = range(FIRST_INPUT + bits, first_state + bits)
        moved[first_state : first_state + bits] = range(FIRST_INPUT, FIRST_INPUT + bits)
        results = step.output_signals[-bits:] + step.output_signals[:-bits]
        ports = rewired_ports(outputs, (moved[s] for s in results))
        return replace(
            step,
            inputs=rewired_ports(state_ports(clocked) + clocked.inputs, count(FIRST_INPUT)),
            outputs=tuple(port for port, again in zip(ports, repeated, strict=True) if not again),
            units=tuple(renumbered(step.units, moved)),
            instances=(),
        )

    return Specification(reordered(step_of(clocked)), wanted.care and reordered(wanted.care))


def with_inner_outputs(circuit: Circuit) -> Circuit:
    """The circuit with an output for each inner unit, before its own."""
    outputs = set(circuit.output_signals)
    taken = {*circuit.output_names, *(port.name for port in circuit.outputs)}
    inner = [
        Port(claim_name(unit.name, taken), (signal,))
        for signal, unit in enumerate(circuit.units, circuit.first_unit)
        if signal not in outputs
    ]
    return replace(circuit, outputs=(*inner, *circuit.outputs))
