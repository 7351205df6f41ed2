"""Running a loop over arrays as plain Python, or through numba once that is worth loading."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Python does this much work, in multiplications, in well under the time that numba takes to load.
_PLAIN_WORK = 1_500_000
_work_so_far = 0
_helpers: list[Callable[..., Any]] = []
_written: list[tuple[Callable[..., Any], Callable[..., Any]]] = []


def inlined(function: _Function) -> _Function:
    """Mark a function that loops call."""
    _helpers.append(function)
    return function


def written_out(write: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Mark a function that loops call, whose compiled form comes from `write`."""

    def mark(function: _Function) -> _Function:
        _written.append((function, write))
        return function

    return mark


def run_loop(loop: Callable[..., Any], work: int, *arguments: Any, reorder: bool = False) -> Any:
    """Earlier calls' work counts, so that many small jobs earn the setup.

    `reorder` lets floats be added up in any order, and so with vector instructions.
    """
    global _work_so_far
    _work_so_far += work
    if _work_so_far > _PLAIN_WORK:
        return _compiled(loop, reorder)(*arguments)
    return loop(*map(_plain, arguments))


def _plain(argument: Any) -> Any:
    """A view whose items are Python numbers, which are quicker than NumPy's."""
    if isinstance(argument, tuple):
        return tuple(map(_plain, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


@cache
def _compiled(loop: Callable[..., Any], reorder: bool) -> Any:
    from perceptron_net.numeric.compiling import built_by, compiled, entry_point

    while _written:
        built_by(*_written.pop())
    while _helpers:
        compiled(_helpers.pop(), forceinline=True)
    return entry_point(loop, fastmath={"reassoc"} if reorder else False)
