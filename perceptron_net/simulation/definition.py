"""The defining evaluator: a plain, exact loop over one row, on the weights as written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from perceptron_net.alignment import columns
from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.refusal import require_stateless
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.numeric.exact import Number, format_number, simplest


@dataclass(frozen=True)
class Step:
    """One unit on one row: what it read, its sum with the bias, and what it gave."""

    unit: Unit
    inputs: tuple[Number, ...]
    sum: Number
    output: int

    @property
    def working(self) -> str:
        """The sum written out, such as `(-2)·1 + (-2)·1 + 3`."""

        def factor(number: Number) -> str:
            text = format_number(number)
            return f"({text})" if number < 0 or "/" in text else text

        pairs = zip(self.unit.weights, self.inputs, strict=True)
        return " + ".join([*(f"{factor(w)}·{factor(x)}" for w, x in pairs), factor(self.unit.bias)])


class Trace(list[Step]):
    """A list with a `Step` for each unit, which prints as a table."""

    def __repr__(self) -> str:
        rows = [(s.unit.name, s.working, format_number(s.sum), str(s.output)) for s in self]
        return columns([("unit", "weights·inputs + bias", "sum", "output"), *rows], "<<>>")


def run_row(circuit: Circuit, row: Sequence[Number]) -> tuple[list[Number], list[Number]]:
    """The value of every signal, with bits as 0 and 1, and the sum of every unit."""
    require_stateless(circuit)
    plain: list[Number] = [0, 1, *row]
    signed = plain
    if mixed := circuit.reads_signs:
        signed = [value if s in circuit.reals else 2 * value - 1 for s, value in enumerate(plain)]
    sums = []
    for unit in circuit.units:
        values = signed if unit.bipolar else plain
        total, weights, wire = unit.bias, unit.weights, 0
        for source in unit.sources:  # Counting is a third quicker than zip on small units.
            total += weights[wire] * values[source]
            wire += 1  # noqa: SIM113
        sums.append(total)
        high = total > 0 or (unit.tie_high and total == 0)
        plain.append(1 if high else 0)
        if mixed:
            signed.append(1 if high else -1)
    return plain, sums


class Moment(NamedTuple):
    """One step of a clocked circuit, with bits as 0 and 1."""

    state: tuple[int, ...]
    outputs: tuple[int, ...]
    next_state: tuple[int, ...]


def run_sequence(circuit: Circuit, rows: Iterable[Sequence[Number]]) -> Iterator[Moment]:
    """What a clocked circuit does from its start, given a row of input bits for each step."""
    step, state = step_of(circuit), circuit.start
    for row in rows:
        signals, _ = run_row(step, [*row, *state])
        outputs = tuple([int(signals[signal]) for signal in circuit.output_signals])
        next_state = tuple([int(signals[signal]) for signal in circuit.next_signals])
        yield Moment(state, outputs, next_state)
        state = next_state


def simulate(circuit: Circuit, inputs: Mapping[str, object]) -> dict[str, Number]:
    """Each output's value for one value of each input. A bus is a number.

    >>> simulate(load("adder4"), {"a": 9, "b": 8, "cin": 0})
    {'sum': 1, 'cout': 1}
    """
    signals, _ = run_row(circuit, input_index(circuit).row(inputs))
    return output_index(circuit).values([signals[signal] for signal in circuit.output_signals])


def trace(circuit: Circuit, inputs: Mapping[str, object]) -> Trace:
    """Every unit's arithmetic for one input, in the unit's own kind of signal.

    >>> trace(load("nand"), {"x1": 1, "x2": 1})
    unit  weights·inputs + bias  sum  output
    y     (-2)·1 + (-2)·1 + 3     -1       0
    """
    signals, sums = run_row(circuit, input_index(circuit).row(inputs))

    def seen(unit: Unit, signal: int) -> Number:
        value = signals[signal]
        return 2 * value - 1 if unit.bipolar and signal not in circuit.reals else value

    return Trace(
        Step(u, tuple(seen(u, s) for s in u.sources), simplest(total), int(seen(u, own)))
        for own, (u, total) in enumerate(zip(circuit.units, sums, strict=True), circuit.first_unit)
    )
