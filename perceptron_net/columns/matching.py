"""The one way that the columns of a table meet the ports of a circuit or a model.

A column has the name of a port, or of one bit of a bus. Another letter case will do where it leaves
no doubt. Without a header, the columns go by position.
"""

from collections.abc import Container, Iterable, Mapping, Sequence, Set
from dataclasses import replace

from perceptron_net.circuit.model import Circuit, Port, bits_of
from perceptron_net.circuit.pairing.names import same_names
from perceptron_net.columns import bit_strings
from perceptron_net.columns.roles import may_number_rows
from perceptron_net.columns.selection import Selection, choose, select_columns
from perceptron_net.errors import DataError, Location, listed, option, plural, suggestion
from perceptron_net.notes import Listener
from perceptron_net.tables.buses import bit_columns
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.options import ColumnChoice
from perceptron_net.tables.spelling import DONT_CARES
from perceptron_net.tables.table import Table

LOW_IS_ZERO = (*SIMULATORS, "pla")
"""These dialects cannot write −1, so their 0 suits a ±1 circuit too."""


def named_after(
    table: Table,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    *,
    held: Container[str] = (),
    layouts: Sequence[Sequence[str]] = (),
) -> Table:
    """The table with each column that stands for a port or a bit named exactly as that is.

    The input bits that are `held` need no column. A table without a header takes the first list of
    names that fits it: one of `layouts`, or else the inputs, with or without the outputs.
    """
    if table.has_header or table.dialect == "libsvm":
        spelling = _port_spelling(table, (*inputs, *outputs))
        table = _renamed(table, [spelling.get(name, name) for name in table.names])
        return _with_shared_columns_split(table, _all_names((*inputs, *outputs)))
    bits = [name for name in bits_of(inputs) if name not in held]
    ports = [port.name for port in inputs if any(name not in held for name in port.bit_names)]
    by_bit, by_port = (bits, bits_of(outputs)), (ports, [port.name for port in outputs])
    digits = bit_strings.unpacked(table)
    # A string such as 011 is a bus if the ports allow it, and else a bit for each digit.
    packed = len(digits.columns) > len(table.columns)
    if packed and by_bit != by_port and (names := _fitting_names(table, (), [by_port])):
        return _renamed(table, names)
    for candidate in (digits, table):
        if names := _fitting_names(candidate, layouts, [by_bit, by_port]):
            return _renamed(candidate, names)
    given = plural(table.divider or len(table.columns), "column")
    raise DataError(
        f"there are {given} and no header, but the inputs are {listed(ports)}. "
        f"Add a header, or give exactly {plural(len(ports), 'column')}.",
        Location(table.path),
    )


def _fitting_names(
    table: Table, layouts: Sequence[Sequence[str]], sides: Sequence[tuple[list[str], list[str]]]
) -> Sequence[str] | None:
    """Names for columns that have none. `sides` has the ways to name the inputs and outputs."""
    count = len(table.columns)
    if table.divider is not None:
        sides = [(left, right) for left, right in sides if len(left) == table.divider]
    options = [*layouts, *(left for left, _ in sides), *(left + right for left, right in sides)]
    # Columns right of a divider, or a last column, may be something other than the outputs.
    options += (left + [""] * (count - len(left) if table.divider else 1) for left, _ in sides)
    return next((names for names in options if len(names) == count), None)


def _with_shared_columns_split(table: Table, known: set[str]) -> Table:
    """A column headed `a b c`, with cells such as `011`, as the three that it stands for."""
    shared = [c for c in table.columns if c.name not in known and {*c.name.split()} & known]
    bits = bit_strings.among(shared, (), named=True)
    return replace(table, columns=tuple(b for c in table.columns for b in bits.get(c, [c])))


def find_columns(
    table: Table, ports: Sequence[Port], held: Container[str] = ()
) -> tuple[dict[str, Column], list[str]]:
    """The column of each whole port or single bit, and the names that have none."""
    found: dict[str, Column] = {}
    missing: list[str] = []
    for port in ports:
        wanted = [name for name in port.bit_names if name not in held]
        if len(wanted) == port.width and (column := table.find(port.name)):
            found[port.name] = column
            continue
        bits = {name: column for name in wanted if (column := table.find(name))}
        found |= bits
        missing += [n for n in wanted if n not in bits] if bits or not wanted else [port.name]
    return found, missing


def spare_ports(table: Table, ports: Sequence[Port], unread: Set[str]) -> list[Port]:
    """The ports whose bits are all `unread`, and for which the table lacks some value."""

    def is_lacking(port: Port) -> bool:
        found, missing = find_columns(table, [port])
        return bool(missing) or any(len(column.missing_rows()) for column in found.values())

    return [port for port in ports if unread >= set(port.bit_names) and is_lacking(port)]


