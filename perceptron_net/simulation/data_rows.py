"""Running a circuit on the rows of a table, with columns matched to inputs by name."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import DataError, Location, listed, plural, quoted, suggestion
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import engine_for, piece_rows, run_bits
from perceptron_net.tables.buses import column_bits
from perceptron_net.tables.column import as_objects
from perceptron_net.tables.cubes import expand
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.reading.reader import read_table
from perceptron_net.tables.spelling import DONT_CARES, TRUTH
from perceptron_net.tables.table import Column, Table
from perceptron_net.tables.truth_table import Piece, TruthTable


def simulate_rows(
    circuit: Circuit, rows: Table | PathLike, *, fixed: Mapping[str, object] | None = None
) -> TruthTable:
    """The circuit's outputs for each row of a table, or of the file that holds one.

    A bus takes one column of numbers, or a column for each bit. Other columns are passed over, and
    a row with don't-cares stands for every input that it covers. `fixed` sets inputs in all rows.
    """
    table = rows if isinstance(rows, Table) else read_table(rows)
    index = input_index(circuit)
    held = index.assign(fixed or {})
    bits = np.zeros((len(table), index.width), np.uint8)
    reals: dict[int, Array] = {}
    for position, value in held.items():
        if position + FIRST_INPUT in circuit.reals:
            reals[position] = np.full(len(table), value, object)
        else:
            bits[:, position] = value
    for name, column in _matched(circuit, table, set(held)).items():
        position, width, real = index.field(name)
        if real:
            reals[position] = column.numbers()
        elif width > 1:
            # Among numbers, and outside a truth table, a dash is more likely a missing value.
            plain = table.divider is None and column.kind != "bit"
            if plain and len(dashes := column.rows_holding(DONT_CARES)):
                raise column.error(int(dashes[0]), "the cell holds no number. Fill it in.")
            bits[:, position : position + width] = column_bits(column, width)
        else:
            bits[:, position] = _bits(column, circuit.bipolar, table.dialect)
    bits, origins = expand(bits, Location(table.path))
    exact = any(numbers.dtype == object for numbers in reals.values())

    def pieces() -> Iterator[Piece]:
        engine, size = engine_for(circuit, len(bits)), piece_rows(circuit)
        for start in range(0, len(bits), size):
            inputs = bits[start : start + size]
            if reals:
                inputs = inputs.astype(object if exact else np.float64)
            for position, numbers in reals.items():
                numbers = numbers[origins[start : start + size]]
                inputs[:, position] = as_objects(numbers) if exact else numbers
            yield inputs, run_bits(circuit, inputs, engine)

    return TruthTable(circuit.inputs, circuit.outputs, len(bits), pieces, circuit.bipolar)


def _matched(circuit: Circuit, table: Table, held: set[int]) -> dict[str, Column]:
    """The column for each input port or bit that is not held."""
    fields = input_index(circuit).fields
    wanted = {
        port.name: loose
        for port in circuit.inputs
        if (loose := [name for name in port.bit_names if fields[name][0] not in held])
    }
    if not table.has_header and table.dialect != "libsvm":
        given = table.columns[: table.divider]
        for names in ([bit for loose in wanted.values() for bit in loose], list(wanted)):
            if len(names) == len(given):
                return dict(zip(names, given, strict=True))
    other_cases = {name.casefold(): name for name in table.names if name not in fields}
    alike = Counter(name.casefold() for name in (*fields, *set(table.names) - fields.keys()))

    def find(name: str) -> Column | None:
        """Another letter case will do, if only this input and that column share the letters."""
        folded = name.casefold()
        return table.find(name) or table.find(
            other_cases.get(folded, name) if alike[folded] == 2 else name
        )

    matched, missing = {}, []
    for port, loose in wanted.items():
        if len(loose) == fields[port][1] and (column := find(port)):
            matched[port] = column
            continue
        found = {name: column for name in loose if (column := find(name))}
        matched |= found
        missing += [name for name in loose if name not in found] if found else [port]
    if missing:
        spare = [name for name in table.names if name not in matched]
        hint = suggestion(missing[0], spare) + f" The columns are {listed(table.names, 12)}."
        if not table.has_header:
            hint = f" Add a header, or give exactly {plural(len(wanted), 'column')}."
        raise DataError(
            f"there is no column for input {listed(missing)}.{hint}", Location(table.path)
        )
    return matched


def _bits(column: Column, bipolar: bool, dialect: str) -> Array:
    """The column's bits, whose low must be written as the circuit's is, or as a word."""
    bits = column.bits()
    if column.bipolar != bipolar and dialect not in SIMULATORS:
        low = bits == 0
        low[column.rows_holding(TRUTH)] = False
        if low[row := int(low.argmax())]:
            shown = quoted(column.cells.text(row))
            raise column.error(row, f"the circuit takes {-bipolar} or 1, not {shown}.")
    return bits
