"""From declarations to flat, ordered units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from perceptron_net import limits
from perceptron_net.circuit.constructions import Terms, parity
from perceptron_net.circuit.declarations import (
    DelayDeclaration,
    OutputDeclaration,
    PartDeclaration,
    UnitDeclaration,
    delay_widths,
    part_wires,
    unit_wires,
)
from perceptron_net.circuit.diagnostics import Diagnostics
from perceptron_net.circuit.gates import PARITY, gate_weights, tie_free
from perceptron_net.circuit.model import (
    FIRST_INPUT,
    HIGH,
    LOW,
    Circuit,
    Delay,
    Instance,
    Port,
    Unit,
    bit_names,
    ties_high,
)
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.scope import Scope
from perceptron_net.circuit.state import without_update
from perceptron_net.circuit.ties import can_tie
from perceptron_net.circuit.wiring import renumbered, sorted_units
from perceptron_net.errors import CircuitError, Location, quoted
from perceptron_net.numeric.exact import format_number

Declaration = UnitDeclaration | PartDeclaration

_PARITY_DIGIT = re.compile(r"\.\d+s(_\d+)?$")  # How `_add_parity` names a gate's inner units.


def elaborate(
    shell: Circuit,
    scope: Scope,
    declarations: Sequence[Declaration],
    delays: Sequence[DelayDeclaration],
    outputs: Sequence[OutputDeclaration],
    diagnostics: Diagnostics,
) -> Circuit:
    """Fill a circuit that has only its inputs, which `scope` already names."""
    draft = _Draft(shell, scope)
    if shell.update:  # Clocked parts come first, so that sorting leaves the rest in their order.
        declarations = sorted(declarations, key=lambda item: not _is_clocked_part(item))
    # Every name is declared before any is read, so that units may come in any order.
    starts = [draft.declare(declaration) for declaration in declarations]
    widths = delay_widths(delays, scope)
    states = [draft.declare_delay(delay, widths[delay.name]) for delay in delays]
    draft.taken.update(scope.owners)
    for delay, state in zip(delays, states, strict=True):
        with diagnostics:
            draft.add_delay(delay, state)
    for item, start in zip(declarations, starts, strict=True):
        try:
            if isinstance(item, UnitDeclaration):
                draft.add_unit(item, start)
            else:
                draft.add_part(item, start)
        except CircuitError:
            with diagnostics:
                raise
            # The unit may read more than one name that is unknown.
            for source in item.sources if isinstance(item, UnitDeclaration) else ():
                with diagnostics:
                    scope.resolve(source, f"unit {quoted(item.name)}", item.at)
    ports = []
    for name, source, at in outputs:
        with diagnostics:
            ports.append(Port(name, scope.resolve(source, f"output {quoted(name)}", at)))
    diagnostics.raise_any()
    return draft.finish(ports)


def _is_clocked_part(item: Declaration) -> bool:
    return isinstance(item, PartDeclaration) and item.circuit.clocked


def _in_counting_order(name: str) -> list[str]:
    """A key that sorts `p[9]` before `p[10]`."""
    return [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", name)]


class _Draft:
    """Units under provisional signal numbers, which `finish` makes final."""

    def __init__(self, shell: Circuit, scope: Scope) -> None:
        self.shell = shell
        self.scope = scope
        self.next_signal = shell.first_unit
        self.declared_units = 0
        self.wires = 0
        self.units: dict[int, Unit] = {}
        self.state_bits = 0
        self.delays: dict[int, Delay] = {}
        self.delays_of_parts: dict[str, dict[int, Delay]] = {}
        self.instances: list[Instance] = []
        self.blocks: list[range] = []
        # Each input bit of a part gets a provisional signal, since an output may be that bit, and
        # may be read before the part is wired. This maps it to the signal wired to it.
        self.aliases: dict[int, tuple[int, Location | None]] = {}
        self.taken: set[str] = set()

    def declare(self, item: Declaration) -> int:
        """Give the item's names their signals, and return the first of those."""
        start, copies = self.next_signal, item.each or 1
        if isinstance(item, UnitDeclaration):
            self._allocate(copies, copies, item.at)
            signals = (start,) if copies == 1 else tuple(range(start, start + copies))
            self.scope.declare(item.name, signals, "unit", item.name, item.at)
            return start

        part = item.circuit
        span = len(part.names) - FIRST_INPUT
        self._allocate(copies * span, copies * len(part.units), item.at)
        self._spend_wires(copies * max(part.wires, len(part.input_names)), item.at)
        self._spend_state(copies * len(part.delays), item.at)
        limits.require(copies * len(part.output_signals), limits.PORT_BITS, "output bits", item.at)
        by_copy = [
            [
                tuple(
                    s if s < FIRST_INPUT else s - FIRST_INPUT + start + copy * span
                    for s in port.signals
                )
                for port in part.outputs
            ]
            for copy in range(copies)
        ]
        joined = [tuple(s for bits in port for s in bits) for port in zip(*by_copy, strict=True)]
        self._declare_outputs(item, item.name, joined)
        if copies > 1:
            for name, ports in zip(bit_names(item.name, copies), by_copy, strict=True):
                self._declare_outputs(item, name, ports)
        return start

    def declare_delay(self, item: DelayDeclaration, width: int) -> tuple[int, ...]:
        if not width:
            raise CircuitError(f"delay {quoted(item.name)} lists no signals.", item.at)
        signals = tuple(range(self.next_signal, self.next_signal + width))
        self._allocate(width, 0, item.at)
        self._spend_state(width, item.at)
        self.scope.declare(item.name, signals, "delay", item.name, item.at)
        return signals

    def add_delay(self, item: DelayDeclaration, state: tuple[int, ...]) -> None:
        reader = f"delay {quoted(item.name)}"
        sources = self.scope.resolve(item.source, reader, item.at)
        if len(sources) != len(state):
            raise CircuitError(
                f"{reader} holds the whole of itself and more, so it has no width. "
                'Read a slice, as in the shift register `q: [x, "q[0..2]"]`.',
                item.at,
            )
        self._require_bits(sources, reader, item.at)
        names = bit_names(item.name, len(state))
        for signal, name, source in zip(state, names, sources, strict=True):
            self.delays[signal] = Delay(name, source, location=item.at)

    def _declare_outputs(
        self, item: PartDeclaration, name: str, ports: Sequence[tuple[int, ...]]
    ) -> None:
        names = [f"{name}.{port.name}" for port in item.circuit.outputs]
        for output, signals, port in zip(names, ports, item.circuit.outputs, strict=True):
            # The bus across several copies counts up from 0.
            indices = port.indices if len(signals) == port.width else None
            self.scope.declare(output, signals, "an output of part", item.name, item.at, indices)
        if len(ports) > 1:
            self.scope.reserve(name, "part", item.name, item.at)
            self.scope.part_outputs[name] = names
        elif name == item.name:  # A part with one output stands for that output.
            self.scope.declare(name, ports[0], "part", item.name, item.at, indices)

    def _allocate(self, signals: int, units: int, at: Location | None) -> None:
        self.next_signal += signals
        self.declared_units += units
        limits.require(self.declared_units, limits.UNITS, "units once parts are expanded", at)

    def _spend_state(self, bits: int, at: Location | None) -> None:
        self.state_bits += bits
        limits.require(self.state_bits, limits.PORT_BITS, "state bits", at)

    def _spend_wires(self, wires: int, at: Location | None) -> None:
        self.wires += wires
        limits.require(self.wires, limits.WIRES, "wires once parts are expanded", at)

    def add_unit(self, item: UnitDeclaration, start: int) -> None:
        bipolar = self.shell.bipolar
        on_tie = item.on_tie or self.shell.on_tie
        tie_high = ties_high(on_tie, bipolar)
        keeps = on_tie == "keep" and not item.gate
        copies = unit_wires(item, self.scope)
        for signal, (sources, weights) in enumerate(copies, start):
            name = item.name if len(copies) == 1 else f"{item.name}[{signal - start}]"
            bias = item.bias
            if item.gate:
                self._require_bits(sources, f"gate {quoted(name)}", item.at)
                if item.gate in PARITY:
                    self._add_parity(item, name, sources, signal)
                    continue
                weights, bias = gate_weights(item.gate, len(sources), bipolar)
            elif keeps:
                self._require_bits(sources, f"unit {quoted(name)}, which keeps ties,", item.at)
            self._spend_wires(len(sources), item.at)
            unit = self.units[signal] = Unit(
                name,
                sources,
                weights,
                bias,
                tie_high,
                bipolar,
                item.gate,
                item.as_threshold,
                item.at,
                keeps,
            )
            if item.as_threshold and on_tie is None:
                self._refuse_ambiguous_tie(unit)

    def _refuse_ambiguous_tie(self, unit: Unit) -> None:
        if self.shell.reals.isdisjoint(unit.sources) and can_tie(unit):
            threshold = format_number(-unit.bias)
            raise CircuitError(
                f"the sum of unit {quoted(unit.name)} can equal its threshold, {threshold}, and "
                "books disagree on what happens then. Add the line `on_tie: high` to fire at "
                f"sum >= {threshold}, or `on_tie: low` to fire only at sum > {threshold}, "
                "to the unit, or at the top of its file or part.",
                unit.location,
                culprit="threshold",
            )

    def _add_parity(
        self, item: UnitDeclaration, name: str, sources: tuple[int, ...], signal: int
    ) -> None:
        bipolar, tie_high = self.shell.bipolar, self.shell.tie_high

        def emit(terms: Terms, threshold: int) -> int:
            weights, bias = tie_free(tuple(terms.values()), threshold, bipolar)
            self._spend_wires(len(weights), item.at)
            # Each unit is a binary digit of the count of high inputs; the last is the parity.
            if threshold > 1:
                digit, label = self.next_signal, claim_name(f"{name}.{threshold}s", self.taken)
                self._allocate(1, 1, item.at)
            else:
                digit, label = signal, name
            self.units[digit] = Unit(
                label, tuple(terms), weights, bias, tie_high, bipolar, item.gate, location=item.at
            )
            return digit

        parity(emit, Counter(sources), invert=item.gate == "xnor")

    def add_part(self, item: PartDeclaration, start: int) -> None:
        part = without_update(item.circuit)
        copies = part_wires(item, self.scope)
        for name, inputs in zip(bit_names(item.name, len(copies)), copies, strict=True):
            bits = [s for inner, s in enumerate(inputs, FIRST_INPUT) if inner not in part.reals]
            self._require_bits(bits, f"part {quoted(name)}", item.at)
            for source in inputs:
                self.aliases[start] = (source, item.at)
                start += 1
            signals = (
                LOW,
                HIGH,
                *inputs,
                *range(start, start + len(part.delays) + len(part.units)),
            )
            for delay in part.delays:
                label = self._label(f"{name}.{delay.name}", start)
                own = self.delays_of_parts.setdefault(name, {})
                own[start] = replace(delay, name=label, source=signals[delay.source])
                start += 1
            self.blocks.append(range(len(self.units), len(self.units) + len(part.units)))
            for unit in part.units:
                sources = tuple([signals[source] for source in unit.sources])
                self.units[start] = unit.rewired(self._label(f"{name}.{unit.name}", start), sources)
                start += 1
            self.instances.append(Instance(name, item.circuit, signals))

    def _label(self, name: str, signal: int) -> str:
        """A free name for a part's signal, unless an output of the part gives it this one."""
        return name if self.scope.signals.get(name) == (signal,) else claim_name(name, self.taken)

    def _require_bits(self, sources: Sequence[int], reader: str, at: Location | None) -> None:
        if self.shell.reals and (reals := self.shell.reals.intersection(sources)):
            name = self.shell.names[min(reals)]
            raise CircuitError(
                f"{reader} needs a bit, but {quoted(name)} is a real input. "
                "Compare it first, in a unit with a weight and a threshold.",
                at,
                culprit=name,
            )

    def finish(self, outputs: Sequence[Port]) -> Circuit:
        """The circuit, with signals renumbered in topological order."""
        delays = dict(self.delays)
        # By name, since a saved file may list the parts in another order.
        for part in sorted(self.delays_of_parts, key=_in_counting_order):
            delays |= self.delays_of_parts[part]
        timed = self._timed_units()
        first_timed = self.shell.first_state + len(delays)
        first = first_timed + len(timed)
        final = list(range(self.next_signal))
        for position, signal in (
            *enumerate(delays, self.shell.first_state),
            *enumerate(self.units, first),
        ):
            final[signal] = position
        for alias, source in self._resolved_aliases().items():
            final[alias] = final[source]
        units = list(self.units.values())
        if final != list(range(self.next_signal)):
            units = renumbered(units, final)
        # What a reader of each signal sees: for a unit that takes a step, its state.
        seen = list(range(first + len(units)))
        for state, signal in enumerate(timed, first_timed):
            seen[final[signal]] = state
        if self.shell.update == "together":
            units = renumbered(units, seen)
        elif self.shell.update == "in_order":
            units = [
                unit.rewired(unit.name, tuple([s if s < own else seen[s] for s in unit.sources]))
                for own, unit in enumerate(units, first)
            ]
        units, moved = sorted_units(units, first, self.blocks)
        read = [moved[seen[signal]] for signal in final]
        final = [moved[signal] for signal in final]

        instances = [
            replace(
                i,
                signals=(
                    LOW,
                    HIGH,
                    *[read[s] for s in i.inputs + i.state],
                    *[final[s] for s in i.units],
                ),
            )
            for i in self.instances
        ]
        instances.sort(key=lambda instance: min(instance.units, default=len(moved)))
        written = [replace(delay, source=read[delay.source]) for delay in delays.values()]
        implied = [Delay(u.name, final[s], 0, True, u.location) for s, u in timed.items()]
        return replace(
            self.shell,
            outputs=tuple(Port(p.name, tuple([read[s] for s in p.signals])) for p in outputs),
            units=tuple(units),
            instances=tuple(instances),
            delays=(*written, *implied),
            update=self.shell.update if written or implied else None,
        )

    def _timed_units(self) -> dict[int, Unit]:
        """The units to which `update` gives a step.

        A clocked part keeps its own timing, and a parity gate takes one step as a whole.
        """
        if not self.shell.update:
            return {}
        clocked = {s for part in self.instances if part.circuit.clocked for s in part.units}
        return {
            signal: unit
            for signal, unit in self.units.items()
            if signal not in clocked
            and not (unit.gate in PARITY and _PARITY_DIGIT.search(unit.name))
        }

    def _resolved_aliases(self) -> dict[int, int]:
        resolved: dict[int, int] = {}
        for signal in self.aliases:
            trail: dict[int, None] = {}
            while signal in self.aliases and signal not in resolved:
                if signal in trail:
                    raise CircuitError(
                        "this part's output is wired straight back to itself, in a cycle. "
                        "A loop needs a delay: put one on that wire, under `delays`.",
                        self.aliases[signal][1],
                    )
                trail[signal] = None
                signal = self.aliases[signal][0]
            resolved.update(dict.fromkeys(trail, resolved.get(signal, signal)))
        return resolved
