"""Exact solutions of linear equations, by Dixon's p-adic lifting.

Elimination in fractions works on numbers of thousands of digits at every step. Here the matrix is
inverted once modulo a small prime, and the solution is then found a base-p digit at a time.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import isqrt

import numpy as np

from perceptron_net.numeric.signs import Array

LIFTING_UNKNOWNS = 1200
LIFTING_WORK = 1 << 29  # Multiplications of Python integers.

_PRIME = 33_554_393  # Below 2^25, so thousands of products add up within 64 bits.


def solve_exactly(matrix: Array, target: Sequence[int]) -> list[Fraction] | None:
    """An x with `matrix @ x == target`, checked; None if none was found within the limits.

    `matrix` is an object array of Python integers, with any number of rows.
    """
    count, unknowns = matrix.shape
    sizes = [int(size) for size in np.abs(matrix).max(axis=0)]
    # Hadamard's bound on the determinants that make up the solution.
    sizes.append(max(map(abs, target)))
    bits = sum(size.bit_length() + count.bit_length() / 2 for size in sizes)
    digits = int(2 * bits + 1) // 24 + 1
    narrow = max(sizes) * _PRIME * (unknowns + 1) < 2**62
    work = digits * matrix.size // (64 if narrow else 1)
    if unknowns > LIFTING_UNKNOWNS or count > 8000 or work > LIFTING_WORK:
        return None

    inverse = _left_inverse((matrix % _PRIME).astype(np.int64))
    working = matrix.astype(np.int64) if narrow else matrix
    rest = np.array(target, working.dtype)
    found = []
    for _ in range(digits):
        digit = (inverse @ (rest % _PRIME).astype(np.int64)) % _PRIME
        rest = rest - working @ digit.astype(working.dtype)
        if (rest % _PRIME).any():
            return None
        rest //= _PRIME
        found.append(digit)
    residues = np.zeros(unknowns, object)
    for digit in reversed(found):
        residues = residues * _PRIME + digit.astype(object)

    # The unknowns share a denominator, so after the first the fractions are found at once.
    modulus, denominator = _PRIME**digits, 1
    bound = isqrt(modulus // 2)
    for residue in residues:
        denominator *= _denominator(residue * denominator % modulus, modulus, bound)
        if denominator > bound:
            return None
    tops = (residues * denominator + bound) % modulus - bound
    if (matrix @ tops).tolist() != [value * denominator for value in target]:
        return None
    return [Fraction(top, denominator) for top in tops]


def _left_inverse(matrix: Array) -> Array:
    """Gauss-Jordan elimination modulo the prime. An unknown that is not needed gets zeros."""
    count, unknowns = matrix.shape
    table = np.hstack([matrix, np.eye(count, dtype=np.int64)])
    free = np.ones(count, bool)
    pivots = {}
    for column in range(unknowns):
        # Entries are reduced only when they are used: each step adds less than 2^50 to them.
        factors = table[:, column] % _PRIME
        if len(candidates := np.flatnonzero(free & (factors != 0))):
            row = pivots[column] = candidates[0]
            pivot = table[row, column:] % _PRIME * pow(int(factors[row]), -1, _PRIME) % _PRIME
            table[:, column:] -= np.outer(factors, pivot)
            table[row, column:], free[row] = pivot, False
    inverse = np.zeros((unknowns, count), np.int64)
    inverse[list(pivots)] = table[list(pivots.values()), unknowns:] % _PRIME
    return inverse


def _denominator(residue: int, modulus: int, bound: int) -> int:
    """Of the fraction with a numerator within `bound` that equals `residue`: Euclid, cut short."""
    larger, smaller, before, factor = modulus, residue, 0, 1
    while smaller > bound:
        quotient, remainder = divmod(larger, smaller)
        larger, smaller, before, factor = smaller, remainder, factor, before - quotient * factor
    return abs(factor)
