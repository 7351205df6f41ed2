"""Where results, notes and progress go."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, cast

from perceptron_net.alignment import columns as columns
from perceptron_net.cli import streams
from perceptron_net.cli.streams import note as note
from perceptron_net.files import writing
from perceptron_net.numeric.json_text import to_json
from perceptron_net.progress import Progress, silent

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.5  # Work that ends sooner shows no bar.


@contextmanager
def destination(path: str | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    with streams.standard_output() if path in (None, "-") else writing(str(path)) as stream:
        yield cast(BinaryIO, streams.Escaping(stream)) if stream.isatty() else stream


def report(text: str, path: str | None = None) -> None:
    """Give a command's result."""
    with destination(path) as stream:
        stream.write(streams.escaped(f"{text}\n".encode(errors="backslashreplace")))


def report_json(value: object, path: str | None = None) -> None:
    report(to_json(value), path)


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
