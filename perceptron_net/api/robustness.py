"""Flipped inputs, and weights that are off."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import limits
from perceptron_net.api.files import load
from perceptron_net.api.sources import CircuitLike, taking_any_circuit
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.refusal import require_stateless
from perceptron_net.circuit.values import input_index
from perceptron_net.datasets.circuits import stored_schema
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import names_categories, with_every_input
from perceptron_net.errors import OptionError, option
from perceptron_net.logic.lowering import require_bits
from perceptron_net.notes import Listener
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.robustness import tolerance as noise
from perceptron_net.robustness.flips.bounds import Narrowing
from perceptron_net.robustness.flips.categories import fewest_changes
from perceptron_net.robustness.flips.fewest import Flips, fewest_flips
from perceptron_net.simulation.evaluation import checked_rows
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT, Deadline

if TYPE_CHECKING:
    from perceptron_net.api.tables import TableLike

tolerance = taking_any_circuit(noise.tolerance)


def flips(
    circuit: CircuitLike,
    inputs: "Mapping[str, object] | TableLike | ArrayLike | None" = None,
    *,
    data: "TableLike | ArrayLike | None" = None,
    max: int | None = None,
    count: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    input_bits: Signals | None = None,
    missing: str | None = None,
    note: Listener | None = None,
    progress: Progress = silent,
) -> Flips:
    """The fewest flips that change an output, from one input or from each row of `data`.

    Every set of up to `max` flips is tried, and past that an example is searched for. `count`
    counts the sets that change an output at each distance up to `max`, or else up to the fewest.
    Unless the time runs out, the result depends on neither `jobs` nor `executor`. In a trained
    circuit, giving a category another value is one flip.

    >>> (row,) = flips("and", {"x1": 0, "x2": 0}, count=True).rows
    >>> row.fewest, row.flipped, row.changed
    (2, ['x1', 'x2'], [0, 1])
    """
    circuit = load(circuit, input_bits=input_bits, note=note)
    require_stateless(circuit, "flips")
    require_bits(circuit, "flipping")
    farthest = None if max is None else whole_option("max", max, 1)
    limits.require(farthest or 0, limits.BUS_WIDTH, "flips")
    seed = whole_option("seed", seed, 0)
    jobs = None if jobs is None else whole_option("jobs", jobs, 1)
    if data is None and not isinstance(inputs, Mapping):
        inputs, data = None, inputs
    schema = stored_schema(circuit)
    rows, numbers, in_words = _rows(
        circuit, schema, {} if inputs is None else inputs, data, missing, note
    )
    deadline = Deadline.start(timeout, progress)
    if schema and any(item.values for item in schema.inputs):
        return fewest_changes(
            circuit, schema, rows, numbers, deadline,
            farthest=farthest, count=bool(count), in_words=in_words,
        )  # fmt: skip
    narrowing = Narrowing(circuit, deadline, seed, jobs, executor)
    return fewest_flips(narrowing, rows, numbers, farthest, bool(count))


def _rows(
    circuit: Circuit, schema: Schema | None, inputs: Any, data: Any, missing: str | None,
    note: Listener | None,
) -> tuple[Array, Array, bool]:  # fmt: skip
    """Rows of bits, the number by which the user knows each, and whether they came in words."""
    if data is None:
        bits = with_every_input(circuit, schema, inputs) if schema else inputs
        row = np.array([input_index(circuit).row(bits)], np.uint8)
        return row, np.ones(1, int), bool(schema and names_categories(schema, inputs))
    from perceptron_net.api.tables import circuit_inputs, has_columns  # Tables are slow to load.

    if has_columns(data):
        found = circuit_inputs(circuit, data, inputs, missing, note)
        return found.bits, found.numbers, bool(found.categories)
    if inputs or missing:
        given = "values by name go" if inputs else f"{option('missing')} goes"
        raise OptionError(f"{given} with a table that names its columns, not with an array.")
    rows = checked_rows(circuit, data)
    return rows, np.arange(1, len(rows) + 1), False
