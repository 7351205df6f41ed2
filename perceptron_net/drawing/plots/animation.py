"""A GIF of a run: each mistake against the boundary that made it, and then the result."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from perceptron_net.drawing.plots.boundary import is_line, nearest_on_line
from perceptron_net.drawing.plots.decision import draw_result, draw_step
from perceptron_net.drawing.plots.plane import View, in_plane
from perceptron_net.progress import Progress
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction

ANIMATED_UPDATES = 100  # Of a longer run: the first half of these, then evenly spaced ones.

_RESULT_MILLISECONDS = 3000
_PIXELS, _DPI = (550, 600), 100


def animate(gates: Sequence[GateFit], progress: Progress, alone: bool = False) -> bytes:
    """One gate after another."""
    plans = [(gate, _steps(gate.record.recorded, ANIMATED_UPDATES // len(gates))) for gate in gates]
    durations = []
    for _, steps in plans:
        durations += [900 if len(steps) <= 20 else 300] * len(steps) + [_RESULT_MILLISECONDS]
    frames: list[Image.Image] = []
    for gate, steps in plans:
        for frame in _frames(gate, steps, alone):
            frames.append(frame)
            progress(len(frames), len(durations))
    stream = io.BytesIO()
    frames[0].save(
        stream, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return stream.getvalue()


def _steps(updates: int, most: int) -> list[int]:
    if updates <= most:
        return list(range(updates))
    later = np.linspace(most // 2, updates - 1, most - most // 2)
    return [*range(most // 2), *map(round, later.tolist())]


def _frames(gate: GateFit, steps: Sequence[int], alone: bool) -> Iterator[Image.Image]:
    figure = Figure(figsize=(_PIXELS[0] / _DPI, _PIXELS[1] / _DPI))
    ax = figure.add_axes((0.14, 0.2, 0.8, 0.7))  # Fixed, so that nothing jumps between frames.

    def snapshot() -> Image.Image:
        stream = io.BytesIO()
        figure.savefig(stream, format="rgba", dpi=_DPI, bbox_inches=figure.bbox_inches)
        ax.clear()
        return Image.frombytes("RGBA", _PIXELS, stream.getvalue()).convert("RGB").quantize(128)

    models = gate.all_after(steps)
    view = _view(gate, [] if gate.classes else [sums[0] for sums in models], alone)
    for updates, sums in zip(steps, models, strict=True):
        draw_step(ax, gate, updates, sums, view, alone=alone)
        yield snapshot()
    draw_result(ax, gate, view, alone=alone)
    yield snapshot()


def _view(gate: GateFit, deciders: Sequence[DecisionFunction], origin: bool) -> View | None:
    """One view for every frame, stretched to take in the lines that pass near the points."""
    if gate.data.points.shape[1] > 2:
        return None
    view = View.around(in_plane(gate.data.points), origin)
    feet = [nearest_on_line(d, view.centre) for d in deciders if is_line(gate, d) and d.length]
    reaches = [np.abs((foot - view.centre) / view.size).max() for foot in feet]
    return View(view.centre, view.size * max([1, *(2.2 * r for r in reaches if r < 0.8)]))
