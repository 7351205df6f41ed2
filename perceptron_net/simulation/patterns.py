"""The input rows of a sweep, 64 to a word.

Any word follows from its index alone, so results never depend on how a sweep is divided or on
the vector width. The sweep kernel in `codegen` computes the same words in registers.
"""

from dataclasses import dataclass

import numpy as np

from perceptron_net.numeric.signs import Array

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


def every_row(inputs: int) -> Patterns:
    # The first six inputs vary within a word. Each other is one bit of the word's index.
    keys = [sum(1 << row for row in range(64) if row >> bit & 1) for bit in range(inputs)]
    return Patterns(False, np.array(keys, np.uint64))


def random_rows(inputs: int, seed: int) -> Patterns:
    return Patterns(True, np.random.SeedSequence(seed).generate_state(inputs, np.uint64))
