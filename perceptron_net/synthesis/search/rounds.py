"""Rounds of the compiled search over a whole network, for size or for depth."""

import random
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import HIGH, LOW
from perceptron_net.errors import OptionError
from perceptron_net.parallel import run_all
from perceptron_net.synthesis.cell_mapping import within_limits
from perceptron_net.synthesis.network import Limits, Network
from perceptron_net.synthesis.search.known_rows import KnownRows
from perceptron_net.synthesis.search.pieces import cut, join, whole
from perceptron_net.synthesis.search.walks import CAPACITY, SIGNALS, Walk, improve, load_search

_PIECE_SIZES = (300, 700)
_WALKS_ON_ONE_PIECE = 2  # Fixed, so that the result does not depend on the number of cores.


@dataclass(frozen=True)
class Search:
    """What every round shares. With `known` rows, no others matter.

    Where the rows are too many to list, `care` has an output that is high where each one matters.
    """

    limits: Limits
    effort: float
    rng: random.Random
    known: KnownRows | None
    jobs: int | None
    care: Network | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.effort < np.inf:
            raise OptionError(f"the effort must be a number, 0 or more, not {self.effort}.")

    def round(self, network: Network, work: int, depth: int | None = None) -> Network:
        """Spend about `work` on shrinking the network, while keeping to a `depth` or nearing it."""
        if not network.units:
            return network
        masks = self.care and _masks(network, self.care)
        signals = len(network.levels) + (len(masks.units) if masks else 0)
        if (self.known or masks) and signals <= SIGNALS and network.obeys(CAPACITY):
            pieces = [whole(network)]
        else:
            pieces, masks = cut(network, self.rng.randint(*_PIECE_SIZES), self.rng), None
        walks = _WALKS_ON_ONE_PIECE if len(pieces) == 1 else 1
        share = 1.0 if len(pieces) == 1 else self.rng.random()
        schedule = None if depth is None else _deadlines(network, depth, share)
        rows = self.known.of_pieces(network, pieces) if self.known else [(None, None)] * len(pieces)
        planned = [
            Walk(
                piece.network,
                self.limits,
                work * len(piece.network.units) // (len(network.units) * walks),
                self.rng.getrandbits(64),
                schedule and [max(schedule[s], network.levels[s]) for s in piece.inputs],
                schedule and [schedule[signal] for signal in piece.outputs],
                *known,
                masks,
            )
            for piece, known in zip(pieces, rows, strict=True)
            for _ in range(walks)
        ]
        load_search()
        stop = threading.Event()
        walk = partial(improve, stop=stop)
        results = list(run_all(walk, planned, jobs=self.jobs, abandon=stop.set))
        if len(pieces) == 1:
            results.sort(key=lambda r: (max(r.depth, depth) if depth else 0, len(r.units)))
            del results[1:]
        return within_limits(join(network, pieces, results, bool(self.limits.margin)), self.limits)


def _masks(network: Network, care: Network) -> Network:
    """A unit for each output of the `whole` network, which is high where it matters."""
    first, units = care.first_unit + len(care.units), list(care.units)
    for signal in whole(network).outputs:
        masks = {m for s, m in zip(network.outputs, care.outputs, strict=True) if s == signal}
        sources = tuple(sorted(masks - {LOW, HIGH}))[: CAPACITY.fan_in]
        always = HIGH in masks or len(masks) > CAPACITY.fan_in
        units.append(ExactUnit(sources, (1,) * len(sources), 0 if always else 1))
    return Network(care.inputs, tuple(units), tuple(range(first, care.first_unit + len(units))))


def _deadlines(network: Network, depth: int, share: float) -> Sequence[int]:
    """A deadline for each signal, `share` of the way from its level to the latest allowed."""
    latest = [depth] * len(network.levels)
    for signal in range(len(latest) - 1, network.first_unit - 1, -1):
        for source in network.units[signal - network.first_unit].sources:
            latest[source] = min(latest[source], latest[signal] - 1)
    read = {source for unit in network.units for source in unit.sources}
    return [
        0 if signal < network.first_unit
        else last if last < level or signal not in read
        else level + int(share * (last - level))
        for signal, (level, last) in enumerate(zip(network.levels, latest, strict=True))
    ]  # fmt: skip
