"""Which units keep a margin, as `tolerance` defines it, and where their thresholds then lie.

The margin is a sum's distance from the threshold, as a share of the sizes of its terms. Between
a low row and a high one the sum steps by 1, so all depends on how large those terms are: the load.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from numbers import Real

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import Number

_HEAVIEST_LOAD = 1 << 60
AND_LOAD = 3
"""Of a two-input AND, whichever of its signals are inverted."""


def load(positive: int, negative: int, threshold: int, bipolar: bool) -> int:
    """The most that the terms which oppose the bias weigh, on a low row plus on a high one.

    The rows are those next to the threshold. `positive` and `negative` total the sizes of the
    weights of each sign. A low 0/1 signal weighs nothing, so a wide OR is light and a wide AND is
    heavy. With ±1 signals, the load is the sizes of all weights and the bias.
    """
    needed, spare = threshold + negative, positive - threshold + 1
    if bipolar:
        return 2 * max(needed, spare) - 1
    if threshold > 0:
        return min(2 * positive, 2 * needed - 1)
    return min(2 * negative, 2 * spare - 1)


@dataclass(frozen=True)
class Margin:
    """The `share` by which every weight and bias may be off, on 0/1 or on `bipolar` signals."""

    share: float
    bipolar: bool

    def __post_init__(self) -> None:
        asked = option("margin", self.share)
        if not isinstance(self.share, Real) or not 0 < self.share < 1:
            raise OptionError(f"{asked} must be from 0 to below 1. It is a share: 0.1 is 10%.")
        if self.bipolar and self.most_load < AND_LOAD:
            raise OptionError(f"{asked} cannot be met: on ±1 signals, no gate has more than 1/3.")

    @cached_property
    def most_load(self) -> int:
        share = Fraction(float(self.share))
        if self.bipolar:
            return min(int(1 / share), _HEAVIEST_LOAD)
        most = min(int(1 / (2 * share)) + 1, _HEAVIEST_LOAD)
        while _room(share, most, 1)[0] >= _room(share, most, 1)[1]:
            most -= 1
        return most

    def load_of(self, unit: ExactUnit) -> int:
        positive = sum(weight for weight in unit.weights if weight > 0)
        return load(positive, positive - sum(unit.weights), unit.threshold, self.bipolar)

    def allows(self, unit: ExactUnit) -> bool:
        return self.load_of(unit) <= self.most_load

    def bias(self, unit: ExactUnit) -> Number:
        """A short bias with which the unit keeps the margin."""
        if self.bipolar:
            return sum(unit.weights) - 2 * unit.threshold + 1
        share, weight = Fraction(float(self.share)), self.load_of(unit)
        if unit.threshold > 0:
            return -_middle(*_room(share, weight, unit.threshold))
        return _middle(*_room(share, weight, 1 - unit.threshold))


@cache
def _room(share: Fraction, load: int, threshold: int) -> tuple[Fraction, Fraction]:
    """The least and the most that may stand for a whole, positive threshold on 0/1 signals."""
    ratio, low = (1 + share) / (1 - share), load // 2
    return threshold - 1 + low * (ratio - 1), threshold - (load - low) * (1 - 1 / ratio)


@cache
def _middle(least: Fraction, most: Fraction) -> Fraction:
    roundings = (round((least + most) / 2, digits) for digits in count(1))
    return next(value for value in roundings if least < value < most)
