"""Many rows at once, on whichever evaluator is quickest."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.errors import DataError, PerceptronNetError, listed, quoted
from perceptron_net.numeric.arrays import exact_array
from perceptron_net.numeric.exact import to_number
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges, run_all
from perceptron_net.simulation.arrays import popcount_plan, run_arrays
from perceptron_net.simulation.definition import run_row
from perceptron_net.simulation.engines import Engine, costs, plain_program, quickest, takes_threads
from perceptron_net.simulation.packing import pack, unpack

_BYTES_AT_ONCE = 1 << 20  # A piece and its temporaries stay in the cache.


def evaluate(circuit: Circuit, rows: ArrayLike, *, jobs: int | None = None) -> Array:
    """(n, outputs) int8 for (n, inputs) rows, which are checked, in the circuit's kind of bit."""
    jobs = None if jobs is None else whole_option("jobs", jobs, 1)
    table = _input_array(circuit, rows)
    result = np.empty((len(table), len(circuit.output_names)), np.int8)
    engine = engine_for(circuit, len(table))

    def fill(piece: range) -> None:
        bits = _checked(circuit, table[piece.start : piece.stop], piece.start)
        outputs = result[piece.start : piece.stop]
        outputs[:] = run_bits(circuit, bits, engine).view(np.int8)
        if circuit.bipolar:
            outputs += outputs - 1

    size = piece_rows(circuit)
    threads = jobs if takes_threads(circuit, engine) and len(table) > size else 1
    prepare(circuit, engine)
    for _ in run_all(fill, ranges(len(table), size), jobs=threads):
        pass
    return result


def piece_rows(circuit: Circuit) -> int:
    """How many rows to handle at a time: a power of two."""
    width = max(len(circuit.input_names), len(circuit.output_names))
    rows = min(max(_BYTES_AT_ONCE // width, 2048), 64 * _BYTES_AT_ONCE // width, 1 << 16)
    return 1 << max(rows, 64).bit_length() - 1


@per_circuit
def _rows_so_far(circuit: Circuit) -> list[int]:
    return [0]


def engine_for(circuit: Circuit, rows: int) -> Engine:
    """The engine for `rows` more rows. Earlier calls count, so that a loop earns its setup."""
    seen = _rows_so_far(circuit)
    seen[0] += rows
    return quickest(costs(circuit), seen[0], but="unrolled")


def prepare(circuit: Circuit, engine: Engine) -> None:
    """Make what the engine needs once, before several threads each do."""
    if engine == "interpreted":
        plain_program(circuit)
    elif engine == "popcount":
        popcount_plan(circuit)


def run_bits(circuit: Circuit, rows: Array, engine: Engine) -> Array:
    """(n, outputs) bytes of 0 and 1, for valid rows: such bytes, or numbers if inputs are real."""
    if engine == "definition":
        exact = [list(map(to_number, row)) for row in rows] if circuit.reals else rows.tolist()
        signals = (run_row(circuit, row)[0] for row in exact)
        outputs = [[values[signal] for signal in circuit.output_signals] for values in signals]
        return np.array(outputs, np.uint8).reshape(len(rows), len(circuit.output_signals))
    if engine in ("array", "popcount"):
        return run_arrays(circuit, rows, popcount=engine == "popcount").view(np.uint8)
    from perceptron_net.simulation.compiled import interpreted  # LLVM is slow to load.

    return unpack(interpreted(plain_program(circuit)).run(pack(rows)), len(rows))


def output_bits(circuit: Circuit, rows: Array, engine: Engine | None = None) -> Array:
    """As `run_bits`, for any number of rows, by default on the engine that suits them."""
    engine = engine or engine_for(circuit, len(rows))
    if 0 < len(rows) <= piece_rows(circuit):
        return run_bits(circuit, rows, engine)
    outputs = np.empty((len(rows), len(circuit.output_names)), np.uint8)
    for piece in ranges(len(rows), piece_rows(circuit)):
        part = slice(piece.start, piece.stop)
        outputs[part] = run_bits(circuit, rows[part], engine)
    return outputs


def checked_rows(circuit: Circuit, rows: Any) -> Array:
    """What `evaluate` takes, as `run_bits` takes it."""
    return _checked(circuit, _input_array(circuit, rows), 0)


def _input_array(circuit: Circuit, rows: Any) -> Array:
    array, width = exact_array(rows), len(circuit.input_names)
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise DataError(
            f"the rows have shape {array.shape}, but must be (n, {width}), "
            f"with a column for each input bit: {listed(circuit.input_names)}."
        )
    return array


def _checked(circuit: Circuit, rows: Array, first_row: int) -> Array:
    """The rows as bytes of 0 and 1, or as numbers if some inputs are real."""

    def refusal(row: Any, column: Any, reason: str) -> DataError:
        name = quoted(circuit.input_names[column])
        return DataError(f"row {first_row + row + 1}, input {name}: {reason}")

    if rows.dtype.kind not in "biuf":
        given, rows = rows, np.empty(rows.shape, object)
        for (row, column), value in np.ndenumerate(given):
            try:
                rows[row, column] = to_number(value)
            except PerceptronNetError as error:
                raise refusal(row, column, error.message) from None
    low = -1 if circuit.bipolar and rows.dtype != bool else 0
    if (
        rows.itemsize == 1
        and not (low or circuit.reals)
        and rows.view(np.uint8).max(initial=0) <= 1
    ):
        return rows.view(np.uint8)

    if len(circuit.reals) == rows.shape[1] and (rows.dtype.kind != "f" or np.isfinite(rows).all()):
        return rows.view(np.uint8) if rows.dtype == bool else rows

    high = rows == 1
    valid = rows == low
    valid |= high
    reals = [signal - FIRST_INPUT for signal in circuit.reals]
    if reals:
        valid[:, reals] = np.isfinite(rows[:, reals]) if rows.dtype.kind == "f" else True
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        wanted = "a finite number" if column in reals else f"{low} or 1"
        raise refusal(row, column, f"{rows[row, column]} is not {wanted}.")
    if not reals:
        return np.asarray(high).view(np.uint8)
    mixed = high.astype(np.uint8).astype(np.uint8 if rows.dtype == bool else rows.dtype)
    mixed[:, reals] = rows[:, reals]
    return np.asarray(mixed)
