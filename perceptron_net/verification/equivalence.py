"""Proving two circuits equal, or finding an input on which they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.pairing.ports import Matching, Pairing, match_ports
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.errors import DataError, bits_hint, quoted
from perceptron_net.numeric.exact import Number
from perceptron_net.simulation.definition import run_sequence
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.goals import Inputs, meet, named_inputs
from perceptron_net.verification.miter import Miter, Wire, as_real, held_wire, values_on
from perceptron_net.verification.search import Method, output_bits


@dataclass(frozen=True)
class Equivalence:
    """`equivalent` is True after a proof, False with a counterexample, and None if undecided.

    The result itself is true only after a proof. `counterexample` has a value for each input of
    the first circuit, and `outputs` has, for each circuit, the outputs that then differ. If either
    is clocked, each input has a list of `steps` values, and the outputs are those of the last step.
    """

    equivalent: bool | None
    method: Method
    counterexample: Inputs | None = None
    outputs: tuple[dict[str, Number], dict[str, Number]] | None = None
    second_inputs: Inputs | None = field(default=None, repr=False)
    """The counterexample by the second circuit's names."""
    steps: int | None = field(default=None, repr=False)
    unknown_starts: tuple[str, ...] = field(default=(), repr=False)
    """The state bits that were taken to start low, because their files do not say."""

    def __bool__(self) -> bool:
        return self.equivalent is True


@dataclass(frozen=True)
class Difference:
    """One circuit's input row at each step, its output bits at the last, and those that differ."""

    rows: list[list[Number]]
    outputs: Sequence[int]
    differing: list[int]


def prove_equal(
    a: Specification, b: Specification, pairing: Pairing, deadline: Deadline
) -> Equivalence:
    circuits, matching = (a.circuit, b.circuit), match_ports(a.circuit, b.circuit, pairing)
    _require_like_inputs(circuits, matching)
    unknown = tuple(dict.fromkeys(a.circuit.unknown_starts + b.circuit.unknown_starts))
    try:
        found, method = find_difference((a, b), matching, deadline)
    except OutOfTime as stop:
        return Equivalence(None, stop.method, unknown_starts=unknown)
    if found is None:
        return Equivalence(True, method, unknown_starts=unknown)
    over_time = a.circuit.clocked or b.circuit.clocked
    inputs, shown = [], []
    for circuit, side in zip(circuits, found, strict=True):
        index = output_index(circuit)
        owners = [port.name for port in index.ports for _ in port.signals]
        shown.append({owners[n]: index.value(owners[n], side.outputs) for n in side.differing})
        inputs.append(named_inputs(circuit, side.rows, over_time=over_time))
    steps = len(found[0].rows) if over_time else None
    return Equivalence(False, method, inputs[0], (shown[0], shown[1]), inputs[1], steps, unknown)


def _require_like_inputs(circuits: Sequence[Circuit], matching: Matching) -> None:
    for pair in matching.inputs.items():
        ends = [(c, FIRST_INPUT + position) for c, position in zip(circuits, pair, strict=True)]
        (bits, bit), (reals, real) = sorted(ends, key=lambda end: end[1] in end[0].reals)
        if real in reals.reals and bit not in bits.reals:
            raise DataError(
                f"input {quoted(reals.names[real])} of {quoted(reals.name)} is real, but its "
                f"partner {quoted(bits.names[bit])} of {quoted(bits.name)} is a bit. Declare both "
                f"the same way.{bits_hint(reals.location)}"
            )


def find_difference(
    sides: Sequence[Specification], matching: Matching, deadline: Deadline
) -> tuple[list[Difference] | None, Method]:
    """What each side does on the shortest run that tells them apart, or None after a proof.

    A real input of the second may be paired with a bit. Raises `OutOfTime` if undecided.
    """
    first, second = (side.circuit for side in sides)
    cells = Miter.around(first, sides, deadline)
    own = cells.wires(matching.held[0])
    reals = {signal - FIRST_INPUT for signal in second.reals}
    shared = {y: held_wire(value, real=y in reals) for y, value in matching.held[1].items()}
    for x, y in matching.inputs.items():
        wire, low = own[x], input_index(first).low
        shared[y] = as_real(wire, low) if y in reals and isinstance(wire, int) else wire
    wired: tuple[list[Wire], ...] = (own, [shared[position] for position in sorted(shared)])
    (a, a_cares), (b, b_cares) = map(cells.include, sides, wired)
    goals = [
        cells.all_of((a_cares[x], b_cares[y], cells.xor(a[x], b[y])))
        for x, y in matching.outputs.items()
    ]
    witness = meet(cells, goals, deadline)
    if witness.rows is None:
        return None, witness.method
    runs = [[values_on(wires, row) for row in witness.rows] for wires in wired]
    return _confirmed(sides, runs, matching), witness.method


def _confirmed(
    sides: Sequence[Specification], runs: Sequence[list[list[Number]]], matching: Matching
) -> list[Difference]:
    """A counterexample, once the weights as written have shown the difference."""
    values, cares = [], []
    for side, rows in zip(sides, runs, strict=True):
        *_, last = run_sequence(side.circuit, rows)
        row = [*rows[-1], *last.state]
        values.append(last.outputs)
        cares.append(output_bits(side.care, row) if side.care else [1] * len(last.outputs))
    pairs = [
        (x, y)
        for x, y in matching.outputs.items()
        if values[0][x] != values[1][y] and cares[0][x] and cares[1][y]
    ]
    if not pairs:
        raise RuntimeError("a counterexample did not survive simulation; please report this bug")
    return list(map(Difference, runs, values, map(list, zip(*pairs, strict=True))))
