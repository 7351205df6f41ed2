"""What the commands that prove things share: options, exit statuses and wording."""

import click

from perceptron_net.cli.options import assignments_option, gathered, set_option
from perceptron_net.numeric.exact import format_number
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT

STATUS = {True: 0, False: 1, None: 3}
"""The exit status for yes, no and undecided."""

timeout_option = click.option(
    "--timeout", type=click.FloatRange(min=0), default=DEFAULT_TIMEOUT, show_default=True,
    metavar="SECONDS", help="Answer undecided after this long; inf never does.",
)  # fmt: skip


comparison_options = gathered(
    "pairing",
    "Pairing the ports",
    by_position=click.option("--by-position", is_flag=True, help="Pair in order, not by name."),
    mapping=assignments_option("--map", "mapping", "Pair a port of each circuit, as sum=f."),
    fixed=set_option,
    outputs=click.option(
        "--outputs", multiple=True, metavar="NAMES", help="Compare only these outputs.",
        callback=lambda ctx, param, words: [n.strip() for word in words for n in word.split(",")],
    ),
)  # fmt: skip
"""Gives a command `pairing`: keywords for `equivalent` and `check`."""


def coverage(path: str, rows_covered: int, rows: int) -> str:
    text = f"{path} covers {format_number(rows_covered)} of {format_number(rows)} rows"
    return f"{text}; the others were not compared." if rows_covered < rows else f"{text}."


def undecided(timeout: float, method: str = "timeout") -> str:
    if method == "limit":
        return "Undecided: the search grew too large, so more time would not help."
    return f"Undecided after {timeout:g} s. Allow more with --timeout."
