"""The rows of a run through time, produced a piece at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import BinaryIO

from perceptron_net.circuit.names import unused_name
from perceptron_net.numeric.exact import Number
from perceptron_net.parallel import ranges
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.truth_table import RowBlock, TruthTable
from perceptron_net.tables.writing import steps

_VALUES_AT_ONCE = 1 << 18


@dataclass(frozen=True, repr=False, eq=False)
class StepTable(TruthTable):
    """A table whose rows are numbered steps.

    The first `inner` of its outputs are inner signals, and a last one that is real is the energy.
    `facts` are further keys for its JSON.
    """

    inner: int = 0
    facts: Mapping[str, object] = field(default_factory=dict)

    @property
    def step_name(self) -> str:
        return unused_name("step", {port.name for port in (*self.inputs, *self.outputs)})

    def parts(self, values: int = _VALUES_AT_ONCE) -> Iterator[tuple[range, RowBlock]]:
        """The pieces, exact and cut to about so many values, each with its steps."""
        done = 0
        for inputs, outputs in self._exact_pieces():
            for part in ranges(len(inputs), values // (inputs.shape[1] + outputs.shape[1]) + 1):
                rows = slice(part.start, part.stop)
                yield range(done + part.start, done + part.stop), (inputs[rows], outputs[rows])
            done += len(inputs)

    def columns(self) -> Iterator[tuple[range, dict[str, list[Number | None]]]]:
        """Consecutive steps, with each port's value at them."""
        names = [port.name for port in (*self.inputs, *self.outputs)]
        for numbers, (inputs, outputs) in self.parts():
            values = self._values(self.inputs, inputs) + self._values(self.outputs, outputs)
            yield numbers, dict(zip(names, values, strict=True))

    def __iter__(self) -> Iterator[dict[str, Number | None]]:
        for numbers, columns in self.columns():
            rows = zip(numbers, *columns.values(), strict=True)
            yield from map(dict, map(zip, repeat([self.step_name, *columns]), rows))

    def write(self, stream: BinaryIO, format: str = "text", *, progress: Progress = silent) -> None:
        """Stream the rows as UTF-8. JSON has a list for each port instead."""
        if format in SIMULATORS:
            super().write(stream, format, progress=progress)
        elif format == "json":
            steps.write_lists(self, stream, progress)
        else:
            steps.write_rows(self, stream, format, progress)
