"""The one exact form: ties, fractions and ±1 signals resolved into integers over 0/1 bits."""

from collections.abc import Collection
from math import gcd
from typing import NamedTuple

from perceptron_net.circuit.model import FIRST_INPUT, HIGH, Circuit, Unit, per_circuit
from perceptron_net.numeric.exact import common_denominator, scaled


class ExactUnit(NamedTuple):
    """Fires when `weights · sources >= threshold`, or `>` if `strict`.

    Sources are distinct and never constants, and no weight is 0. Only a unit that reads a real
    input can be strict.
    """

    sources: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int
    strict: bool = False


def integer_sum(unit: Unit, reals: Collection[int] = ()) -> tuple[dict[int, int], int]:
    """The weight of each source, and the bias, of a positive multiple of the unit's sum.

    Bits count as 0 and 1 here, whatever the unit's own convention.
    """
    terms = [*unit.weights, unit.bias]
    *weights, bias = scaled(terms, common_denominator(terms))
    merged: dict[int, int] = {}
    for source, weight in zip(unit.sources, weights, strict=True):
        if unit.bipolar and source not in reals:  # The signal is 2·bit − 1.
            bias -= weight
            weight *= 2
        if source >= FIRST_INPUT:
            merged[source] = merged.get(source, 0) + weight
        elif source == HIGH:
            bias += weight
    return {source: weight for source, weight in merged.items() if weight}, bias


def exact_unit(unit: Unit, reals: frozenset[int] = frozenset()) -> ExactUnit:
    """The unit in its exact form. `reals` are the circuit's real inputs."""
    merged, bias = integer_sum(unit, reals)
    if not reals.isdisjoint(merged):
        return ExactUnit(tuple(merged), tuple(merged.values()), -bias, not unit.tie_high)
    threshold = -bias if unit.tie_high else 1 - bias
    factor = gcd(*merged.values()) or 1
    weights = tuple([weight // factor for weight in merged.values()])
    return ExactUnit(tuple(merged), weights, -(-threshold // factor))


@per_circuit
def exact_form(circuit: Circuit) -> tuple[ExactUnit, ...]:
    """Every unit of the circuit in its exact form, in the same order."""
    # A netlist repeats a few small shapes many times, so each is worked out once.
    shapes: dict[object, ExactUnit] = {}
    exact = []
    for unit in circuit.units:
        sources = unit.sources
        repeats = 0 < len(sources) == len(set(sources)) <= 8 and min(sources) >= FIRST_INPUT
        if not repeats or circuit.reals or 0 in unit.weights:
            exact.append(exact_unit(unit, circuit.reals))
            continue
        key = (unit.weights, unit.bias, unit.tie_high, unit.bipolar)
        if (shape := shapes.get(key)) is None:
            shape = shapes[key] = exact_unit(unit)
        exact.append(ExactUnit(sources, shape.weights, shape.threshold))
    return tuple(exact)
