"""Proving two circuits equal, or finding an input on which they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from perceptron_net.circuit.pairing.ports import Matching, Pairing, match_ports
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.logic.cells import TRUE
from perceptron_net.logic.lowering import require_bits
from perceptron_net.numeric.exact import Number
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.search import Method, find_row, output_bits


@dataclass(frozen=True)
class Equivalence:
    """`equivalent` is True after a proof, False with a counterexample, and None if undecided.

    The result itself is true only after a proof. `counterexample` has a value for each input of
    the first circuit, and `outputs` has, for each circuit, the outputs that then differ.
    """

    equivalent: bool | None
    method: Method
    counterexample: dict[str, Number] | None = None
    outputs: tuple[dict[str, Number], dict[str, Number]] | None = None
    second_inputs: dict[str, Number] | None = field(default=None, repr=False)
    """The counterexample by the second circuit's names."""

    def __bool__(self) -> bool:
        return self.equivalent is True


def prove_equal(
    a: Specification, b: Specification, pairing: Pairing, deadline: Deadline
) -> Equivalence:
    for side in (a, b):
        require_bits(side.circuit, "a proof")
    return compare((a, b), match_ports(a.circuit, b.circuit, pairing), deadline)


def compare(sides: Sequence[Specification], matching: Matching, deadline: Deadline) -> Equivalence:
    """The verdict on two specifications over bits, whose ports are paired already."""
    cells = Miter(len(sides[0].circuit.input_names), deadline)
    first = [matching.held[0].get(n, literal) for n, literal in enumerate(cells.input_literals)]
    shared = matching.held[1] | {y: first[x] for x, y in matching.inputs.items()}
    wired = (first, [shared[position] for position in sorted(shared)])
    try:
        finding = find_row(cells, _differences(cells, sides, wired, matching), deadline)
    except OutOfTime:
        return Equivalence(None, "timeout")
    if finding.row is None:
        return Equivalence(True, finding.method)
    rows = [[s if s <= TRUE else finding.row[s // 2 - 1] for s in inputs] for inputs in wired]
    return _confirmed(sides, rows, matching, finding.method)


def _differences(
    cells: Miter,
    sides: Sequence[Specification],
    wired: Sequence[Sequence[int]],
    matching: Matching,
) -> list[int]:
    """For each pair of outputs, the literal that says that they differ where both matter."""
    values, cares = [], []
    for side, inputs in zip(sides, wired, strict=True):
        values.append(cells.outputs_of(side.circuit, inputs))
        cares.append(cells.outputs_of(side.care, inputs) if side.care else [TRUE] * len(values[-1]))
    return [
        cells.all_of((cares[0][x], cares[1][y], cells.xor(values[0][x], values[1][y])))
        for x, y in matching.outputs.items()
    ]


def _confirmed(
    sides: Sequence[Specification], rows: Sequence[list[int]], matching: Matching, method: Method
) -> Equivalence:
    """The result for a counterexample, once the weights as written have shown the difference."""
    values = [output_bits(side.circuit, row) for side, row in zip(sides, rows, strict=True)]
    cares = [
        output_bits(side.care, row) if side.care else [1] * len(bits)
        for side, row, bits in zip(sides, rows, values, strict=True)
    ]
    pairs = [
        (x, y)
        for x, y in matching.outputs.items()
        if values[0][x] != values[1][y] and cares[0][x] and cares[1][y]
    ]
    if not pairs:
        raise RuntimeError("a counterexample did not survive simulation; please report this bug")
    inputs, shown = [], []
    for side, row, bits, wrong in zip(sides, rows, values, zip(*pairs, strict=True), strict=True):
        index = output_index(side.circuit)
        owners = [port.name for port in index.ports for _ in port.signals]
        names = dict.fromkeys(owners[position] for position in wrong)
        shown.append({name: index.value(name, bits) for name in names})
        inputs.append(input_index(side.circuit).values(row))
    return Equivalence(False, method, inputs[0], (shown[0], shown[1]), inputs[1])
