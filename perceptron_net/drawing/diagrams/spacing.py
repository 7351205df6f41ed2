"""Even, symmetric layers for a small or densely layered figure, as textbooks draw them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from perceptron_net.numeric.signs import Array

_NAME_HEIGHT = 20.0  # Above a unit's centre. Layers move apart until wires come in beneath it.
_WIDEST_GAP = 450.0
_CROSSED_OUTPUTS = 8  # As bad as this many wires that must bend round a node.
_SIDESTEPS = [0, *(side * size / 2 for size in range(1, 5) for side in (-1, 1))]


def space_evenly(boxes: Array, wires: Sequence[tuple[int, int]], gap: float) -> None:
    """Move the boxes (rows of x, y, half width, half height), keeping their layers and order.

    `wires` are pairs of rows, and `gap` is the least space between neighbours.
    """
    columns = defaultdict(list)
    for row in np.argsort(boxes[:, 1]):
        columns[round(boxes[row, 0])].append(int(row))
    layers = [columns[x] for x in sorted(columns)]
    tails, heads = np.array(wires).T
    feeds_unit = {tail for tail, head in wires if head not in layers[-1]}
    to_output = np.isin(heads, layers[-1])
    pitch = 2 * boxes[:, 3].max() + gap
    tallest = pitch * max([2, *map(len, layers[1:-1])])

    def level(rows: list[int]) -> None:
        """Put each node level with the middle of its sources, as nearly as its neighbours allow."""
        tight = 2 * boxes[rows, 3].max() + gap
        step = tight if rows is layers[-1] else max(tight, min(pitch, tallest / len(rows)))
        wanted = [boxes[tails[heads == row], 1].mean() if row in heads else 0.0 for row in rows]
        # A unit that only gives an output steps aside, which keeps the main path symmetric.
        boxes[rows, 1] = _spread(wanted, [1.0 if row in feeds_unit else 1e-6 for row in rows], step)

    for rows in layers:
        level(rows)
    for rows in layers[1:-1]:
        start, blocked = boxes[rows, 1], []
        for sidestep in _SIDESTEPS:
            boxes[rows, 1] = start + sidestep * pitch
            level(layers[-1])
            # Moving a layer by its own pitch is worth it if that clears two wires.
            crossed = _crossed(boxes, tails[to_output], heads[to_output])
            blocked.append(
                _blocked(boxes, tails, heads) + _CROSSED_OUTPUTS * crossed + abs(sidestep)
            )
        boxes[rows, 1] = start + _SIDESTEPS[np.argmin(blocked)] * pitch
    level(layers[-1])

    for rows in layers[1:]:
        arriving = np.isin(heads, rows)
        start, stop = boxes[tails[arriving]], boxes[heads[arriving]]
        run, rise = stop[:, 0] - start[:, 0] - start[:, 2], np.abs(stop[:, 1] - start[:, 1])
        needed = rise * np.maximum(stop[:, 2], _NAME_HEIGHT) / _NAME_HEIGHT
        lacking = np.minimum(needed, _WIDEST_GAP) - run
        boxes[boxes[:, 0] > boxes[rows[0], 0] - 1, 0] += lacking.max(initial=0)


def _blocked(boxes: Array, tails: Array, heads: Array) -> int:
    """How many straight wires would pass through a node."""
    x, y, _, half_height = boxes.T
    along = (x - x[tails, None]) / (x[heads] - x[tails])[:, None]
    passing = y[tails, None] + along * (y[heads] - y[tails])[:, None]
    hit = (np.abs(along - 0.5) < 0.49) & (np.abs(passing - y) < half_height + 4)
    return int(hit.any(axis=1).sum())


def _crossed(boxes: Array, tails: Array, heads: Array) -> int:
    """How many pairs of these straight wires cross, given that all end in one column."""
    (x, y), (end_x, end_y) = boxes[tails, :2].T, boxes[heads, :2].T
    shared = np.maximum(x, x[:, None])  # Where the later of the two starts.
    height = y + (end_y - y) * (shared - x) / (end_x - x)
    return int(((height - height.T) * (end_y - end_y[:, None]) < -1).sum()) // 2


def _spread(wanted: Sequence[float], pulls: Sequence[float], step: float) -> Array:
    """Rising positions at least `step` apart, nearest to those wanted (isotonic regression)."""
    runs: list[tuple[float, float, int]] = []
    for place, (position, pull) in enumerate(zip(wanted, pulls, strict=True)):
        base, size = position - place * step, 1
        while runs and runs[-1][0] > base:
            other, other_pull, other_size = runs.pop()
            base = (base * pull + other * other_pull) / (pull + other_pull)
            pull, size = pull + other_pull, size + other_size
        runs.append((base, pull, size))
    bases = [base for base, _, size in runs for _ in range(size)]
    return np.array([base + place * step for place, base in enumerate(bases)])
