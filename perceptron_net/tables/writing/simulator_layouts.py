"""Truth tables as the logic simulators Logisim and Digital import them."""

import re
from collections.abc import Callable, Sequence

from perceptron_net.circuit.model import Port, bits_of
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, listed, option
from perceptron_net.tables.writing.escaping import for_csv
from perceptron_net.tables.writing.keywords import VERILOG, VHDL
from perceptron_net.tables.writing.layout import Layout, line_of, separated


def simulator_layout(
    format: str, inputs: Sequence[Port], outputs: Sequence[Port]
) -> tuple[Layout, list[int]]:
    """The layout, and the bits in the order of its cells."""
    program, fix = format.partition("-")[0].title(), f"Use {option('format', 'csv')}."
    if reals := [port.name for port in inputs if port.real]:
        raise FormatError(f"{program} has no real inputs, such as {listed(reals)}. {fix}")
    if not inputs:
        raise FormatError(f"{program} has no tables without inputs. {fix}")
    ports, divider = (*inputs, *outputs), sum(port.width for port in inputs)
    if format == "digital":
        names = _renamed(bits_of(ports), _for_digital)
        return _divided_csv(names, divider, ""), list(range(len(names)))

    order: list[int] = []
    headings = []
    for port, name in zip(ports, _renamed([p.name for p in ports], _for_logisim), strict=True):
        order += reversed(range(len(order), len(order) + port.width))
        headings.append(name if port.width == 1 else f"{name}[{port.width - 1}..0]")
    widths = [port.width for port in ports]
    if format == "logisim":
        return _logisim_text(headings, widths, len(inputs)), order
    cells = [c for h, width in zip(headings, widths, strict=True) for c in (h, *[""] * (width - 1))]
    return _divided_csv(cells, divider, "|"), order


def _logisim_text(headings: Sequence[str], widths: Sequence[int], inputs: int) -> Layout:
    sizes = list(map(max, map(len, headings), widths))
    gaps = separated(" ", len(headings))
    gaps[inputs] = " | "
    around = []
    for gap, size, width in zip(gaps, sizes, widths, strict=False):
        around += [gap + " " * (size - width), *[""] * (width - 1)]
    heading = line_of(list(map(str.rjust, headings, sizes)), gaps)
    return Layout(heading + "~" * (len(heading) - 1) + "\n", [*around, "\n"])


def _divided_csv(names: Sequence[str], inputs: int, bar: str) -> Layout:
    around = separated(",", len(names))
    around[inputs] = f",{bar},"
    return Layout(line_of(list(map(for_csv, names)), around), around)


def _for_digital(name: str) -> str:
    return re.sub(r'[,"|\x00-\x1f]|^ | $', "_", name)  # It cuts at every comma, even in quotes.


def _for_logisim(name: str) -> str:
    """Logisim-evolution takes only what is a name in both VHDL and Verilog."""
    name = "_".join(re.findall("[A-Za-z0-9]+", name))
    if name.lower() in VHDL or name.lower() in VERILOG:
        return f"{name}_1"
    return name if name[:1].isalpha() else f"s{name}"


def _renamed(names: Sequence[str], spell: Callable[[str], str]) -> list[str]:
    """Distinct names, as `spell` gives them. A name that needs no change is kept."""
    fit = list(map(spell, names))
    taken: set[str] = set()
    for position in sorted(range(len(fit)), key=lambda place: fit[place] != names[place]):
        folded = fit[position].lower()  # Logisim tells no letter case apart.
        fit[position] += claim_name(folded, taken).removeprefix(folded)
    return fit
