"""The one way that the columns of a table meet the ports of a circuit or a model.

A column has the name of a port, or of one bit of a bus. Another letter case will do where it leaves
no doubt. Without a header, the columns go by position.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.errors import DataError, Location, listed, option, plural, suggestion
from perceptron_net.tables.buses import bit_cells, column_bits
from perceptron_net.tables.selection import Selection, choose, select_columns
from perceptron_net.tables.table import Column, Table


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
        spelling = _other_cases(table.names, (*inputs, *outputs))
        return _renamed(table, [spelling.get(name, name) for name in table.names])
    bits = [name for name in _bit_names(inputs) if name not in held]
    ports = [port.name for port in inputs if any(name not in held for name in port.bit_names)]
    whole = (bits + _bit_names(outputs), ports + [port.name for port in outputs])
    for names in (*layouts, bits, ports, *whole, [*bits, ""]):
        if len(names) == len(table.columns) and table.divider is None:
            return _renamed(table, names)
        if len(names) == table.divider and names in (bits, ports):
            after = len(table.columns) - len(names)
            fitting = [side for side in whole if len(side) == len(table.columns)]
            rest = fitting[0][-after:] if fitting else [""] * after
            return _renamed(table, [*names, *rest])
    given = plural(table.divider or len(table.columns), "column")
    raise DataError(
        f"there are {given} and no header, but the inputs are {listed(ports)}. "
        f"Add a header, or give exactly {plural(len(ports), 'column')}.",
        Location(table.path),
    )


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


def input_columns(
    table: Table, ports: Sequence[Port], held: Container[str] = ()
) -> dict[str, Column]:
    """`find_columns` for inputs, none of which may be missing. The table is from `named_after`."""
    found, missing = find_columns(table, ports, held)
    if missing:
        spare = [name for name in table.names if name not in found]
        hint = suggestion(missing[0], spare) + f" The columns are {listed(table.names, 12)}."
        if not found and table.path != "<frame>":
            hint += f" If those are data, give {option('header', False)}."
        raise DataError(
            f"there is no column for input {listed(missing)}.{hint}", Location(table.path)
        )
    return found


def as_bit_columns(
    columns: Iterable[Column], ports: Sequence[Port], bipolar: bool = False
) -> list[Column]:
    """The columns, with a column for each bit in place of one that holds a whole bus."""
    buses = {port.name: port for port in ports if port.width > 1}
    result = []
    for column in columns:
        if bus := buses.get(column.name):
            named = zip(bus.bit_names, column_bits(column, bus.width).T, strict=True)
            result += [replace(column, name=n, cells=bit_cells(bits, bipolar)) for n, bits in named]
        else:
            result.append(column)
    return result


def select_for(circuit: Circuit, table: Table, choice: Mapping[str, Any]) -> Selection:
    """A column for each bit of a table to be compared with the circuit.

    The circuit's ports settle what the table and `choice` leave open.
    """
    ports = (*circuit.inputs, *circuit.outputs)
    spelling = _other_cases(table.names, ports) if table.has_header else {}
    if table.divider is None and not (choice.get("target") or choice.get("inputs")):
        ignored = choose(table, choice.get("ignore", ()))
        kept = {
            position: spelling.get(column.name, column.name)
            for position, column in enumerate(table.columns, 1)
            if column not in ignored
        }
        choice = {**choice, "target": _output_positions(circuit, kept, table.has_header)}
    selection = select_columns(table, **choice)
    inputs, targets = (
        tuple(as_bit_columns((_called(c, spelling.get(c.name, c.name)) for c in side), ports))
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


def _other_cases(columns: Sequence[str], ports: Sequence[Port]) -> dict[str, str]:
    """The port's name for each column that shares its letters with that port alone."""
    known = _all_names(ports)
    alike = Counter(name.casefold() for name in known.union(columns))
    free = {name.casefold(): name for name in known.difference(columns)}
    return {
        name: free[folded]
        for name in columns
        if name not in known and (folded := name.casefold()) in free and alike[folded] == 2
    }


def _bit_names(ports: Sequence[Port]) -> list[str]:
    return [name for port in ports for name in port.bit_names]


def _all_names(ports: Sequence[Port]) -> set[str]:
    return {*(port.name for port in ports), *_bit_names(ports)}


def _renamed(table: Table, names: Sequence[str]) -> Table:
    return replace(table, columns=tuple(map(_called, table.columns, names)))


def _called(column: Column, name: str) -> Column:
    # A column that keeps its name also keeps what has been read of it.
    return column if name == column.name else replace(column, name=name)
