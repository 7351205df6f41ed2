"""Arguments and options that several commands share."""

from collections.abc import Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem

from perceptron_net.errors import OptionError, quoted
from perceptron_net.files import from_system
from perceptron_net.formats.library import library_files
from perceptron_net.overwrites import reserve


class _CircuitSource(click.types.StringParamType):
    """A path or a library name, both of which the shell can complete."""

    name = "circuit"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from glob import escape, glob

        names = [name for name in library_files() if name.startswith(incomplete)]
        if not names:
            return [CompletionItem(incomplete, type="file")]
        # Bash drops the names if it is also asked for files, so those are listed here.
        return [CompletionItem(item) for item in (*names, *sorted(glob(escape(incomplete) + "*")))]


CIRCUIT = _CircuitSource()


class _Output(click.Path):
    """A file to write, checked before the work starts. `-` is standard output."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value != "-" and param and not (ctx and ctx.resilient_parsing):
            reserve(
                value, param.opts[0] if isinstance(param, click.Option) else param.metavar or ""
            )
        return value


OUTPUT = _Output()


circuit_argument = click.argument("source", metavar="CIRCUIT", type=CIRCUIT)
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
output_option = click.option(
    "-o", "--output", type=OUTPUT, metavar="FILE", help="Write here, not to standard output."
)
set_option = click.option(
    "--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Hold an input still."
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="S",
    help="Seed for everything random.",
)  # fmt: skip
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="J", help="Threads.  [default: every core]"
)


def assignments(words: Iterable[str]) -> dict[str, str]:
    """`NAME=VALUE` words as a dict. A name may itself hold `=`."""
    values: dict[str, str] = {}
    for word in map(from_system, words):
        name, equals, value = word.rpartition("=")
        if not (name and equals and value):
            raise OptionError(
                f"{quoted(word)} is not NAME=VALUE. Write it like a=1, with no spaces."
            )
        if name in values:
            raise OptionError(f"{quoted(name)} is given twice.")
        values[name] = value
    return values
