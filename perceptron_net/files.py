"""Reading users' files, and writes that are whole or absent."""

import codecs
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
from perceptron_net.errors import FileError, Location, OptionError, option, quoted

PathLike = str | os.PathLike[str]

_BYTES_TO_DETECT = 1 << 22  # Looking at all of a large table would take as long as reading it.
# UTF-8 with a terminal's escape codes passes for the first three, and one `é` or `°` for Thai.
_MISTAKEN = ["iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "cp874", "tis-620"]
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


def _read_all(stream: BinaryIO | io.BufferedIOBase, at: Location) -> bytes:
    # A pipe may never end, and one read of the whole limit would reserve that much memory.
    content = io.BytesIO()
    while piece := stream.read(_BYTES_AT_ONCE):
        content.write(piece)
        limits.require(content.tell(), limits.FILE_BYTES, "bytes in the file", at)
    return content.getvalue()


def unzipped(data: bytes, at: Location) -> bytes:
    """What gzip packed into these bytes, or else the bytes themselves."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip
    import zlib

    try:
        return _read_all(gzip.GzipFile(fileobj=io.BytesIO(data)), at)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"is a damaged gzip file ({error}).", at) from None


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_MISTAKEN,
        max_bytes=_BYTES_TO_DETECT,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise FileError("is not a text file. Unpack it, or save it as UTF-8 text.", Location(name))
    return encoding


def as_utf8(data: bytes, name: str, encoding: str) -> bytes:
    """Text as UTF-8 with bare newlines. What is UTF-8 already is not checked: `decode` does so."""
    if encoding not in ("ascii", "utf-8"):
        data = _decoded(data, name, encoding).encode(errors="surrogatepass")
    while data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of the file called `name`, with every line ending in a bare newline."""
    return _decoded(as_utf8(data, name, encoding or encoding_of(data, name)), name, "utf-8")


def _decoded(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        fix = f"Save it as UTF-8, or for a table give its own {option('encoding')}."
        at = Location(name, data.count(b"\n", 0, error.start) + 1)
        raise FileError(f"the text is not {encoding} here. {fix}", at) from None
    except (LookupError, TypeError, ValueError):
        known = "such as utf-8, cp1252 or shift_jis"
        raise OptionError(f"{quoted(encoding)} is not the name of an encoding, {known}.") from None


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
