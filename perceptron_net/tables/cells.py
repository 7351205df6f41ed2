"""Many cells of text, held as spans of one buffer so that none needs a Python object."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import cores, run_all

WINDOW = 40
"""Cells of up to this many bytes are handled together, as the rows of a matrix."""

_THREADS = 4  # More would only queue for the interpreter lock.
_Result = TypeVar("_Result")


def in_pieces(work: Callable[[slice], _Result], total: int, size: int) -> Iterator[_Result]:
    """`work` on each run of `size` items in turn, on threads if there are enough."""
    pieces = [slice(start, start + size) for start in range(0, total, size)]
    return run_all(work, pieces, jobs=min(cores(), _THREADS, len(pieces) // 4 + 1))


@dataclass(frozen=True, eq=False, repr=False)
class TextCells:
    """`data[starts[i]:ends[i]]` is cell i, in UTF-8. Indexing works as it does on `starts`."""

    data: bytes
    starts: Array
    ends: Array

    @staticmethod
    def of(texts: Sequence[str]) -> "TextCells":
        encoded = [text.encode() for text in texts]
        lengths = np.array(list(map(len, encoded)), np.int32)
        ends = np.cumsum(lengths, dtype=np.int32)
        return TextCells(b"".join(encoded), ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> "TextCells":
        return TextCells(self.data, self.starts[index], self.ends[index])

    @cached_property
    def lengths(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def text(self, index: int) -> str:
        return self.data[self.starts[index] : self.ends[index]].decode()

    def texts(self) -> list[str]:
        return [cell.decode() for cell in self._sliced()]

    def known_floats(self) -> Array | None:
        """The cells as floats, if they were numbers before they were text."""
        return None

    def matrix(self) -> Array:
        """(cells, width) bytes, padded with zeros and cut at `WINDOW`."""
        lengths = self.lengths
        width = int(min(lengths.max(initial=1), WINDOW))
        matrix = self.windows(self.starts, width)
        if lengths.min(initial=width) < width:
            matrix *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0, mode="clip")
        return matrix

    def windows(self, starts: Array, width: int) -> Array:
        """The `width` bytes from each start. Those outside the data may be anything."""
        data = self.data.ljust(width)
        windows = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
        inside = starts.clip(0, len(windows) - 1)
        matrix: Array = windows[inside].view(np.uint8).reshape(len(starts), width)
        for moved in np.flatnonzero(inside != starts):
            matrix[moved] = np.roll(matrix[moved], inside[moved] - starts[moved])
        return matrix

    def distinct(self) -> tuple[Array, list[str]]:
        """A code for each cell, and the text of each code, in order of first appearance."""
        if self.lengths.max(initial=0) > WINDOW:
            cells = self._sliced()
        else:
            matrix = self.matrix()
            cells = matrix.view(f"S{matrix.shape[1]}")[:, 0].tolist()
        code = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code.__getitem__, cells), np.intp, len(cells))
        return codes, [cell.decode() for cell in code]

    def _sliced(self) -> list[bytes]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.data[start:end] for start, end in spans]
