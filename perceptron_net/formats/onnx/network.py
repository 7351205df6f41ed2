"""The values that a model's tensors hold, and the units that are made where they take a sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.constructions import Terms, first_largest
from perceptron_net.circuit.gates import tie_free
from perceptron_net.circuit.model import FIRST_INPUT, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.ties import sums_around
from perceptron_net.errors import Location, option
from perceptron_net.formats.onnx.node import Node
from perceptron_net.formats.onnx.sums import Sum, combination, lead
from perceptron_net.numeric.exact import Number, simplest, to_number

# A sum with more steps than this is rounded by the runtime, which so has no exact 0 of its own.
_EXACT_STEPS = 1 << 20
_CURVE_NESTING = 32


@dataclass(frozen=True, eq=False)
class Comparison:
    """A sum set against 0 by `node`, for the element at `index` of its output."""

    sum: Sum
    node: Node | None
    index: int


class Step(NamedTuple):
    """One of three values, as a sum is below, at or above 0.

    Its unit is made only when a sum reads it, since Larq's `Sign`, `Add`, `Sign` and the like
    first do away with the middle value.
    """

    comparison: Comparison
    below: Number
    at: Number
    above: Number

    def mapped(self, function: Callable[[Number], Number]) -> "Step":
        return Step(self.comparison, *map(function, self[1:]))

    def affine(self, factor: Number, addend: Number = 0) -> "Step":
        return self.mapped(lambda value: value * factor + addend)

    @property
    def levels(self) -> tuple[Number, Number]:
        """The values for a low and for a high unit."""
        return min(self.below, self.above), max(self.below, self.above)


Value = Sum | Step


@dataclass(frozen=True, eq=False)
class Curve:
    """A rising function of `sums`, such as their maximum. Sums read it as a negative source.

    No unit can weigh it, but comparing it with a constant comes down to comparing the `sums`.
    A clip has `ends`, and a sigmoid takes the value `centre` at 0.
    """

    node: Node
    sums: Sequence[Sum]
    ends: tuple[Number | None, Number | None] = (None, None)
    centre: Number | None = None


class _Threshold(NamedTuple):
    """A unit on 0/1 bits, which fires at `weights · sources >= level`, or `>` if strict."""

    name: str
    sources: tuple[int, ...]
    weights: tuple[int, ...]
    level: Number
    strict: bool


class Network:
    """The units so far. `unchecked` are the signs that may see a 0 which rounding would hide."""

    def __init__(self, inputs: int, real: bool, at: Location) -> None:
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
        alone = isinstance(value, Sum) and len(value.sources) == 1 and value.sources[0] < 0
        return self._curves[~value.sources[0]] if isinstance(value, Sum) and alone else None

    def signal(self, step: Step, name: str | None = None) -> int:
        """The bit that is high for the larger of the step's values."""
        comparison, (low, high) = step.comparison, step.levels
        rising, strict = step.above == high, step.at == low
        if (key := (comparison, rising, strict)) not in self._made:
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
        pairs = len(scores) * (len(scores) - 1) // 2
        # Two ±1 rows agree on about half of their wires, which cancel.
        wires = (len(scores) - 1) * sum(len(score.sources) for score in scores) // 4
        limits.require(pairs, limits.UNITS, "units to find the largest score", self.at)
        limits.require(wires, limits.WIRES, "wires to find the largest score", self.at)
        bits = all(min(s.sources, default=self.first_bit) >= self.first_bit for s in scores)

        def at_least(first: int, second: int) -> int:
            pair = scores[first], scores[second]
            margin = lead(*pair) if bits else combination(pair, [1, -1])
            return self._fires(margin, False, f"{names[first]}>={names[second]}")

        def winner(position: int, votes: Terms, threshold: int) -> int:
            return self._add(
                _Threshold(names[position], (*votes,), (*votes.values(),), threshold, False)
            )

        return first_largest(len(scores), at_least, winner)

    def units(self, bipolar: bool) -> tuple[Unit, ...]:
        taken: set[str] = set()
        return tuple(self._unit(claim_name(u.name, taken), u, bipolar) for u in self._units)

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
        """The bit for `total >= 0`, or `> 0` if strict. A `bare` sign must not see 0."""
        if (lowest := min(total.sources, default=self.first_bit)) < 0:
            limits.require(depth, _CURVE_NESTING, "pools and clips in a row", self.at)
            return self._through(self._curves[~lowest], total, strict, name, bare, depth + 1)
        if not total.sources:
            total = total._replace(scale=1)
        level, rational = total.crossing()
        sources, weights, real = total.sources, total.weights, lowest < self.first_bit
        if bare and rational:
            self._refuse_zero(total, level, real, bare)
        if (
            real
            and len(sources) == 1
            and -1e38 < level < 1e38
            and float(np.float32(level)) == level
        ):
            level = to_number(np.float32(level))  # The input stands for its shortest decimal too.
        if total.scale < 0:
            weights, level = tuple([-weight for weight in weights]), -level
        if not real and weights == (1,) and (0 <= level < 1 if strict else 0 < level <= 1):
            return sources[0]
        return self._add(_Threshold(name, sources, weights, level, strict))

    def _through(
        self, curve: Curve, total: Sum, strict: bool, name: str, bare: Node | None, depth: int
    ) -> int:
        node, (low, high) = curve.node, curve.ends
        refusal = node.error(
            "gives more than two values, which a circuit can use only through a sign of each, "
            "or as its final scores."
        )
        if len(total.sources) > 1 or node.proto.op_type.endswith(("oftmax", "ArgMax")):
            raise refusal
        level = total.crossing()[0] * total.weights[0]
        rising = total.scale * total.weights[0] > 0
        if (low is not None and level <= low) or (high is not None and level >= high):
            raise refusal
        if curve.centre is not None:
            if level != curve.centre:
                raise refusal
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
