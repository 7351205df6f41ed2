"""The search's whole state, as one record of fixed-size arrays.

One record is one pointer to compiled code, with every array's shape known in advance. That makes
calls cheap and lets the inner loops use vectors.
"""

from typing import Any

import numpy as np

from perceptron_net.numeric.compiling import compiled

SLOTS = 1536  # Signals: a piece's inputs and units, then room for a proof's own.
PROOF_SLOTS = 64
FAN_IN = 48
WEIGHT = 4096
WORDS = 64  # Every signal is known on this many words of sample rows.
EXHAUSTIVE_INPUTS = 12  # Up to here, the samples are all the rows there are.
COLUMNS = 64  # Candidate sources in a linear program, and its bias.
ROWS = 512
CONFLICTS = 2048
LITERALS = 1 << 16
NO_DEADLINE = 1 << 28


def _fields(dtype: str, shape: tuple[int, ...], names: str) -> list[tuple[Any, ...]]:
    return [(name, dtype, shape) for name in names.split()]


UNIT = np.dtype(
    _fields("i8", (), "fan_in threshold") + _fields("i8", (FAN_IN,), "source weight"), align=True
)
"""Fires when `weight · source >= threshold`."""

STATE = np.dtype(
    # Samples: each signal's value, and for an output the rows on which it matters.
    _fields("i8", (SLOTS, WORDS), "values matters")
    + _fields("i8", (WORDS,), "care")
    + _fields("i8", (24, WORDS), "planes")
    # The linear program: signed rows by column, the basis and its inverse, and the weights.
    + _fields("f8", (COLUMNS, COLUMNS), "inverse")
    + _fields("f8", (COLUMNS,), "cost amount direction fitted side")
    + _fields("f4", (COLUMNS, ROWS), "signed")
    + _fields("f4", (ROWS,), "margin label")
    + _fields("i8", (COLUMNS,), "divisor basic place")
    + _fields("f8", (SLOTS,), "score activity")
    # The network, what follows from it, and the best one so far.
    + [(name, UNIT, (SLOTS,)) for name in ("units", "best", "journal")]
    + _fields("i8", (SLOTS,), "present pinned deadline level required order kept journalled")
    + _fields("i8", (SLOTS,), "stack cursor mark dirty twin window downstream readers")
    + _fields("i8", (SLOTS + 1,), "first_reader")
    + _fields("i8", (SLOTS * FAN_IN,), "reader")
    # The proof search.
    + _fields("i8", (SLOTS,), "cone value phase trail position depth reason seen least most why")
    + _fields("i8", (SLOTS,), "first_use last_use")
    + _fields("i8", (SLOTS * FAN_IN,), "user use_weight")
    + _fields("i8", (2 * SLOTS,), "watch")
    + _fields("i8", (2 * CONFLICTS + 2,), "next_watch clause_start")
    + _fields("i8", (LITERALS,), "literal")
    + _fields("i8", (), "inputs size count random work max_fan_in max_weight next_sample")
    + _fields("i8", (), "columns rows windowed journal_size best_count best_lateness")
    + _fields("i8", (), "variables assigned propagated decisions clauses")
    + _fields("f8", (), "objective"),
    align=True,
)

State = Any
"""A record of dtype `STATE`."""


@compiled
def below(state: State, bound: int) -> int:
    """A random whole number under `bound`, from a xorshift generator."""
    bits: int = state.random
    bits ^= bits << 13
    bits ^= (bits >> 7) & ((1 << 57) - 1)
    bits ^= bits << 17
    state.random = bits
    return ((bits >> 20) & ((1 << 31) - 1)) * bound >> 31


@compiled
def uniform(state: State) -> float:
    return below(state, 1 << 30) / (1 << 30)
