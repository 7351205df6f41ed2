"""Shrinking a network of two-input NANDs, by a random walk of resubstitutions.

Each step rebuilds one gate from other signals and up to two new gates, using the rows on which no
output would notice. Signals are whole truth tables, held in integers, so every step is exact. A
large network is walked a window at a time.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, HIGH, LOW
from perceptron_net.logic.traversal import depth_first
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.listing import all_rows
from perceptron_net.synthesis.search.known_rows import KnownRows

_INPUTS, _GATES = 12, 40  # The most in a network that is walked whole.
_WINDOW = 24  # Gates.
_STEPS_PER_GATE, _STEPS = 600, 20_000  # The most takes a few seconds.
_STEPS_PER_WINDOW = 250
_DIVISORS = 12  # The signals from which new gates are tried.
_GROWTH = 0.3  # The chance of taking a step that adds gates...
_SLACK = 3  # ...unless there are then this many more than in the best network.

_Gate = tuple[int, int]


@dataclass(frozen=True)
class Nands:
    """Gates in topological order, with signals numbered as in a `Circuit`."""

    first: int  # The signal of the first gate.
    gates: Sequence[_Gate]
    outputs: Sequence[int]

    def rank(self, shallow: bool) -> tuple[int, int]:
        """The depth, if that is the goal, and the size."""
        levels = [0] * self.first
        for a, b in self.gates if shallow else ():
            levels.append(1 + max(levels[a], levels[b]))
        return max(levels), len(self.gates)


def tidied(first: int, gates: Sequence[_Gate], outputs: Sequence[int]) -> Nands:
    """The gates that are needed, which may come in any order, each once and with no constants."""
    moved, made = list(range(first + len(gates))), dict[_Gate, int]()
    for signal in depth_first(outputs, first, lambda signal: gates[signal - first]):
        a, b = sorted(moved[source] for source in gates[signal - first])
        if a == LOW or b == HIGH:
            moved[signal] = HIGH if a == LOW else LOW
        else:
            moved[signal] = made.setdefault((b if a == HIGH else a, b), first + len(made))
    return Nands(first, list(made), [moved[signal] for signal in outputs])


def shrunk(
    network: Nands, known: KnownRows | None, effort: float, rng: random.Random, shallow: bool
) -> Nands:
    """A network that is equal, on the `known` rows if there are any, and ranks no worse."""
    steps = int(effort * min(_STEPS, _STEPS_PER_GATE * len(network.gates)))
    few_rows = known is not None and len(known.rows) <= 1 << _INPUTS
    if len(network.gates) <= _GATES and (few_rows or network.first - FIRST_INPUT <= _INPUTS):
        return _walked(network, known if few_rows else None, steps, rng, shallow)
    visits = steps // _STEPS_PER_WINDOW
    while visits > 0 and network.gates:
        windows = list(_windows(network, rng))
        chosen = rng.sample(windows, min(visits, len(windows)))
        visits -= len(chosen)
        found = _with_windows_walked(network, chosen, rng, shallow)
        network = min(found, network, key=lambda network: network.rank(shallow))
    return network


def _windows(network: Nands, rng: random.Random) -> Iterator[range]:
    """Runs of gates that read few other signals. The first has a random length."""
    start, most, read = network.first, rng.randint(1, _WINDOW), set[int]()
    for signal, gate in enumerate(network.gates, network.first):
        read.update(source for source in gate if source < start)
        if signal - start >= most or len(read) > _INPUTS:
            yield range(start, signal)
            start, most, read = signal, _WINDOW, set(gate)
    yield range(start, network.first + len(network.gates))


def _with_windows_walked(
    network: Nands, windows: Sequence[range], rng: random.Random, shallow: bool
) -> Nands:
    first, gates = network.first, list(network.gates)
    last_reader = {s: reader for reader, gate in enumerate(gates, first) for s in gate}
    last_reader |= dict.fromkeys(network.outputs, first + len(gates))
    replaced: dict[int, int] = {}
    for window in sorted(windows, key=lambda window: window.start):
        own = network.gates[window.start - first : window.stop - first]
        inputs = sorted({source for gate in own for source in gate if source < window.start})
        outputs = [signal for signal in window if last_reader.get(signal, 0) >= window.stop]
        inner = {signal: number for number, signal in enumerate((*inputs, *window), FIRST_INPUT)}
        piece = Nands(
            FIRST_INPUT + len(inputs),
            [(inner[a], inner[b]) for a, b in own],
            [inner[signal] for signal in outputs],
        )
        piece = _walked(piece, None, _STEPS_PER_WINDOW, rng, shallow)
        added = range(first + len(gates), first + len(gates) + len(piece.gates))
        outer = [LOW, HIGH, *(replaced.get(signal, signal) for signal in inputs), *added]
        gates += ((outer[a], outer[b]) for a, b in piece.gates)
        replaced.update(zip(outputs, (outer[signal] for signal in piece.outputs), strict=True))
    return _rewired(first, gates, network.outputs, replaced)


def _rewired(
    first: int, gates: Sequence[_Gate], outputs: Sequence[int], replaced: dict[int, int]
) -> Nands:
    gates = [(replaced.get(a, a), replaced.get(b, b)) for a, b in gates]
    return tidied(first, gates, [replaced.get(signal, signal) for signal in outputs])


def _walked(
    network: Nands, known: KnownRows | None, steps: int, rng: random.Random, shallow: bool
) -> Nands:
    rows = known.rows if known else all_rows(network.first - FIRST_INPUT)
    ones = (1 << len(rows)) - 1
    inputs = [0, ones, *_tables(rows)]
    cares = _tables(known.care) if known else [ones] * len(network.outputs)
    best, least = network, network.rank(shallow)
    for _ in range(steps):
        if not network.gates:
            break
        found = _step(network, inputs, cares, rng)
        if (rank := found.rank(shallow)) < least:
            best, least = found, rank
        may_grow = rng.random() < _GROWTH and len(found.gates) <= len(best.gates) + _SLACK
        if may_grow or rank <= network.rank(shallow):
            network = found
    return best


def _tables(bits: Array) -> list[int]:
    return [int.from_bytes(np.packbits(column, bitorder="little"), "little") for column in bits.T]


def _step(network: Nands, inputs: list[int], cares: list[int], rng: random.Random) -> Nands:
    """The network with a random gate made in another way, or in the same."""
    first, gates, ones = network.first, list(network.gates), inputs[HIGH]
    values = inputs.copy()
    for a, b in gates:
        values.append(values[a] & values[b] ^ ones)
    own = rng.randrange(first, len(values))
    flipped = {own: values[own] ^ ones}  # Of the gate and all that depends on it.
    for signal, (a, b) in enumerate(gates, first):
        if a in flipped or b in flipped:
            flipped[signal] = flipped.get(a, values[a]) & flipped.get(b, values[b]) ^ ones
    care = 0
    for signal, matters in zip(network.outputs, cares, strict=True):
        care |= (flipped.get(signal, values[signal]) ^ values[signal]) & matters
    high, low = care & values[own], care & ~values[own]

    free = [signal for signal in range(len(values)) if signal not in flipped]
    if equal := [signal for signal in free if values[signal] & care == high]:
        return _rewired(first, gates, network.outputs, {own: rng.choice(equal)})
    # Where the gate is low, both of its sources must be high.
    free = free[FIRST_INPUT:]
    sources = [(signal, values[signal]) for signal in free if not low & ~values[signal]]
    for a, b in combinations_with_replacement(rng.sample(free, min(len(free), _DIVISORS)), 2):
        if not (both := values[a] & values[b]) & low:
            sources.append((first + len(gates), both ^ ones))
            gates.append((a, b))
    rng.shuffle(sources)
    gates[own - first] = next(
        (a, b) for a, x in sources for b, y in sources if not x & y & high
    )  # Its own two sources are among them.
    return tidied(first, gates, network.outputs)
