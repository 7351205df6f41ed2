"""The next state of every state, from the evaluators. State bit i is bit i of a state's number."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import next_ports
from perceptron_net.circuit.stepping import step_of
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.simulation.engines import costs, plain_program, quickest, unrolled_program
from perceptron_net.simulation.evaluation import output_bits
from perceptron_net.simulation.listing import every_row
from perceptron_net.simulation.packing import pack, unpack

_PIECE_BITS = 17  # The next states of a piece stay in the cache.
_WORD_BITS = 6  # A word holds 2^6 rows.
# Transposing 32 × 32 bits swaps blocks of each of these widths. A mask has every other block.
_SWAPS = ((16, 0x0000FFFF), (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555))


def successors(circuit: Circuit, progress: Progress) -> Array:
    """uint32 (2^state bits,), for a circuit with no inputs."""
    bits = len(circuit.delays)
    run = _evaluator(replace(step_of(circuit), outputs=next_ports(circuit)), 1 << bits)
    within = min(max(bits, _WORD_BITS), _PIECE_BITS)
    # The transposition takes the five fastest bits of a row's number to the top.
    fast = np.roll(every_row(within).words(0, 1 << within - _WORD_BITS), -len(_SWAPS), axis=0)
    words = np.zeros((max(bits, within), fast.shape[1]), np.uint64)
    words[:within], slow = fast, np.arange(len(words) - within, dtype=np.uint64)[:, None]
    table = np.zeros((1 << len(slow), 32, 2 * fast.shape[1]), np.uint32)
    for number, piece in enumerate(table):
        words[within:] = -(number >> slow & 1)
        piece[:bits] = run(words[:bits]).view(np.uint32)
        _transpose(piece)
        progress(number + 1, len(table))
    return table.reshape(-1)[: 1 << bits]


def _evaluator(step: Circuit, rows: int) -> Callable[[Array], Array]:
    """From (inputs, words) to (outputs, words), by the quickest engine for so many rows."""
    engine = quickest(costs(step), rows, but="definition")
    if engine in ("array", "popcount"):
        return lambda words: pack(output_bits(step, unpack(words, 64 * words.shape[1]), engine))
    from perceptron_net.simulation.compiled import interpreted, unrolled  # LLVM is slow to load.

    if engine == "unrolled":
        return unrolled(unrolled_program(step)).run
    return interpreted(plain_program(step)).run


def _transpose(words: Array) -> None:
    """In each column of (32, n) uint32, exchange bit i of word j with bit j of word i."""
    for width, mask in _SWAPS:
        low, high = words.reshape(-1, 2, width * words.shape[1]).swapaxes(0, 1)
        differing = low >> width
        differing ^= high
        differing &= mask
        high ^= differing
        differing <<= width
        low ^= differing
