"""Running a circuit through time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import files, limits
from perceptron_net.api.sources import CircuitLike, as_circuit, check_input_bits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import LOW, Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.state import state_ports
from perceptron_net.errors import DataError, OptionError, listed, option, plural
from perceptron_net.formats.latches import start_notes
from perceptron_net.notes import Listener, Note, tell
from perceptron_net.numeric.arrays import exact_array, frame_array, is_frame
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.running.energy import energy_of
from perceptron_net.simulation.running.machine import machine_for
from perceptron_net.simulation.running.settling import SETTLING_STEPS, first_repeat
from perceptron_net.simulation.running.stimulus import (
    Stimulus,
    array_inputs,
    named_inputs,
    starting_state,
    with_noise,
)
from perceptron_net.tables.step_table import StepTable
from perceptron_net.tables.truth_table import RowBlock
from perceptron_net.tables.writing.layout import format_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from perceptron_net.api.tables import TableLike

STEPS = 10**12
RUN_VALUES = 1 << 32  # Runs times steps times bits, in one array.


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
        limits.require(values, RUN_VALUES, "values for an array", fix=fix)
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


def circuit_to_run(
    source: CircuitLike, input_bits: Signals | None, note: Listener | None
) -> Circuit:
    """A reader's note on unknown starts is held back, since the run may be given them."""
    notes: list[Note] = []
    check_input_bits(input_bits, [source])
    circuit = as_circuit(source, input_bits, notes.append, clocked=True)
    starts = [each.message for each in start_notes(circuit, "")]
    tell(note, (each for each in notes if each.message not in starts))
    return circuit


def run(
    circuit: CircuitLike,
    rows: "ArrayLike | Mapping[str, object] | TableLike | None" = None,
    *,
    steps: int | None = None,
    start: Mapping[str, object] | ArrayLike | None = None,
    fixed: Mapping[str, object] | None = None,
    seed: int | None = None,
    noise: float = 0,
    all_units: bool = False,
    note: Listener | None = None,
) -> Run:
    """Step a circuit through time, exactly.

    `rows` is an array of (steps, input bits) or (runs, steps, input bits), a table, or a sequence
    for each input by name. An input keeps its last value for any further `steps`, and `fixed`
    holds some throughout. With a `seed`, those that are not named are random. A circuit without
    inputs runs until its state repeats.

    `start` has values by name, or all the state bits: as text such as "++--", or as an array,
    which may have a row for each run. `noise` is a share of them to flip.

    >>> run("serial_adder", {"a": [1, 1, 0], "b": [1, 0]})
    step a b | sum
    ---------+----
       0 1 1 |   0
       1 1 0 |   0
       2 0 0 |   1
    >>> run("serial_adder", [[1, 1], [1, 0], [0, 0]]).outputs.tolist()
    [[0], [0], [1]]
    """
    found = circuit_to_run(circuit, None, note)
    steps = None if steps is None else whole_option("steps", steps, 0, STEPS)
    seed = None if seed is None else whole_option("seed", seed, 0)
    start = {} if start is None else start
    if not found.clocked and (noise or not isinstance(start, Mapping) or start):
        name = option("noise" if noise else "start").removesuffix("=")
        raise OptionError(f"{name} is for the state, and this circuit has no `delays` or `update`.")
    state, unknown = starting_state(found, start)
    stimulus, dimensions = _stimulus(found, rows, fixed or {}, seed, note)
    runs, length, width = stimulus.given.shape
    many = dimensions == 3 or state.ndim == 2
    if state.ndim == 2:
        if dimensions == 3 and len(state) != runs:
            raise DataError(f"there are {plural(len(state), 'start')} for {plural(runs, 'run')}.")
        runs = len(state)
        given = np.broadcast_to(stimulus.given, (runs, length, width))
        stimulus = Stimulus(given, stimulus.random, stimulus.seed)
    state = with_noise(np.broadcast_to(state, (runs, len(found.delays))), noise, seed or 0)
    if steps and not length:
        raise DataError("there are no rows, so no input has a last value to keep.")
    if unknown:
        message = f"the start of {listed(unknown)} is unknown, and is taken as low."
        tell(note, [Note("assumed", message)])
    settled = period = None
    if steps is None and not dimensions and found.clocked and not width:
        if many:
            raise OptionError(f"several runs settle at different steps, so give {option('steps')}.")
        again = first_repeat(found, state[0])
        settled, period = again or (None, None)
        steps = sum(again) if again else SETTLING_STEPS
    elif steps is None and stimulus.random and length == 1:
        raise OptionError(
            f"random inputs have no end. Say how long, as with {option('steps', 100)}."
        )
    result = Run(
        found, length if steps is None else steps, unknown,
        settled, period, state, stimulus, many, all_units,
    )  # fmt: skip
    if dimensions and steps is None:
        _ = result.outputs  # Whoever gives an array wants one back, so the work is done here.
    return result


def _stimulus(
    circuit: Circuit,
    rows: Any,
    fixed: Mapping[str, object],
    seed: int | None,
    note: Listener | None,
) -> tuple[Stimulus, int]:
    """The inputs, and the dimensions of the array that they came as, or else 0."""
    if rows is None or isinstance(rows, Mapping):
        return named_inputs(circuit, {**(rows or {}), **fixed}, seed), 0
    if not isinstance(rows, np.ndarray | list | tuple):
        from perceptron_net.api.tables import as_table, circuit_inputs, has_columns  # Slow to load.

        if has_columns(rows):
            table = as_table(rows, note=note)
            inputs = circuit_inputs(circuit, table, fixed, None, note)
            if len(twice := np.flatnonzero(np.diff(inputs.origins) == 0)):
                row = int(np.searchsorted(table.row_numbers, inputs.numbers[twice[0]]))
                message = "this row has a don't-care, but a step needs every value."
                raise DataError(message, table.location(row))
            return Stimulus(inputs.rows(slice(None))[None]), 0
    if fixed:
        raise OptionError(f"an array has every input, so it does not go with {option('fixed')}.")
    array = frame_array(rows) if is_frame(rows) else exact_array(rows)
    width = len(circuit.input_names)
    if array.ndim == 1 and (width == 1 or not len(array)):
        array = array.reshape(len(array), width)
    if array.ndim not in (2, 3) or array.shape[-1] != width:
        raise DataError(
            f"the rows have shape {array.shape}, but must be (steps, {width}) or (runs, steps, "
            f"{width}), with a column for each input bit: {listed(circuit.input_names) or 'none'}."
        )
    return array_inputs(circuit, array if array.ndim == 3 else array[None]), array.ndim


def _inner_ports(circuit: Circuit, taken: set[str]) -> list[Port]:
    """The state and the units that no output shows. Under `update`, a unit is its state."""
    hidden = {*circuit.output_signals, *(d.source for d in circuit.delays if d.of_unit)}
    units = (Port(u.name, (signal,)) for signal, u in enumerate(circuit.units, circuit.first_unit))
    return [
        Port(claim_name(port.name, taken), port.signals, indices=port.indices)
        for port in (*state_ports(circuit), *units)
        if not hidden.issuperset(port.signals)
    ]
