"""What the commands that prove things share: options, exit statuses and wording."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from perceptron_net.cli.options import assignments, set_option
from perceptron_net.numeric.exact import format_number
from perceptron_net.verification.clock import DEFAULT_TIMEOUT

STATUS = {True: 0, False: 1, None: 3}
"""The exit status for yes, no and undecided."""

timeout_option = click.option(
    "--timeout", type=click.FloatRange(min=0), default=DEFAULT_TIMEOUT, show_default=True,
    metavar="SECONDS", help="Answer undecided after this long; inf never does.",
)  # fmt: skip


def comparison_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `comparison`: keywords for `equivalent`."""

    @click.option("--by-position", is_flag=True, help="Pair ports in order, not by name.")
    @click.option("--map", "pairs", multiple=True, metavar="A=B", help="Pair two ports.")
    @set_option
    @click.option("--outputs", multiple=True, metavar="NAMES", help="Compare only these outputs.")
    @timeout_option
    @wraps(command)
    def gathering(
        by_position: bool,
        pairs: Iterable[str],
        fixed: Iterable[str],
        outputs: Iterable[str],
        timeout: float,
        **others: Any,
    ) -> None:
        comparison = {
            "by_position": by_position,
            "mapping": assignments(comma_separated(pairs)),
            "fixed": assignments(comma_separated(fixed)),
            "outputs": comma_separated(outputs),
            "timeout": timeout,
        }
        command(comparison=comparison, **others)

    return gathering


def comma_separated(words: Iterable[str]) -> list[str]:
    return [item.strip() for word in words for item in word.split(",")]


def coverage(path: str, rows_covered: int, rows: int) -> str:
    text = f"{path} covers {format_number(rows_covered)} of {format_number(rows)} rows"
    return f"{text}; the others were not compared." if rows_covered < rows else f"{text}."


def undecided(timeout: float) -> str:
    return f"Undecided after {timeout:g} s. Allow more with --timeout."
