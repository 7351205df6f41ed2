"""Running a circuit on many rows: those of an array or a table, or all that there are."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.api.sources import (
    CircuitLike,
    SpecificationLike,
    as_circuit,
    as_specification,
    taking_any_circuit,
)
from perceptron_net.circuit.specification import Specification
from perceptron_net.formats.truth_tables import table_of
from perceptron_net.notes import Listener
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation import evaluation, sweeps
from perceptron_net.simulation.tabulation import state_table, with_inner_outputs, with_outputs
from perceptron_net.tables.truth_table import RowBlock, TruthTable

if TYPE_CHECKING:
    from perceptron_net.api.tables import TableLike

count = taking_any_circuit(sweeps.count)


def evaluate(
    circuit: CircuitLike, rows: "ArrayLike | TableLike", *, jobs: int | None = None
) -> Array:
    """The (n, outputs) int8 array for an (n, inputs) array, exactly.

    Each bit has a column, in the order of `circuit.input_names` and `circuit.output_names`. Bits
    are 0 and 1, or −1 and +1 in a bipolar circuit. A float stands for its shortest decimal.
    The columns of a table or a data frame go by name, as in `simulate_rows`.

    >>> evaluate("half_adder", [[0, 1], [1, 1]]).tolist()
    [[1, 0], [0, 1]]
    """
    circuit, array = as_circuit(circuit, caller="evaluate"), cast(ArrayLike, rows)
    if not isinstance(rows, np.ndarray | list | tuple):
        from perceptron_net.api.tables import circuit_array, is_table  # Tables are slow to load.

        array = circuit_array(circuit, rows) if is_table(rows) else array
    return evaluation.evaluate(circuit, array, jobs=jobs)


def simulate_rows(
    circuit: CircuitLike,
    rows: "TableLike",
    *,
    fixed: Mapping[str, object] | None = None,
    labels: bool | None = None,
    missing: str | None = None,
    note: Listener | None = None,
) -> TruthTable:
    """The circuit's outputs for each row of a table, a data frame or a file.

    A bus takes one column of numbers, or a column for each bit. Other columns are passed over, and
    a row with don't-cares stands for every input that it covers. `fixed` sets inputs in all rows.
    With `missing="skip"`, incomplete rows are left out, and `note` is told how many. Categories and
    `labels` are as in `simulate`.
    """
    from perceptron_net.api.labelled_rows import with_labels, without_absent  # Slow to load.
    from perceptron_net.api.tables import circuit_inputs
    from perceptron_net.datasets.circuits import stored_schema

    found = as_circuit(circuit, note=note, caller="simulate_rows")
    inputs = circuit_inputs(found, rows, fixed or {}, missing, note)
    total, size = len(inputs.bits), evaluation.piece_rows(found)

    def pieces() -> Iterator[RowBlock]:
        parts = (inputs.rows(slice(start, start + size)) for start in range(0, total, size))
        return with_outputs(Specification(found), parts, total)

    table = TruthTable(found.inputs, found.outputs, total, pieces, found.bipolar)
    table, schema = without_absent(table, inputs), stored_schema(found)
    if schema and (inputs.categories if labels is None else labels):
        return with_labels(table, inputs, schema)
    return table


def truth_table(
    circuit: SpecificationLike,
    *,
    fixed: Mapping[str, object] | None = None,
    all_units: bool = False,
) -> TruthTable:
    """The circuit's outputs for every input, counting upward with the first port highest.

    `fixed` holds some inputs still, and `all_units` adds a column for each inner unit. A file or
    a `Specification` keeps its don't-cares. A clocked circuit gives its state table: the state and
    the inputs, then the next state and the outputs.

    >>> print(truth_table("half_adder", fixed={"x1": 1}))
    x1 x2 | sum carry
    ------+----------
     1  0 |   1     0
     1  1 |   0     1
    """
    wanted = as_specification(circuit)
    if wanted.circuit.clocked:
        wanted = state_table(wanted)
    if all_units:
        wanted = replace(wanted, circuit=with_inner_outputs(wanted.circuit))
    return table_of(wanted, fixed or {})
