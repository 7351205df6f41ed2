"""Plots of training: on a matplotlib Axes, or as a whole figure in a file."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from perceptron_net import files
from perceptron_net.drawing.labels import INK
from perceptron_net.drawing.plots.animation import animate
from perceptron_net.drawing.plots.axes import (
    STILL_FORMATS,
    figure_bytes,
    label_axes,
    naming_missing_glyphs,
    plot_format,
)
from perceptron_net.drawing.plots.decision import draw_result, draw_step
from perceptron_net.drawing.plots.plane import current_axes
from perceptron_net.errors import OptionError, option, quoted
from perceptron_net.notes import Listener
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.training.fit import TrainedGates
from perceptron_net.training.gate_fit import GateFit

PLOTTED_GATES = 16  # Of more, the first are drawn, and the figure says so.
FORMATS = (*STILL_FORMATS, "gif", "html")

_MOST_EPOCHS = 400  # More are drawn in bins, as a mean within a band from least to most.
_ERROR_CELLS = 1 << 28


def plot_fit(
    fit: TrainedGates | GateFit,
    ax: Axes | None = None,
    *,
    updates: int | None = None,
    boundary_only: bool = False,
) -> Axes:
    """Draw a gate's rows and boundary, by default on pyplot's current Axes.

    With `updates`, draw the model as it was after that many, and ring its next mistake. With more
    than two features, each row's signed distance to the plane is drawn instead.
    `boundary_only` leaves out the margin and the witness, and puts the axes through the origin.
    """
    gate = _only_gate(fit)
    if updates is not None and not 0 <= updates <= gate.record.recorded:
        raise OptionError(f"updates must be from 0 to {gate.record.recorded:,}, not {updates}.")
    ax = ax or current_axes()
    if updates is None:
        draw_result(ax, gate, alone=boundary_only)
    else:
        draw_step(ax, gate, updates, gate.all_after([updates])[0], alone=boundary_only)
    return ax


def plot_epochs(
    fit: TrainedGates | GateFit,
    ax: Axes | None = None,
    *,
    show: Literal["mistakes", "loss"] = "mistakes",
) -> Axes:
    """Draw the mistakes in each epoch, or their running loss: its total as they were met.

    Where every epoch has as many updates, as with `order="restart"`, the mistakes are drawn as the
    rows that are wrong after each update.
    """
    gate = _only_gate(fit)
    if show not in ("mistakes", "loss"):
        raise OptionError(f"show cannot be {quoted(show)}. Use 'mistakes' or 'loss'.")
    ax = ax or current_axes()
    if show == "mistakes" and gate.run and (gate.record.restarts or not gate.run.mistake_driven):
        return _plot_errors(gate, ax)
    values = gate.mistakes_per_epoch if show == "mistakes" else gate.loss_per_epoch
    if len(values) <= _MOST_EPOCHS:
        epochs, marker = np.arange(1, len(values) + 1), "o" if len(values) <= 40 else ""
        ax.plot(epochs, values, marker=marker, color=INK, linewidth=1.2, ms=4, clip_on=False)
    else:
        edges = np.linspace(0, len(values), _MOST_EPOCHS + 1).astype(np.int64)
        least, most, total = (
            f.reduceat(values, edges[:-1]) for f in (np.minimum, np.maximum, np.add)
        )
        ax.fill_between(edges[1:], least, most, color=INK, alpha=0.15, linewidth=0)
        ax.plot(edges[1:], total / np.diff(edges), color=INK, linewidth=1.2)
    # The report's loss is that of the kept weights, so this one has another name.
    loss = "Σe²" if gate.rule == "delta" else "running loss"
    return _framed(ax, values, "epoch", loss if show == "loss" else show)


def _plot_errors(gate: GateFit, ax: Axes) -> Axes:
    last = gate.record.recorded
    # Each point costs a pass over the rows.
    most = max(min(_MOST_EPOCHS, _ERROR_CELLS // (gate.rows.size * len(gate.sums) ** 2)), 10)
    updates = np.unique(np.linspace(0, last, min(last + 1, most)).round().astype(np.int64))
    errors, marker = np.array(gate.errors_after(updates.tolist())), "o" if last <= 40 else ""
    ax.plot(updates, errors, marker=marker, color=INK, linewidth=1.2, ms=4, clip_on=False)
    return _framed(ax, errors, "update", "rows wrong")


def _framed(ax: Axes, values: Array, across: str, up: str) -> Axes:
    ax.set_ylim(0, 1.08 * values.max(initial=0) or 1)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5], integer=True, min_n_ticks=1))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=values.dtype.kind == "i"))
    label_axes(ax, across, up)
    return ax


def save_plot(
    fit: TrainedGates | GateFit,
    path: files.PathLike,
    *,
    boundary_only: bool = False,
    note: Listener | None = None,
    progress: Progress = silent,
) -> None:
    """Write plots as .png, .svg or .pdf, an animation as .gif, or a page of steps as .html.

    `boundary_only` is as in `plot_fit`, and also leaves out the curves by epoch.
    """
    gates = fit.runs if isinstance(fit, TrainedGates) else (_only_gate(fit),)
    format = training_format(path, boundary_only)
    if format == "gif":
        with naming_missing_glyphs(format, note):
            files.write(path, animate(gates[:PLOTTED_GATES], progress, boundary_only))
    elif format == "html":
        from perceptron_net.drawing.page.run_page import run_page  # It imports this package.

        files.write(path, run_page(gates, progress).encode())
    else:
        files.write(path, figure_bytes(training_figure(gates, boundary_only), format, note))


def training_format(path: files.PathLike, boundary_only: bool) -> str:
    """The format that the suffix names, if it can be drawn as asked."""
    format = plot_format(path, FORMATS)
    if boundary_only and format == "html":
        raise OptionError(
            f"{option('boundary_only', True)} is for a figure, and {quoted(path)} is a page. "
            "End it in .svg, .pdf, .png or .gif."
        )
    return format


def training_figure(gates: Sequence[GateFit], boundary_only: bool = False) -> Figure:
    """A row for each gate: its boundary, and beside that its mistakes and loss by epoch."""
    shown = gates[:PLOTTED_GATES]
    figure = Figure(figsize=(5.7 if boundary_only else 10.2, 5.7 * len(shown)))
    if len(shown) < len(gates):
        figure.suptitle(f"the first {len(shown)} of {len(gates):,} gates", y=1)
    rows = figure.add_gridspec(
        len(shown), 1, hspace=0.45, bottom=0.16 / len(shown), top=1 - 0.12 / len(shown)
    )
    for number, gate in enumerate(shown):
        if boundary_only:
            draw_result(figure.add_subplot(rows[number]), gate, alone=True)
            continue
        cells = rows[number].subgridspec(2, 2, width_ratios=(4, 3), wspace=0.24, hspace=0.3)
        draw_result(figure.add_subplot(cells[:, 0]), gate)
        if gate.epochs:  # Weights that were solved for have none.
            plot_epochs(gate, figure.add_subplot(cells[0, 1]))
            plot_epochs(gate, figure.add_subplot(cells[1, 1]), show="loss")
    figure.align_ylabels()
    return figure


def _only_gate(fit: TrainedGates | GateFit) -> GateFit:
    if not isinstance(fit, TrainedGates | GateFit):
        raise OptionError(f"a plot of training needs the result of train, not {quoted(fit)}.")
    return fit if isinstance(fit, GateFit) else fit.runs[0] if len(fit.runs) == 1 else fit.gate
