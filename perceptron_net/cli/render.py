"""pnet render"""

from typing import Any

import click

from perceptron_net.cli.options import assignments, circuit_argument, output_option
from perceptron_net.cli.output import destination, note
from perceptron_net.cli.table_options import read_with_notes, reading_options
from perceptron_net.errors import OptionError, option


@click.command("render")
@circuit_argument
@output_option
@click.option(
    "--format",
    type=click.Choice(["svg", "png", "pdf", "dot", "html"], case_sensitive=False),
    help="The kind of file.  [default: by the suffix of -o, else dot]",
)
@click.option("--at", multiple=True, metavar="NAME=VALUE...", help="Light the wires for one input.")
@click.argument("more_at", nargs=-1, metavar="")
@click.option("--shorthand", is_flag=True, help="Move the commonest weight to a caption.")
@click.option("--thresholds", is_flag=True, help="Show thresholds in place of biases.")
@click.option("--input-nodes", is_flag=True, help="Draw the inputs as a layer of nodes.")
@click.option(
    "--parts",
    type=click.Choice(["boxes", "buses", "open", "flat"], case_sensitive=False),
    help="How to draw parts.  [default: open in a small circuit, else boxes or buses]",
)
@click.option("--font", metavar="NAME", help="The typeface.  [default: Helvetica or Arial]")
@click.option("--cone", multiple=True, metavar="SIGNAL", help="Only what feeds this; repeatable.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Only N units back.")
@click.option("--summary", is_flag=True, help="Draw each layer as one block.")
@click.option("--regions", is_flag=True, help="Draw where a circuit of two free inputs is high.")
@click.option("--data", type=click.Path(), metavar="ROWS", help="Add these rows to --regions.")
@reading_options
def command(
    source: str,
    output: str | None,
    format: str | None,
    at: tuple[str, ...],
    more_at: tuple[str, ...],
    regions: bool,
    data: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Draw a circuit, as a picture or as a page to click on.

    \b
    Examples:
      pnet render half_adder -o adder.svg --shorthand
      pnet render xor -o xor.png --at x1=1 x2=0
      pnet render marathon -o marathon.html
      pnet render alu -o zero.pdf --cone zero --depth 2
      pnet render triangle --regions -o triangle.png
    """
    from perceptron_net.formats.loading import load

    if more_at and not at:
        raise click.UsageError(
            f"Unexpected {more_at[0]!r}. Name the file with -o, and set inputs with --at a=1."
        )
    values = assignments(at + more_at) if at else None
    if (data and not regions) or (reading and not data):
        raise OptionError("--data goes with --regions, and the options for tables with --data.")
    if regions:
        from perceptron_net.drawing.plots.axes import STILL_FORMATS, figure_bytes, plot_format
        from perceptron_net.drawing.plots.regions import regions_figure

        if given := [name for name, value in options.items() if value]:
            raise OptionError(f"{option(given[0])} is for diagrams, so not for --regions.")
        if format not in (None, *STILL_FORMATS):
            raise OptionError(f"--regions is drawn as png, svg or pdf, not as {format}.")
        format = format or ("svg" if output in (None, "-") else plot_format(str(output)))
        circuit, rows = load(source, note=note), read_with_notes(data, reading) if data else None
        content = figure_bytes(regions_figure(circuit, at=values, data=rows), format, note)
    else:
        from perceptron_net.drawing.diagrams.diagram import diagram, format_for

        format = format or ("dot" if output in (None, "-") else format_for(str(output)))
        content = diagram(load(source, note=note), at=values, **options).render(format, note=note)
    with destination(output) as stream:
        stream.write(content)
