"""Plots, on a matplotlib Axes or as a whole figure in a file."""

from perceptron_net.drawing.plots.figures import plot_epochs, plot_fit, save_plot

__all__ = ["plot_epochs", "plot_fit", "save_plot"]
