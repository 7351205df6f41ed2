"""Loading and saving circuits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from perceptron_net.api.sources import (
    CircuitLike,
    SpecificationLike,
    as_circuit,
    as_specification,
    check_input_bits,
)
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.files import PathLike
from perceptron_net.formats.library import library_files
from perceptron_net.formats.saving import write_file
from perceptron_net.notes import Listener
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.options import ColumnChoice, Reading


def load(
    source: SpecificationLike,
    *,
    input_bits: Signals | None = None,
    width: Mapping[str, int] | None = None,
    note: Listener | None = None,
) -> Circuit:
    """The circuit in a file of any readable format, or in the library under that name.

    A truth table becomes a circuit that gives 0 for its don't-cares. `note` hears of lines
    that were left out, and of values that were assumed. The inputs of an ONNX model are real,
    unless `input_bits` says that they are "binary" or "bipolar". `width` makes real inputs whole
    numbers of so many bits, as in `{"age": 7}`.

    >>> load("half_adder")
    <Circuit half_adder: (x1, x2) -> (sum, carry), 5 units>
    """
    check_input_bits(input_bits, [source])
    return _widened(as_circuit(source, input_bits, note, clocked=True), width)


def load_specification(
    source: SpecificationLike,
    *,
    reading: Mapping[str, Any] | None = None,
    choice: Mapping[str, Any] | None = None,
    beside: CircuitLike | None = None,
    input_bits: Signals | None = None,
    note: Listener | None = None,
) -> Specification:
    """What `load` gives, together with the rows that matter in a truth table or a PLA.

    Three options are for tables: `reading` has keywords for `read_table`, `choice` has `target`,
    `inputs` and `ignore`, and the ports of the circuit `beside` say which columns are outputs and
    buses.
    """
    check_input_bits(input_bits, [source])
    return as_specification(
        source, Reading(**reading or {}), ColumnChoice(**choice or {}),
        beside=None if beside is None else as_circuit(beside, clocked=True),
        input_bits=input_bits, note=note,
    )  # fmt: skip


def save(
    circuit: SpecificationLike,
    path: PathLike,
    *,
    width: Mapping[str, int] | None = None,
    progress: Progress = silent,
) -> None:
    """Write the circuit, whole or not at all, in the format that the suffix names.

    The suffix of a table, such as `.csv`, gives the circuit's truth table. That and a PLA keep the
    don't-cares of a `Specification`. `width` is as in `load`.
    """
    wanted = as_specification(circuit)
    write_file(replace(wanted, circuit=_widened(wanted.circuit, width)), path, progress)


def _widened(circuit: Circuit, width: Mapping[str, int] | None) -> Circuit:
    if not width:
        return circuit
    from perceptron_net.datasets.widths import with_widths  # It loads NumPy.

    return with_widths(circuit, width)


def library() -> dict[str, Circuit]:
    """Every library circuit, by name."""
    return {name: load(path) for name, path in library_files().items()}
