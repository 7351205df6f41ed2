"""The gates and flip-flops that Yosys makes of a design, as a circuit."""

import re
from collections.abc import Iterator
from typing import Any

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit, bit_names
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, Location, quoted
from perceptron_net.formats.covers import Cover, add_covers
from perceptron_net.formats.latches import Latch, add_latches, clock_signals, level_sensitive
from perceptron_net.formats.verilog_macros import Design

COPY = "design.v"
"""What the user's text is called in Yosys's scratch folder."""

CLOCK_MARK = "is_a_clock"
"""The script gives clocks this attribute, before it removes flip-flops that nothing reads."""

Json = dict[str, Any]
_Bit = int | str  # A wire's number, or a constant.

# Each gate's pins and cubes.
_GATES = {
    "$_BUF_": ("A", ["1"]),
    "$_NOT_": ("A", ["0"]),
    "$_AND_": ("AB", ["11"]),
    "$_OR_": ("AB", ["1-", "-1"]),
    "$_XOR_": ("AB", ["01", "10"]),
    "$_XNOR_": ("AB", ["00", "11"]),
    "$_MUX_": ("ABS", ["1-0", "-11"]),
}
# Its kind, the clock's edge, the active level of each asynchronous pin, and the value of a reset.
_FLIP_FLOP = re.compile(r"\$_(DFF|DFFSR|ALDFF)_([PN])([PN]*)([01]?)_")


def location(item: Json, design: Design) -> Location:
    match = re.search(rf"{COPY}:([1-9]\d*)", item["attributes"].get("src", ""))
    return design.location(int(match[1]) if match else 0)


def asynchronous_cells(module: Json) -> Iterator[Json]:
    for cell in module["cells"].values():
        if (kind := _FLIP_FLOP.fullmatch(cell["type"])) and kind[3]:
            yield cell


def circuit_of(title: str, module: Json, design: Design, *, x_as_input: bool = False) -> Circuit:
    """With `x_as_input`, one more input stands for every x, which is otherwise 0."""
    netlist = _Netlist(module, design, x_as_input)
    for cell in module["cells"].values():
        netlist.add(cell)
    outputs = [(label, netlist.signal(bit, at), at) for label, bit, at in netlist.outputs]
    covers = list(netlist.covers.values())
    clock = clock_signals(netlist.latches, covers, netlist.inputs, [s for _, s, _ in outputs])
    clock |= _idle_clocks(module, netlist, outputs)
    netlist.require_no_self_reset()

    ports = {name.removeprefix("\\"): port for name, port in module["ports"].items()}
    ranges = {
        name: (indices[-1], indices[0])
        for name, port in ports.items()
        if len(indices := _indices(port)) > 1 and indices[0]
        if clock.isdisjoint(_bit_names(name, port))
    }
    at = location(module, design)
    builder = Builder(title.removeprefix("\\"), ranges=ranges, plain_names=True, at=at)
    driven = [
        builder.input(name, at=at) for name, at in netlist.inputs.items() if name not in clock
    ]
    for label, source, at in outputs:
        builder.output(label, source, at=at)
    driven += add_latches(builder, netlist.latches_in_order())
    add_covers(builder, [cover for cover in covers if cover.name not in clock], driven)
    return builder.build()


def _idle_clocks(
    module: Json, netlist: "_Netlist", outputs: list[tuple[str, str, Location]]
) -> set[str]:
    """Clocks whose flip-flops reach no output, and so are gone."""
    wires = (module["netnames"][name] for name in module["ports"])
    marked = [w["bits"][0] for w in wires if CLOCK_MARK in w["attributes"] and not w["bits"][1:]]
    read = {source for _, source, _ in outputs} | {latch.source for latch in netlist.latches}
    read.update(source for cover in netlist.covers.values() for source in cover.sources)
    return {netlist.called[bit] for bit in marked} & netlist.inputs.keys() - read


