"""Rounds of the compiled search over a whole network, for size or for depth."""

import random
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import HIGH, LOW
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import run_all
from perceptron_net.synthesis.cell_mapping import within_limits
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.search.known_rows import KnownRows
from perceptron_net.synthesis.search.pieces import Piece, cut, join, whole
from perceptron_net.synthesis.search.walks import (
    CAPACITY,
    SIGNALS,
    Walk,
    Walked,
    improve,
    load_search,
)

_PIECE_SIZES = (300, 700)


class Attempt(NamedTuple):
    """About so much `work` on shrinking a network, while keeping to a `depth` or nearing it."""

    network: ExactNetwork
    work: int
    depth: int | None
    limits: Limits  # On the units that it makes.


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
    care: ExactNetwork | None = None
    # By a whole network's inputs, sample rows that hold the counterexamples met so far.
    samples: dict[tuple[int, ...], Array | None] = field(default_factory=dict)

    def round(self, attempts: Sequence[Attempt]) -> list[ExactNetwork]:
        """Make the attempts side by side, and return each one's network."""
        cuts = [self._pieces(attempt.network) for attempt in attempts]
        # An odd number of walks would leave one of two cores idle, so an uncut network is then
        # walked twice, and the better result kept. This ignores `jobs`, so results do too.
        odd = sum(len(pieces) for pieces, _ in cuts) % 2
        planned = [
            self._walks(attempt, pieces, masks, 1 + (odd and len(pieces) == 1))
            for attempt, (pieces, masks) in zip(attempts, cuts, strict=True)
        ]
        load_search()
        stop = threading.Event()
        walk = partial(improve, stop=stop)
        finished = iter([*run_all(walk, [*chain(*planned)], jobs=self.jobs, abandon=stop.set)])
        return [
            self._joined(attempt, pieces, [*islice(finished, len(walks))])
            for attempt, (pieces, _), walks in zip(attempts, cuts, planned, strict=True)
        ]

    def _joined(
        self, attempt: Attempt, pieces: Sequence[Piece], results: list[Walked]
    ) -> ExactNetwork:
        def rank(result: Walked) -> tuple[int, int]:
            found = result.network
            return max(found.depth, attempt.depth) if attempt.depth else 0, len(found.units)

        if len(pieces) == 1:
            results = [min(results, key=rank)]
            self.samples[pieces[0].inputs] = results[0].samples
        improved = [result.network for result in results]
        joined = join(attempt.network, pieces, improved, bool(self.limits.margin))
        return within_limits(joined, self.limits)

    def _pieces(self, network: ExactNetwork) -> tuple[list[Piece], ExactNetwork | None]:
        """The network in pieces for the kernel, with the masks of its outputs if it is whole."""
        if not network.units:
            return [], None
        masks = self.care and _masks(network, self.care)
        signals = len(network.levels) + (len(masks.units) if masks else 0)
        # Cut only if need be: a piece cannot use the don't-cares that the rest gives it.
        if signals <= SIGNALS and network.obeys(CAPACITY):
            return [whole(network)], masks
        return cut(network, self.rng.randint(*_PIECE_SIZES), self.rng), None

    def _walks(
        self, attempt: Attempt, pieces: Sequence[Piece], masks: ExactNetwork | None, rivals: int
    ) -> list[Walk]:
        network, work, depth, limits = attempt
        share = 1.0 if len(pieces) == 1 else self.rng.random()
        schedule = None if depth is None else _deadlines(network, depth, share)
        rows = self.known.of_pieces(network, pieces) if self.known else [(None, None)] * len(pieces)
        return [
            Walk(
                piece.network,
                limits,
                work * len(piece.network.units) // (len(network.units) * rivals),
                self.rng.getrandbits(64),
                schedule and [max(schedule[s], network.levels[s]) for s in piece.inputs],
                schedule and [schedule[signal] for signal in piece.outputs],
                *known,
                masks,
                self.samples.get(piece.inputs) if len(pieces) == 1 else None,
            )
            for piece, known in zip(pieces, rows, strict=True)
            for _ in range(rivals)
        ]


def _masks(network: ExactNetwork, care: ExactNetwork) -> ExactNetwork:
    """A unit for each output of the `whole` network, which is high where it matters."""
    first, units = care.first_unit + len(care.units), list(care.units)
    for signal in whole(network).outputs:
        masks = {m for s, m in zip(network.outputs, care.outputs, strict=True) if s == signal}
        sources = tuple(sorted(masks - {LOW, HIGH}))[: CAPACITY.fan_in]
        always = HIGH in masks or len(masks) > CAPACITY.fan_in
        units.append(ExactUnit(sources, (1,) * len(sources), 0 if always else 1))
    return ExactNetwork(
        care.inputs, tuple(units), tuple(range(first, care.first_unit + len(units)))
    )


def _deadlines(network: ExactNetwork, depth: int, share: float) -> Sequence[int]:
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
