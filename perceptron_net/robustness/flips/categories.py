"""The fewest changes to a row that has categories, where a new value is one change of two bits.

Every set of changes is tried, a size at a time. Where those grow many, SAT is asked as well.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, combinations, islice, product

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import labels_of
from perceptron_net.numeric.signs import Array
from perceptron_net.robustness.flips.fewest import Flips, RowFlips
from perceptron_net.simulation.evaluation import engine_for, piece_rows, run_bits
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.search import output_bits

_ROWS_BEFORE_SAT = 5000  # A short run of SAT takes about as long as trying so many.
_ROWS_AT_ONCE = 1 << 14  # Between two looks at the deadline.

Change = tuple[int, ...]
"""The positions of the bits that it flips."""


@dataclass(eq=False)
class _Known:
    """What is known of a row so far. Flipping the bits in `example` makes `at_most` changes."""

    row: Array
    at_least: int = 1
    at_most: int | None = None
    example: Change = ()
    changed: list[int] = field(default_factory=list)
    asked_sat: bool = False


def fewest_changes(
    circuit: Circuit, schema: Schema, rows: Array, numbers: Array, deadline: Deadline,
    *, farthest: int | None, count: bool, in_words: bool,
) -> Flips:  # fmt: skip
    """As `fewest_flips`. With `in_words`, an example gives each category's new value."""
    groups = [
        group
        for item, positions in schema.input_positions
        if len(item.values) != 1  # A column that had one value has no other to take.
        for group in ([tuple(positions)] if item.values else zip(positions))
    ]
    search, known, timed_out = _Search(circuit, groups, deadline), list(map(_Known, rows)), True
    with suppress(OutOfTime):
        for size in range(1, (farthest or len(groups)) + 1):
            for done, each in enumerate(known):
                search.cover(each, size, count and bool(farthest or not any(each.changed)))
                deadline.progress(done + 1, len(known))
        for each in known:
            search.ask_sat(each)
        timed_out = False
    pairs = zip(numbers.tolist(), known, strict=True)
    return Flips(len(groups), timed_out, [_result(circuit, schema, *p, in_words) for p in pairs])


@dataclass(frozen=True)
class _Search:
    """Each of the `groups` is one bit, or the bits of a category, of which just one may be high."""

    circuit: Circuit
    groups: Sequence[tuple[int, ...]]
    deadline: Deadline

    def is_open(self, known: _Known) -> bool:
        return known.at_least < (known.at_most or len(self.groups) + 1)

    def cover(self, known: _Known, size: int, counting: bool) -> None:
        """Settle whether so many changes can change an output."""
        changed = tried = 0
        if known.at_least <= size and (counting or self.is_open(known)):
            for examples, count in self._tries(known.row, size):
                changed, tried = changed + len(examples), tried + count
                if examples and size < (known.at_most or size + 1):
                    known.at_most, known.example = size, examples[0]
                if not counting and tried > _ROWS_BEFORE_SAT:
                    self.ask_sat(known)
                if not counting and (known.at_least > size or not self.is_open(known)):
                    return
            if not changed and known.at_least == size <= len(self.groups):
                known.at_least += 1
        if counting:
            known.changed.append(changed)

    def ask_sat(self, known: _Known) -> None:
        if known.asked_sat or not self.is_open(known):
            return
        from perceptron_net.robustness.flips.by_sat import bisect_by_sat

        known.asked_sat = True
        sizes = range(known.at_least, known.at_most or len(self.groups) + 1)
        for found in bisect_by_sat(self.circuit, known.row, sizes, self.deadline, self.groups):
            if isinstance(found, int):
                known.at_least = found
            else:
                known.example = found
                known.at_most = sum(not set(found).isdisjoint(group) for group in self.groups)

    def _tries(self, row: Array, size: int) -> Iterator[tuple[list[Change], int]]:
        """For each batch of sets of changes: those that change an output, and the batch's size."""
        choices = [_changes(row, group) for group in self.groups]
        sets = chain.from_iterable(product(*chosen) for chosen in combinations(choices, size))
        before = output_bits(self.circuit, row.tolist())
        at_once = min(piece_rows(self.circuit), _ROWS_AT_ONCE)
        while batch := [sum(changes, ()) for changes in islice(sets, at_once)]:
            self.deadline.check()
            rows = np.tile(row, (len(batch), 1))
            owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))
            rows[owners, list(chain.from_iterable(batch))] ^= 1
            after = run_bits(self.circuit, rows, engine_for(self.circuit, len(rows)))
            hits = np.flatnonzero((after != before).any(axis=1))
            yield [batch[hit] for hit in hits], len(batch)


def _changes(row: Array, group: Sequence[int]) -> list[Change]:
    if len(group) == 1:
        return [tuple(group)]
    high = {position for position in group if row[position]}
    return [tuple(sorted(high ^ {position})) for position in group if high != {position}]


def _result(circuit: Circuit, schema: Schema, number: int, known: _Known, words: bool) -> RowFlips:
    if known.at_most is None:
        return RowFlips(number, None, known.at_least, None, None, None, known.changed)
    other = known.row.copy()
    other[list(known.example)] ^= 1
    before, after = (output_bits(circuit, row.tolist()) for row in (known.row, other))
    outputs = [n for n, a, b in zip(circuit.output_names, before, after, strict=True) if a != b]
    if not outputs:
        raise RuntimeError("an example did not survive simulation; please report this bug")
    flipped = []
    for item, positions in schema.input_positions:
        names = [circuit.input_names[p] for p in positions if p in known.example]
        worded = words and names and item.values
        flipped += [f"{item.name}={item.value_of(other[positions])}"] if worded else names
    old, new = labels_of(schema, before), labels_of(schema, after)
    return RowFlips(
        number, known.at_most if known.at_most == known.at_least else None, known.at_least,
        known.at_most, flipped, outputs, known.changed,
        {name: label for name, label in new.items() if label != old[name]} if words else None,
    )  # fmt: skip
