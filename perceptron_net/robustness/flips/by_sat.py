"""Asking SAT for a few flips that change an output.

It suits netlists, whose XORs mislead a gradient, and is hopeless on layers of wide units.
"""

from collections.abc import Iterator, Sequence

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import TRUE
from perceptron_net.logic.lowering import lower_unit
from perceptron_net.numeric.signs import Array
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.sat import Sat

# `Sat` splits a larger budget by the deadline, and its answer could then differ between runs.
_CONFLICTS, _CALLS = 20, 100


def bisect_by_sat(
    circuit: Circuit,
    row: Array,
    sizes: range,
    deadline: Deadline,
    groups: Sequence[Sequence[int]] | None = None,
) -> Iterator[tuple[int, ...] | int]:
    """Ever smaller examples with one of these sizes, and ever larger proved lower bounds.

    With `groups` of bits, a size counts those that change. Of several bits, one is then left high.
    """
    cells, bits = Miter(len(row), deadline), row.tolist()
    # The solver tries true first, so true means that an input keeps its value.
    groups = groups or [(position,) for position in range(len(row))]
    free = {position for group in groups for position in group}
    literals = [keeps if n in free else TRUE for n, keeps in enumerate(cells.input_literals)]
    inputs = [keeps ^ 1 ^ bit for keeps, bit in zip(literals, bits, strict=True)]
    before, after = cells.outputs_of(circuit, bits), cells.outputs_of(circuit, inputs)
    goal = cells.any_of(literal ^ bit for literal, bit in zip(after, before, strict=True))
    kept = [cells.all_of(literals[position] for position in group) for group in groups]
    for group, keeps in zip(groups, kept, strict=True):
        if len(group) > 1:
            marks = [inputs[position] for position in group]
            just_one = [cells.any_of(marks), lower_unit(cells, marks, [-1] * len(marks), -1)]
            goal = cells.all_of([goal, cells.any_of([keeps, cells.all_of(just_one)])])
    sat, low, high = Sat(cells, deadline), sizes[0], sizes[-1]
    most = high
    while low <= high:
        few = lower_unit(cells, kept, [1] * len(kept), len(kept) - most)
        answers = (sat.satisfy([goal, few], _CONFLICTS) for _ in range(_CALLS))
        answer = next((answer for answer in answers if answer is not None), None)
        if answer:
            example = {position for position, keeps in answer.items() if not keeps}
            yield tuple(sorted(example))
            high = sum(not example.isdisjoint(group) for group in groups) - 1
        else:
            low = most + 1
            if answer is False:
                yield low
        most = (low + high) // 2
