"""Where results, notes and progress go."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

import click

from perceptron_net.cli.options import CIRCUIT
from perceptron_net.errors import FileError, Location
from perceptron_net.files import writing
from perceptron_net.numeric.json_text import to_json
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.writing.escaping import display_width, for_terminal, padded

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.5  # Work that ends sooner shows no bar.


@contextmanager
def destination(path: str | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        _refuse_an_input(path)
        with writing(path) as file:
            yield file


def _refuse_an_input(path: str) -> None:
    """A report must not take the place of a file that the command was given to read."""
    context = click.get_current_context(silent=True)
    if context is None or not os.path.isfile(path):
        return
    for param in context.command.params:
        if param.name != "output" and (param.type is CIRCUIT or isinstance(param.type, click.Path)):
            given = context.params.get(str(param.name)) or ()
            for source in [given] if isinstance(given, str) else given:
                if os.path.isfile(source) and os.path.samefile(source, path):
                    message = "this command also uses that file. Give -o another name."
                    raise FileError(message, Location(path))


def report(text: str, path: str | None = None) -> None:
    """Give a command's result."""
    with destination(path) as stream:
        stream.write(f"{text}\n".encode(errors="backslashreplace"))


def report_json(value: object, path: str | None = None) -> None:
    report(to_json(value), path)


def note(text: str) -> None:
    """Say something that is not the result."""
    click.echo(text, err=True)


def columns(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows of cells in aligned columns. `align` has `<` or `>` for each column."""
    cells = [[for_terminal(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            padded(cell, width, right=side == ">")
            for cell, width, side in zip(row, widths, align, strict=True)
        ).rstrip()
        for row in cells
    )


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A callback that draws a bar on a terminal, once the work has proved long."""
    if not sys.stderr.isatty():
        yield silent
        return
    shown: list[rich.progress.Progress] = []

    def show() -> None:
        from rich.console import Console
        from rich.progress import Progress as Bar

        bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
        bar.add_task(label, total=None)  # It pulses until the first report.
        bar.start()
        shown.append(bar)

    def update(done: int, total: int) -> None:
        for bar in shown:
            bar.update(bar.task_ids[0], completed=done, total=total)

    timer = threading.Timer(_QUIET_SECONDS, show)
    timer.start()
    try:
        yield update
    finally:
        timer.cancel()
        timer.join()
        for bar in shown:
            bar.stop()
