"""Running a circuit on the rows of a table, with columns matched to inputs by name."""

from collections.abc import Callable, Iterator, Mapping

from perceptron_net.circuit.source import CircuitLike, as_circuit
from perceptron_net.simulation.evaluation import engine_for, piece_rows, run_bits
from perceptron_net.simulation.inputs import table_inputs
from perceptron_net.tables.frames import TableLike, as_table
from perceptron_net.tables.truth_table import RowBlock, TruthTable


def simulate_rows(
    circuit: CircuitLike,
    rows: TableLike,
    *,
    fixed: Mapping[str, object] | None = None,
    missing: str | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> TruthTable:
    """The circuit's outputs for each row of a table, a data frame or a file.

    A bus takes one column of numbers, or a column for each bit. Other columns are passed over, and
    a row with don't-cares stands for every input that it covers. `fixed` sets inputs in all rows.
    With `missing="skip"`, incomplete rows are left out, and `note` is told how many.
    """
    circuit = as_circuit(circuit)
    inputs = table_inputs(circuit, as_table(rows, missing=missing), fixed or {})
    for text in inputs.notes:
        note(text)
    count = len(inputs.bits)

    def pieces() -> Iterator[RowBlock]:
        engine, size = engine_for(circuit, count), piece_rows(circuit)
        for start in range(0, count, size):
            piece = inputs.rows(slice(start, start + size))
            yield piece, run_bits(circuit, piece, engine)

    return TruthTable(circuit.inputs, circuit.outputs, count, pieces, circuit.bipolar)
