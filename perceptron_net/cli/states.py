"""pnet states"""

from contextlib import suppress

import click

import perceptron_net as pn
from perceptron_net.cli.attractors import state_cells
from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import (
    OUTPUT,
    circuit_argument,
    json_option,
    output_option,
    set_option,
)
from perceptron_net.cli.output import columns, note, progress_bar, report, report_json
from perceptron_net.errors import LimitError

_SHOWN_LINES = 256  # Of states, and of transitions.
_JSON_KEYS = ("reachable", "state_names", "states", "names", "steps", "unknown_starts")


@subcommand("states")
@circuit_argument
@set_option
@click.option(
    "--plot", type=OUTPUT, metavar="FILE", help="The state diagram: .svg, .png, .pdf or .dot."
)
@json_option
@output_option
def command(
    source: str, fixed: dict[str, str], plot: str | None, as_json: bool, output: str | None
) -> None:
    """Find the states that a clocked circuit can reach, and draw its state diagram.

    \b
    Examples:
      pnet states serial_adder
      pnet states sequence_detector --plot detector.svg
      pnet states counter --set enable=1
    """
    with progress_bar("Searching") as progress:
        found = pn.states(source, fixed=fixed, note=note, progress=progress)
        if plot:
            found.save(plot)
    if as_json:
        figures = {key: getattr(found, key) for key in _JSON_KEYS} | {"transitions": None}
        with suppress(LimitError):
            figures["transitions"] = found.transitions
        report_json(figures, output)
    else:
        report("\n".join([*_states(found), *_transitions(found)]), output)


def _states(found: "pn.States") -> list[str]:
    from perceptron_net.verification.wording import assumed_starts

    rows = [["step", *state_cells(found.source, None)]]
    for step, state in zip(found.steps, found.states[:_SHOWN_LINES], strict=False):
        rows.append([str(step), *state_cells(found.source, state)])
    lines = [f"{found.summary}.", *assumed_starts(found.unknown_starts)]
    lines.append(columns(rows, ">" * len(rows[0])))
    rest = found.reachable - _SHOWN_LINES
    return lines + [f"and {rest:,} more, which --json lists."] * (rest > 0)


def _transitions(found: "pn.States") -> list[str]:
    """They are shown only if they are few."""
    try:
        if found.reachable > _SHOWN_LINES or len(found.transitions.rows) > _SHOWN_LINES:
            return []
    except LimitError:
        return []
    inputs, outputs, names = found.transitions.inputs, found.transitions.outputs, found.names
    rows = [("from", " ".join(inputs), "to", " ".join(outputs))]
    for row in found.transitions.rows:
        source, target = names[row.source], "-" if row.target is None else names[row.target]
        rows.append((source, _under(row.inputs, inputs), target, _under(row.outputs, outputs)))
    return ["", columns(rows, "<<<<")]


def _under(bits: str, names: tuple[str, ...]) -> str:
    return " ".join(bit.rjust(len(name)) for bit, name in zip(bits, names, strict=True))