class _Netlist:
    """The cells as covers and latches, on named signals."""

    def __init__(self, module: Json, design: Design, x_as_input: bool) -> None:
        self.design = design
        self.called: dict[_Bit, str] = {}
        self.inputs: dict[str, Location | None] = {}
        self.outputs: list[tuple[str, _Bit, Location]] = []
        self.covers: dict[str, Cover] = {}
        self.latches: list[Latch] = []
        self.starts: dict[_Bit, int] = {}
        self.stored: dict[str, str] = {}  # The latch behind each signal that has a reset.
        for name, port in module["ports"].items():
            self._add_port(name, port, location(module["netnames"][name], design))
        self.taken = {*module["ports"], *self.inputs, *(label for label, _, _ in self.outputs)}
        if x_as_input:
            self.called["x"] = claim_name("x", self.taken)
            self.inputs[self.called["x"]] = None
        self.x: _Bit = "x" if x_as_input else "0"
        for label, bit, _ in self.outputs:
            self.called.setdefault(bit, label)
        for name, wire in module["netnames"].items():
            for label, bit in zip(_bit_names(name, wire), wire["bits"], strict=True):
                if bit not in self.called and not wire["hide_name"]:
                    self.called[bit] = claim_name(label, self.taken)
            values = zip(wire["bits"], reversed(wire["attributes"].get("init", "")), strict=False)
            self.starts.update((bit, int(value)) for bit, value in values if value in "01")

    def _add_port(self, name: str, port: Json, at: Location) -> None:
        if port["direction"] == "inout":
            raise FormatError(f"port {quoted(name)} is inout. Make it an input or an output.", at)
        for label, bit in zip(_bit_names(name, port), port["bits"], strict=True):
            if port["direction"] == "input":
                self.called[bit], self.inputs[label] = label, at
            else:
                self.outputs.append((label, bit, at))

    def signal(self, bit: _Bit, at: Location) -> str:
        bit = self.x if bit == "x" else bit
        if bit not in self.called:
            self.called[bit] = claim_name(f"n{bit}", self.taken)
        name = self.called[bit]
        if bit in ("0", "1"):
            self.covers[name] = Cover(name, (), [""] * int(bit), at=at)
        return name

    def add(self, cell: Json) -> None:
        kind, at = cell["type"], location(cell, self.design)
        if kind.startswith("$mem"):
            name = cell["parameters"]["MEMID"].removeprefix("\\")
            message = "is written on several clocks or edges, but a circuit has one."
            raise FormatError(f"the memory {quoted(name)} {message}", at)
        pins = {pin: self.signal(bits[0], at) for pin, bits in cell["connections"].items() if bits}
        if kind in _GATES:
            order, cubes = _GATES[kind]
            self.covers[pins["Y"]] = Cover(pins["Y"], [pins[pin] for pin in order], cubes, at=at)
        elif shape := _FLIP_FLOP.fullmatch(kind):
            start = self.starts.get(cell["connections"]["Q"][0])
            latch = Latch(pins["Q"], pins["D"], start, at, pins["C"], shape[2] == "P")
            self.latches.append(self._with_reset(latch, shape, pins) if shape[3] else latch)
        elif re.search("LATCH|_SR_", kind):
            fix = "Give it a value on every path, or set it in `always @(posedge clk)`."
            raise level_sensitive(pins["Q"], fix, at)
        elif kind != "$scopeinfo":
            raise FormatError(f"Yosys cannot turn {quoted(kind)} into gates.", at)

    def _with_reset(self, latch: Latch, shape: re.Match[str], pins: dict[str, str]) -> Latch:
        """While its reset is active, both what a register shows and what it takes are forced."""
        on, off = (shape[3].translate(str.maketrans("PN", bits)) for bits in ("10", "01"))
        if shape[1] == "DFFSR":  # The reset wins over the set.
            controls, cubes = ["S", "R"], [f"{on[0]}{off[1]}-", f"-{off[1]}1"]
        elif shape[1] == "ALDFF":
            controls, cubes = ["L", "AD"], [f"{on}1-", f"{off}-1"]
        else:
            controls, cubes = ["R"], [f"{on}-", "-1"] if shape[4] == "1" else [f"{off}1"]
        stored, coming = (
            claim_name(re.sub(r"(\[-?\d+\])?$", rf"_{ending}\1", latch.name, count=1), self.taken)
            for ending in ("reg", "in")
        )
        for name, usual in ((latch.name, stored), (coming, latch.source)):
            sources = [*(pins[pin] for pin in controls), usual]
            self.covers[name] = Cover(name, sources, cubes, at=latch.at)
        self.stored[latch.name] = stored
        return latch._replace(name=stored, source=coming)

    def require_no_self_reset(self) -> None:
        if not self.stored:
            return
        import networkx as nx

        sources = {name: list(cover.sources) for name, cover in self.covers.items()}
        for loop in nx.strongly_connected_components(nx.DiGraph(sources)):
            if len(loop) > 1 and (name := min(loop & self.stored.keys(), default=None)):
                raise FormatError(
                    f"the asynchronous reset of {quoted(name)} depends on {quoted(name)} itself, "
                    "so it would act between steps. Make it synchronous.",
                    self.covers[name].at,
                )

    def latches_in_order(self) -> list[Latch]:
        """As their wires are, so that a register's bits make a bus."""
        names = (self.stored.get(name, name) for name in self.called.values())
        position = {name: number for number, name in enumerate(names)}
        return sorted(self.latches, key=lambda latch: position[latch.name])


def _indices(wire: Json) -> range:
    """The declared index of each bit, from the least significant."""
    indices = range(first := wire.get("offset", 0), first + len(wire["bits"]))
    return indices[::-1] if wire.get("upto") else indices


def _bit_names(name: str, wire: Json) -> list[str]:
    return bit_names(name.removeprefix("\\"), len(wire["bits"]), _indices(wire))
