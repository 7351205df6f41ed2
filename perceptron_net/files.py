"""Reading users' files, and writes that are whole or absent."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, BinaryIO
from weakref import WeakKeyDictionary

from perceptron_net import limits, overwrites
from perceptron_net.errors import FileError, Location, OptionError, quoted

PathLike = str | os.PathLike[str]

# Left to choose among all encodings, the detector misreads short files.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030"]
_BYTES_AT_ONCE = 1 << 20
_PEEKED: WeakKeyDictionary[IO[str], bytes] = WeakKeyDictionary()


def display_name(path: PathLike) -> str:
    """The name of a file in messages."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"a file's path is needed, not a {type(path).__name__}.")
    return "<stdin>" if path == "-" else os.fspath(path)


def from_system(word: str) -> str:
    """An argument or a file's name as text, with bytes that the locale left undecoded as UTF-8."""
    return word.encode(errors="surrogateescape").decode(errors="replace")


_PARTS_FOLDERS: ContextVar[tuple[str, ...] | None] = ContextVar("parts folders", default=None)


@contextmanager
def confined(*folders: PathLike) -> Iterator[None]:
    """Within this, a file reaches no other but those in `folders`. It is for marking."""
    token = _PARTS_FOLDERS.set(tuple(map(os.path.realpath, folders)))
    try:
        yield
    finally:
        _PARTS_FOLDERS.reset(token)


def refuse_link(path: PathLike, reference: str | None) -> None:
    """Refuse a submission that is a link out of its folder, or another name for the `reference`."""
    given = Path(path)
    leaves = given.is_symlink() and not given.resolve().is_relative_to(given.parent.resolve())
    with suppress(OSError):
        if reference and os.path.abspath(reference) != os.path.abspath(path):
            leaves |= given.samefile(reference)
    if leaves:
        at = Location(display_name(path))
        raise FileError("is a link to another file. Hand in the file itself.", at)


def is_confined() -> bool:
    return _PARTS_FOLDERS.get() is not None


def find_named(name: str, user: PathLike) -> str | None:
    """The file that the file `user` refers to as `name`, if there is one that it may read."""
    beside = os.path.join(os.path.dirname(user), name)
    if (folders := _PARTS_FOLDERS.get()) is None:
        return beside if os.path.isfile(beside) else None
    for folder in folders:
        for path in (beside, os.path.join(folder, name)):
            if os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(folder):
                return path
    return None


def named(name: str, user: PathLike, at: Location) -> str:
    """As `find_named`, with an error if there is none."""
    if path := find_named(name, user):
        return path
    if is_confined():  # The message is the same whether or not there is such a file.
        raise FileError(f"{quoted(name)} is outside this file, which must stand alone.", at)
    raise FileError(f"there is no file {quoted(name)} beside this one.", at)


def read_bytes(path: PathLike) -> bytes:
    """The content of a file, or of standard input for `-`."""
    at = Location(display_name(path))
    if path == "-" and sys.stdin in _PEEKED:
        return _PEEKED[sys.stdin]
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            status = _status(file)
            if status is None or not stat.S_ISREG(status.st_mode):
                return _read_all(file, at)
            overwrites.reading(status)
            limits.require(status.st_size, limits.FILE_BYTES, "bytes in the file", at)
            return file.read()
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}.", at) from error


def peek_standard_input() -> bytes:
    """All of standard input, which later reads give again."""
    return _PEEKED.setdefault(sys.stdin, read_bytes("-"))


def _status(stream: IO[Any] | None) -> os.stat_result | None:
    """What the system knows of the file behind a stream, if there is one."""
    with suppress(OSError, ValueError):
        return os.fstat(stream.fileno()) if stream else None
    return None


def _read_all(stream: BinaryIO, at: Location) -> bytes:
    # A pipe may never end, and one read of the whole limit would reserve that much memory.
    content = io.BytesIO()
    while piece := stream.read(_BYTES_AT_ONCE):
        content.write(piece)
        limits.require(content.tell(), limits.FILE_BYTES, "bytes in the file", at)
    return content.getvalue()


def decode(data: bytes, name: str) -> str:
    """The text of the file called `name`, with every line ending in a bare newline."""
    import chardet

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise FileError("is not a text file. Save it as UTF-8.", Location(name))
    try:
        text = data.decode(found["encoding"])
    except UnicodeDecodeError as error:
        at = Location(name, data.count(b"\n", 0, error.start) + 1)
        raise FileError(
            f"the text is not {found['encoding']} here. Save it as UTF-8.", at
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: PathLike) -> str:
    """The text of a file, or of standard input for `-`."""
    return decode(read_bytes(path), display_name(path))


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends without an error."""
    at = Location(display_name(path))
    if path == "-":
        raise FileError("this output needs a file's name, not `-`.")
    overwrites.writing(path)
    try:
        if (device := _device(path)) is not None:
            # A reader such as `head` may have had enough, which is no fault of the writer's.
            with suppress(BrokenPipeError), open(device, "wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".pnet-{os.urandom(6).hex()}.tmp")
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    # Renaming would overwrite a read-only file; opening it fails as it should.
                    open(target, "ab").close()
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot be written: {error.strerror or error}.", at) from error


def _device(path: PathLike) -> PathLike | int | None:
    """What to open in place, if `path` is a device, a pipe or a stream that is open already."""
    if not os.path.exists(path):
        return None
    # Opening /dev/stdout afresh would empty a log that the shell is appending to.
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", os.fspath(path)):
        return os.dup(int(numbered[1]))
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and (status := _status(stream)) and os.path.samestat(status, os.stat(path)):
            return os.dup(stream.fileno())
    return None if os.path.isfile(path) else path


def write(path: PathLike, content: str | bytes) -> None:
    """Write a whole file, text as UTF-8."""
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
