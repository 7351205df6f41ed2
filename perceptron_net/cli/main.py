"""The `pnet` group: finds each command when it is wanted, and turns errors into exit statuses."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from perceptron_net import __version__
from perceptron_net.cli.interrupts import interruptible
from perceptron_net.errors import ON_COMMAND_LINE, PerceptronNetError, suggestion

# Each is `command` in the module of the same name, in the order that --help lists them.
_COMMANDS = (
    "list", "table", "simulate", "count", "check", "info", "render", "train", "predict",
    "convert", "equiv", "solve", "synth", "make", "tolerance",
)  # fmt: skip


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

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        token = ON_COMMAND_LINE.set(True)
        try:
            return super().main(*args, **options)
        finally:
            ON_COMMAND_LINE.reset(token)

    def invoke(self, ctx: click.Context) -> None:
        try:
            try:
                with interruptible():
                    super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except PerceptronNetError as error:
            click.echo(str(error), err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except MemoryError:
            click.echo("There is not enough memory for this input.", err=True)
            ctx.exit(2)
        except OSError as error:
            # Python flushes standard output once more as it exits; let that succeed.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has had enough.
                ctx.exit(0)
            click.echo(f"{error.filename or 'output'}: {error.strerror or error}.", err=True)
            ctx.exit(2)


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
