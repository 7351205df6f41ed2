"""The only rows that matter, when they are few enough to list. The search then needs no proofs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Unit
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import evaluate
from perceptron_net.simulation.packing import pack
from perceptron_net.synthesis.network import ExactNetwork
from perceptron_net.synthesis.search.kernel.state import BLOCK_ROWS, BLOCKS
from perceptron_net.synthesis.search.pieces import Piece

MOST_ROWS = BLOCKS * BLOCK_ROWS


def outputs_on(network: ExactNetwork, rows: Array) -> Array:
    """(rows, outputs) bytes of 0 and 1, for (rows, inputs) of the same."""
    units = tuple(Unit("", u.sources, u.weights, -u.threshold, True) for u in network.units)
    inputs = Port("x", tuple(range(FIRST_INPUT, network.first_unit)))
    circuit = Circuit("", (inputs,), (Port("y", network.outputs),), units)
    return np.asarray(evaluate(circuit, rows), np.uint8)


@dataclass(frozen=True, eq=False)
class KnownRows:
    """Bytes of 0 and 1: `rows` is (rows, inputs), and `care` says which outputs matter in each."""

    rows: Array
    care: Array

    def of_pieces(
        self, network: ExactNetwork, pieces: Sequence[Piece]
    ) -> list[tuple[Array, Array]]:
        """For each piece, the words on its inputs, and those in which each output matters.

        A signal that another piece reads matters on every row, so the pieces stay independent.
        """
        count = len(self.rows)
        # Shuffled, so that the first block is typical, and repeated to fill the last block.
        order = np.resize(np.random.default_rng(0).permutation(count), count + -count % BLOCK_ROWS)
        read = sorted({signal for piece in pieces for signal in piece.inputs})
        values = outputs_on(replace(network, outputs=tuple(read)), self.rows)
        words = dict(zip(read, pack(values[order]), strict=True))
        matters = dict.fromkeys(read, np.full(len(order) // 64, ~np.uint64(0)))
        for signal, care in zip(network.outputs, pack(self.care[order]), strict=True):
            matters[signal] = matters.get(signal, 0) | care
        return [
            (np.array([words[s] for s in p.inputs]), np.array([matters[s] for s in p.outputs]))
            for p in pieces
        ]
