"""Rows of inputs with their outputs, produced a piece at a time."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import BinaryIO

import numpy as np

from perceptron_net.circuit.model import Port
from perceptron_net.files import PathLike, writing
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.writing import writers
from perceptron_net.tables.writing.layout import format_for

RowBlock = tuple[Array, Array]
"""Consecutive rows: (n, input bits) and (n, output bits), as bytes of 0, 1 and `DONT_CARE`.

Where an input is real, the first holds exact numbers: objects, or floats that stand for their
shortest decimals.
"""

ROWS_IN_A_PREVIEW = 64
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, repr=False, eq=False)
class TruthTable:
    """Iterating gives a dict for each row, with buses as numbers. No row is kept in memory.

    In a table with `dont_cares`, each output bit stands alone, and is None where it is open.
    """

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    rows: int
    pieces: Callable[[], Iterator[RowBlock]]
    bipolar: bool = False
    dont_cares: bool = False

    @property
    def output_columns(self) -> tuple[Port, ...]:
        """The outputs, bit by bit if there are don't-cares, since a number cannot be half open."""
        return writers.single_bits(self.outputs) if self.dont_cares else self.outputs

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[dict[str, Number | None]]:
        names = [port.name for port in (*self.inputs, *self.output_columns)]
        for inputs, outputs in self._exact_pieces():
            for start in range(0, len(inputs), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                columns = self._values(self.inputs, inputs[part])
                columns += self._values(self.output_columns, outputs[part])
                yield from map(dict, map(zip, repeat(names), zip(*columns, strict=True)))

    def _values(self, ports: Sequence[Port], rows: Array) -> list[list[Number | None]]:
        """For each port, its value in each row."""
        values, start = [], 0
        spelt = np.array([-1 if self.bipolar else 0, 1, None])
        for port in ports:
            bits, start = rows[:, start : start + port.width], start + port.width
            if port.real:
                values.append(bits[:, 0].tolist())
            elif port.width == 1:
                values.append(spelt[bits[:, 0].astype(np.uint8)].tolist())
            elif port.width < 64:
                values.append((bits.astype(np.int64) @ (1 << np.arange(port.width))).tolist())
            else:
                packed = np.packbits(bits.astype(np.uint8), axis=1, bitorder="little")
                values.append([int.from_bytes(row.tobytes(), "little") for row in packed])
        return values

    def to_array(self) -> Array:
        """The whole table with a column for each bit, inputs then outputs, as in its CSV.

        A don't-care is NaN.
        """
        table = np.vstack([np.hstack(piece) for piece in self._exact_pieces()])
        table = table if table.dtype == object else table.astype(np.int8)
        if self.dont_cares:
            table = table if table.dtype == object else table.astype(np.float64)
            outputs = table[:, -len(self.output_columns) :]
            outputs[outputs > 1] = np.nan
        if self.bipolar:
            bits = [not p.real for p in (*self.inputs, *self.outputs) for _ in p.signals]
            table[:, bits] = 2 * table[:, bits] - 1
        return table

    def _exact_pieces(self) -> Iterator[RowBlock]:
        for inputs, outputs in self.pieces():
            if inputs.dtype == np.float64:
                inputs = np.vectorize(to_number, otypes=[object])(inputs)
            yield inputs, outputs

    def head(self, rows: int) -> "TruthTable":
        """The first rows."""

        def pieces() -> Iterator[RowBlock]:
            left = rows
            for inputs, outputs in islice(self.pieces(), rows):
                yield inputs[:left], outputs[:left]
                if (left := left - len(inputs)) <= 0:
                    return

        return replace(self, rows=min(rows, self.rows), pieces=pieces)

    def write(self, stream: BinaryIO, format: str = "text", *, progress: Progress = silent) -> None:
        """Stream the table as UTF-8, in one of the formats of `pnet table`."""
        writers.write(self, stream, format, progress)

    def format(self, format: str = "text") -> str:
        """The whole table as a string."""
        stream = io.BytesIO()
        self.write(stream, format)
        return stream.getvalue().decode()

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, by default in the format that its suffix names."""
        with writing(path) as file:
            self.write(file, format or format_for(path))

    def __str__(self) -> str:
        return self.format().rstrip("\n")

    def __repr__(self) -> str:
        more = self.rows - ROWS_IN_A_PREVIEW
        return str(self.head(ROWS_IN_A_PREVIEW)) + (f"\n... {more:,} more rows" if more > 0 else "")

    def _repr_html_(self) -> str:
        from perceptron_net.drawing.notebook import table_html

        return table_html(self)
