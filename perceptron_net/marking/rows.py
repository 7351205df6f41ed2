"""The rows on which files are scored, and which of them a file gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.pairing.ports import Matching
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.errors import DataError, quoted
from perceptron_net.marking.points import balanced, random_points
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.listing import all_rows, random_rows, with_held
from perceptron_net.simulation.tabulation import with_outputs

MOST_ROWS = 1 << 20
_RANDOM_ROWS = 1 << 16
_POINTS, _POINTS_DRAWN = 1000, 1 << 14
_RUNS, STEPS_IN_A_RUN = 50, 20

_exact = np.frompyfunc(to_number, 1, 1)


@dataclass(frozen=True, eq=False)
class Rows:
    """A column for each of the reference's bits: 0 or 1, a real number, or a don't-care output.

    Over time, each `steps` rows in turn are one run from the start.
    """

    inputs: Array
    outputs: Array
    sampled: bool = False
    steps: int = 1

    def where(self, held: Mapping[int, Number]) -> "Rows":
        kept = (self.inputs[:, list(held)] == list(held.values())).all(axis=1)
        return Rows(self.inputs[kept], self.outputs[kept])


def rows_of(function: Specification, held: Mapping[int, Number], steps: int) -> Rows:
    """Every row in counting order, or seeded random ones if those are too many."""
    circuit = function.circuit
    free = len(circuit.input_names) - len(held)
    sampled = bool(1 << free > MOST_ROWS or circuit.reals or steps > 1)
    count = _RUNS * steps if steps > 1 else _POINTS_DRAWN if circuit.reals else _RANDOM_ROWS
    if circuit.reals:
        inputs = _holding(circuit, random_points(circuit, held, count), held)
    else:
        values = random_rows(free, 0).rows(count) if sampled else all_rows(free)
        inputs = with_held(circuit, held, values)
    outputs = outputs_on(function, inputs, steps)
    # Most of the box may have one answer, and a file that always gives it should not do well.
    kept = balanced(outputs, _POINTS) if circuit.reals and steps == 1 else slice(None)
    return Rows(inputs[kept], outputs[kept], sampled, steps)


def outputs_on(function: Specification, inputs: Array, steps: int) -> Array:
    """The outputs for each row. After a next state that is a don't-care, so are they all."""
    circuit, width = function.circuit, len(function.circuit.output_names)
    step, runs = Specification(step_of(circuit), function.care), len(inputs) // steps
    outputs = np.empty((len(inputs), width), np.uint8)
    state, unspecified = np.tile(np.array(circuit.start, np.uint8), (runs, 1)), np.zeros(runs, bool)
    for now in range(steps):
        rows = np.hstack([inputs[now::steps], state.astype(inputs.dtype)])
        ((_, results),) = with_outputs(step, [rows], runs)
        results[unspecified] = DONT_CARE
        outputs[now::steps], state = results[:, :width], (results[:, width:] == 1).view(np.uint8)
        unspecified |= (results[:, width:] == DONT_CARE).any(axis=1)
    return outputs


def _holding(circuit: Circuit, inputs: Array, held: Mapping[int, Number]) -> Array:
    """The rows with the held values, which an array of bytes or of floats may have no room for."""
    if any(position + FIRST_INPUT in circuit.reals for position in held):
        inputs = np.asarray(_exact(inputs))
    inputs[:, list(held)] = list(held.values())
    return inputs


def given_to(answer: Circuit, ports: Circuit, rows: Rows, matching: Matching) -> Array:
    """The rows' inputs in the answer's own order, and its own kind of value."""
    signed = answer.reals and rows.inputs.dtype == np.uint8
    inputs = np.zeros(
        (len(rows.inputs), len(answer.input_names)), np.int8 if signed else rows.inputs.dtype
    )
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
    alone = {own: value for own, value in matching.held[0].items() if own not in matching.inputs}
    return _holding(answer, inputs, alone)


def compared(rows: Rows, matching: Matching) -> Array:
    """Whether each row has an output that matters."""
    return np.asarray((rows.outputs[:, list(matching.outputs.values())] != DONT_CARE).any(axis=1))


def wrong_bits(answer: Circuit, inputs: Array, rows: Rows, matching: Matching) -> Array:
    """For each row and each pair of outputs, whether the answer is wrong."""
    wanted = rows.outputs[:, list(matching.outputs.values())]
    got = outputs_on(Specification(answer), inputs, rows.steps)[:, list(matching.outputs)]
    return np.asarray((got != wanted) & (wanted != DONT_CARE))
