"""Asking SAT for a few flips that change an output.

It suits netlists, whose XORs mislead a gradient, and is hopeless on layers of wide units.
"""

from collections.abc import Iterator

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.lowering import lower_unit
from perceptron_net.numeric.signs import Array
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.sat import Sat

# `Sat` splits a larger budget by the deadline, and its answer could then differ between runs.
_CONFLICTS, _CALLS = 20, 100


def bisect_by_sat(
    circuit: Circuit, row: Array, sizes: range, deadline: Deadline
) -> Iterator[tuple[int, ...] | int]:
    """Ever smaller examples with one of these sizes, and ever larger proved lower bounds."""
    cells, bits = Miter(len(row), deadline), row.tolist()
    # The solver tries true first, so true means that an input keeps its value.
    kept = cells.input_literals
    before = cells.outputs_of(circuit, bits)
    after = cells.outputs_of(
        circuit, [keeps ^ 1 ^ bit for keeps, bit in zip(kept, bits, strict=True)]
    )
    goal = cells.any_of(literal ^ bit for literal, bit in zip(after, before, strict=True))
    sat, low, high = Sat(cells, deadline), sizes[0], sizes[-1]
    most = high
    while low <= high:
        few = lower_unit(cells, kept, [1] * len(row), len(row) - most)
        answers = (sat.satisfy([goal, few], _CONFLICTS) for _ in range(_CALLS))
        answer = next((answer for answer in answers if answer is not None), None)
        if answer:
            yield (example := tuple(sorted(n for n, keeps in answer.items() if not keeps)))
            high = len(example) - 1
        else:
            low = most + 1
            if answer is False:
                yield low
        most = (low + high) // 2
