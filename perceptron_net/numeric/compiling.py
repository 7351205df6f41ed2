"""Compiling inner loops with numba. Importing this takes a while, so small jobs do without it."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import wraps
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.cgutils import do_boundscheck
from numba.extending import lower_builtin, register_jitable, type_callable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# These loops allocate nothing, so reference counting is left out; it would slow every call.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def compiled(function: _Function, **options: object) -> _Function:
    """Let compiled code call this function. It stays an ordinary one for Python."""
    return cast(_Function, register_jitable(**_OPTIONS, **options)(function))


def built_by(function: Callable[..., int], write: Callable[..., Any]) -> None:
    """Let compiled code call `function`, which `write(builder, arrays, numbers, check)` emits.

    `check(array, position)` emits a test of a flat position, if numba is checking bounds.
    """

    def lower(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        arrays, numbers = [], []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, numba.types.Array):
                assert kind.layout == "C"
                arrays.append(context.make_array(kind)(context, builder, value))
            else:
                numbers.append(value)

        def check(array: Any, position: Any) -> None:
            if context.enable_boundscheck:
                do_boundscheck(context, builder, position, array.nitems)

        return write(builder, arrays, numbers, check)

    type_callable(function)(lambda _: wraps(function)(lambda *_: numba.int64))
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(lower)


def entry_point(function: _Function, **options: object) -> _Function:
    """The function as machine code, kept on disk, that runs without the interpreter lock."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # Neither the package nor the user's cache folder can be written.
        dispatcher._cache = _DiskCache(function)
    return cast(_Function, dispatcher)


def announcing(text: str) -> AbstractContextManager[object]:
    """Log a warning if code has to be compiled inside this block, and is not just loaded."""
    return cast(
        AbstractContextManager[object], event.install_listener("numba:compile", _Once(text))
    )


class _Once(event.Listener):  # type: ignore[misc]
    def __init__(self, text: str) -> None:
        self._unsaid = [text]

    def on_start(self, _: object) -> None:
        if self._unsaid:
            logging.getLogger("perceptron_net").warning(self._unsaid.pop())

    def on_end(self, _: object) -> None:
        pass


class _KeyedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Keeps each key in the file of its machine code, as well as in the index.

    numba writes the index first, and reuses the names of files. If the second write fails, or two
    processes write at once, the index names a file that holds other code.
    """

    def save(self, key: object, code: object) -> None:
        super().save(key, (key, code))

    def load(self, key: object) -> object:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == key else None


class _DiskCache(FunctionCache):  # type: ignore[misc]
    """numba's own cache watches only the entry point's file, and lets a bad file fail the run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _KeyedFiles(self._cache_path, self._impl.filename_base, stamp)

    def _index_key(self, signature: Iterable[object], codegen: object) -> object:
        """Everything that the machine code depends on, of which numba's key is only a part."""
        layouts = repr([getattr(kind, "fields", None) for kind in signature])  # Of named tuples.
        compiler = numba.__version__, bool(numba.config.BOUNDSCHECK)
        return (
            super()._index_key(signature, codegen),
            layouts,
            compiler,
            _fingerprint(self._py_func),
        )

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


def _fingerprint(entry: FunctionType) -> str:
    """A hash of the file of each function that `entry` reaches, and of the constants they read."""
    functions, constants = [entry], []
    for function in functions:
        names, scopes = function.__code__.co_names, [function.__globals__]
        for scope in scopes:
            for value in (scope[name] for name in names if name in scope):
                value = getattr(value, "py_func", value)
                if isinstance(value, int | float | str | tuple):
                    constants.append(repr(value))
                elif isinstance(value, FunctionType) and value not in functions:
                    functions.append(value)
                elif isinstance(value, ModuleType) and value.__name__.startswith("perceptron_net"):
                    scopes += [] if vars(value) in scopes else [vars(value)]
    codes = [function.__code__ for function in functions]
    files = dict.fromkeys(map(Path, [__file__, *(code.co_filename for code in codes)]))
    sources = [file.read_bytes() for file in files if file.is_file()]
    # The files may have been upgraded since they were imported, so the code in memory counts too.
    for code in codes:
        sources.append(code.co_code)
        constants += [repr(c) for c in (code.co_names, *code.co_consts) if type(c) is not CodeType]
    return hashlib.sha256(b"".join(sources) + repr(constants).encode()).hexdigest()
