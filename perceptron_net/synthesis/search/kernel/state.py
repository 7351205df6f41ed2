"""The search's whole state, as one record of fixed-size arrays.

One record is one pointer to compiled code, with every array's shape known in advance. That makes
calls cheap and lets the inner loops use vectors. Compiled code checks no index, so `walks.loaded`
refuses a network that does not fit, and code that fills an array tests for room first.
"""

from typing import Any

import numpy as np

from perceptron_net.numeric.compiling import compiled

SLOTS = 1536  # For signals: a piece's inputs, then its units, and last the PROOF_SLOTS.
PROOF_SLOTS = 64  # For the temporary units with which a change is tested.
FAN_IN, WEIGHT = 48, 4096  # The widest unit, and the heaviest weight, that the search takes.
WORDS = 64  # Every signal is known on a block of this many words of sample rows...
BLOCKS = 32  # ...or on up to this many blocks, if those hold all the rows that matter.
BLOCK_ROWS = 64 * WORDS
EXHAUSTIVE_INPUTS = 12  # Up to here, the samples are all the rows there are.
PLANES = (FAN_IN * WEIGHT).bit_length() + 2  # The digits of any sum, an overflow and a carry.
COLUMNS, ROWS = 64, 512  # Of a linear program. The last column in use is the bias.
CONFLICTS, LITERALS = 3000, 1 << 17  # Room for one proof's learnt clauses, and their literals.
NO_DEADLINE = 1 << 28


def _fields(names: str, dtype: Any, *shape: int) -> list[tuple[Any, ...]]:
    return [(name, dtype, shape) for name in names.split()]


# Narrow numbers keep more of this in the cache, and an unsigned index needs no test for its sign.
UNIT = np.dtype(
    [("fan_in", "u4"), ("threshold", "i4"), ("source", "u2", FAN_IN), ("weight", "i2", FAN_IN)],
    align=True,
)
"""Fires when `weight · source >= threshold`."""

