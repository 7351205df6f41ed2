"""Long columns of text, which pyarrow cuts and parses.

`pyarrow.array` and `to_numpy` import pandas, which is slow, so values come and go as buffers.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT, from_arrow
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import FLOAT_DIGITS
from perceptron_net.parallel import run_all
from perceptron_net.tables.cells import TextCells

_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_FEW_DIGITS = rf"^[-+]?[0.]*(\d\.?){{0,{FLOAT_DIGITS[-1]}}}([eE]|$)"
_CELLS_AT_ONCE = 1 << 17  # The temporaries stay in the cache.
_TINY = 1e-300  # Below this, floats soon hold fewer digits. The shortest such cell is `1e-301`.


def strings(texts: Sequence[str]) -> Any:
    offsets = np.zeros(len(texts) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, map(str.encode, texts)), np.int32), out=offsets[1:])
    buffers = pa.py_buffer(offsets), pa.py_buffer("".join(texts).encode())
    return pa.chunked_array([pa.StringArray.from_buffers(len(texts), *buffers)])


def cut(data: bytes, start: int, delimiter: str, width: int) -> "list[ArrowCells] | None":
    """The trimmed columns of `data[start:]`, if each line is blank or one row of this width."""
    names = list(map(str, range(width)))
    types = dict.fromkeys(names, pa.string())
    multibyte = bool(np.frombuffer(data, np.int8).min() < 0)
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=multibyte),
        ).columns
    except pa.ArrowInvalid:
        return None
    # pyarrow lets a quote stay open, and keeps one that follows a space.
    if data.find(b'"', start) >= 0 and any(ArrowCells(c).holds('"\n') for c in columns):
        return None
    if any(data.find(blank.encode(), start) >= 0 for blank in {" ", "\t"} - {delimiter}):
        columns = [pc.ascii_trim(column, " \t") for column in columns]
    return list(map(ArrowCells, columns))


class ArrowCells(TextCells):
    """A chunked array of strings, with no nulls."""

    def __init__(self, strings: Any) -> None:
        self.strings = strings

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, rows: Any) -> "ArrowCells":
        if isinstance(rows, slice):
            return ArrowCells(self.strings[rows])
        rows = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else np.array(rows, np.int64)
        indices = pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)])
        return ArrowCells(self.strings.take(indices)) if len(rows) else self[:0]

    def under(self, texts: Sequence[str]) -> "ArrowCells":
        """These texts, and then the cells."""
        return ArrowCells(pa.chunked_array(strings(texts).chunks + self.strings.chunks))

    def split(self, mark: str | None = None) -> tuple["ArrowCells", Array]:
        """The parts of all the cells, as `str.split` cuts them, and the row of each part."""
        cells = self.strings
        parts = pc.split_pattern(cells, mark) if mark else pc.ascii_split_whitespace(cells)
        return ArrowCells(pc.list_flatten(parts)), from_arrow(pc.list_parent_indices(parts))

    def text(self, row: int) -> str:
        return str(self.strings[int(row)].as_py())

    def distinct(self) -> tuple[Array, list[str]]:
        if not len(self):
            return np.zeros(0, np.intp), []
        encoded = self.strings.dictionary_encode().combine_chunks()
        return np.from_dlpack(encoded.indices), encoded.dictionary.to_pylist()

    @cached_property
    def lengths(self) -> Array:
        return from_arrow(pc.binary_length(self.strings)) if len(self) else np.zeros(0, np.int32)

    def matching(self, pattern: str) -> Array:
        return from_arrow(pc.match_substring_regex(self.strings, pattern))

    def holds(self, signs: str) -> bool:
        """Whether any cell has one of these characters. It is far quicker than `matching`."""
        data = self._joined()
        return any(sign.encode() in data for sign in signs)

    def floats(self, point: str | None) -> Array:
        if pc.min_max(pc.binary_length(self.strings)).as_py() == {"min": 1, "max": 1}:
            # Bits need no parsing.
            digits = np.frombuffer(self._joined(), np.uint8) - np.uint8(ord("0"))
            return np.where(digits > 9, np.nan, digits) if digits.max() > 9 else digits
        cells = self
        if point == ",":  # A point then sets off thousands, and the cast must not take it.
            grouped = pc.replace_substring(self.strings, ".", "'")
            cells = ArrowCells(pc.replace_substring(grouped, ",", "."))
        floats, (doubtful, long) = np.empty(len(self)), np.empty((2, len(self)), bool)

        def fill(start: int) -> None:
            rows = slice(start, start + _CELLS_AT_ONCE)
            piece = cells[rows]
            floats[rows] = found = piece._nearest_floats()
            tiny = (np.abs(found) < _TINY) & (piece.lengths >= len("1e-301"))
            doubtful[rows] = tiny | (np.abs(found) >= WHOLE_IN_A_FLOAT)
            # Most cells are too short to hold more digits than a float is printed with.
            long[rows] = piece.lengths - (found < 0) > FLOAT_DIGITS[-1] + len(".")

        starts = range(0, len(self), _CELLS_AT_ONCE)
        list(run_all(fill, starts, jobs=None if len(starts) > 1 else 1))
        if long.any():
            doubtful[long] |= ~cells[long].matching(_FEW_DIGITS)
        if doubtful.any():
            floats[doubtful] = TextCells.floats(self[doubtful], point)
        return floats

    def _nearest_floats(self) -> Array:
        """NaN for a cell that is no plain decimal."""
        with suppress(pa.ArrowInvalid):
            self.strings[:20].cast(pa.float64())  # A cast is slow to fail on many words.
            return from_arrow(self.strings.cast(pa.float64()))
        floats = np.full(len(self), np.nan)
        if self.holds("0123456789"):
            decimal = pc.match_substring_regex(self.strings, _DECIMAL)
            floats[from_arrow(decimal)] = from_arrow(self.strings.filter(decimal).cast("float64"))
        return floats

    def _joined(self) -> bytes:
        pieces = []
        for chunk in filter(len, self.strings.chunks):
            _, offsets, data = chunk.buffers()
            edges = np.frombuffer(offsets, np.int32)[chunk.offset :]
            pieces.append(memoryview(data)[edges[0] : edges[len(chunk)]])
        return b"".join(pieces)
