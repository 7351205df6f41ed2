"""A circuit's truth table, ready to be read or written."""

from collections.abc import Mapping
from functools import partial

from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.values import input_index
from perceptron_net.simulation.tabulation import table_rows, tabulate
from perceptron_net.tables.truth_table import TruthTable


def table_of(wanted: Specification, fixed: Mapping[str, object]) -> TruthTable:
    circuit = wanted.circuit
    held = input_index(circuit).assign(fixed)
    return TruthTable(
        circuit.inputs, circuit.outputs, table_rows(circuit, held), partial(tabulate, wanted, held),
        circuit.bipolar, wanted.care is not None,
    )  # fmt: skip
