"""Functions of a sum of bits: its binary digits under limits, and any symmetric function."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import isqrt

from perceptron_net.circuit.constructions import Terms, binary_digits
from perceptron_net.logic.cells import FALSE
from perceptron_net.synthesis.network import Assembler, Limits

FULL_ADDER = (1, 1, 1, 2)
"""The limits must allow these weights for `add_up` to work."""


def value_of(*numbers: Sequence[int]) -> Counter[int]:
    """The sum of some binary numbers, each given as literals from bit 0 up."""
    terms: Counter[int] = Counter()
    for bits in numbers:
        for place, literal in enumerate(bits):
            terms[literal] += 1 << place
    return terms


def in_columns(terms: Terms, offset: int, width: int) -> tuple[list[list[int]], int]:
    """A sum modulo 2^width, as the literals of each place value and a constant."""
    columns: list[list[int]] = [[] for _ in range(width)]
    for literal, weight in terms.items():
        offset += min(weight, 0)  # −w·x is w·(not x) − w.
        rest = abs(weight) & (1 << width) - 1
        while rest:
            place = rest.bit_length() - 1
            columns[place].append(literal ^ (weight < 0))
            rest ^= 1 << place
    return columns, offset % (1 << width)


def add_up(
    assembler: Assembler, terms: Terms, offset: int, width: int, limits: Limits
) -> list[int]:
    """The lowest `width` binary digits of `terms + offset`, by a tree of the best counters."""
    columns, offset = in_columns(terms, offset, width)
    digits: list[int] = []
    while len(digits) < width:
        low = len(digits)
        if len(columns[low]) + (offset >> low & 1) <= 1:
            digits.append(columns[low][0] if columns[low] else offset >> low & 1)
            continue
        group: Counter[int] = Counter()
        taken = _best_counter(columns, low, offset >> low, limits)
        for place, count in enumerate(taken):
            for literal in columns[low + place][:count]:
                group[literal] += 1 << place
            del columns[low + place][:count]
        constant = offset >> low & (1 << len(taken)) - 1
        offset -= constant << low
        for place, digit in enumerate(binary_digits(assembler.emit, group, constant), low):
            if place < width and digit != FALSE:
                columns[place].append(digit)
    return digits


def _best_counter(columns: Sequence[list[int]], low: int, offset: int, limits: Limits) -> list[int]:
    """How many bits to take from each column, from `low` up, for the most progress per unit."""
    best: tuple[float, list[int]] = (-1.0, [])
    taken: list[int] = []
    total = 0
    for place, column in enumerate(columns[low : low + limits.fan_in]):
        total += offset & 1 << place
        taken.append(0)
        for _ in column:
            taken[-1] += 1
            total += 1 << place
            units = total.bit_length()
            if sum(taken) + units - 1 > limits.fan_in or 1 << units - 1 > limits.weight:
                return best[1]
            removed = sum(taken) - min(units, len(columns) - low)
            settled = place + (taken[-1] == len(column))  # Columns that are left with one bit.
            if total > 1 and (merit := (removed + settled) / units) >= best[0]:
                best = (merit, list(taken))
    return best[1]


def symmetric(assembler: Assembler, literals: Sequence[int], wanted: Sequence[bool]) -> int:
    """The function that is `wanted[k]` when k of the literals are high, at any fan-in."""
    terms: dict[int, int] = Counter(literals)
    size = len(wanted)
    period = next(p for p in range(1, size + 1) if wanted[p:] == wanted[: size - p])
    folds = ((size - 1) // period).bit_length()
    if folds + _plan(wanted[:period])[0] < _plan(wanted)[0]:
        # Take away multiples of the period, as in long division.
        for fold in reversed(range(folds)):
            digit = assembler.emit(terms, period << fold)
            terms[digit] = terms.get(digit, 0) - (period << fold)
        wanted = wanted[:period]
    _, inverted, group = _plan(wanted)
    if group:
        return by_groups(assembler, terms, _runs(wanted, inverted), group) ^ inverted
    return by_runs(assembler, terms, [value != inverted for value in wanted]) ^ inverted


def by_runs(assembler: Assembler, terms: Terms, wanted: Sequence[bool]) -> int:
    """`wanted[sum]` in two layers, with a unit for each run of high values."""
    if not (runs := _runs(wanted, False)):
        return FALSE
    # The output fires from the start of the first run. A helper unit fires once the sum is past a
    # run, and subtracts enough that the output stays low until the next run starts.
    shifted = dict(terms)
    for (start, end), (following, _) in pairwise([*runs, (len(wanted), 0)]):
        if end < len(wanted):
            past = assembler.emit(terms, end)
            shifted[past] = shifted.get(past, 0) - (following - start)
    return assembler.emit(shifted, runs[0][0])


def in_two_layers(
    assembler: Assembler, literals: Sequence[int], wanted: Sequence[bool], limits: Limits
) -> int:
    """As `symmetric`, but two deep, in the form that suits the limits."""
    terms, inverted = Counter(literals), wanted[0]
    runs = _runs(wanted, inverted)
    shifts = [following - start for (start, _), (following, _) in pairwise(runs)]
    shifts += [len(wanted) - start for start, end in runs[-1:] if end < len(wanted)]
    if limits.allow([*terms.values(), *shifts]):
        return by_runs(assembler, terms, [value != inverted for value in wanted]) ^ inverted
    return by_groups(assembler, terms, runs, len(runs)) ^ inverted


def _runs(wanted: Sequence[bool], inverted: bool) -> list[tuple[int, int]]:
    """The start and the end of each run of sums that give a high output."""
    padded = [False, *(value != inverted for value in wanted), False]
    edges = [total for total, (before, now) in enumerate(pairwise(padded)) if before != now]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _plan(wanted: Sequence[bool]) -> tuple[int, bool, int]:
    """The fewest units, whether to build the inverse, and how many runs to group (0 for none)."""
    plans = []
    for inverted in (False, True):
        runs = _runs(wanted, inverted)
        plans.append((1 + sum(end < len(wanted) for _, end in runs), inverted, 0))
        if group := isqrt(len(runs) // 2):
            plans.append((-(-len(runs) // group) + 2 * group, inverted, group))
    return min(plans)


def by_groups(assembler: Assembler, terms: Terms, runs: list[tuple[int, int]], size: int) -> int:
    """Layer 1 finds the sum's group of runs, and layer 2 tests the edges of the runs in it."""
    runs = runs + [(runs[-1][1], runs[-1][1])] * (-len(runs) % size)
    groups = [runs[start : start + size] for start in range(0, len(runs), size)]
    reached = [assembler.emit(terms, group[0][0]) for group in groups[1:]]
    votes: Counter[int] = Counter()
    for position in range(size):
        for side, vote in ((0, 1), (1, -1)):
            edges = [group[position][side] for group in groups]
            moved = Counter(terms)
            for literal, (before, after) in zip(reached, pairwise(edges), strict=True):
                moved[literal] -= after - before
            votes[assembler.emit(moved, edges[0])] += vote
    return assembler.emit(votes, 1)
