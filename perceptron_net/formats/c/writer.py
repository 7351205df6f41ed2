"""Writing a circuit as one C function, with a statement for each unit.

Bits are kept in the array `s`, by their signals' numbers. Real inputs are read from `x`.
"""

import operator
import sys
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from importlib.resources import files
from textwrap import wrap

from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import HIGH, Circuit
from perceptron_net.errors import FormatError, quoted
from perceptron_net.formats.c.heading import heading
from perceptron_net.formats.c.names import for_comment, function_name
from perceptron_net.formats.netlist import file_text
from perceptron_net.formats.whole_sums import numbers_of, reach_of, too_wide
from perceptron_net.numeric.exact import to_number

_BUS_BITS = 32
_SUFFIX_OF_BITS = {15: "", 31: "L", 63: "LL"}  # What int, long and long long hold on any machine.
_LOW_HALF_BITS = 40  # The low halves of eight million weights add up within a long long.
_TERM_DIGITS = 9  # Of a weight, in an int32_t.
_LINE = 96
_DOUBLES = [
    "#include <float.h>",
    "#if DBL_MANT_DIG != 53",
    '#error "This needs 64-bit doubles. pnet convert --width makes the inputs whole numbers."',
    "#endif",
]


def write(circuit: Circuit, name: str) -> str:
    """C99 in which the function is called `name`, or as nearly so as C allows."""
    for port in (*circuit.inputs, *circuit.outputs):
        if port.width > _BUS_BITS:
            raise FormatError(
                f"the bus {quoted(port.name)} has {port.width:,} bits, and C's uint32_t has "
                f"{_BUS_BITS}. Split it into narrower ports.",
                circuit.location,
            )
    name = function_name(name)
    elements = {port.signals[0]: n for n, port in enumerate(circuit.inputs) if port.real}
    body, most_terms = list(_inputs(circuit)), 0
    for signal, unit in enumerate(exact_form(circuit), circuit.first_unit):
        body.append(f"/* {for_comment(circuit.names[signal])} */")
        if circuit.reals.isdisjoint(unit.sources):
            body += _statement(f"s[{signal}]", _on_bits(circuit, signal, unit))
            continue
        if (largest := max(map(abs, (*unit.weights, unit.threshold)))) > sys.float_info.max:
            raise too_wide(circuit, signal, largest.bit_length(), "a double ends at 1,024")
        if len(unit.sources) == 1:
            body.append(f"s[{signal}] = {_cut(unit, elements[unit.sources[0]])}")
            continue
        terms = list(_terms(unit, elements))
        most_terms = max(most_terms, len(terms))
        body += [f"static const {name}_term terms{signal}[] = {{", *terms, "};"]
        sign = f"{name}_sign(terms{signal}, {len(terms)}, x, s)"
        body.append(f"s[{signal}] = {sign} {'>' if unit.strict else '>='} 0;")
    for number, port in enumerate(circuit.outputs):
        bits = (f"(uint32_t)s[{s}] << {place}" for place, s in enumerate(port.signals))
        body += _statement(f"y[{number}]", " | ".join(bits).replace(" << 0", ""))

    lines = [*heading(circuit), "#include <stdint.h>", *(_DOUBLES if elements else ()), ""]
    signature = f"void {name}(const {'double' if elements else 'uint32_t'} x[], uint32_t y[])"
    lines += [f"{signature};", ""]
    if most_terms:
        helpers = files(__package__).joinpath("sign_of_sum.c").read_text("utf-8")
        lines += [f"enum {{ {name}_most_terms = {most_terms} }};", ""]
        lines.append(helpers.replace("pnet_", f"{name}_"))
    return file_text([*lines, signature, "{", *(f"    {line}" for line in body), "}"])


def _inputs(circuit: Circuit) -> Iterator[str]:
    yield f"uint8_t s[{len(circuit.names)}] = {{0, 1}};"
    yield "(void)x;"  # It may be that nothing reads it.
    for number, port in enumerate(circuit.inputs):
        if port.width > 1:
            for place, signal in enumerate(port.signals):
                yield f"s[{signal}] = (uint32_t)x[{number}] >> {place} & 1;"
        elif not port.real:
            yield f"s[{port.signals[0]}] = x[{number}] {'== 1' if circuit.bipolar else '> 0'};"


def _statement(target: str, expression: str) -> list[str]:
    text = f"{target} = {expression};"
    if len(text) <= _LINE:
        return [text]
    return wrap(text, _LINE, subsequent_indent="    ", break_on_hyphens=False)


def _on_bits(circuit: Circuit, signal: int, unit: ExactUnit) -> str:
    *weights, threshold = numbers_of(unit)
    if threshold <= sum(weight for weight in weights if weight < 0):
        return "1"
    if threshold > sum(weight for weight in weights if weight > 0):
        return "0"
    bits = reach_of(unit).bit_length()
    for most, suffix in _SUFFIX_OF_BITS.items():
        if bits <= most:
            return f"{_sum(unit.sources, weights, suffix)} >= {threshold}{suffix}"
    # Training in floats leaves decimals of 17 digits, which pass 64 bits once they are whole.
    low_bits = min(_LOW_HALF_BITS, max(_SUFFIX_OF_BITS) - (len(weights) + 1).bit_length())
    if bits + 2 > max(_SUFFIX_OF_BITS) + low_bits:
        raise too_wide(circuit, signal, bits + 1, "C's widest number has 64")
    halves = zip(*(divmod(n, 1 << low_bits) for n in (*weights, -threshold)), strict=True)
    high, low = (_sum((*unit.sources, HIGH), half, "LL") for half in halves)
    return f"{high} + (({low}) >> {low_bits}) >= 0"


def _sum(sources: Sequence[int], weights: Sequence[int], suffix: str) -> str:
    terms = (f"{w}{suffix}*s[{source}]" for source, w in zip(sources, weights, strict=True))
    return " + ".join(terms).replace("+ -", "- ")


def _cut(unit: ExactUnit, element: int) -> str:
    """A test of one number. Decimals keep their doubles' order, so only the nearest is in doubt."""
    (weight,) = unit.weights
    nearest = float(Fraction(unit.threshold, weight))
    passes = (operator.gt if unit.strict else operator.ge)(
        weight * to_number(nearest), unit.threshold
    )
    relation = (">" if weight > 0 else "<") + "=" * passes
    # A compiler may read a decimal constant to more digits than a double has.
    return f"x[{element}] {relation} {nearest.hex()}; /* {nearest!r} */"


def _terms(unit: ExactUnit, elements: Mapping[int, int]) -> Iterator[str]:
    """The rows of a table for `sign_of_sum.c`."""
    for source, weight in zip((*unit.sources, HIGH), (*unit.weights, -unit.threshold), strict=True):
        sign, rest, place = -1 if weight < 0 else 1, abs(weight), 0
        while rest:
            rest, digits = divmod(rest, 10**_TERM_DIGITS)
            if digits := sign * digits:
                read = f"{elements.get(source, source)}, {place}, {int(source in elements)}"
                yield f"    {{{float(digits * 10**place)!r}, {digits}, {read}}},"
            place += _TERM_DIGITS
