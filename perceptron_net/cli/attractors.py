"""pnet attractors"""

from collections.abc import Iterator

import click

import perceptron_net as pn
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.state_machine import state_labels
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import circuit_argument, json_option, output_option, set_option
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.dynamics.patterns import pattern_bits, pattern_values

_SHOWN_ATTRACTORS = 50
_SHOWN_STATES = 32  # Of each cycle.


@subcommand("attractors")
@circuit_argument
@set_option
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N",
    help=f"List the N largest basins.  [default: {_SHOWN_ATTRACTORS}, or 100,000 as JSON]",
)  # fmt: skip
@json_option
@output_option
def command(
    source: str, fixed: dict[str, str], top: int | None, as_json: bool, output: str | None
) -> None:
    """Find where every state ends: each fixed point and cycle, largest basin first.

    \b
    Examples:
      pnet attractors hopfield
      pnet attractors latch --set set=0 reset=0
    """
    wanted = pn.load_specification(source, note=note)
    top = top or (None if as_json else _SHOWN_ATTRACTORS)
    with progress_bar("Following every state") as progress:
        options = {"top": top} if top else {}
        found = pn.attractors(wanted, fixed=fixed, note=note, progress=progress, **options)
    if as_json:
        report_json(found, output)
    else:
        rows = list(_rows(wanted, found))
        report(f"{found.summary}.\n{columns(rows, '>' * len(rows[0]))}", output)
    if rest := found.count - len(found.attractors):
        note(f"{rest:,} more, with basins no larger, are not listed. See --top.")
    if as_json and any(len(each.states) < each.period for each in found.attractors):
        note("some cycles have too many states to list, so only their first ones are given.")


def state_cells(wanted: "pn.Specification", pattern: str | None) -> list[str]:
    """A state's cells in a table, or for None their headings."""
    circuit, labels = wanted.circuit, state_labels(wanted)
    if pattern is None:
        return [port.name for port in state_ports(circuit)] + ["name"] * bool(labels)
    name = [labels.get(pattern_bits(pattern), "")] * bool(labels)
    return [*map(str, pattern_values(circuit, pattern).values()), *name]


def _rows(wanted: "pn.Specification", found: "pn.Attractors") -> Iterator[list[str]]:
    headings = state_cells(wanted, None)
    yield ["basin", "share", "period", *headings]
    for each in found.attractors:
        share = each.basin / (1 << len(found.state_names))
        figures = [f"{each.basin:,}", f"{share:.2%}", f"{each.period:,}"]
        for state in (shown := each.states[:_SHOWN_STATES]):
            yield figures + state_cells(wanted, state)
            figures = [""] * len(figures)
        if len(shown) < each.period:
            yield figures + ["…"] * len(headings)
