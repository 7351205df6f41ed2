"""The shortest w for which every z·w + c·b ≥ 1, with b free: a hard-margin support vector machine.

It is Goldfarb and Idnani's dual method. The active constraints hold with equality, and w = Σ α·z
over them. A broken constraint's α is raised until it holds, and any whose α falls to 0 on the way
is dropped. The same steps serve for floats, and for exact numbers in object arrays.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.exact import common_denominator, scaled
from perceptron_net.numeric.signs import Array

_SLACK = 1e-9  # In floats, a constraint may fall short by this much.
_NOISE = 1e-14  # And a sum this small, as a share of its terms, is 0.


class LeastNorm(NamedTuple):
    active: list[int]
    alpha: Array
    b: Array


def least_norm(
    gram: Array, c: Array, active: list[int], may_go_on: Callable[[int], bool]
) -> LeastNorm | None:
    """`gram` has each z·z′. None if it finds no answer, or `may_go_on(active ones)` says to stop.

    `active` is where to begin: constraints that fix b, with no α below 0 if they alone hold.
    It raises `LinAlgError` if they, or by rounding any later ones, are not independent.
    """
    exact, free, active = gram.dtype == object, c.shape[1], list(active)
    entering = None
    while may_go_on(len(active)):
        corner = np.zeros((free, free), gram.dtype)
        system = np.block([[corner, c[active].T], [c[active], gram[np.ix_(active, active)]]])
        ones = np.append(np.zeros(free, gram.dtype), np.ones(len(active), gram.dtype))
        b, alpha = np.split(now := _solve(system, ones), [free])
        if entering is None:
            # Long fractions add up far sooner over one denominator.
            one = common_denominator(now) if exact else 1
            whole = np.array(scaled(now, one), object) if exact else now
            sums = c @ whole[:free] + gram[:, active] @ whole[free:]
            sums[active] = one
            if sums[entering := int(sums.argmin())] >= (one if exact else 1 - _SLACK):
                return None if exact and (alpha < 0).any() else LeastNorm(active, alpha, b)
        # For each unit of the entering α: how far b and the others fall, and how far its sum rises.
        column = np.append(c[entering], gram[entering, active])
        falls = _solve(system, column)
        rise, noise = gram[entering, entering] - column @ falls, 0 if exact else _NOISE
        rises = rise > noise * (gram[entering, entering] + abs(column) @ abs(falls))
        falling = np.flatnonzero(falls[free:] > noise * abs(falls[free:]).max(initial=0))
        reaches = alpha[falling] / falls[free:][falling]
        if not (rises and (reaches >= (1 - column @ now) / rise).all()):
            if not len(falling):
                return None
            del active[falling[reaches.argmin()]]
            if not free or (active and np.linalg.matrix_rank(c[active].astype(float)) == free):
                continue
            # Nothing fixes b any more, so it moves until the entering constraint holds.
        active.append(entering)
        entering = None
    return None


def _solve(system: Array, values: Array) -> Array:
    """Raises `LinAlgError` if the system is singular."""
    if not system.size:
        return values
    if system.dtype != object:
        return np.asarray(np.linalg.solve(system, values))
    from flint import fmpq, fmpq_mat

    left, right = (
        fmpq_mat([[fmpq(*n.as_integer_ratio()) for n in row] for row in part])
        for part in (system, values[:, None])
    )
    try:
        return np.array([Fraction(int(n.p), int(n.q)) for n in left.solve(right).entries()], object)
    except ZeroDivisionError:
        raise np.linalg.LinAlgError from None
