"""Verilog for many wires of one weight, as in a ±1 layer: an XOR with the signs, and a popcount.

A term for each wire would take a simulator minutes to compile.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from perceptron_net.circuit.names import claim_name

_WIDE = 16  # Fewer wires are as short, and clearer, written out.
_SPARSEST = 4  # A vector may hold this many bits for each that a unit reads.
_BITS_ON_A_LINE = 8
_LONGEST = 1 << 12  # Icarus cannot read a constant of much over 16,000 digits.


def wide_groups(weights: Mapping[int, int]) -> list[tuple[int, dict[int, bool]]]:
    """Each size of weight that many sources share, and for each of those whether it is negative."""
    if len(weights) < _WIDE:
        return []
    groups = defaultdict(list)
    for source, weight in sorted(weights.items()):
        groups[abs(weight)].append((source, weight < 0))
    return [
        (size, dict(signs[start : start + _LONGEST]))
        for size, signs in groups.items()
        if len(signs) >= _WIDE
        for start in range(0, len(signs), _LONGEST)
    ]


class Popcounts:
    """Makes the vectors and the functions that counts need, once each."""

    def __init__(self, called: Sequence[str], taken: set[str]) -> None:
        self._called, self._taken = called, taken
        self._vectors: dict[tuple[int, ...], str] = {}
        self._latest: tuple[int, ...] = ()
        self._functions: dict[int, str] = {}
        self._pending: list[str] = []

    def of(self, negative: Mapping[int, bool]) -> str:
        """An expression for how many of these sources are high, with the negative ones inverted."""
        sources = self._latest = self._covering(tuple(negative))

        def constant(bits: list[bool]) -> str:
            return f"{len(bits)}'h{sum(bit << place for place, bit in enumerate(bits)):x}"

        bits = self._vector(sources)
        if len(sources) > len(negative):
            bits += f" & {constant([source in negative for source in sources])}"
        if not all(negative.values()):
            bits += f" ^ {constant([not negative.get(source, True) for source in sources])}"
        return f"{self._function((len(sources) - 1).bit_length())}({bits})"

    def declarations(self) -> list[str]:
        """The lines that must come before the latest expressions."""
        lines, self._pending = self._pending, []
        return lines

    def _covering(self, sources: tuple[int, ...]) -> tuple[int, ...]:
        """The signals of a vector that holds these, chosen so that a layer's units share it."""
        most = min(_SPARSEST * len(sources), _LONGEST)
        if len(self._latest) <= most and set(sources).issubset(self._latest):
            return self._latest
        # Signals are in topological order, so those in between come before the unit too.
        between = range(sources[0], sources[-1] + 1)
        return tuple(between) if len(between) <= most else sources

    def _vector(self, sources: tuple[int, ...]) -> str:
        """These signals, inverted. Without that gate, Icarus redoes every XOR for each bit."""
        if sources not in self._vectors:
            name = self._vectors[sources] = claim_name(f"low{len(self._vectors)}", self._taken)
            bits = [self._called[source] for source in reversed(sources)]
            starts = range(0, len(bits), _BITS_ON_A_LINE)
            text = ",\n      ".join(", ".join(bits[at : at + _BITS_ON_A_LINE]) for at in starts)
            self._pending.append(f"  wire [{len(bits) - 1}:0] {name} = ~{{{text}}};")
        return self._vectors[sources]

    def _function(self, steps: int) -> str:
        if steps not in self._functions:
            self._functions[steps] = claim_name(f"popcount{1 << steps}", self._taken)
            self._pending += _popcount(self._functions[steps], steps)
        return self._functions[steps]


def _popcount(name: str, steps: int) -> Iterator[str]:
    """A function that counts the ones in 2^steps bits, by a tree of adders on whole vectors."""
    digits = [f"d{place}" for place in range(steps + 1)]
    yield "  // d0, d1... hold the digits of many counts. Each step adds the two halves."
    yield f"  function [{steps}:0] {name}(input [{(1 << steps) - 1}:0] bits);"
    yield f"    reg [{(1 << steps) - 1}:0] {', '.join(digits)};"
    yield "    begin"
    yield "      d0 = bits;"
    for step in range(1, steps + 1):
        half = 1 << steps - step
        carry = f"{digits[step]}[{half - 1}:0]"
        for place, digit in enumerate(digits[:step]):
            a, b = f"{digit}[{half - 1}:0]", f"{digit}[{2 * half - 1}:{half}]"
            adder = f"{a} & {b} | {carry} & ({a} ^ {b}), {a} ^ {b} ^ {carry}"
            yield f"      {{{carry}, {a}}} = {{{adder if place else f'{a} & {b}, {a} ^ {b}'}}};"
    yield f"      {name} = {{{', '.join(f'{digit}[0]' for digit in reversed(digits))}}};"
    yield "    end"
    yield "  endfunction"
