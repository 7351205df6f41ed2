"""Which values of a program stay in registers. Loads and stores are what limit its speed."""

from typing import NamedTuple

from perceptron_net.logic.cells import AND, XOR
from perceptron_net.simulation.program import OR, Program


class Move(NamedTuple):
    """A step, with the slots to load before it and those to store after it."""

    operation: int
    result: int
    operands: list[int]
    loads: list[int]
    stores: list[int]


def allocate(program: Program, stage: int, registers: int) -> list[list[Move]]:
    """The steps in stages of so many, each of which starts and ends with nothing in registers.

    When registers run out, the value that is read last gives up its own, which is Belady's rule.
    """
    moves = [
        Move(operation, result, operands[: 2 if operation in (AND, XOR, OR) else 3], [], [])
        for operation, result, *operands in program.steps.tolist()
    ]
    # Backward: after each step, where the value in each slot that it touches is read next.
    upcoming = {literal >> 1: len(moves) for literal in program.outputs.tolist()}
    next_reads: list[dict[int, int | None]] = []
    for position, move in reversed(list(enumerate(moves))):
        slots = [literal >> 1 for literal in move.operands]
        next_reads.append({slot: upcoming.get(slot) for slot in (*slots, move.result)})
        upcoming.pop(move.result, None)
        upcoming.update(dict.fromkeys(slots, position))

    held: dict[int, int] = {}  # For each slot in a register, where it is read next.
    unsaved: set[int] = set()
    for position, (move, reads) in enumerate(zip(moves, reversed(next_reads), strict=True)):
        move.loads.extend(sorted({literal >> 1 for literal in move.operands} - held.keys()))
        unsaved.add(move.result)
        for slot, read in reads.items():
            if read is None:
                held.pop(slot, None)
                unsaved.discard(slot)
            else:
                held[slot] = read
        end = min(position - position % stage + stage, len(moves))
        while len(held) > registers or max(held.values(), default=0) >= end:
            last = max(held, key=held.__getitem__)
            del held[last]
            if last in unsaved:
                unsaved.remove(last)
                move.stores.append(last)
    return [moves[start : start + stage] for start in range(0, len(moves), stage)]
