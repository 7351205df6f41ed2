"""pnet render"""

from typing import Any

import click

import perceptron_net as pn
from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.options import (
    assignments_option,
    circuit_argument,
    input_bits_option,
    load_circuit,
    output_option,
)
from perceptron_net.cli.output import destination, note
from perceptron_net.cli.table_options import read_data, reading_options
from perceptron_net.errors import OptionError, option, quoted


@subcommand("render")
@circuit_argument
@output_option
@click.option(
    "--format",
    type=click.Choice(["svg", "png", "pdf", "tex", "tikz", "dot", "html"], case_sensitive=False),
    help="The kind of file; tex is TikZ.  [default: by the suffix of -o, else dot]",
)
@assignments_option("--at", "at", "Light the wires for one input and state.")
@heading("Style")
@click.option("--symbols", is_flag=True, help="Draw gates with their standard symbols.")
@click.option("--subscripts", is_flag=True, help="Set the 1 of x1 or x[1] as a subscript.")
@click.option("--shorthand", is_flag=True, help="Move the commonest weight to a caption.")
@click.option("--thresholds", is_flag=True, help="Show thresholds in place of biases.")
@click.option("--input-nodes", is_flag=True, help="Draw the inputs as a layer of nodes.")
@click.option("--font", metavar="NAME", help="The typeface.  [default: Helvetica or Arial]")
@heading("Large circuits")
@click.option(
    "--parts",
    type=click.Choice(["boxes", "buses", "open", "flat"], case_sensitive=False),
    help="How to draw parts.  [default: open in a small circuit, else boxes or buses]",
)
@click.option("--cone", multiple=True, metavar="SIGNAL", help="Only what feeds this; repeatable.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Only N units back.")
@click.option("--summary", is_flag=True, help="Draw each layer as one block.")
@heading("The plane")
@click.option("--regions", is_flag=True, help="Draw where a circuit of two free inputs is high.")
@click.option("--data", type=click.Path(), metavar="ROWS", help="Mark these rows on the plane.")
@reading_options
@input_bits_option
def command(
    source: str,
    output: str | None,
    format: str | None,
    at: dict[str, str],
    regions: bool,
    data: str | None,
    reading: dict[str, Any],
    input_bits: Any,
    **options: Any,
) -> None:
    """Draw a circuit, as a picture or as a page to click on.

    \b
    Examples:
      pnet render half_adder -o adder.svg --shorthand
      pnet render half_adder -o adder.tex --symbols --subscripts
      pnet render xor -o xor.png --at x1=1 x2=0
      pnet render marathon -o marathon.html
      pnet render alu -o zero.pdf --cone zero --depth 2
      pnet render triangle --regions -o triangle.png
    """
    circuit = load_circuit(source, input_bits, clocked=True)
    if regions and circuit.clocked:
        raise OptionError(f"{quoted(circuit.name)} is a clocked circuit, so it has no --regions.")
    if regions:
        from matplotlib.figure import Figure

        from perceptron_net.api.plots import plot_regions
        from perceptron_net.drawing.plots.axes import STILL_FORMATS, figure_bytes, plot_format

        if given := [name for name, value in options.items() if value]:
            raise OptionError(f"{option(given[0])} is for diagrams, so not for --regions.")
        if format not in (None, *STILL_FORMATS):
            raise OptionError(f"--regions is drawn as png, svg or pdf, not as {format}.")
        format = format or ("svg" if output in (None, "-") else plot_format(str(output)))
        figure = Figure(figsize=(5.6, 5.6))
        plot_regions(circuit, figure.add_subplot(), at=at, data=read_data(data, reading))
        content = figure_bytes(figure, format, note)
    else:
        from perceptron_net.drawing.diagrams.diagram import format_for

        format = format or ("dot" if output in (None, "-") else format_for(str(output)))
        if data and format != "html":
            raise OptionError("--data goes with --regions, or with a page (.html).")
        rows = read_data(data, reading)
        content = pn.diagram(circuit, at=at or None, data=rows, **options).render(format, note=note)
    with destination(output) as stream:
        stream.write(content)
