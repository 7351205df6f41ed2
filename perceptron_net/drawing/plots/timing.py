"""A timing diagram: a waveform for each port of a run."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from perceptron_net import limits
from perceptron_net.circuit.model import Port
from perceptron_net.drawing.labels import (
    FAINT,
    INK,
    LIT,
    LIT_FILL,
    MUTED,
    PANEL,
    short_name,
    short_number,
)
from perceptron_net.drawing.plots.axes import label_axes, literally
from perceptron_net.errors import option
from perceptron_net.numeric.exact import Number
from perceptron_net.tables.step_table import StepTable

_HEIGHT = 0.6  # Of a waveform, where the next is 1 below it.
_ROW_INCHES, _STEP_INCHES, _LEAST_INCHES, _MOST_INCHES = 0.45, 0.55, 3.0, 12.0
_SLANT_INCHES = 0.04  # Where a number changes.
_POINTS, _DIGIT_INCHES = 11, 0.1
_TICKS_AN_INCH = 2.5


def timing_axes(table: StepTable) -> Axes:
    """Axes on a new figure of the right size. A run too large to draw is refused."""
    rows = len(_ports(table))
    width = min(max(_STEP_INCHES * table.rows, _LEAST_INCHES), _MOST_INCHES)
    return Figure(figsize=(width, _ROW_INCHES * rows)).add_axes((0, 0, 1, 1))


def _ports(table: StepTable) -> dict[str, Port]:
    ports = {port.name: port for port in (*table.inputs, *table.outputs)}
    fix = "Write a .vcd file, for a waveform viewer."
    fewer = f"Take fewer with {option('steps', 50)}, or write a .vcd file, for a waveform viewer."
    limits.require(table.rows, limits.TIMING_STEPS, "steps for a timing diagram", fix=fewer)
    limits.require(len(ports), limits.TIMING_SIGNALS, "signals for a timing diagram", fix=fix)
    return ports


def draw_timing(table: StepTable, ax: Axes) -> Axes:
    """The inputs above the outputs. A bit is a level, and a bus or a real value is a number."""
    ports, rows = _ports(table), list(table)
    steps, inches = max(table.rows, 1), ax.bbox.width / ax.figure.dpi
    inputs = {port.name for port in table.inputs}
    inner = {port.name for port in table.outputs[: table.inner]}
    for position, (name, port) in enumerate(ports.items()):
        values = cast(list[Number], [row[name] for row in rows])
        line, fill = (
            (INK, PANEL) if name in inputs else (MUTED, PANEL) if name in inner else (LIT, LIT_FILL)
        )
        base = -position - _HEIGHT / 2
        if port.width > 1 or port.real:
            _numbers(ax, values, -position, inches / steps, line, fill)
        elif values:
            levels = base + _HEIGHT * (np.array([*values, values[-1]]) > 0)
            edges = np.arange(len(levels)) - 0.5
            ax.fill_between(edges, base, levels, step="post", color=fill, linewidth=0)
            ax.step(edges, levels, where="post", color=line, linewidth=1.8, solid_joinstyle="miter")
    label_axes(ax, "step", "")
    ax.set(xlim=(-0.5, steps - 0.5), ylim=(0.4 - len(ports), 0.5))
    ax.set_yticks(-np.arange(len(ports)), [short_name(name) for name in ports])
    literally(*ax.get_yticklabels())
    ticks = MaxNLocator(
        int(inches * _TICKS_AN_INCH) + 1, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1
    )
    ax.xaxis.set_major_locator(ticks)
    ax.xaxis.label.set_fontsize(_POINTS)
    ax.tick_params(length=0, labelsize=_POINTS, pad=6)
    ax.spines["left"].set_visible(False)
    if inches / steps >= _DIGIT_INCHES:
        edges = np.arange(steps + 1) - 0.5
        ax.vlines(edges, *ax.get_ylim(), color=FAINT, linewidth=0.5, linestyles=":", zorder=0)
    return ax


def _numbers(
    ax: Axes, values: Sequence[Number], middle: float, step_inches: float, line: str, fill: str
) -> None:
    """A box for each stretch with one value, which is written in it if there is room."""
    boxes, left, slant = [], -0.5, min(_SLANT_INCHES / step_inches, 0.25)
    top, bottom = middle + _HEIGHT / 2, middle - _HEIGHT / 2
    for value, stretch in groupby(values):
        right = left + len(list(stretch))
        across = [left, left + slant, right - slant, right, right - slant, left + slant]
        boxes.append(np.column_stack([across, [middle, top, top, middle, bottom, bottom]]))
        text = short_number(value)
        room = (right - left - slant) * step_inches / (_DIGIT_INCHES * len(text))
        if room >= 0.5:  # Any smaller could not be read.
            size = _POINTS * min(room, 1)
            ax.text(
                (left + right) / 2,
                middle,
                text,
                size=size,
                color=INK,
                ha="center",
                va="center_baseline",
            )
        left = right
    ax.add_collection(PolyCollection(boxes, facecolors=fill, edgecolors=line, linewidths=1.4))
