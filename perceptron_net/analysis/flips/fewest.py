"""`flips`: the fewest input bits whose flipping changes an output."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import limits
from perceptron_net.analysis.flips.bounds import Bounds, Narrowing
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import OptionError, option
from perceptron_net.formats.loading import load
from perceptron_net.logic.lowering import require_bits
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.evaluation import checked_rows
from perceptron_net.verification.clock import DEFAULT_TIMEOUT, Clock, OutOfTime

if TYPE_CHECKING:
    from perceptron_net.tables.frames import TableLike


@dataclass(frozen=True)
class RowFlips:
    """What is known of one row. `fewest` is None unless the two bounds meet.

    It is proved that no fewer than `at_least` flips change an output. Flipping the `at_most` inputs
    in `flipped` changes those in `outputs`; all three are None if no example was found. If counted,
    `changed[k - 1]` of the rows at exactly k flips change an output.
    """

    row: int
    fewest: int | None
    at_least: int
    at_most: int | None
    flipped: list[str] | None
    outputs: list[str] | None
    changed: list[int]


@dataclass(frozen=True)
class Flips:
    """A result for each row. Where `at_least` is past `inputs`, no flips change an output."""

    inputs: int
    timed_out: bool
    rows: list[RowFlips]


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
    note: Callable[[str], None] = lambda text: None,
    progress: Progress = silent,
) -> Flips:
    """The fewest flips that change an output, from one input or from each row of `data`.

    Every set of up to `max` flips is tried, and past that an example is searched for. `count`
    counts the sets that change an output at each distance up to `max`, or else up to the fewest.
    Unless the time runs out, the result depends on neither `jobs` nor `executor`.

    >>> (row,) = flips("and", {"x1": 0, "x2": 0}, count=True).rows
    >>> row.fewest, row.flipped, row.changed
    (2, ['x1', 'x2'], [0, 1])
    """
    circuit = load(circuit, input_bits=input_bits)
    require_bits(circuit, "flipping")
    farthest = None if max is None else whole_option("max", max, 1)
    limits.require(farthest or 0, limits.BUS_WIDTH, "flips")
    seed = whole_option("seed", seed, 0)
    jobs = None if jobs is None else whole_option("jobs", jobs, 1)
    if data is None and not isinstance(inputs, Mapping):
        inputs, data = None, inputs
    rows, numbers = _rows(circuit, {} if inputs is None else inputs, data, missing, note)

    known, timed_out = [Bounds(row) for row in rows], True
    narrowing = Narrowing(circuit, Clock.start(timeout, progress), seed, jobs, executor)
    with suppress(OutOfTime):
        narrowing.run(known, farthest, bool(count))
        timed_out = False
    results = [_result(circuit, *pair) for pair in zip(numbers.tolist(), known, strict=True)]
    return Flips(len(circuit.input_names), timed_out, results)


def _rows(
    circuit: Circuit, inputs: Any, data: Any, missing: str | None, note: Callable[[str], None]
) -> tuple[Array, Array]:
    """Rows of bits, and the number by which the user knows each."""
    if data is None:
        return np.array([input_index(circuit).row(inputs)], np.uint8), np.ones(1, int)
    from perceptron_net.simulation.inputs import table_inputs  # Tables take a while to load.
    from perceptron_net.tables.frames import as_table, frame_names, is_frame, is_table

    if is_table(data) and (frame_names(data) or not is_frame(data)):
        table = as_table(data, missing=missing)
        found = table_inputs(circuit, table, inputs)
        for text in found.notes:
            note(text)
        return found.bits, found.numbers
    if inputs or missing:
        given = "values by name go" if inputs else f"{option('missing')} goes"
        raise OptionError(f"{given} with a table that names its columns, not with an array.")
    rows = checked_rows(circuit, data)
    return rows, np.arange(1, len(rows) + 1)


def _result(circuit: Circuit, number: int, bounds: Bounds) -> RowFlips:
    if (example := bounds.example) is None:
        return RowFlips(number, None, bounds.at_least, None, None, None, bounds.changed)
    return RowFlips(
        number, len(example) if bounds.settled else None, bounds.at_least, len(example),
        [circuit.input_names[position] for position in example],
        [circuit.output_names[position] for position in bounds.outputs], bounds.changed,
    )  # fmt: skip
