"""The fewest input bits whose flipping changes an output."""

from contextlib import suppress
from dataclasses import dataclass

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.schema import Label
from perceptron_net.numeric.signs import Array
from perceptron_net.robustness.flips.bounds import Bounds, Narrowing
from perceptron_net.verification.deadline import OutOfTime


@dataclass(frozen=True)
class RowFlips:
    """What is known of one row. `fewest` is None unless the two bounds meet.

    It is proved that no fewer than `at_least` flips change an output. Flipping the `at_most` inputs
    in `flipped` changes those in `outputs`; all three are None if no example was found. If counted,
    `changed[k - 1]` of the rows at exactly k flips change an output. Where a row has
    categories by name, `flipped` has their new values, and `labels` the labels that result.
    """

    row: int
    fewest: int | None
    at_least: int
    at_most: int | None
    flipped: list[str] | None
    outputs: list[str] | None
    changed: list[int]
    labels: dict[str, Label] | None = None


@dataclass(frozen=True)
class Flips:
    """A result for each row. Where `at_least` is past `inputs`, no flips change an output."""

    inputs: int
    timed_out: bool
    rows: list[RowFlips]


def fewest_flips(
    narrowing: Narrowing, rows: Array, numbers: Array, farthest: int | None, count: bool
) -> Flips:
    """The result for each row of bits, which the user knows by its place in `numbers`."""
    circuit, known, timed_out = narrowing.circuit, [Bounds(row) for row in rows], True
    with suppress(OutOfTime):
        narrowing.run(known, farthest, count)
        timed_out = False
    results = [_result(circuit, *pair) for pair in zip(numbers.tolist(), known, strict=True)]
    return Flips(len(circuit.input_names), timed_out, results)


def _result(circuit: Circuit, number: int, bounds: Bounds) -> RowFlips:
    if (example := bounds.example) is None:
        return RowFlips(number, None, bounds.at_least, None, None, None, bounds.changed)
    return RowFlips(
        number, len(example) if bounds.settled else None, bounds.at_least, len(example),
        [circuit.input_names[position] for position in example],
        [circuit.output_names[position] for position in bounds.outputs], bounds.changed,
    )  # fmt: skip
