"""Running a circuit through time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import limits
from perceptron_net.api.run_result import Run
from perceptron_net.api.sources import CircuitLike, as_circuit, check_input_bits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import DataError, OptionError, listed, option, plural
from perceptron_net.formats.latches import start_notes
from perceptron_net.notes import Listener, Note, tell
from perceptron_net.numeric.arrays import exact_array, frame_array, is_frame
from perceptron_net.numeric.options import whole_option
from perceptron_net.simulation.running.settling import SETTLING_STEPS, first_repeat
from perceptron_net.simulation.running.stimulus import (
    Stimulus,
    array_inputs,
    named_inputs,
    starting_state,
    with_noise,
)
from perceptron_net.verification.wording import assumed_starts

if TYPE_CHECKING:
    from perceptron_net.api.tables import TableLike


def circuit_to_run(
    source: CircuitLike, input_bits: Signals | None, note: Listener | None
) -> Circuit:
    """A reader's note on unknown starts is held back, since the run may be given them."""
    notes: list[Note] = []
    check_input_bits(input_bits, [source])
    circuit = as_circuit(source, input_bits, notes.append, clocked=True)
    starts = [each.message for each in start_notes(circuit, "")]
    tell(note, (each for each in notes if each.message not in starts))
    return circuit


def run(
    circuit: CircuitLike,
    rows: "ArrayLike | Mapping[str, object] | TableLike | None" = None,
    *,
    steps: int | None = None,
    start: Mapping[str, object] | ArrayLike | None = None,
    fixed: Mapping[str, object] | None = None,
    seed: int | None = None,
    noise: float = 0,
    all_units: bool = False,
    note: Listener | None = None,
) -> Run:
    """Step a circuit through time, exactly.

    `rows` is an array of (steps, input bits) or (runs, steps, input bits), a table, or a sequence
    for each input by name. An input keeps its last value for any further `steps`, and `fixed`
    holds some throughout. With a `seed`, those that are not named are random. A circuit without
    inputs runs until its state repeats.

    `start` has values by name, or all the state bits: as text such as "++--", or as an array,
    which may have a row for each run. `noise` is a share of them to flip.

    >>> run("serial_adder", {"a": [1, 1, 0], "b": [1, 0]})
    step a b | sum
    ---------+----
       0 1 1 |   0
       1 1 0 |   0
       2 0 0 |   1
    >>> run("serial_adder", [[1, 1], [1, 0], [0, 0]]).outputs.tolist()
    [[0], [0], [1]]
    """
    found = circuit_to_run(circuit, None, note)
    steps = None if steps is None else whole_option("steps", steps, 0, limits.STEPS)
    seed = None if seed is None else whole_option("seed", seed, 0)
    start = {} if start is None else start
    if not found.clocked and (noise or not isinstance(start, Mapping) or start):
        name = option("noise" if noise else "start").removesuffix("=")
        raise OptionError(f"{name} is for the state, and this circuit has no `delays` or `update`.")
    state, unknown = starting_state(found, start)
    stimulus, dimensions = _stimulus(found, rows, fixed or {}, seed, note)
    runs, length, width = stimulus.given.shape
    many = dimensions == 3 or state.ndim == 2
    if state.ndim == 2:
        if dimensions == 3 and len(state) != runs:
            raise DataError(f"there are {plural(len(state), 'start')} for {plural(runs, 'run')}.")
        runs = len(state)
        given = np.broadcast_to(stimulus.given, (runs, length, width))
        stimulus = Stimulus(given, stimulus.random, stimulus.seed)
    state = with_noise(np.broadcast_to(state, (runs, len(found.delays))), noise, seed or 0)
    if steps and not length:
        raise DataError("there are no rows, so no input has a last value to keep.")
    tell(note, (Note("assumed", line) for line in assumed_starts(unknown)))
    settled = period = None
    if steps is None and not dimensions and found.clocked and not width:
        if many:
            raise OptionError(f"several runs settle at different steps, so give {option('steps')}.")
        again = first_repeat(found, state[0])
        settled, period = again or (None, None)
        steps = sum(again) if again else SETTLING_STEPS
    elif steps is None and stimulus.random and length == 1:
        raise OptionError(
            f"random inputs have no end. Say how long, as with {option('steps', 100)}."
        )
    result = Run(
        found, length if steps is None else steps, unknown,
        settled, period, state, stimulus, many, all_units,
    )  # fmt: skip
    if dimensions and steps is None:
        _ = result.outputs  # Whoever gives an array wants one back, so the work is done here.
    return result


def _stimulus(
    circuit: Circuit,
    rows: Any,
    fixed: Mapping[str, object],
    seed: int | None,
    note: Listener | None,
) -> tuple[Stimulus, int]:
    """The inputs, and the dimensions of the array that they came as, or else 0."""
    if rows is None or isinstance(rows, Mapping):
        return named_inputs(circuit, {**(rows or {}), **fixed}, seed), 0
    if not isinstance(rows, np.ndarray | list | tuple):
        from perceptron_net.api.tables import as_table, circuit_inputs, has_columns  # Slow to load.

        if has_columns(rows):
            table = as_table(rows, note=note)
            inputs = circuit_inputs(circuit, table, fixed, None, note)
            if len(twice := np.flatnonzero(np.diff(inputs.origins) == 0)):
                row = int(np.searchsorted(table.row_numbers, inputs.numbers[twice[0]]))
                message = "this row has a don't-care, but a step needs every value."
                raise DataError(message, table.location(row))
            return Stimulus(inputs.rows(slice(None))[None]), 0
    if fixed:
        raise OptionError(f"an array has every input, so it does not go with {option('fixed')}.")
    array = frame_array(rows) if is_frame(rows) else exact_array(rows)
    width = len(circuit.input_names)
    if array.ndim == 1 and (width == 1 or not len(array)):
        array = array.reshape(len(array), width)
    if array.ndim not in (2, 3) or array.shape[-1] != width:
        raise DataError(
            f"the rows have shape {array.shape}, but must be (steps, {width}) or (runs, steps, "
            f"{width}), with a column for each input bit: {listed(circuit.input_names) or 'none'}."
        )
    return array_inputs(circuit, array if array.ndim == 3 else array[None]), array.ndim
