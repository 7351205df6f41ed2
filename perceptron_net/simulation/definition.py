"""The defining evaluator: a plain, exact loop over one row, on the weights as written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.numeric.exact import Number, simplest


@dataclass(frozen=True)
class Step:
    """One unit on one row: what it read, its sum with the bias, and what it gave."""

    unit: Unit
    inputs: tuple[Number, ...]
    sum: Number
    output: int


def run_row(circuit: Circuit, row: Sequence[Number]) -> tuple[list[Number], list[Number]]:
    """The value of every signal, with bits as 0 and 1, and the sum of every unit."""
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


def simulate(circuit: Circuit, inputs: Mapping[str, object]) -> dict[str, Number]:
    """Each output's value for one value of each input. A bus is a number.

    >>> simulate(load("adder4"), {"a": 9, "b": 8, "cin": 0})
    {'sum': 1, 'cout': 1}
    """
    signals, _ = run_row(circuit, input_index(circuit).row(inputs))
    return output_index(circuit).values([signals[signal] for signal in circuit.output_signals])


def trace(circuit: Circuit, inputs: Mapping[str, object]) -> list[Step]:
    """Every unit's arithmetic for one input, in the unit's own kind of signal."""
    signals, sums = run_row(circuit, input_index(circuit).row(inputs))

    def seen(unit: Unit, signal: int) -> Number:
        value = signals[signal]
        return 2 * value - 1 if unit.bipolar and signal not in circuit.reals else value

    return [
        Step(
            unit, tuple(seen(unit, s) for s in unit.sources), simplest(total), int(seen(unit, own))
        )
        for own, (unit, total) in enumerate(
            zip(circuit.units, sums, strict=True), circuit.first_unit
        )
    ]
