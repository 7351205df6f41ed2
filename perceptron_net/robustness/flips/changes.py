"""A circuit near one row, as a smaller circuit on changes.

There a signal is high if it differs from its value on the row. A unit changes when the *pushes* of
its changed sources add up to its *need*. Units that so few flips cannot change are left out, and a
last one, the *goal*, changes with any output.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.numeric.signs import Array

# A unit is wide if it reads this many inputs, and at least this share of them.
_WIDE_INPUTS, _WIDE_SHARE = 32, 1 / 16


class ChangeNetwork(NamedTuple):
    """Signals are the inputs and then the units. Unit u has wires `starts[u]` to `starts[u + 1]`.

    A wide unit has no wires from inputs, but their pushes in the row `wide[u]` of `dense`; for
    other units that is -1. `last_readers` has the last unit to read each, and `retiring` lists
    the units in that order.
    """

    starts: Array
    sources: Array
    pushes: Array
    needs: Array
    wide: Array
    dense: Array
    last_readers: Array
    retiring: Array


@dataclass(frozen=True, eq=False)
class _Wires:
    """The exact form as arrays, with units in order of level and then the goal.

    A unit's wires come heaviest first.
    """

    levels: list[tuple[int, int]]
    starts: Array
    readers: Array
    sources: Array
    weights: Array
    thresholds: Array


@per_circuit
def _wires(circuit: Circuit) -> _Wires:
    first, inputs, level = circuit.first_unit, len(circuit.input_names), np.array(levels(circuit))
    signals = FIRST_INPUT + np.argsort(level[FIRST_INPUT:], kind="stable")
    number = np.concatenate([np.zeros(FIRST_INPUT, np.intp), np.argsort(signals)])
    exact = exact_form(circuit)
    units = [exact[signal - first] for signal in signals[inputs:].tolist()]
    outputs = sorted({signal for signal in circuit.output_signals if signal >= FIRST_INPUT})
    lengths = [*(len(unit.sources) for unit in units), len(outputs)]
    readers = np.repeat(np.arange(len(lengths)), lengths)
    sources = number[np.fromiter(chain(*(unit.sources for unit in units), outputs), np.intp)]
    reach = max((sum(map(abs, u.weights)) + abs(u.threshold) for u in units), default=0)
    dtype = object if reach >> 60 else np.int64
    weights = np.fromiter(chain(*(unit.weights for unit in units), [1] * len(outputs)), dtype)
    order = np.argsort(-np.abs(weights), kind="stable")
    order = order[np.argsort(readers[order], kind="stable")]
    edges = [*np.flatnonzero(np.diff(level[signals[inputs:]], prepend=0)), len(units), len(lengths)]
    return _Wires(
        list(pairwise(edges)), np.cumsum([0, *lengths]), readers, sources[order],
        weights[order], np.array([*(unit.threshold for unit in units), 1], dtype),
    )  # fmt: skip


def fits_words(circuit: Circuit) -> bool:
    """Whether all sums fit in the 64-bit integers of the compiled kernel."""
    return bool(_wires(circuit).weights.dtype != object)


class Changes:
    """The pushes and needs of a circuit on a row of bits. `check` may raise to give up."""

    def __init__(self, circuit: Circuit, row: Array, check: Callable[[], None]) -> None:
        self.check = check
        self.wires = wires = _wires(circuit)
        self.inputs = len(row)
        high = np.concatenate([row, np.zeros(len(wires.thresholds), row.dtype)]).astype(bool)
        excess = -wires.thresholds
        for units, part in islice(self._levels(), len(wires.levels) - 1):
            terms = wires.weights[part] * high[wires.sources[part]]
            np.add.at(excess, wires.readers[part], terms)
            high[self.inputs :][units] = excess[units] >= 0
        fired = high[self.inputs :]
        self.needs = np.where(fired, excess + 1, -excess)
        rising = high[wires.sources] == fired[wires.readers]
        rising[wires.starts[-2] :] = True  # An output moves the goal whichever way it changes.
        self.pushes = np.where(rising, wires.weights, -wires.weights)

    def _levels(self) -> Iterator[tuple[slice, slice]]:
        """The units of each level, and their wires."""
        for first, end in self.wires.levels:
            self.check()
            yield slice(first, end), slice(self.wires.starts[first], self.wires.starts[end])

    def changeable(self, distance: int) -> Array:
        """A mask of signals that holds all which so many flips can change."""
        wires = self.wires
        helps = self.pushes > 0
        direct = helps & (wires.sources < self.inputs)
        # Of the inputs that push a unit the right way, only the heaviest few count.
        seen = np.concatenate([[0], np.cumsum(direct)])
        helps &= ~direct | (seen[1:] - seen[wires.starts][wires.readers] <= distance)
        live = np.arange(self.inputs + len(self.needs)) < self.inputs
        short = self.needs.copy()
        for units, part in self._levels():
            useful = part.start + np.flatnonzero(helps[part] & live[wires.sources[part]])
            np.subtract.at(short, wires.readers[useful], self.pushes[useful])
            live[self.inputs :][units] = short[units] <= 0
        return live

    def lower_bound(self, known: int) -> int:
        """The least distance, `known` or more, at which the goal is changeable."""
        if self.changeable(known)[-1]:
            return known
        distances = range(self.inputs + 1)
        return bisect_left(distances, True, known + 1, key=lambda d: self.changeable(d)[-1])

    def network(self, distance: int) -> ChangeNetwork:
        """The changeable units, of which the goal must be one."""
        live, inputs = self.changeable(distance), self.inputs
        number, needs = np.cumsum(live) - 1, self.needs[live[inputs:]]
        kept = np.flatnonzero(live[inputs:][self.wires.readers] & live[self.wires.sources])
        readers = number[inputs:][self.wires.readers[kept]] - inputs
        sources, pushes = number[self.wires.sources[kept]], self.pushes[kept]

        direct = np.bincount(readers[sources < inputs], minlength=len(needs))
        is_wide = direct >= max(_WIDE_INPUTS, _WIDE_SHARE * inputs)
        wide = np.where(is_wide, np.cumsum(is_wide) - 1, -1)
        moved = is_wide[readers] & (sources < inputs)
        dense = np.zeros((is_wide.sum(), inputs), np.int64)
        dense[wide[readers[moved]], sources[moved]] = pushes[moved]
        readers, sources, pushes = readers[~moved], sources[~moved], pushes[~moved]

        last = np.arange(-inputs, len(needs))
        np.maximum.at(last, sources, readers)
        starts = np.searchsorted(readers, np.arange(len(needs) + 1))
        return ChangeNetwork(
            starts, sources, pushes, needs, wide, dense, last[inputs:], np.argsort(last[inputs:])
        )
