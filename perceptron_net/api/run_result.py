"""What `run` returns: its steps as arrays, rows, a file or a timing diagram."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from perceptron_net import files, limits
from perceptron_net.circuit.model import LOW, Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.state import state_ports
from perceptron_net.errors import OptionError, plural
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.running.energy import energy_of
from perceptron_net.simulation.running.machine import machine_for
from perceptron_net.simulation.running.stimulus import (
    Stimulus,
)
from perceptron_net.tables.step_table import StepTable
from perceptron_net.tables.truth_table import RowBlock
from perceptron_net.tables.writing.layout import format_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """A circuit's steps. Iterating gives a dict for each, with buses as numbers, and keeps none.

    `unknown_starts` names the state bits that were taken as low. If the run went on until its
    state repeated, it does so every `period` steps from the step `settled`.
    """

    circuit: Circuit
    steps: int
    unknown_starts: tuple[str, ...]
    settled: int | None
    period: int | None
    _start: Array
    _stimulus: Stimulus
    _many: bool
    _all_units: bool

    @cached_property
    def outputs(self) -> Array:
        """int8 (steps, output bits) or (runs, steps, output bits), in the circuit's kind of bit."""
        return self._signals(self.circuit.output_signals)

    @cached_property
    def states(self) -> Array:
        """The same for the state bits, in the order of `circuit.state_names`."""
        return self._signals(self._state_signals)

    @cached_property
    def energy(self) -> Array | None:
        """Exact numbers, (steps,) or (runs, steps), or None unless the weights are symmetric."""
        if not (energy := energy_of(self.circuit)):
            return None
        found = np.empty(self._shape(1)[:2], object)
        done, machine = 0, machine_for(self.circuit, self._state_signals)
        for inputs, states in machine.pieces(self._start, self._stimulus.rows, self.steps):
            found[:, done : done + states.shape[1]] = list(map(energy.of, inputs, states))
            done += states.shape[1]
        return found if self._many else found[0]

    @property
    def _state_signals(self) -> tuple[int, ...]:
        return tuple(range(self.circuit.first_state, self.circuit.first_unit))

    def _shape(self, bits: int) -> tuple[int, int, int]:
        fix = "Iterate over the run or save it, which keeps no steps in memory."
        values = len(self._start) * self.steps * bits
        limits.require(values, limits.RUN_VALUES, "values for an array", fix=fix)
        return len(self._start), self.steps, bits

    def _signals(self, signals: tuple[int, ...]) -> Array:
        found = np.empty(self._shape(len(signals)), np.int8)
        if found.size:
            machine, out = machine_for(self.circuit, signals), found.view(np.uint8)
            for _, bits in machine.pieces(self._start, self._stimulus.rows, self.steps, out):
                if self.circuit.bipolar:
                    bits += bits - 1
        return found if self._many else found[0]

    @cached_property
    def table(self) -> StepTable:
        """The rows, as `pnet run` prints them."""
        if self._many:
            raise OptionError("these are several runs, and a table shows one. Use `.outputs`.")
        circuit, energy = self.circuit, energy_of(self.circuit)
        taken = {name for p in circuit.inputs + circuit.outputs for name in (p.name, *p.bit_names)}
        inner = _inner_ports(circuit, taken) if self._all_units else []
        ports = [*inner, *circuit.outputs]
        shown = tuple(signal for port in ports for signal in port.signals)
        machine = machine_for(circuit, shown + self._state_signals if energy else shown)
        if energy:
            ports.append(Port(claim_name("energy", taken), (LOW,), real=True))

        def pieces() -> Iterator[RowBlock]:
            for (inputs,), (bits,) in machine.pieces(self._start, self._stimulus.rows, self.steps):
                if energy:
                    bits, state = np.hsplit(bits, [len(shown)])
                    bits = np.column_stack([bits, energy.of(inputs, state)])
                yield inputs, bits

        facts: dict[str, object] = {"unknown_starts": self.unknown_starts}
        facts |= {"settled": self.settled, "period": self.period} if self.period else {}
        return StepTable(
            circuit.inputs, tuple(ports), self.steps, pieces, circuit.bipolar,
            inner=len(inner), facts=facts,
        )  # fmt: skip

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[dict[str, Number | None]]:
        return iter(self.table)

    def write(self, stream: BinaryIO, format: str = "text", *, progress: Progress = silent) -> None:
        """Stream the steps as UTF-8, in one of the formats of `pnet table` or as "vcd"."""
        if format == "vcd":
            from perceptron_net.formats.vcd import write_vcd

            write_vcd(self.table, self.circuit.name, stream, progress)
        else:
            self.table.write(stream, format, progress=progress)

    def save(self, path: files.PathLike, format: str | None = None) -> None:
        """Write a file, by default in the format that its suffix names."""
        format = format or ("vcd" if is_vcd(path) else format_for(path))
        with files.writing(path) as stream:
            self.write(stream, format)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the timing diagram, by default on a new figure."""
        from perceptron_net.drawing.plots.timing import draw_timing, timing_axes  # Slow to load.

        return draw_timing(self.table, ax or timing_axes(self.table))

    def __str__(self) -> str:
        return repr(self) if self._many else str(self.table)

    def __repr__(self) -> str:
        if not self._many:
            return repr(self.table)
        runs = f"{plural(len(self._start), 'run')} of {plural(self.steps, 'step')}"
        return f"<Run {self.circuit.name}: {runs}>"


def is_vcd(path: files.PathLike) -> bool:
    return Path(path).suffix.lower() == ".vcd"


def _inner_ports(circuit: Circuit, taken: set[str]) -> list[Port]:
    """The state and the units that no output shows. Under `update`, a unit is its state."""
    hidden = {*circuit.output_signals, *(d.source for d in circuit.delays if d.of_unit)}
    units = (Port(u.name, (signal,)) for signal, u in enumerate(circuit.units, circuit.first_unit))
    return [
        Port(claim_name(port.name, taken), port.signals, indices=port.indices)
        for port in (*state_ports(circuit), *units)
        if not hidden.issuperset(port.signals)
    ]
