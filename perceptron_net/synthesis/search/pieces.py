"""Cutting a network into pieces that the compiled search can take, and joining them again.

A piece is a run of a topological order. Its inputs are treated as free and its outputs are kept
as they are, so pieces can be improved side by side, and the work grows linearly with the size.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_net.circuit.model import FIRST_INPUT
from perceptron_net.logic.cells import FALSE, TRUE
from perceptron_net.logic.traversal import depth_first
from perceptron_net.synthesis.network import Assembler, ExactNetwork
from perceptron_net.synthesis.search.walks import CAPACITY, SIGNALS


@dataclass(frozen=True)
class Piece:
    """A network of its own, and the outer signal on each of its inputs and outputs."""

    network: ExactNetwork
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


def cut(network: ExactNetwork, size: int, rng: random.Random) -> list[Piece]:
    """Pieces of about `size` units, in topological order. `rng` moves the boundaries."""
    runs: list[list[int]] = [[]]
    signals: set[int] = set()
    first, total = network.first_unit, len(network.units)
    count = -(-total // size)
    length = -(-total // (count + (count > 1) * (count % 2)))  # An even count suits two cores.
    for signal in _shuffled_order(network, rng):
        unit = network.units[signal - first]
        if not CAPACITY.allow(unit.weights):
            runs += [[signal], []]
            signals = set()
            continue
        if len(runs[-1]) >= length or len(signals) + len(unit.sources) >= SIGNALS:
            runs.append([])
            signals = set()
        runs[-1].append(signal)
        signals.update((signal, *unit.sources))
    runs = [run for run in runs if run]
    home = {signal: number for number, run in enumerate(runs) for signal in run}
    shared = set(network.outputs)
    for signal, unit in enumerate(network.units, first):
        shared.update(source for source in unit.sources if home.get(source) != home[signal])
    return [_piece(network, run, shared) for run in runs]


def whole(network: ExactNetwork) -> Piece:
    """The network as one piece, on all of its inputs."""
    outputs = tuple(sorted({s for s in network.outputs if s >= network.first_unit}))
    inputs = tuple(range(FIRST_INPUT, network.first_unit))
    return Piece(ExactNetwork(network.inputs, network.units, outputs), inputs, outputs)


def _shuffled_order(network: ExactNetwork, rng: random.Random) -> list[int]:
    """A random depth-first order, which keeps related units together."""

    def shuffled_sources(signal: int) -> list[int]:
        sources = network.units[signal - network.first_unit].sources
        return rng.sample(sources, len(sources))

    start = rng.randrange(len(network.outputs))
    roots = [*network.outputs[start:], *network.outputs[:start]][:: rng.choice((1, -1))]
    return depth_first(roots, network.first_unit, shuffled_sources)


def _piece(network: ExactNetwork, run: Sequence[int], shared: set[int]) -> Piece:
    units = [network.units[signal - network.first_unit] for signal in run]
    inputs = sorted({source for unit in units for source in unit.sources}.difference(run))
    inner = {signal: number for number, signal in enumerate((*inputs, *run), FIRST_INPUT)}
    moved = tuple(unit._replace(sources=tuple(inner[s] for s in unit.sources)) for unit in units)
    outputs = tuple(signal for signal in run if signal in shared)
    return Piece(
        ExactNetwork(len(inputs), moved, tuple(inner[s] for s in outputs)), tuple(inputs), outputs
    )


def join(
    network: ExactNetwork,
    pieces: Sequence[Piece],
    improved: Sequence[ExactNetwork],
    keep_signs: bool,
) -> ExactNetwork:
    """The network with each piece replaced."""
    assembler = Assembler(network.inputs, keep_signs)
    literal = dict(enumerate((FALSE, TRUE, *assembler.input_literals)))
    for piece, new in zip(pieces, improved, strict=True):
        results = assembler.copy(new, [literal[signal] for signal in piece.inputs])
        literal.update(zip(piece.outputs, results, strict=True))
    return assembler.finish([literal[signal] for signal in network.outputs])
