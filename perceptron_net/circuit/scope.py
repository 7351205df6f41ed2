"""What the names in one circuit stand for while it is being built."""

import re
from collections.abc import Iterable, Sequence

from perceptron_net import limits
from perceptron_net.circuit.model import HIGH, LOW, bit_names
from perceptron_net.errors import CircuitError, Location, listed, plural, quoted, suggestion

Source = str | int | Sequence["Source"]
"""A signal, a bus, a slice such as `a[0..3]`, the constant 0 or 1, or a list of these."""

_INDEXED = re.compile(r"(.+)\[\s*(\d{1,9})\s*(?:(\.\.|:)\s*(\d{1,9})\s*)?\]", re.DOTALL)


class Scope:
    """Names and their signals. With `plain_names` no text is a constant or a slice."""

    def __init__(self, plain_names: bool) -> None:
        self.plain_names = plain_names
        self.signals: dict[str, tuple[int, ...]] = {}
        self.indices: dict[str, range] = {}  # Of buses that do not count up from 0.
        self.part_outputs: dict[str, list[str]] = {}
        self.owners: dict[str, tuple[str, str, Location | None]] = {}

    def reserve(self, name: str, kind: str, owner: str, at: Location | None) -> None:
        """Take a name for the `kind` of thing called `owner`, refusing one already taken."""
        if name in self.owners:
            other_kind, other, where = self.owners[name]
            first = f"{other_kind} {quoted(other)}"
            first += f" on line {where.line}" if where and where.line else ""
            raise CircuitError(
                f"the name {quoted(name)} is used twice: by {first}, "
                f"and by {kind} {quoted(owner)}. Rename one of them.",
                at,
            )
        self.owners[name] = (kind, owner, at)

    def declare(
        self,
        name: str,
        signals: tuple[int, ...],
        kind: str,
        owner: str,
        at: Location | None,
        indices: range | None = None,
    ) -> None:
        """Name a signal, or a bus and each of its bits."""
        self.reserve(name, kind, owner, at)
        self.signals[name] = signals
        if len(signals) > 1:
            if indices:
                self.indices[name] = indices
            for bit, signal in zip(bit_names(name, len(signals), indices), signals, strict=True):
                self.reserve(bit, f"a bit of {kind}", owner, at)
                self.signals[bit] = (signal,)

    def resolve(self, source: Source, reader: str, at: Location | None) -> tuple[int, ...]:
        """The signals of a source, bit 0 first. `reader` says who asks, for errors."""
        if isinstance(source, str):
            return self.signals.get(source) or self._derive(source, reader, at)
        if isinstance(source, int):
            constant = self.plain_names and source in (LOW, HIGH)
            return (source,) if constant else self.resolve(str(source), reader, at)
        signals: list[int] = []
        if not isinstance(source, Iterable):
            raise CircuitError(f"{reader} reads {quoted(source)}, which is not a name.", at)
        for item in source:
            signals += self.resolve(item, reader, at)
            limits.require(len(signals), limits.PORT_BITS, "bits in one list", at)
        return tuple(signals)

    def width(self, name: str) -> int:
        """How many bits a name or a slice has, even a slice of a bus that is yet to be declared."""
        if name in self.signals:
            return len(self.signals[name])
        match = None if self.plain_names else _INDEXED.fullmatch(name)
        return abs(int(match[4] or match[2]) - int(match[2])) + 1 if match else 1

    def _derive(self, name: str, reader: str, at: Location | None) -> tuple[int, ...]:
        def refusal(reason: str) -> CircuitError:
            return CircuitError(f"{reader} reads {quoted(name)}, {reason}", at, culprit=name)

        if self.plain_names:
            raise refusal(f"which nothing drives.{suggestion(name, self.signals)}")
        if name in ("0", "1"):
            return (HIGH if name == "1" else LOW,)
        if name in self.part_outputs:
            raise refusal(f"which is a part. Pick an output: {listed(self.part_outputs[name])}.")
        if match := _INDEXED.fullmatch(name):
            bus, first, last = match[1], int(match[2]), int(match[4] or match[2])
            if match[3] == ":" or last < first:
                low, high = sorted((first, last))
                raise refusal(
                    f"but a slice runs upward and includes both ends: {bus}[{low}..{high}]."
                )
            if signals := self.signals.get(bus):
                indices = self.indices.get(bus, range(len(signals)))
                if first not in indices or last not in indices:
                    width, lowest = plural(len(signals), "bit"), min(indices)
                    raise refusal(f"but {quoted(bus)} has {width}, numbered from {lowest}.")
                low, high = sorted((indices.index(first), indices.index(last)))
                return signals[low : high + 1]
            bits = range(first, last + 1)
            if all(f"{bus}[{bit}]" in self.signals for bit in bits):
                return tuple(self.signals[f"{bus}[{bit}]"][0] for bit in bits)
        raise refusal(f"which is not an input or a unit.{self._likely_fix(name)}")

    def _likely_fix(self, name: str) -> str:
        words = name.replace(",", " ").split()
        if len(words) > 1 and all(word in self.signals for word in words):
            return f" A list is written [{', '.join(words)}]."
        if name.startswith(("~", "-", "¬")) and name[1:] in self.signals:
            return " To invert a signal, use a `not` gate or a negative weight."
        if name.lower() in ("bias", "threshold", "on_tie"):
            return f" Move `{name}` out of `weights`: it stands beside that, not under it."
        if name.isdigit():
            return " The only constants are 0 and 1, and only inputs are given a width."
        return suggestion(name, self.signals)
