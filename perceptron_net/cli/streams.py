"""Standard output and error, which may be closed, full, or a terminal that obeys escape codes.

A stream that fails does not stop the command, which still writes its files and reaches its verdict.
"""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, TextIO

import click

# In UTF-8: the control characters but tab and newline, and those that reorder a line's text.
_CONTROLS = re.compile(
    rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])"
)
_OUTPUT_LOST = "perceptron_net.output_lost"


def prepare() -> None:
    """Make the three streams exist, and the two for writing UTF-8."""
    # A closed stream's number would go to the next file opened. Output is opened for reading, so
    # that writing to it still fails.
    for name, access in (("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            mode = "r" if name == "stdin" else "w"
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Standard output as bytes. If it fails, the block ends and the command goes on."""
    raw = sys.stdout.buffer
    # Under PYTHONUNBUFFERED, a write may take only some of its bytes and raise nothing.
    buffered = io.BufferedWriter(raw) if isinstance(raw, io.RawIOBase) else None
    try:
        yield buffered or raw
        (buffered or raw).flush()
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # The reader, such as `head`, has had enough.
            note(f"output: {error.strerror or error}.")
            click.get_current_context().meta[_OUTPUT_LOST] = True
    finally:
        if buffered:
            buffered.detach()


def output_was_lost(context: click.Context) -> bool:
    return _OUTPUT_LOST in context.meta


def note(text: str) -> None:
    """Say something that is not the result."""
    try:
        click.echo(escaped(text.encode(errors="backslashreplace")).decode(), err=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest nowhere. Python flushes the stream once more as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def escaped(text: bytes) -> bytes:
    """The text with control characters spelt out, in the way that JSON and YAML read back."""
    return _CONTROLS.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), text)


@dataclass(frozen=True)
class Escaping:
    """A terminal, for formats such as CSV that otherwise keep every character of a name."""

    terminal: BinaryIO

    def write(self, content: bytes) -> None:
        self.terminal.write(escaped(bytes(content).replace(b"\r\n", b"\n")))