def input_columns(
    table: Table, ports: Sequence[Port], note: Listener, held: Container[str] = ()
) -> tuple[Table, dict[str, Column]]:
    """`find_columns` for inputs, none of which may be missing. The table is from `named_after`.

    It comes back without its incomplete rows, if it was read to skip them.
    """
    found, missing = find_columns(table, ports, held)
    if missing:
        spare = [name for name in table.names if name not in found]
        hint = suggestion(missing[0], spare) + f" The columns are {listed(table.names, 12)}."
        if not found and table.path != "<frame>":
            hint += f" If those are data, give {option('header', False)}."
        raise DataError(
            f"there is no column for input {listed(missing)}.{hint}", Location(table.path)
        )
    for column in found.values() if table.missing == "fill" else ():
        for row in column.missing_rows()[:1]:
            raise column.error(
                int(row),
                "the value is missing, and the model has no stand-in for it. Train it with "
                f"{option('missing', 'fill')}, or give {option('missing', 'skip')} here.",
            )
    table = table.complete_rows(found.values(), note)
    found = find_columns(table, ports, held)[0]
    for port in ports if table.divider is None else ():
        # Among numbers, and outside a truth table, a dash is more likely a missing value.
        if port.width > 1 and (bus := found.get(port.name)) and bus.kind != "bit":
            for row in bus.rows_holding(DONT_CARES)[:1]:
                raise bus.error(int(row), "the cell holds no number. Fill it in.")
    return table, found


def as_bit_columns(
    columns: Iterable[Column], ports: Sequence[Port], bipolar: bool = False
) -> list[Column]:
    """The columns, with a column for each bit in place of one that holds a whole bus."""
    buses = {port.name: port for port in ports if port.width > 1}
    result = []
    for column in columns:
        bus = buses.get(column.name)
        result += bit_columns(column, bus.bit_names, bipolar) if bus else [column]
    return result


def select_for(circuit: Circuit, table: Table, choice: ColumnChoice, note: Listener) -> Selection:
    """A column for each bit of a table to be compared with the circuit.

    The circuit's ports settle what the table and `choice` leave open.
    """
    ports = (*circuit.inputs, *circuit.outputs)
    spelling = _port_spelling(table, ports) if table.has_header else {}
    if table.divider is None and not (choice.target or choice.inputs):
        ignored = choose(table, choice.ignore)
        kept = {
            position: spelling.get(column.name, column.name)
            for position, column in enumerate(table.columns, 1)
            if column not in ignored
            and (column.name in spelling or not may_number_rows(table, column))
        }
        choice = replace(choice, target=_output_positions(circuit, kept, table.has_header))
    buses = {port.name for port in ports if port.width > 1}
    unpack = not any(spelling.get(name, name) in buses for name in table.names)
    selection = select_columns(table, choice, note, keep=spelling, unpack=unpack)
    inputs, targets = (
        tuple(as_bit_columns((c.called(spelling.get(c.name, c.name)) for c in side), ports))
        for side in (selection.inputs, selection.targets)
    )
    return replace(selection, inputs=inputs, targets=targets)


def _output_positions(circuit: Circuit, names: Mapping[int, str], has_header: bool) -> list[int]:
    """Which of these columns stand for the circuit's outputs."""
    if has_header:
        inputs, outputs = _all_names(circuit.inputs), _all_names(circuit.outputs)
        seen: dict[str, int] = {}  # An output that is also an input is the second of its name.
        others = [
            n for n, name in names.items() if name not in inputs or seen.setdefault(name, n) != n
        ]
        if all(port.name in seen or seen.keys() >= set(port.bit_names) for port in circuit.inputs):
            return others
        if named := [n for n in others if names[n] in outputs]:
            return named
    fits = len(names) == len(circuit.input_names) + len(circuit.output_names)
    return list(names)[len(circuit.input_names) :] if fits else []


def _port_spelling(table: Table, ports: Sequence[Port]) -> dict[str, str]:
    """The port or the bit that each name stands for in this table."""
    meant = {name: name for name in _all_names(ports)}
    if table.dialect.startswith("logisim"):  # It numbers every bus from 0, whatever its range.
        from_zero = bits_of(replace(port, indices=None) for port in ports)
        meant |= zip(from_zero, bits_of(ports), strict=True)
    return meant | {name: meant[known] for name, known in same_names(table.names, meant).items()}


def _all_names(ports: Sequence[Port]) -> set[str]:
    return {*(port.name for port in ports), *bits_of(ports)}


def _renamed(table: Table, names: Sequence[str]) -> Table:
    return replace(table, columns=tuple(map(Column.called, table.columns, names)))
