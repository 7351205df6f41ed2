"""Keeping a command from replacing a file that it reads, by whatever name or link.

Outputs are reserved as the command line is parsed, and `files` reports every read and write here.
So a clash shows as soon as the file is opened, before any work is done on it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from perceptron_net.errors import FileError, Location, OverwriteError

_Identity = tuple[int, int] | str
"""A file's device and inode, or its real path if it does not exist yet."""


@dataclass(frozen=True)
class _Ledger:
    read: set[_Identity] = field(default_factory=set)
    reserved: dict[_Identity, tuple[str, str]] = field(default_factory=dict)  # Its path and option.


_LEDGER: ContextVar[_Ledger | None] = ContextVar("files in use", default=None)


@contextmanager
def guarded() -> Iterator[None]:
    """Within this, no file that is read is written. Outside it, nothing is checked."""
    token = _LEDGER.set(_Ledger())
    try:
        yield
    finally:
        _LEDGER.reset(token)


def reserve(path: str, option: str) -> None:
    """Say that `option` will write this file, and refuse now what would fail then."""
    at, real = Location(path), os.path.realpath(path)
    if os.path.isdir(path) or not path:
        raise FileError("cannot be written: it is a folder. Name a file.", at)
    if os.path.exists(path) and not os.path.isfile(path):
        return
    if not os.path.isdir(os.path.dirname(real)):
        raise FileError("cannot be written: there is no such folder.", at)
    if not os.access(real if os.path.exists(real) else os.path.dirname(real), os.W_OK):
        raise FileError("cannot be written: Permission denied.", at)
    if ledger := _LEDGER.get():
        _, other = ledger.reserved.setdefault(_identity(path), (path, option))
        if other != option:
            raise OverwriteError(f"both {other} and {option} name this file. Change one.", at)


def reading(status: os.stat_result) -> None:
    if ledger := _LEDGER.get():
        ledger.read.add(identity := (status.st_dev, status.st_ino))
        if identity in ledger.reserved:
            raise _clash(*ledger.reserved[identity])


def writing(path: str | os.PathLike[str]) -> None:
    if (ledger := _LEDGER.get()) and _identity(path) in ledger.read:
        raise _clash(os.fspath(path), "the output")


def _identity(path: str | os.PathLike[str]) -> _Identity:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def _clash(path: str, option: str) -> OverwriteError:
    message = f"this command reads that file, so will not overwrite it. Give {option} another name."
    return OverwriteError(message, Location(path))
