"""Running a loop over arrays as plain Python, or through numba once that is worth loading."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Counters = TypeVar("_Counters", bound=type[ctypes.Structure])

# Python does this much work, in multiplications, in well under the time that numba takes to load.
_PLAIN_WORK = 1_500_000
_work_so_far = 0
_records: dict[type, np.dtype[Any]] = {}
_helpers: list[tuple[Callable[..., Any], Callable[..., Any] | None]] = []


def inlined(function: _Function, write: Callable[..., Any] | None = None) -> _Function:
    """Mark a function that loops call. `write` emits its compiled form, if numba is not to."""
    _helpers.append((function, write))
    return function


def counters(kind: _Counters) -> _Counters:
    """Make a structure's annotated names whole numbers that a loop can change in place."""
    kind._fields_ = [(name, ctypes.c_int64) for name in kind.__annotations__]
    _records[kind] = np.dtype(kind)
    return kind


def run_loop(loop: Callable[..., Any], work: int, *arguments: Any, reorder: bool = False) -> Any:
    return bound_loop(loop, work, *arguments, reorder=reorder)()


def bound_loop(
    loop: Callable[..., Any], work: int, *arguments: Any, reorder: bool = False, often: bool = False
) -> Callable[[], Any]:
    """The loop, ready to call. Earlier work counts, so that many small jobs earn the setup.

    `reorder` lets floats be added up in any order, and so with vector instructions. `often` finds
    the arguments' types now, the slow way, so that no call has to.
    """
    global _work_so_far
    _work_so_far += work
    if _work_so_far > _PLAIN_WORK:
        code, arguments = _compiled(loop, reorder), _for_numba(arguments)
        if often:
            code = code.compile(tuple(map(code.typeof_pyval, arguments)))
        return partial(code, *arguments)
    return partial(loop, *_for_python(arguments))


def _for_python(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Arrays become views whose items are Python numbers, which are quicker than NumPy's."""
    views = (v.data if isinstance(v, np.ndarray) else v for v in values)
    return tuple.__new__(
        type(values), [_for_python(v) if isinstance(v, tuple) else v for v in views]
    )


def _for_numba(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Counters become records over the same memory."""
    items = list(values)
    for place, value in enumerate(values):
        if type(value) in _records:
            items[place] = np.frombuffer(value, _records[type(value)])[0]
        elif isinstance(value, tuple):
            items[place] = _for_numba(value)
    return tuple.__new__(type(values), items)


@cache
def _compiled(loop: Callable[..., Any], reorder: bool) -> Any:
    from perceptron_net.numeric.compiling import built_by, compiled, entry_point

    while _helpers:
        function, write = _helpers.pop()
        if write:
            built_by(function, write)
        else:
            compiled(function, forceinline=True)
    return entry_point(loop, fastmath={"reassoc"} if reorder else False)
