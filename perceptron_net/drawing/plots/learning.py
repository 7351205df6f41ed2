"""What `learn` found: the regions of two features, accuracy against size, or the learning curve."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from perceptron_net import files
from perceptron_net.drawing.labels import INK
from perceptron_net.drawing.plots.axes import figure_bytes, label_axes, plot_format
from perceptron_net.drawing.plots.plane import current_axes
from perceptron_net.drawing.plots.regions import draw_regions
from perceptron_net.errors import OptionError, quoted
from perceptron_net.learning.result import LearnedCircuit
from perceptron_net.notes import Listener


def plot_learning(learned: LearnedCircuit, ax: Axes | None = None) -> Axes:
    """The regions of two features; or else the loss, or each network that was tried."""
    if not isinstance(learned, LearnedCircuit):
        raise OptionError(f"{quoted(learned)} is not what `learn` returns.")
    ax = ax or current_axes()
    if len(learned.circuit.input_names) == 2:
        draw_regions(learned.circuit, ax, data=learned.data.train)
    elif learned.losses:
        shares = np.arange(1, len(learned.losses) + 1) / len(learned.losses)
        ax.plot(shares, learned.losses, color=INK)
        ax.set(xlim=(0, 1), ylim=(0, None))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        label_axes(ax, "share of the run", "cross-entropy on the training rows")
    else:
        _plot_scores(learned, ax)
    return ax


def _plot_scores(learned: LearnedCircuit, ax: Axes) -> None:
    for method in dict.fromkeys(score.method for score in learned.scores):
        points = [(s.units, s.accuracy) for s in learned.scores if s.method == method]
        ax.plot(*zip(*points, strict=True), "o", markersize=4, label=method, clip_on=False)
    chosen = [(score.units, score.accuracy) for score in learned.scores if score.chosen]
    ax.plot(
        *zip(*chosen, strict=True), "o", color=INK, fillstyle="none", markersize=11,
        label="chosen", clip_on=False,
    )  # fmt: skip
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set(xlim=(0, None), ylim=(None, min(ax.get_ylim()[1], 1)))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    rows = "the table" if learned.exact else "rows held back"
    label_axes(ax, "units, before shrinking", f"accuracy on {rows}")
    ax.legend(frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1.02, 1))


def save_learning_plot(
    learned: LearnedCircuit, path: files.PathLike, note: Listener | None = None
) -> None:
    figure = Figure(figsize=(5.6, 4.2))
    plot_learning(learned, figure.subplots())
    files.write(path, figure_bytes(figure, plot_format(path), note))
