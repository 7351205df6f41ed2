"""Values by port name, as users give and read them, against bits by position."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from perceptron_net.circuit.model import Circuit, Port, per_clocked_circuit
from perceptron_net.errors import DataError, PerceptronNetError, listed, plural, quoted, suggestion
from perceptron_net.numeric.exact import Number, format_number, parse_number, to_number

_WORDS = {"true": True, "false": False, "yes": True, "no": False, "high": True, "low": False}
_LEADING_ZERO = re.compile(r"\+?0[0-9]+")


def bus_number(text: str, width: int) -> Number:
    """The number that text stands for on a bus: binary if it has a 0 or 1 for each bit.

    >>> bus_number("0011", 4), bus_number("11", 4)
    (3, 11)
    """
    digits = text.strip()
    if len(digits) == width and not digits.strip("01"):
        return int(digits, 2)
    if _LEADING_ZERO.fullmatch(digits):
        raise DataError(
            f"{quoted(digits)} has a leading zero, but is not {plural(width, 'binary digit')}. "
            "Give a 0 or 1 for each bit, or a number with no leading zero.",
            culprit=text,
        )
    return parse_number(text)


def bus_range(width: int) -> str:
    """What a bus holds, for a message."""
    return f"a whole number from 0 to {(1 << width) - 1 if width <= 64 else f'2^{width} - 1'}"


def is_series(value: object) -> TypeGuard[Sequence[object]]:
    """Whether this is a list or an array of values, and not one value."""
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1


class PortIndex:
    """One side of a circuit, in which a name is a port or one bit of a bus."""

    def __init__(self, ports: Sequence[Port], side: str, bipolar: bool) -> None:
        self.side = side
        self.ports = ports
        self.low = -1 if bipolar else 0
        self.width = 0
        self.fields: dict[str, tuple[int, int, bool]] = {}  # Position, width, and whether real.
        for port in ports:
            self.fields[port.name] = (self.width, port.width, port.real)
            for name in port.bit_names:
                self.fields.setdefault(name, (self.width, 1, False))
                self.width += 1

    def assign(self, values: Mapping[str, object]) -> dict[int, Number]:
        """The value at each position that `values` sets: 0 or 1, or a real input's number."""
        assigned: dict[int, Number] = {}
        if type(values) is not dict and not hasattr(values, "items"):
            raise DataError(f"give the {self.side}s by name, such as {{'a': 1, 'b': 0}}.")
        for name, value in values.items():
            position, width, real = self.field(name)
            number = value if type(value) is int else self.number(name, value)
            before = len(assigned)
            if real:
                assigned[position] = number
            elif width == 1:
                if number != 1 and number != self.low:
                    raise self._out_of_range(name, number, f"{self.low} or 1")
                assigned[position] = 1 if number == 1 else 0
            else:
                if not isinstance(number, int) or number < 0 or number >> width:
                    raise self._out_of_range(name, number, bus_range(width))
                assigned.update((position + bit, number >> bit & 1) for bit in range(width))
            if len(assigned) != before + width:
                raise DataError(
                    f"{self.side} {quoted(name)} is set twice: as a bus and bit by bit.",
                    culprit=name,
                )
        return assigned

    def row(self, values: Mapping[str, object]) -> list[Number]:
        """The value at every position, all of which `values` must set."""
        assigned = self.assign(values)
        if len(assigned) < self.width:
            missing = []
            for port in self.ports:
                unset = [name for name in port.bit_names if self.fields[name][0] not in assigned]
                missing += [port.name] if len(unset) == port.width else unset
            raise DataError(
                f"no value for {self.side} {listed(missing)}. "
                f"Give every {self.side} one, such as {missing[0]}=1."
            )
        return [assigned[position] for position in range(self.width)]

    def values(self, row: Sequence[Number]) -> dict[str, Number]:
        """The inverse of `row`: each port's value, with a bus as a number."""
        return {port.name: self.value(port.name, row) for port in self.ports}

    def value(self, name: str, row: Sequence[Number]) -> Number:
        """The value of one port or bit in a row."""
        position, width, real = self.fields[name]
        if width == 1:
            return row[position] if real or row[position] else self.low
        return sum(1 << place for place, bit in enumerate(row[position : position + width]) if bit)

    def field(self, name: str) -> tuple[int, int, bool]:
        """The position and width of a name, and whether it is real."""
        if (found := self.fields.get(name)) is None:
            known = listed(port.name for port in self.ports) or "none"
            hint = suggestion(str(name), self.fields) or f" The {self.side}s are: {known}."
            raise DataError(f"there is no {self.side} {quoted(name)}.{hint}", culprit=name)
        return found

    def number(self, name: str, value: object) -> Number:
        """The exact number that a user's value for `name` stands for."""
        _, width, real = self.field(name)
        if type(value) is not int and (high := _WORDS.get(str(value).strip().lower())) is not None:
            return 1 if high else self.low if width == 1 and not real else 0
        try:
            if isinstance(value, str) and not real:
                return bus_number(value, width)
            return to_number(value)
        except PerceptronNetError as error:
            raise type(error)(f"{self.side} {quoted(name)}: {error}", culprit=name) from None

    def _out_of_range(self, name: str, number: Number, wanted: str) -> DataError:
        shown = quoted(format_number(number))[1:-1]
        return DataError(f"{self.side} {quoted(name)} takes {wanted}, not {shown}.", culprit=name)


@per_clocked_circuit
def input_index(circuit: Circuit) -> PortIndex:
    """The circuit's inputs by name."""
    return PortIndex(circuit.inputs, "input", circuit.bipolar)


@per_clocked_circuit
def output_index(circuit: Circuit) -> PortIndex:
    """The circuit's outputs by name."""
    return PortIndex(circuit.outputs, "output", circuit.bipolar)


def spelt(values: Mapping[str, Number | Sequence[Number]]) -> str:
    """Values as they are typed at the command: `a=5 cin=1`, or over time `a=1,1,0`."""

    def text(value: Number | Sequence[Number]) -> str:
        if isinstance(value, Sequence):
            return ",".join(map(text, value))
        # Hex shows a wide bus's bits, which hundreds of decimal digits do not.
        return hex(value) if isinstance(value, int) and value >= 1 << 64 else format_number(value)

    return " ".join(f"{name}={text(value)}" for name, value in values.items())
