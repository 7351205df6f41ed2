"""The `pnet` group: finds each command when it is wanted, and turns errors into exit statuses."""

import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from perceptron_net import __version__
from perceptron_net.cli import streams
from perceptron_net.cli.interrupts import interruptible
from perceptron_net.cli.options import as_flag
from perceptron_net.errors import OPTION_SPELLING, PerceptronNetError, suggestion
from perceptron_net.overwrites import guarded

# Each is `command` in the module of the same name, in the order that --help lists them.
_GROUPS = {
    "Look at a circuit": ("list", "table", "simulate", "render", "info", "count"),
    "Circuits with memory": ("run", "states", "attractors", "store"),
    "Learn from data": ("train", "learn", "predict", "explain"),
    "Check, mark and prove": ("check", "worksheet", "equiv", "solve", "flips", "tolerance"),
    "Make and convert": ("synth", "make", "convert"),
}
_COMMANDS = [name for names in _GROUPS.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"No such command {cmd_name!r}.{suggestion(cmd_name, _COMMANDS)}")
        command: click.Command = import_module(f"perceptron_net.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _GROUPS.items():
            width = formatter.width - 6 - max(map(len, _COMMANDS))
            commands = {name: self.get_command(ctx, name) for name in names}
            lines = [(n.ljust(10), c.get_short_help_str(width)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(lines)

    def main(self, *args: Any, **options: Any) -> Any:
        streams.prepare()
        token = OPTION_SPELLING.set(as_flag)
        try:
            return super().main(*args, **options)
        except OSError:  # Click could not print its help, or a mistake in usage.
            streams.discard(sys.stdout)
            streams.discard(sys.stderr)
            sys.exit(2)
        finally:
            OPTION_SPELLING.reset(token)

    def invoke(self, ctx: click.Context) -> None:
        status: Any = 0
        try:
            with interruptible(), guarded():
                super().invoke(ctx)
        except click.exceptions.Exit as end:
            status = end.exit_code
        except SystemExit as end:
            status = end.code
        except KeyboardInterrupt:
            _fail(ctx, "Interrupted.", 130)
        except PerceptronNetError as error:
            _fail(ctx, str(error))
        except MemoryError:
            _fail(ctx, "There is not enough memory for this input.")
        except OSError as error:
            streams.discard(sys.stdout)
            _fail(ctx, f"{error.filename or 'output'}: {error.strerror or error}.")
        ctx.exit(2 if streams.output_was_lost(ctx) else status)


def _fail(ctx: click.Context, message: str, status: int = 2) -> NoReturn:
    streams.note(message)
    ctx.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pnet")
def main() -> None:
    """Define, simulate, draw, train, prove and synthesise circuits of perceptrons.

    A CIRCUIT is a file, or a name from `pnet list`. The exit status is 0 when done, 1 when the
    answer is no, 2 for bad input, and 3 when undecided within the limit.

    \b
    Example:
      pnet table half_adder
    """
