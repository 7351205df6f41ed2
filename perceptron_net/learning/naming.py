"""Names that say what a unit tests: `age>=13.5`, or `age<13.5&colour=red` for a short rule."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from perceptron_net.circuit.exact_form import ExactUnit, exact_unit
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.schema import Schema
from perceptron_net.numeric.exact import format_number, simplest

_MOST_TESTS, _LONGEST = 4, 100  # In a name; characters.
_NUMBERED = re.compile(r"[hu][\d_]+")


class _Test(NamedTuple):
    """The words for a signal when it is high, and when it is low."""

    high: str
    low: str


def with_telling_names(circuit: Circuit, schema: Schema) -> Circuit:
    """Outputs and comparisons of classes keep their names. Any other is `h1`, `h2` and so on."""
    tests, units, numbered = _input_tests(circuit, schema), [], 0
    taken = {name for name in circuit.names if not _NUMBERED.fullmatch(name)}
    taken.update(circuit.input_names, circuit.output_names)
    taken.update(port.name for port in circuit.inputs + circuit.outputs)
    outputs = set(circuit.output_signals)
    for signal, unit in enumerate(circuit.units, circuit.first_unit):
        if signal in outputs or not _NUMBERED.fullmatch(unit.name):
            units.append(unit)
            continue
        name = ""
        if len(unit.sources) <= _MOST_TESTS:
            exact = exact_unit(unit, circuit.reals)
            if len(exact.sources) == 1 and exact.sources[0] in circuit.reals:
                tests[signal] = _comparison(circuit.names[exact.sources[0]], exact)
                name = tests[signal].high
            elif len(exact.sources) > 1 and all(source in tests for source in exact.sources):
                name = _rule(exact, [tests[source] for source in exact.sources])
        if not 0 < len(name) <= _LONGEST:
            name = f"h{(numbered := numbered + 1)}"
        units.append(replace(unit, name=claim_name(name, taken)))
    return replace(circuit, units=tuple(units))


def _input_tests(circuit: Circuit, schema: Schema) -> dict[int, _Test]:
    tests = []
    for item in schema.inputs:
        if len(item.values) == 2:
            tests.append(_Test(*(f"{item.name}={value}" for value in item.values[::-1])))
        elif item.values:
            tests += [_Test(f"{item.name}={v}", f"{item.name}!={v}") for v in item.values]
        else:
            tests.append(_Test(item.name, f"!{item.name}"))
    return {s: test for s, test in enumerate(tests, FIRST_INPUT) if s not in circuit.reals}


def _comparison(name: str, unit: ExactUnit) -> _Test:
    (weight,) = unit.weights
    level = format_number(simplest(Fraction(unit.threshold, weight)))
    below, above = ("<=", ">") if unit.strict == (weight > 0) else ("<", ">=")
    high, low = (above, below) if weight > 0 else (below, above)
    return _Test(f"{name}{high}{level}", f"{name}{low}{level}")


def _rule(unit: ExactUnit, tests: list[_Test]) -> str:
    """The tests joined by `&` or `|`, if the unit is their AND or their OR, and otherwise ""."""
    words = [t.high if weight > 0 else t.low for t, weight in zip(tests, unit.weights, strict=True)]
    sizes = list(map(abs, unit.weights))
    needed = unit.threshold - sum(weight for weight in unit.weights if weight < 0)
    if sum(sizes) - min(sizes) < needed <= sum(sizes):
        return "&".join(words)
    return "|".join(words) if 0 < needed <= min(sizes) else ""
