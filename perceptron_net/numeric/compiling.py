"""Compiling inner loops with numba. Importing this takes a while, so small jobs do without it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# These loops allocate nothing, so reference counting is left out; it would slow every call.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def compiled(function: _Function, **options: object) -> _Function:
    """Let compiled code call this function. It stays an ordinary one for Python."""
    return cast(_Function, register_jitable(**_OPTIONS, **options)(function))


def entry_point(function: _Function, **options: object) -> _Function:
    """The function as machine code, kept on disk, that runs without the interpreter lock."""
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return cast(_Function, numba.njit(nogil=True, **_OPTIONS, **options)(function))
