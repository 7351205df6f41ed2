"""The binary digits of a sum in few layers: parallel counters, then a carry-lookahead adder."""

from collections import Counter
from collections.abc import Sequence

from perceptron_net.circuit.constructions import Terms
from perceptron_net.logic.cells import FALSE, TRUE
from perceptron_net.synthesis.network import Assembler, Limits
from perceptron_net.synthesis.sums import by_runs, in_columns, in_two_layers, value_of

LOOKAHEAD = (2, 2, 1, 1, 4)
"""The limits must allow these weights."""


def add_up_shallow(
    assembler: Assembler, terms: Terms, offset: int, width: int, limits: Limits
) -> list[int]:
    """The lowest `width` binary digits of `terms + offset`."""
    columns, offset = in_columns(terms, offset, width)
    if width == 1 and len(columns[0]) <= limits.fan_in:
        odd = [bool(count & 1) for count in range(len(columns[0]) + 1)]
        return [in_two_layers(assembler, columns[0], odd, limits) ^ offset]
    for place, column in enumerate(columns):
        column += [TRUE] * (offset >> place & 1)
    # A two-layer counter of n bits reads them and half as many helpers.
    size = min((2 * limits.fan_in + 1) // 3, limits.weight)
    while any(len(column) > (2 if place else 3) for place, column in enumerate(columns)):
        reduced: list[list[int]] = [[] for _ in columns]
        for place, column in enumerate(columns):
            for group in (column[start : start + size] for start in range(0, len(column), size)):
                if len(group) <= 2:
                    reduced[place] += group
                    continue
                for digit in range(min(len(group).bit_length(), width - place)):
                    wanted = [bool(count >> digit & 1) for count in range(len(group) + 1)]
                    reduced[place + digit].append(by_runs(assembler, Counter(group), wanted))
        columns = reduced
    a, b, (carry, *_) = zip(
        *([*column, FALSE, FALSE, FALSE][:3] for column in columns), strict=True
    )
    block = min((limits.fan_in - 1) // 2, limits.weight.bit_length())
    return lookahead_adder(assembler, a, b, carry, block)[:-1]


def lookahead_adder(
    assembler: Assembler, a: Sequence[int], b: Sequence[int], carry: int, block: int
) -> list[int]:
    """The digits of `a + b + carry`, where one unit may look across `block` columns."""
    carries = _carries(assembler, a, b, carry, block)
    digits = [
        assembler.unit((a[n], b[n], carries[n], carries[n + 1]), (1, 1, 1, -2), 1)
        for n in range(len(a))
    ]
    return [*digits, carries[-1]]


def _carries(
    assembler: Assembler, a: Sequence[int], b: Sequence[int], carry: int, block: int
) -> list[int]:
    """The carry into each column, and out of the last."""

    def carry_out(start: int, stop: int, carried: int) -> int:
        return assembler.emit(value_of(a[start:stop], b[start:stop], [carried]), 1 << stop - start)

    starts = range(0, len(a), block)
    entering = [carry]
    if len(starts) > 3:
        # Whether a block carries without a carry in, and with one, are two bits that add up just
        # as a column does. So the blocks are a shorter sum of their own.
        without, with_one = (
            [carry_out(s, s + block, c) for s in starts[:-1]] for c in (FALSE, TRUE)
        )
        entering = _carries(assembler, without, with_one, carry, block)
    carries = [carry]
    for number, start in enumerate(starts):
        carries[-1] = entering[number] if number < len(entering) else carries[-1]
        carries += [
            carry_out(start, stop + 1, carries[-1])
            for stop in range(start, min(start + block, len(a)))
        ]
    return carries
