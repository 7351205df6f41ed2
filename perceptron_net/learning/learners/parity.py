"""Parities, which no gradient and no single test gives a hint of."""

import numpy as np

from perceptron_net.circuit.constructions import parity
from perceptron_net.learning.layered_network import Candidate, from_logic
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.synthesis.network import Assembler

_MOST_FOR_TRIPLES = 600  # Inputs.
_PRODUCTS = 1e10


def learn(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """The XOR of some inputs that gives every label, if there is one, by elimination over GF(2)."""
    if not sample.boolean:
        return []
    # An equation is a whole number: the label in bit 0, then a constant, then the inputs.
    table = np.column_stack([sample.label > 0, np.ones(len(sample), bool), sample.points > 0])
    pivots: dict[int, int] = {}
    for done, row in enumerate(np.packbits(table, axis=1, bitorder="little")):
        options.checkpoint(done / len(sample))
        equation = int.from_bytes(row.tobytes(), "little")
        while equation.bit_length() in pivots:
            equation ^= pivots[equation.bit_length()]
        if equation == 1:
            return []
        if equation:
            pivots[equation.bit_length()] = equation
    solution = 1
    for length, equation in sorted(pivots.items()):
        solution |= ((equation & solution).bit_count() & 1) << length - 1
    assembler = Assembler(sample.inputs)
    terms = {x: 1 for n, x in enumerate(assembler.input_literals) if solution >> n + 2 & 1}
    output = parity(assembler.emit, terms) ^ solution >> 1 & 1
    return [Candidate("parity", from_logic(assembler.finish([output])))]


def likeliest_parity(bits: Array, labels: Array, options: LearnOptions) -> list[int]:
    """The columns, three at most, whose XOR is most closely correlated with the labels."""
    count = bits.shape[1]
    rows = np.random.default_rng(options.seed).permutation(len(bits))[
        : int(max(_PRODUCTS / count**3, 256))
    ]
    # The first column is constant, so that pairs and single columns are among the triples.
    signs = np.column_stack([np.ones(len(rows)), 1 - 2.0 * bits[rows]]).astype(np.float32)
    wanted = (labels[rows] - labels[rows].mean()).astype(np.float32)
    best, most = [], 0.0
    for first in range(count if count <= _MOST_FOR_TRIPLES else 1):
        options.checkpoint(0)
        later = signs[:, first:]
        fits = np.abs((later.T * (wanted * signs[:, first])) @ later)
        second, third = np.unravel_index(fits.argmax(), fits.shape)
        if fits[second, third] > most:
            most, best = fits[second, third], [first, first + int(second), first + int(third)]
    return [column - 1 for column in sorted(set(best)) if column and best.count(column) % 2]