# Arrays that are read with vector instructions come first, so that they start on cache lines.
_SAMPLES = [
    *_fields("values", "i8", BLOCKS, SLOTS, WORDS),  # Each signal's bit on each sample row.
    *_fields("matters", "i8", BLOCKS, SLOTS, WORDS),  # The rows on which an output must not change.
    *_fields("care", "i8", BLOCKS, WORDS),  # The same, for the unit being retrained.
    *_fields("planes", "i8", PLANES, WORDS),  # The binary digits of a unit's sum.
]
_SIMPLEX = [  # Variable c < COLUMNS is a column's slack, and COLUMNS + r is a row's.
    *_fields("inverse", "f4", COLUMNS, COLUMNS),  # The basis's inverse, by column and place.
    *_fields("cost fitted", "f4", COLUMNS),  # By column: the price of its weight, and that weight.
    *_fields("rounded", "f4", COLUMNS),  # That weight, scaled up and made whole.
    *_fields("side", "f4", COLUMNS),  # The bound, ±1, at which a slack rests; 0 in the basis.
    *_fields("amount direction", "f4", COLUMNS),  # A basic variable's value, its rate of fall...
    *_fields("lower upper", "f4", COLUMNS),  # ...and its bounds.
    *_fields("signed", "f4", COLUMNS, ROWS),  # A column's signal, as ±1, times the row's label.
    *_fields("label margin", "f4", ROWS),  # By row: the wanted output as ±1, and its signed sum.
    *_fields("divisor", "u4", COLUMNS),  # The signal that each column stands for.
    *_fields("basic", "i8", COLUMNS),  # The variable at each place in the basis.
    *_fields("score", "f8", SLOTS),  # How near each signal is to the unit being retrained.
    *_fields("columns rows", "i8"),  # How many of each are in use.
    *_fields("objective", "f8"),  # The cost of the fit so far.
]
_NETWORK = [
    *_fields("units", UNIT, SLOTS),  # By signal.
    *_fields("inputs size count", "i8"),  # How many inputs, slots ever used, and units now.
    *_fields("present pinned", "u1", SLOTS),  # Whether a slot has a signal, and if it is an output.
    *_fields("mask", "i8", SLOTS),  # A unit that is high where an output matters, or 0 for always.
    *_fields("fixed", "u1", SLOTS),  # Whether a unit is part of a mask, and so not to be touched.
    *_fields("level deadline", "i8", SLOTS),  # A signal's level, and the most allowed an output.
    *_fields("required", "i8", SLOTS),  # The highest level that keeps the deadlines downstream.
    *_fields("order", "u4", SLOTS),  # The units, in topological order.
    *_fields("reader", "u4", SLOTS * FAN_IN),  # The units that read signal 0, then signal 1...
    *_fields("first_reader", "u4", SLOTS + 2),  # ...and where each signal's begin.
    *_fields("stack cursor", "i8", SLOTS),  # A depth-first path, and each unit's next wire on it.
    *_fields("mark dirty", "u1", SLOTS),  # Whether an output needs it, and if its values are stale.
]
_MOVES = [
    *_fields("max_fan_in max_weight", "i8"),  # The limits on a new unit.
    *_fields("max_load bipolar", "i8"),  # See `margins.load`. A `max_load` of 0 is no limit.
    *_fields("random work", "i8"),  # The generator's bits, and the steps of work done so far.
    *_fields("blocks cared", "i8"),  # The blocks in use, and how many have their `care` worked out.
    *_fields("complete", "i8"),  # Whether no other rows matter, so that no proof is needed.
    *_fields("next_sample", "i8"),  # The sample row that a counterexample replaced last.
    *_fields("readers", "i8", SLOTS),  # Those of the unit being removed, shuffled.
    *_fields("downstream", "u1", SLOTS),  # Whether a signal depends on the unit being retrained.
    *_fields("window twin", "u4", SLOTS),  # That unit and a few after it; each one's trial copy.
    *_fields("journal best", UNIT, SLOTS),  # Units as they were before this move; the best network.
    *_fields("journalled kept", "i8", SLOTS),  # The signal of each entry in those two.
    *_fields("windowed journal_size best_count", "i8"),  # The lengths of window, journal and best.
    *_fields("best_lateness", "i8"),  # By how many levels the best network misses its deadlines.
]
_CDCL = [
    *_fields("cone trail", "u4", SLOTS),  # The question's signals; those assigned, in order.
    *_fields("variables assigned propagated", "i8"),  # Their lengths; how much trail is propagated.
    *_fields("decisions clauses", "i8"),  # The decision level, and how many clauses are learnt.
    *_fields("value phase", "i1", SLOTS),  # A signal's value or −1, and the value to try first.
    *_fields("position depth reason", "i4", SLOTS),  # Its trail index, decision level and cause.
    *_fields("activity", "f8", SLOTS),  # How often it was in recent conflicts.
    *_fields("room", "i4", 2 * SLOTS),  # By literal: the weight that may yet go against it.
    *_fields("heaviest", "i4", SLOTS),  # With this much room, a unit forces none of its sources.
    *_fields("seen why", "u4", SLOTS),  # In conflict analysis: met already; one step's causes.
    # The cone's wires, grouped by source: the literal that a low source goes against, and by how
    # much. A high one goes against the opposite literal.
    *_fields("user use_weight", "u4", SLOTS * FAN_IN),
    *_fields("first_use last_use", "u4", SLOTS),  # Where each source's wires begin and end.
    *_fields("literal", "u4", LITERALS),  # The learnt clauses, end to end...
    *_fields("clause_start", "u4", CONFLICTS + 2),  # ...and where each begins.
    *_fields("watch", "i4", 2 * SLOTS),  # The head of each literal's list of watches...
    *_fields("next_watch", "i4", 2 * CONFLICTS + 2),  # ...and the link after each watch.
]
STATE = np.dtype(_SAMPLES + _SIMPLEX + _NETWORK + _MOVES + _CDCL, align=True)

SearchState = Any
"""A record of dtype `STATE`."""


@compiled
def below(state: SearchState, bound: int) -> int:
    """A random whole number under `bound`, from a xorshift generator."""
    bits: int = state.random
    bits ^= bits << 13
    bits ^= (bits >> 7) & ((1 << 57) - 1)
    bits ^= bits << 17
    state.random = bits
    return ((bits >> 20) & ((1 << 31) - 1)) * bound >> 31


@compiled
def uniform(state: SearchState) -> float:
    return below(state, 1 << 30) / (1 << 30)
