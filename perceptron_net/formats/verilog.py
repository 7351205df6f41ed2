"""Writing structural Verilog, in which each unit is a weighted sum and a comparison."""

import re
from collections.abc import Iterator, Sequence

from perceptron_net.circuit.exact_form import integer_sum
from perceptron_net.circuit.model import Circuit, Port, Unit, bit_names
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.transforms import with_explicit_delays
from perceptron_net.formats.netlist import distinct_names, file_text
from perceptron_net.formats.verilog_popcounts import Popcounts, wide_groups
from perceptron_net.tables.writing.keywords import VERILOG

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_TERMS_ON_A_LINE = 6
_SELECTS = 4_000
# Verilator gives these their built-in meaning even when they are escaped.
_BUILT_IN = frozenset(("mailbox", "process", "semaphore", "std", "super", "this"))


def write(circuit: Circuit) -> str:
    return file_text(_lines(with_explicit_delays(circuit) if circuit.clocked else circuit))


def _lines(circuit: Circuit) -> Iterator[str]:
    taken: set[str] = set()
    ports = [*circuit.inputs, *circuit.outputs]
    port_names = list(map(_escaped, distinct_names([p.name for p in ports], _printable, taken)))
    named = list(zip(port_names, ports, strict=True))
    bits = [bit for name, port in named for bit in bit_names(name, port.width, port.indices)]
    clock = claim_name("clk", taken) if circuit.clocked else None
    module = claim_name(_printable(circuit.name), taken)  # Verilator wants no signal named like it.
    inputs, outputs = bits[: len(circuit.input_names)], bits[len(circuit.input_names) :]

    # A register that is an output is declared there.
    registers = dict.fromkeys(state_ports(circuit))
    name_of = {port: name for name, port in named if port in registers}
    hidden = [port for port in registers if port not in name_of]
    names = distinct_names([port.name for port in hidden], _printable, taken)
    name_of.update(zip(hidden, map(_escaped, names), strict=True))
    state = [bit for port in registers for bit in bit_names(name_of[port], port.width)]

    # Only a one-bit output is driven directly. If one bit of an output bus read another, some
    # tools would see a loop, so the units behind a bus get wires of their own.
    direct = {
        port.signals[0]: name
        for name, port in zip(port_names[len(circuit.inputs) :], circuit.outputs, strict=True)
        if port.width == 1
    }
    units = dict(enumerate(circuit.units, circuit.first_unit))
    inner = distinct_names([u.name for s, u in units.items() if s not in direct], _plain, taken)
    sums = distinct_names([f"{unit.name}_sum" for unit in circuit.units], _plain, taken)
    wires = iter(inner)
    # Icarus takes time with the square of the selects from a bus, so a large circuit has one each.
    selects = [bit for bit in inputs + state if bit.endswith("]") and circuit.wires > _SELECTS]
    aliases = dict(zip(selects, distinct_names(selects, _plain, taken), strict=True))
    given = [aliases.get(bit, bit) for bit in inputs + state]
    called = ["1'b0", "1'b1", *given, *(direct.get(signal) or next(wires) for signal in units)]

    yield "// Each unit is a weighted sum of bits, scaled to whole numbers, and a comparison."
    quiet = ["WIDTH", "SYMRSVDWORD"]  # The second is for names that are keywords in C++.
    quiet += ["LITENDIAN"] * any(port.indices and port.indices.step < 0 for port in ports)
    yield " ".join(f"/* verilator lint_off {warning} */" for warning in quiet)
    yield f"module {_escaped(module)} ("
    if clock:
        yield f"  input wire {clock},"
    kinds = ["input wire"] * len(circuit.inputs)
    kinds += ["output reg" if port in name_of else "output wire" for port in circuit.outputs]
    yield ",\n".join(map(_declaration, kinds, port_names, ports))
    yield ");"
    yield from (f"{_declaration('reg', name_of[port], port)};" for port in hidden)
    yield from (f"  wire {alias} = {bit};" for bit, alias in aliases.items())
    counts = Popcounts(called, taken)
    for (signal, unit), total in zip(units.items(), sums, strict=True):
        width, terms = _sum(unit, called, counts)
        yield from counts.declarations()
        keyword, test = "assign" if signal in direct else "wire", ">=" if unit.tie_high else ">"
        yield f"  wire signed [{width - 1}:0] {total} = {terms};"
        yield f"  {keyword} {called[signal]} = {total} {test} {width}'sd0;"
    for name, signal in zip(outputs, circuit.output_signals, strict=True):
        if aliases.get(name, name) != called[signal]:
            yield f"  assign {name} = {called[signal]};"
    if clock:
        yield from _flip_flops(circuit, clock, state, called)
    yield "endmodule"


def _flip_flops(
    circuit: Circuit, clock: str, state: Sequence[str], called: Sequence[str]
) -> Iterator[str]:
    delays = list(zip(state, circuit.delays, strict=True))
    yield from (f"  initial {bit} = 1'b{d.start};" for bit, d in delays if d.start is not None)
    if circuit.unknown_starts:
        yield "`ifndef SYNTHESIS  // These starts are unknown. A simulation takes them as low."
        yield from (f"  initial {bit} = 1'b0;" for bit, delay in delays if delay.start is None)
        yield "`endif"
    yield f"  always @(posedge {clock}) begin"
    yield from (f"    {bit} <= {called[delay.source]};" for bit, delay in delays)
    yield "  end"


def _declaration(kind: str, name: str, port: Port) -> str:
    return f"  {kind} {f'[{port.bounds}] ' if port.width > 1 else ''}{name}"


def _sum(unit: Unit, called: Sequence[str], counts: Popcounts) -> tuple[int, str]:
    """The width of the sum, and its terms. They are unsigned, and wrap to two's complement."""
    weights, bias = integer_sum(unit)
    width = (abs(bias) + sum(map(abs, weights.values()))).bit_length() + 1

    def term(number: int) -> str:
        digits = f"d{abs(number)}" if width <= 256 else f"h{abs(number):x}"
        return f"{'-' if number < 0 else '+'} {width}'{digits}"

    terms = []
    for size, signs in wide_groups(weights):
        # A bit with a negative weight is counted inverted: −w·x = w·(1 − x) − w.
        terms.append(f"{term(size)} * {counts.of(signs)}")
        bias += sum(min(weights.pop(source), 0) for source in signs)
    terms += [f"{term(weight)} * {called[source]}" for source, weight in weights.items()]
    terms += [term(bias)] if bias or not terms else []
    terms[0] = terms[0].removeprefix("+ ").replace("- ", "-", terms[0].startswith("-"))
    starts = range(0, len(terms), _TERMS_ON_A_LINE)
    text = "\n      ".join(" ".join(terms[start : start + _TERMS_ON_A_LINE]) for start in starts)
    return width, text


def _printable(name: str) -> str:
    """Preprocessors act on quotes, backticks and comment marks even inside an escaped name."""
    if name in _BUILT_IN:
        return f"{name}_"
    return re.sub(r'[^!-~]|["`\\]|/(?=[/*])|\*(?=/)', "_", name) or "_"


def _plain(name: str) -> str:
    name = re.sub(r"\W", "_", name.removesuffix("]"), flags=re.ASCII)
    return name if name == _escaped(_printable(name)) else f"_{name}"


def _escaped(name: str) -> str:
    return name if _IDENTIFIER.fullmatch(name) and name not in VERILOG else f"\\{name} "
