"""Arguments and options that several commands share."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from perceptron_net.cli.command import ASSIGNMENTS, heading
from perceptron_net.cli.streams import note
from perceptron_net.errors import OptionError, for_terminal, quoted
from perceptron_net.files import from_system
from perceptron_net.formats.library import library_files
from perceptron_net.overwrites import reserve

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The flags that are not spelt as their keywords are.
_FLAGS = {"mapping": "map", "fixed": "set", "all_units": "all", "at_least": "k"}
# A pair ends at a comma that another name follows. In `town=Ely, Cambs=1`, the comma is the name's.
_PAIR = re.compile(r"(.*?=.*?)(?:(?:,(?! )|(?<=\d), +)(?=[^,=]+=)|$)", re.DOTALL)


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


def assignments(words: Iterable[str]) -> dict[str, str]:
    """`a=1 b=0` or `a=1,b=0` as a dict. A name may itself hold `=`, and a value commas."""
    values: dict[str, str] = {}
    for word in map(from_system, words):
        for pair in _PAIR.findall(word) or [word]:
            name, equals, value = pair.rpartition("=")
            if not (name and equals and value):
                raise OptionError(
                    f"{quoted(pair)} is not NAME=VALUE. Write it like a=1, with no spaces."
                )
            if name in values:
                raise OptionError(f"{quoted(name)} is given twice.")
            values[name] = value
    return values


def assignments_option(flag: str, name: str, help: str) -> Decorator:
    """An option whose words reach the command as a dict."""
    return click.option(
        flag, name, multiple=True, metavar=ASSIGNMENTS, help=help,
        callback=lambda ctx, param, words: assignments(words),
    )  # fmt: skip


def as_flag(keyword: str, value: object) -> str:
    """A keyword as the commands spell it. True and False stand for a switch, as `--no-header`."""
    flag = ("--no-" if value is False else "--") + _FLAGS.get(keyword, keyword).replace("_", "-")
    if isinstance(value, dict):
        value = ",".join(f"{name}={each}" for name, each in value.items())
    if value is None or isinstance(value, bool):
        return flag
    # Double quotes are the only kind that cmd.exe shares with other shells.
    plain = all(letter.isalnum() or letter in "_-+.,=/:" for letter in str(value))
    return f"{flag} {value}" if plain else f'{flag} "{for_terminal(str(value))}"'


def load_circuit(source: str, input_bits: Any, *, clocked: bool = False) -> "Circuit":
    from perceptron_net.api.sources import as_circuit, check_input_bits

    check_input_bits(input_bits, [source])
    return as_circuit(source, input_bits, note, clocked=clocked)


circuit_argument = click.argument("source", metavar="CIRCUIT", type=CIRCUIT)
set_option = assignments_option("--set", "fixed", "Hold inputs still, as a=1 b=0 or a=1,b=0.")
_input_bits = click.option(
    "--input-bits", type=click.Choice(["binary", "bipolar"], case_sensitive=False),
    help="The model's inputs are 0 and 1, or -1 and +1.  [default: real numbers]",
)  # fmt: skip
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
output_option = click.option(
    "-o", "--output", type=OUTPUT, metavar="FILE", help="Write here, not to standard output."
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="S",
    help="Seed for everything random.",
)  # fmt: skip
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="J", help="Threads.  [default: every core]"
)


def input_bits_option(command: Callable[..., Any]) -> Callable[..., Any]:
    return heading("ONNX models")(_input_bits(command))


def gathered(argument: str, title: str, **options: Decorator) -> Decorator:
    """Options that reach a command as one dict, which holds only those that were given."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gathering(**given: Any) -> Any:
            values = {name: given.pop(name) for name in options}
            chosen = {name: value for name, value in values.items() if value not in (None, ())}
            return command(**given, **{argument: chosen})

        decorated: Callable[..., Any] = gathering
        for option in reversed(options.values()):
            decorated = option(decorated)
        return heading(title)(decorated)

    return decorate
