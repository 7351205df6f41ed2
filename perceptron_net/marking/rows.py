"""The rows on which files are scored, and which of them a file gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.pairing.ports import Matching
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import DataError, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import output_bits
from perceptron_net.simulation.listing import all_rows, random_rows, with_held
from perceptron_net.simulation.tabulation import with_outputs

MOST_ROWS = 1 << 20
_RANDOM_ROWS = 1 << 16


@dataclass(frozen=True, eq=False)
class Rows:
    """A column for each of the reference's bits: 0 or 1, a real number, or a don't-care output."""

    inputs: Array
    outputs: Array
    sampled: bool = False

    def where(self, held: Mapping[int, int]) -> "Rows":
        kept = (self.inputs[:, list(held)] == list(held.values())).all(axis=1)
        return Rows(self.inputs[kept], self.outputs[kept])


def rows_of(function: Specification, held: Mapping[int, int]) -> Rows:
    """Every row in counting order, or seeded random ones if those are too many."""
    circuit = function.circuit
    free = len(circuit.input_names) - len(held)
    sampled = 1 << free > MOST_ROWS
    values = random_rows(free, 0).rows(_RANDOM_ROWS) if sampled else all_rows(free)
    ((inputs, outputs),) = with_outputs(function, [with_held(circuit, held, values)], len(values))
    return Rows(inputs, outputs, sampled)


def given_to(answer: Circuit, ports: Circuit, rows: Rows, matching: Matching) -> Array:
    """The rows' inputs in the answer's own order, and its own kind of value."""
    signed = answer.reals and rows.inputs.dtype == np.uint8
    inputs = np.empty(
        (len(rows.inputs), len(answer.input_names)), np.int8 if signed else rows.inputs.dtype
    )
    inputs[:, list(matching.held[0])] = list(matching.held[0].values())
    for own, theirs in matching.inputs.items():
        column, real = rows.inputs[:, theirs], own + FIRST_INPUT in answer.reals
        if theirs + FIRST_INPUT in ports.reals and not real:
            raise DataError(
                f"input {quoted(answer.input_names[own])} is a bit, but the exercise gives it real "
                "numbers. Declare it as `real`.",
                answer.location,
            )
        as_signs = real and ports.bipolar and theirs + FIRST_INPUT not in ports.reals
        inputs[:, own] = np.where(column, 1, -1) if as_signs else column
    return inputs


def compared(rows: Rows, matching: Matching) -> Array:
    """Whether each row has an output that matters."""
    return np.asarray((rows.outputs[:, list(matching.outputs.values())] != DONT_CARE).any(axis=1))


def wrong_bits(answer: Circuit, inputs: Array, rows: Rows, matching: Matching) -> Array:
    """For each row and each pair of outputs, whether the answer is wrong."""
    wanted = rows.outputs[:, list(matching.outputs.values())]
    return np.asarray(
        (output_bits(answer, inputs)[:, list(matching.outputs)] != wanted) & (wanted != DONT_CARE)
    )
