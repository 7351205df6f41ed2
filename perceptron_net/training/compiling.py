"""Running an inner loop as plain Python, or through numba once that is worth loading."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from perceptron_net.training import loops

# Python does this much work, in multiplications, in well under the time that numba takes to load.
_PLAIN_WORK = 1_500_000
_work_so_far = 0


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
def _compiler() -> Callable[..., Any]:
    from perceptron_net.numeric.compiling import compiled, entry_point

    for helper in loops.HELPERS:
        compiled(helper, forceinline=True)
    return entry_point


@cache
def _compiled(loop: Callable[..., Any]) -> Any:
    # Only the primal rule's dot product may be reordered, which lets it use vector instructions.
    return _compiler()(loop, fastmath={"reassoc"} if loop is loops.primal else False)
