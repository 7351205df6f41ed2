"""The values that a model's tensors hold, and the units that are made where they take a sign."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.constructions import Terms, first_largest, require_comparisons
from perceptron_net.circuit.gates import tie_free
from perceptron_net.circuit.model import FIRST_INPUT, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.ties import sums_around
from perceptron_net.errors import Location, option
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.sums import Sum, difference, lead
from perceptron_net.numeric.exact import Number, simplest, to_number

# A runtime rounds a sum that takes more values than this, so it gives exactly 0 only by chance.
_EXACT_STEPS = 1 << 20
_CURVE_NESTING = 32


@dataclass(frozen=True, eq=False)
class Comparison:
    """A sum set against 0 by `node`, for the element at `index` of its output."""

    sum: Sum
    node: Node | None
    index: int


class StepFunction(NamedTuple):
    """One of three values, as a sum is below, at or above 0.

    Its unit is made only when a sum reads it, since Larq's `Sign`, `Add`, `Sign` and the like
    first do away with the middle value.
    """

    comparison: Comparison
    below: Number
    at: Number
    above: Number

    def mapped(self, function: Callable[[Number], Number]) -> "StepFunction":
        return StepFunction(self.comparison, *map(function, self[1:]))

    def affine(self, factor: Number, addend: Number = 0) -> "StepFunction":
        return self.mapped(lambda value: value * factor + addend)

    @property
    def levels(self) -> tuple[Number, Number]:
        """The values for a low and for a high unit."""
        return min(self.below, self.above), max(self.below, self.above)


Value = Sum | StepFunction


@dataclass(frozen=True, eq=False)
class Curve:
    """A rising function of `sums`, such as their maximum. Sums read it as a negative source.

    No unit can weigh it, but comparing it with a constant comes down to comparing the `sums`.
    A clip has `ends`, and a sigmoid takes the value `centre` at 0. An argmax may have `labels`.
    """

    node: Node
    sums: Sequence[Sum]
    ends: tuple[Number | None, Number | None] = (None, None)
    centre: Number | None = None
    labels: Sequence[Any] = ()


class _Threshold(NamedTuple):
    """A unit on 0/1 bits, which fires at `weights · sources >= level`, or `>` if strict."""

    name: str
    sources: tuple[int, ...]
    weights: tuple[int, ...]
    level: Number
    strict: bool


class Translation:
    """The units so far. `unchecked` are the signs that may see a 0 which rounding would hide.

    `close` says whether a sum can come so near its threshold that `floats` may round it across.
    """

    def __init__(self, inputs: int, real: bool, dtype: np.dtype[Any], at: Location) -> None:
        self.floats = dtype if dtype.kind == "f" else np.dtype(np.float32)
        self.precision = np.finfo(self.floats).nmant + 1
        self.close = False
        self.first_unit = FIRST_INPUT + inputs
        self.first_bit = self.first_unit if real else FIRST_INPUT
        self.at = at
        self.unchecked: dict[Node, None] = {}
        self._units: list[_Threshold] = []
        self._wires = self._terms = 0
        self._curves: list[Curve] = []
        self._layers: dict[Node | None, str] = {}
        self._made: dict[object, int] = {}

    def sum(self, value: Value) -> Sum:
        if isinstance(value, Sum):
            return value
        low, high = value.levels
        if low == high == value.at:
            return Sum(offset=low)
        return Sum((self.signal(value),), (1,), high - low, offset=low)

    def spend(self, terms: int) -> None:
        """Count terms that the shapes of the tensors did not foretell."""
        self._terms += terms
        limits.require(self._terms, limits.ONNX_VALUES, "terms in sums of sums", self.at)

    def curve(self, curve: Curve) -> Sum:
        self._curves.append(curve)
        return Sum((-len(self._curves),), (1,))

    def curve_in(self, value: Value) -> Curve | None:
        """The curve, if the value is a function of that alone."""
        if isinstance(value, Sum) and len(value.sources) == 1 and value.sources[0] < 0:
            return self._curves[~value.sources[0]]
        return None

    def positive(self, value: Value) -> bool:
        """Whether the value adds up sigmoids, and so is above 0."""
        if isinstance(value, StepFunction) or not value.sources or max(value.sources) >= 0:
            return False
        added = value == Sum(value.sources, (1,) * len(value.sources))
        return added and all(self._curves[~source].centre for source in value.sources)

    def sign_range(self, total: Sum) -> tuple[int, int]:
        """The least and the greatest sign of a value, which a clip may narrow."""
        if not (curve := self.curve_in(total)):
            return -1, 1
        slope = 1 if total.scale * total.weights[0] > 0 else -1
        low, high = (
            far if end is None else total.of(Sum(offset=end)).rational().offset
            for end, far in zip(curve.ends, (-slope, slope), strict=True)
        )
        least, greatest = sorted((value > 0) - (value < 0) for value in (low, high))
        return least, greatest

    def signal(self, step: StepFunction, name: str | None = None) -> int:
        """The bit that is high for the larger of the step's values."""
        comparison, (low, high) = step.comparison, step.levels
        rising, strict = step.above == high, step.at == low
        if (key := (comparison, rising, strict, low if low == high else None)) not in self._made:
            if low == high != step.at and comparison.node:
                raise comparison.node.error("is used as a test for 0, which one unit cannot make.")
            bare = None if step.at in (low, high) else comparison.node
            total = comparison.sum if rising else comparison.sum.affine(-1)
            if low == high:
                total = Sum(offset=low)
            if name is None and comparison.node:
                layer = self._layers.setdefault(comparison.node, f"h{len(self._layers) + 1}")
                name = f"{layer}[{comparison.index}]"
            self._made[key] = self._fires(total, strict, name or "h", bare)
        return self._made[key]

    def one_hot(self, scores: Sequence[Sum], names: Sequence[str]) -> list[int]:
        """A bit for each score, which is high for the first of the largest."""
        scales: dict[object, int] = {}  # Numbered, since fractions are slow to hash.

        def terms(score: Sum) -> Iterable[tuple[int, object]]:
            size = scales.setdefault(abs(score.scale), len(scales))
            sign = 1 if score.scale > 0 else -1
            return zip(score.sources, ((size, sign * w) for w in score.weights), strict=True)

        require_comparisons(list(map(terms, scores)), len(self._units), self._wires, self.at)
        rounded = [score.rounds(self.precision) for score in scores]
        bits = all(min(s.sources, default=self.first_bit) >= self.first_bit for s in scores)

        def at_least(first: int, second: int) -> int:
            pair = scores[first], scores[second]
            margin = lead(*pair) if bits else difference(*pair)
            if (rounded[first] or rounded[second]) and not self.close:
                self.close = self._comes_close(difference(*pair))
            return self._fires(margin, False, f"{names[first]}>={names[second]}")

        def winner(position: int, votes: Terms, threshold: int) -> int:
            return self._add(
                _Threshold(names[position], (*votes,), (*votes.values(),), threshold, False)
            )

        return first_largest(len(scores), at_least, winner)

    def units(
        self, bipolar: bool, taken: set[str], names: Mapping[str, Sequence[str]]
    ) -> tuple[Unit, ...]:
        """`names` has the units' own names, by the tensor that holds them."""
        own = {
            f"{layer}[{column}]": str(name)
            for node, layer in self._layers.items()
            for column, name in enumerate(names.get(node.proto.output[0], ()) if node else ())
        }
        return tuple(
            self._unit(claim_name(own.get(u.name, u.name), taken), u, bipolar) for u in self._units
        )

    def _unit(self, name: str, unit: _Threshold, bipolar: bool) -> Unit:
        _, sources, weights, level, strict = unit
        if min(sources, default=self.first_bit) >= self.first_bit:
            whole = floor(level) + 1 if strict else ceil(level)
            return Unit(name, sources, *tie_free(weights, whole, bipolar), bipolar, bipolar)
        # Beside real inputs, a bipolar unit reads a bit as (signal + 1) / 2.
        halves = [
            Fraction(weight, 2) if bipolar and source >= self.first_bit else 0
            for source, weight in zip(sources, weights, strict=True)
        ]
        numbers = tuple([simplest(half) or w for half, w in zip(halves, weights, strict=True)])
        return Unit(name, sources, numbers, simplest(sum(halves) - level), not strict, bipolar)

    def _fires(
        self, total: Sum, strict: bool, name: str, bare: Node | None = None, depth: int = 0
    ) -> int:
        """The bit for `total >= 0`, or `> 0` if strict. `bare` is a Sign that maps 0 to 0."""
        if (lowest := min(total.sources, default=self.first_bit)) < 0:
            limits.require(depth, _CURVE_NESTING, "pools and clips in a row", self.at)
            return self._through(self._curves[~lowest], total, strict, name, bare, depth + 1)
        if not total.sources:
            total = total._replace(scale=1)
        level, rational = total.crossing()
        sources, weights, real = total.sources, total.weights, lowest < self.first_bit
        if bare and rational:
            self._refuse_zero(total, level, real, bare)
        largest = float(np.finfo(self.floats).max)
        if real and len(sources) == 1 and -largest < level < largest:
            nearest = self.floats.type(level)
            if float(nearest) == level:  # The input stands for its shortest decimal too.
                level = to_number(nearest)
        if not self.close and (len(sources) > 1 or (real and total.scale not in (1, -1))):
            self.close = real or (total.rounds(self.precision) and self._comes_close(total))
        if total.scale < 0:
            weights, level = tuple([-weight for weight in weights]), -level
        if not real and weights == (1,) and (0 <= level < 1 if strict else 0 < level <= 1):
            return sources[0]
        return self._add(_Threshold(name, sources, weights, level, strict))

    def _comes_close(self, total: Sum) -> bool:
        level, span = Fraction(total.crossing()[0]), total.span()
        gap = abs(level - min(max(round(level), span.start), span.stop - 1))
        return gap * (1 << self.precision - 1) <= span.stop - span.start + abs(level)

    def _through(
        self, curve: Curve, total: Sum, strict: bool, name: str, bare: Node | None, depth: int
    ) -> int:
        node = curve.node
        if len(total.sources) > 1:
            raise node.error(
                "gives more than two values, which are then added up or compared with each other. "
                "A circuit can only compare each with a constant."
            )
        if node.proto.op_type in ("Softmax", "LogSoftmax", "ArgMax", "Div"):
            raise node.error("ranks scores, which is read only as the model's last step.")
        if node.proto.op_type == "Exp":
            raise node.error("is read only as part of a sigmoid, 1 / (1 + Exp(x)).")
        level = total.crossing()[0] * total.weights[0]
        rising = total.scale * total.weights[0] > 0
        least, greatest = self.sign_range(total)
        if bare and 0 in (least, greatest):
            raise bare.error(f"sees exactly 0 wherever {node} clips, and maps it to a third value.")
        if least >= strict or greatest < strict:
            return self._fires(Sum(offset=1 if least >= strict else -1), strict, name)
        if curve.centre is not None:
            if level != curve.centre:
                raise node.error(
                    f"is compared with {float(level):g}, "
                    f"but only {curve.centre} gives an exact threshold."
                )
            total = Sum(total.sources, (1 if rising else -1,))
        if len(curve.sums) == 1:
            return self._fires(total.of(curve.sums[0]), strict, name, bare, depth)
        parts: dict[int, None] = {}
        for place, inner in enumerate(map(total.of, curve.sums)):
            if (key := (inner, strict, bare)) not in self._made:  # Windows may overlap.
                part = f"{name.replace('[', '_').rstrip(']')}_{place}"
                self._made[key] = self._fires(inner, strict, part, bare, depth)
            parts[self._made[key]] = None
        # A maximum passes a level if any of its sums does. Turned over, all of them must.
        return self._add(
            _Threshold(name, (*parts,), (1,) * len(parts), 1 if rising else len(parts), False)
        )

    def _refuse_zero(self, total: Sum, level: Number, real: bool, sign: Node) -> None:
        span = total.span()
        coarse = span.stop - span.start <= _EXACT_STEPS
        if not isinstance(level, int):
            reached = False
        elif real:  # Whole inputs reach every whole level.
            reached = coarse or level == 0
        elif coarse or len(total.weights) <= 16:
            reached = sums_around(total.weights, level)[1] == level
        else:
            reached = level == 0
        if reached:
            hint = f" If the inputs are bits, say so with {option('input_bits')}." if real else ""
            raise sign.error(
                "can see a sum of exactly 0, which ONNX maps to 0, a third value. Export a sign "
                f"with two values, such as Sign(Sign(x) + 0.1) or Where(x >= 0, 1, -1).{hint}"
            )
        if real or (isinstance(level, int) and not coarse and len(total.weights) > 16):
            self.unchecked[sign] = None

    def _add(self, unit: _Threshold) -> int:
        self._wires += len(unit.sources)
        limits.require(self._wires, limits.WIRES, "wires", self.at)
        limits.require(len(self._units) + 1, limits.UNITS, "units", self.at)
        self._units.append(unit)
        return self.first_unit + len(self._units) - 1
