"""The share of trials that stay right, against the noise."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from perceptron_net import files
from perceptron_net.drawing.labels import FAINT, INK
from perceptron_net.drawing.plots.axes import figure_bytes, label_axes, plot_format
from perceptron_net.errors import OptionError, quoted
from perceptron_net.robustness.tolerance import Tolerance


def plot_tolerance(result: Tolerance, ax: Axes | None = None) -> Axes:
    """Draw the result's `curve` with its 95% band, and mark its own sigma."""
    if not isinstance(result, Tolerance):
        raise OptionError(f"this plot needs the result of tolerance, not {quoted(result)}.")
    ax = ax or Figure(figsize=(5.6, 3.6)).subplots()
    points = sorted([result, *result.curve], key=lambda point: point.sigma)
    sigmas = [point.sigma for point in points]
    low, high = zip(*(point.interval for point in points), strict=True)
    ax.fill_between(sigmas, low, high, color=FAINT, alpha=0.4, linewidth=0, label="95% interval")
    ax.plot(sigmas, [point.share for point in points], color=INK, label=f"{result.trials:,} trials")
    marked = f"{result.share:.1%} at σ = {result.sigma:g}"
    ax.plot(result.sigma, result.share, "o", color=INK, label=marked, clip_on=False)
    ax.set(xlim=(0, None), ylim=(0, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    label_axes(ax, "σ, the relative noise on weights and biases", "trials right on every row")
    ax.legend(frameon=False, fontsize=9)
    return ax


def save_yield_plot(result: Tolerance, path: files.PathLike) -> None:
    figure = Figure(figsize=(5.6, 3.6))
    plot_tolerance(result, figure.subplots())
    files.write(path, figure_bytes(figure, plot_format(path)))
