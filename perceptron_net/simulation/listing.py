"""Listing a circuit's input rows: all of them, or random ones.

A sweep takes them 64 to a word. Any word follows from its index alone, so results never depend on
how a sweep is divided or on the vector width. The sweep kernel in `codegen` computes the same words
in registers.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.packing import unpack

# The SplitMix64 generator (Steele, Lea and Flood, 2014).
STRIDE = 0x9E3779B97F4A7C15
ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
LAST_SHIFT = 31


@dataclass(frozen=True, eq=False)
class Patterns:
    """Random rows from a key for each input, or else every row: input i is bit i of its number."""

    random: bool
    keys: Array

    def words(self, start: int, stop: int) -> Array:
        """Words `start` to `stop` of every input, as (inputs, words)."""
        index = np.arange(start, stop, dtype=np.uint64)
        keys = self.keys[:, None]
        if not self.random:
            shifts = (np.arange(len(keys), dtype=np.uint64)[:, None] - 6) & 63
            return np.asarray(keys ^ -(index >> shifts & 1))
        state = keys + index * np.uint64(STRIDE)
        for shift, factor in ROUNDS:
            state = (state ^ state >> shift) * np.uint64(factor)
        return np.asarray(state ^ state >> LAST_SHIFT)

    def rows(self, count: int, start: int = 0) -> Array:
        """(count, inputs) bytes of 0 and 1, from a `start` that is a multiple of 64."""
        return unpack(self.words(start // 64, -(-(start + count) // 64)), count)


def every_row(inputs: int) -> Patterns:
    # The first six inputs vary within a word. Each other is one bit of the word's index.
    keys = [sum(1 << row for row in range(64) if row >> bit & 1) for bit in range(inputs)]
    return Patterns(False, np.array(keys, np.uint64))


def random_rows(inputs: int, seed: int) -> Patterns:
    return Patterns(True, np.random.SeedSequence(seed).generate_state(inputs, np.uint64))


def all_rows(inputs: int) -> Array:
    """(2^inputs, inputs) bytes, in which input i is bit i of the row's number."""
    numbers = np.arange(1 << inputs, dtype="<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(numbers, axis=1, count=inputs, bitorder="little")


def free_inputs(circuit: Circuit, held: Mapping[int, Number]) -> list[int]:
    """The positions of the input bits that are not held, from the one that varies fastest."""
    positions = (s - FIRST_INPUT for port in reversed(circuit.inputs) for s in port.signals)
    return [position for position in positions if position not in held]


def with_held(circuit: Circuit, held: Mapping[int, Number], free: Array) -> Array:
    """Whole rows, from the values of the first `free_inputs`. The other free ones are 0."""
    rows = np.zeros((len(free), len(circuit.input_names)), object if circuit.reals else np.uint8)
    rows[:, list(held)] = list(held.values())
    rows[:, free_inputs(circuit, held)[: free.shape[1]]] = free
    return rows


def counting(circuit: Circuit, held: Mapping[int, Number], size: int) -> Iterator[Array]:
    """Every row, counting upward with the first port highest, in pieces of up to `size` = 2^k."""
    free = free_inputs(circuit, held)
    within = min(size.bit_length() - 1, len(free))
    first, slow = with_held(circuit, held, all_rows(within)), free[within:]
    for number in range(1 << len(slow)):
        step = np.zeros(first.shape[1], np.uint8)
        step[slow] = number >> np.arange(len(slow)) & 1
        yield first + step.astype(first.dtype)
