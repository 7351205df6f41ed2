"""Running an inner loop as plain Python, or through numba once that is worth loading."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from perceptron_net.training import loops

# Python does this much work, in multiplications, in well under the time that numba takes to load.
_PLAIN_WORK = 1_500_000
_work_so_far = 0

# The loops allocate nothing, and counting references to their arrays would halve their speed.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def run(loop: Callable[..., Any], work: int, *arguments: Any) -> Any:
    """Call a function of `loops`. Earlier calls count, so that many small jobs earn the setup."""
    global _work_so_far
    _work_so_far += work
    if _work_so_far > _PLAIN_WORK:
        return _compiled(loop)(*arguments)
    return loop(*map(_plain, arguments))


def _plain(argument: Any) -> Any:
    """A view whose items are Python numbers, which are quicker than NumPy's."""
    if isinstance(argument, tuple):
        return tuple(map(_plain, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


@cache
def _numba() -> Any:
    import numba
    from numba.extending import register_jitable

    for helper in loops.HELPERS:
        register_jitable(forceinline=True, **_OPTIONS)(helper)
    return numba


@cache
def _compiled(loop: Callable[..., Any]) -> Any:
    # Only the primal rule's dot product may be reordered, which lets it use vector instructions.
    options = {
        **_OPTIONS,
        "nogil": True,
        "fastmath": {"reassoc"} if loop is loops.primal else False,
    }
    try:
        return _numba().njit(cache=True, **options)(loop)
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return _numba().njit(**options)(loop)
