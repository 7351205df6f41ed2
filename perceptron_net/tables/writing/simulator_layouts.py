"""Truth tables as the logic simulators Logisim and Digital import them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, listed
from perceptron_net.tables.writing.layout import Field, Layout, csv_line, line_of, port_fields

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable


def logisim(table: "TruthTable") -> Layout:
    ports = _simulator_ports(table, "Logisim")
    headings = _logisim_headings(ports)
    sizes = [max(len(heading), port.width) for heading, port in zip(headings, ports, strict=True)]
    gaps = ["", *[" "] * (len(ports) - 1), "\n"]
    gaps[len(table.inputs)] = " | "
    around = []
    for gap, size, port in zip(gaps, sizes, ports, strict=False):
        around += [gap + " " * (size - port.width), *[""] * (port.width - 1)]
    heading = line_of(list(map(str.rjust, headings, sizes)), gaps)
    heading += "~" * (len(heading) - 1) + "\n"
    return Layout(heading, _high_bit_first(ports), [*around, "\n"], signed=False)


def logisim_csv(table: "TruthTable") -> Layout:
    ports = _simulator_ports(table, "Logisim")
    headings = zip(_logisim_headings(ports), ports, strict=True)
    cells = [cell for heading, port in headings for cell in (heading, *[""] * (port.width - 1))]
    return _divided_csv(table, cells, _high_bit_first(ports), "|")


def digital(table: "TruthTable") -> Layout:
    _simulator_ports(table, "Digital")
    # Digital cuts a line at every comma, whatever the quotes.
    bits = [name for port in (*table.inputs, *table.outputs) for name in port.bit_names]
    names = _renamed(bits, r'[,"|\x00-\x1f]|^ | $')
    return _divided_csv(table, names, [Field(name, start) for start, name in enumerate(names)], "")


def _divided_csv(table: "TruthTable", names: list[str], fields: list[Field], bar: str) -> Layout:
    inputs = sum(port.width for port in table.inputs)
    around = ["", *[","] * (len(fields) - 1), "\n"]
    around[inputs] = f",{bar},"
    return Layout(csv_line([*names[:inputs], bar, *names[inputs:]]), fields, around, signed=False)


def _simulator_ports(table: "TruthTable", program: str) -> list[Field]:
    if reals := [port.name for port in table.inputs if port.real]:
        raise FormatError(
            f"{program} has no real inputs, such as {listed(reals)}. Use --format csv."
        )
    if not table.inputs:
        raise FormatError(f"{program} has no tables without inputs. Use --format csv.")
    return port_fields(table)


def _logisim_headings(ports: Sequence[Field]) -> list[str]:
    names = _renamed([port.name for port in ports], r"[^A-Za-z0-9_]", letter_first=True)
    return [
        n if p.width == 1 else f"{n}[{p.width - 1}..0]" for n, p in zip(names, ports, strict=True)
    ]


def _renamed(names: Sequence[str], forbidden: str, *, letter_first: bool = False) -> list[str]:
    """Distinct names in which nothing matches `forbidden`. A name that is fit is kept."""
    fit = [re.sub(forbidden, "_", name) for name in names]
    fit = [f"s{name}" if letter_first and not name[:1].isalpha() else name for name in fit]
    taken: set[str] = set()
    for position in sorted(range(len(fit)), key=lambda place: fit[place] != names[place]):
        folded = fit[position].lower()  # Logisim tells no letter case apart.
        fit[position] += claim_name(folded, taken).removeprefix(folded)
    return fit


def _high_bit_first(ports: Sequence[Field]) -> list[Field]:
    return [Field(p.name, p.start + bit) for p in ports for bit in reversed(range(p.width))]
