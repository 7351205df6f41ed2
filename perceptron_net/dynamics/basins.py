"""Every cycle of a table of next states, and how many states end in each.

Most states of most nets follow no other, so the table is cut down to those that do, again and
again. What is left is walked: often so little that it needs no compiler.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from perceptron_net import limits
from perceptron_net.dynamics import walk
from perceptron_net.numeric.loops import bound_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges, run_all
from perceptron_net.progress import Progress

_PIECE = 1 << 20  # States between reports of progress.
_CACHED = 1 << 16  # So many links stay in the cache.
_MOST_COPIED = 1 << 25  # A longer table is walked in place, since a copy would not fit beside it.
_WORTH_CUTTING = 0.9  # The greatest share of a table that a cut may leave.
_WORK_A_STATE = 4  # In the multiplications by which `bound_loop` decides whether to compile.

CYCLE = np.dtype([("first", np.int64), ("period", np.int64), ("basin", np.int64)])


@dataclass(frozen=True, eq=False)
class Basins:
    """The `largest` cycles in order, as `CYCLE` records, and how many in all have each period."""

    largest: Array
    periods: dict[int, int]
    links: Array
    numbers: Array | None  # The state at each place of `links`, if the table was cut down.

    def states(self, first: int, count: int) -> Iterator[int]:
        """So many states of a cycle, in turn."""
        place = first
        for _ in range(count):
            yield place if self.numbers is None else self.numbers.item(place)
            place = self.links.item(place) & walk.STATE


def basins(links: Array, top: int, progress: Progress) -> Basins:
    """Keep the `top` largest. `links` has the next state of each as uint32, and is overwritten."""
    limits.require(len(links), walk.STATE + 1, "states to follow")
    numbers = None
    weights = _arrivals(links, np.broadcast_to(np.uint32(1), links.shape), progress)
    while (total := np.count_nonzero(weights)) <= min(_WORTH_CUTTING * len(links), _MOST_COPIED):
        kept = _nonzero(weights)
        numbers = kept if numbers is None else numbers[kept]
        places, weights = weights, weights[kept]
        places[kept] = np.arange(len(kept), dtype=np.uint32)
        links = places[links[kept]]
        weights = _arrivals(links, weights, progress)

    watch = walk.Watch()

    def run(loop: Callable[..., None], piece: range, *more: Array) -> None:
        work = _WORK_A_STATE * len(links)
        bound = bound_loop(loop, work, links, weights, *more, piece.start, piece.stop, watch)
        if len(links) <= _PIECE:
            bound()
        else:
            _on_a_thread(bound, watch, lambda: progress(watch.steps, int(total)))

    run(walk.drain, range(len(links)))
    largest, census = np.empty(0, CYCLE), Counter[int]()
    for piece in ranges(len(links), _PIECE):
        periods = np.zeros(len(piece), np.uint32)
        run(walk.gather, piece, periods)
        lengths, counts = np.unique(periods[periods != 0], return_counts=True)
        census.update(dict(zip(lengths.tolist(), counts.tolist(), strict=True)))
        sizes = weights[piece.start : piece.stop]
        firsts = np.flatnonzero(sizes > (largest["basin"][-1] if len(largest) == top else 0))
        found = np.empty(len(firsts), CYCLE)
        found["first"], found["period"] = firsts + piece.start, periods[firsts]
        found["basin"] = sizes[firsts]
        largest = np.concatenate([largest, found])
        largest = largest[np.argsort(-largest["basin"], kind="stable")[:top]]
        progress(piece.stop, len(links))
    return Basins(largest, dict(sorted(census.items())), links, numbers)


def _arrivals(links: Array, weights: Array, progress: Progress) -> Array:
    """The weight on each state, once all have taken a step."""
    arrived = np.zeros(len(links), np.uint32)
    for piece in ranges(len(links), _CACHED):
        part = slice(piece.start, piece.stop)
        np.add.at(arrived, links[part].astype(np.intp), weights[part])  # Slower if NumPy widens.
        progress(piece.stop, len(links))
    return arrived


def _nonzero(weights: Array) -> Array:
    """NumPy is quickest on booleans, but there is no room for one for every state."""
    starts = range(0, len(weights), _PIECE)
    return np.concatenate([np.flatnonzero(weights[s : s + _PIECE] != 0) + s for s in starts])


def _on_a_thread(loop: Callable[[], None], watch: walk.Watch, waiting: Callable[[], None]) -> None:
    """Leave this thread free to report progress, and to hear Ctrl-C."""
    watch.stop, stop = 0, partial(setattr, watch, "stop", 1)
    list(run_all(lambda job: job(), [loop], jobs=2, abandon=stop, waiting=waiting))
