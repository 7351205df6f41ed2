"""Families of arithmetic circuits, each in as few units as we know how, at any fan-in."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.constructions import Terms, binary_digits, parity
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import OptionError, listed, option, quoted, suggestion
from perceptron_net.synthesis.conversion import circuit_of
from perceptron_net.synthesis.network import Assembler
from perceptron_net.synthesis.shallow_sums import lookahead_adder
from perceptron_net.synthesis.sums import symmetric, value_of

_Bits = Sequence[int]

_OF_A_COUNT = ("parity", "majority", "at-least", "symmetric", "popcount")
KINDS = ("adder", "shallow-adder", "compact-adder", "comparator", "multiplier", *_OF_A_COUNT)


def make(
    kind: str, size: int, *, at_least: int | None = None, counts: Collection[int] | None = None
) -> Circuit:
    """A circuit of one of the `KINDS`, on `size` bits. docs/synthesis.md gives their sizes.

    `at_least` is the k of "at-least", and `counts` lists the numbers of high inputs at which
    "symmetric" fires.

    >>> make("adder", 8)
    <Circuit adder8: (a[0..7], b[0..7], cin) -> (sum[0..7], cout), 16 units>
    """
    kind = str(kind).lower().replace("_", "-")
    if kind not in KINDS:
        hint = suggestion(kind, KINDS)
        raise OptionError(
            f"there is no kind {quoted(kind)}.{hint} Choose from {listed(KINDS, 12)}."
        )
    for name, value, owner in (("at_least", at_least, "at-least"), ("counts", counts, "symmetric")):
        if (value is None) == (kind == owner):
            raise OptionError(f"{owner} needs {option(name)}, and no other kind takes it.")
    if size < 1 or not all(0 <= k <= size for k in (at_least or 0, *(counts or ()))):
        raise OptionError("the size must be 1 or more, and each count from 0 to that size.")
    # Weights on the bits of a number grow with its width, so those circuits grow much faster.
    most = limits.MULTIPLIER_BITS if kind == "multiplier" else limits.ADDER_BITS
    limits.require(
        size, limits.BUS_WIDTH if kind in ("adder", *_OF_A_COUNT) else most, f"bits for the {kind}"
    )

    widths = {"x": size} if kind in _OF_A_COUNT else {"a": size, "b": size}
    widths |= {"cin": 1} if kind.endswith("adder") else {}
    assembler = Assembler(sum(widths.values()))
    literals = iter(assembler.input_literals)
    buses = [[next(literals) for _ in range(width)] for width in widths.values()]
    if kind.endswith("adder"):
        *digits, carry = _adder(assembler, kind, buses[0], buses[1], buses[2][0])
        outputs = {"sum": digits, "cout": [carry]}
    elif kind == "comparator":
        below = {literal: -weight for literal, weight in value_of(buses[1]).items()}
        outputs = {"greater": [assembler.emit({**value_of(buses[0]), **below}, 1)]}
    elif kind == "multiplier":
        outputs = {"product": _multiplier(assembler, *buses)}
    elif kind == "popcount":
        outputs = {"count": binary_digits(assembler.emit, Counter(buses[0]))}
    elif kind == "parity":
        outputs = {"y": [parity(assembler.emit, Counter(buses[0]))]}
    else:
        least = size // 2 + 1 if at_least is None else at_least
        firing = set(range(least, size + 1) if counts is None else counts)
        outputs = {"y": [symmetric(assembler, buses[0], [k in firing for k in range(size + 1)])]}

    ports = Builder(f"{kind.replace('-', '_')}{size}")
    for name, width in widths.items():
        ports.input(name, width)
    for name, bits in outputs.items():
        ports.output(name, ["0"] * len(bits))
    return circuit_of(
        assembler.finish([b for bits in outputs.values() for b in bits]), ports.build()
    )


def _adder(assembler: Assembler, kind: str, a: _Bits, b: _Bits, carry: int) -> list[int]:
    """The digits of `a + b + carry`, with the carry out last."""
    if kind == "shallow-adder":
        return lookahead_adder(assembler, a, b, carry, block=len(a))
    if kind == "compact-adder":
        return binary_digits(assembler.emit, value_of(a, b, [carry]))
    digits = [carry]
    for pair in zip(a, b, strict=True):
        digits += binary_digits(assembler.emit, Counter((*pair, digits.pop())))
    return digits


def _multiplier(assembler: Assembler, a: _Bits, b: _Bits) -> list[int]:
    largest = ((1 << len(a)) - 1) ** 2
    digits = binary_digits(assembler.emit, _product(assembler, a, b), largest=largest)
    if len(a) > 1:
        digits[0] = assembler.unit((a[0], b[0]), (1, 1), 2)  # One of the partial products.
    return [*digits, 0][: 2 * len(a)]


def _product(assembler: Assembler, a: _Bits, b: _Bits) -> Terms:
    """a·b as a weighted sum of units: one for each pair of bits, or fewer by Karatsuba's split."""
    terms: Counter[int] = Counter()
    if _product_units(len(a)) == len(a) ** 2:
        for i, left in enumerate(a):
            for j, right in enumerate(b):
                terms[assembler.unit((left, right), (1, 1), 2)] += 1 << i + j
        return terms
    half = -(-len(a) // 2)
    sums = [binary_digits(assembler.emit, value_of(n[:half], n[half:])) for n in (a, b)]
    for numbers, factor in (
        ((a[:half], b[:half]), 1 - (1 << half)),
        ((a[half:], b[half:]), (1 << 2 * half) - (1 << half)),
        (sums, 1 << half),
    ):
        terms.update({literal: w * factor for literal, w in _product(assembler, *numbers).items()})
    return terms


@cache
def _product_units(bits: int) -> int:
    half = -(-bits // 2)
    if bits < 4:
        return bits**2
    split = sum(map(_product_units, (half, bits - half, half + 1))) + 2 * (half + 1)
    return min(bits**2, split)
