"""The named gates that are one unit each."""

from collections.abc import Callable
from functools import lru_cache

# For n inputs: how many must be high to switch the gate, and whether that switches it off.
_SINGLE: dict[str, tuple[Callable[[int], int], bool]] = {
    "and": (lambda n: n, False),
    "or": (lambda n: 1, False),
    "nand": (lambda n: n, True),
    "nor": (lambda n: 1, True),
    "not": (lambda n: 1, True),
    "buffer": (lambda n: 1, False),
    "majority": (lambda n: n // 2 + 1, False),
}
ONE_INPUT = ("not", "buffer")
PARITY = ("xor", "xnor")
ONE_UNIT = tuple(_SINGLE)
GATES = (*ONE_UNIT, *PARITY)


def tie_free(
    weights: tuple[int, ...], threshold: int, bipolar: bool
) -> tuple[tuple[int, ...], int]:
    """Weights and bias for `weights · bits >= threshold` whose sum is odd, so never 0."""
    if bipolar:
        return weights, sum(weights) + 1 - 2 * threshold
    return tuple(2 * weight for weight in weights), 1 - 2 * threshold


@lru_cache(maxsize=256)
def gate_weights(gate: str, fan_in: int, bipolar: bool = False) -> tuple[tuple[int, ...], int]:
    """The weights and bias of a one-unit gate, such as (−2, −2) and 3 for NAND."""
    needed, inverts = _SINGLE[gate]
    if inverts:
        return tie_free((-1,) * fan_in, 1 - needed(fan_in), bipolar)
    return tie_free((1,) * fan_in, needed(fan_in), bipolar)
