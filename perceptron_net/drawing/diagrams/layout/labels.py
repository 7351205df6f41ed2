"""Where each label sits on its wire."""

from collections.abc import Mapping

import numpy as np

from perceptron_net.drawing.diagrams.layout.geometry import SAMPLES, Route, apart, inside
from perceptron_net.numeric.signs import Array

# How far along its wire a label may sit, in hundredths, best first.
_SPOTS = np.array(sorted(range(8, 93, 2), key=lambda spot: abs(spot - 50.5)))
_CLEARANCE = 8.0  # Further than this from other wires is no better.
_ARROWHEAD = 4.0  # Half the side of the box that one takes.


def place_labels(
    routes: Mapping[str, Route], sizes: Mapping[str, tuple[float, float]], boxes: Array
) -> tuple[dict[str, Array], int, set[str]]:
    """For each label, the point of its wire that is clearest of boxes, labels and other wires.

    With these come how many still cover a box or a label, and which have a wire behind them.
    """
    if not sizes:
        return {}, 0, set()
    paths = {id: route.points() for id, route in routes.items()}
    ink, owner = np.concatenate(list(paths.values())), np.repeat(list(paths), SAMPLES)
    heads = [
        [*(tip + base) / 2, _ARROWHEAD, _ARROWHEAD]
        for route in routes.values()
        for tip, base in ((route.tip, route.controls[-1]), (route.tail_tip, route.controls[0]))
        if tip is not None
    ]
    boxes = np.vstack([boxes, *heads])
    chosen, covering, crossed = {}, 0, set()
    # Short wires have the least choice.
    for id in sorted(sizes, key=lambda id: float(np.ptp(paths[id], axis=0).sum())):
        fixed, half = routes[id].label_at, np.array(sizes[id]) / 2
        spots = paths[id][_SPOTS] if fixed is None else fixed[None]
        reach = half + _CLEARANCE
        near = ((ink > spots.min(axis=0) - reach) & (ink < spots.max(axis=0) + reach)).all(axis=1)
        others = ink[near][owner[near] != id]
        others = others[:: 1 + len(others) // 2000]  # In a thicket, a sample says as much.
        across, up = apart(spots, others)
        gaps = np.maximum(across - half[0], up - half[1]).min(axis=1, initial=_CLEARANCE)
        covered = inside(spots, boxes, half + 1).sum(axis=1)
        cost = 100 * covered + 10 * (gaps < 0) + (_CLEARANCE - gaps) ** 2 / _CLEARANCE
        best = np.argmin(cost + np.arange(len(spots)) / 12)
        chosen[id] = spots[best]
        covering += bool(covered[best])
        if gaps[best] < 0:
            crossed.add(id)
        boxes = np.vstack([boxes, [*chosen[id], *half]])
    return chosen, covering, crossed
