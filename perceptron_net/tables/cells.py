"""The cells of one column. Long columns of text are in `arrow.py`, which is slow to load."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT, widened
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import float_in

_FEW_CELLS = 5000  # Python parses so many in less time than pyarrow takes to load.


class TextCells:
    """Cell i is `words[values[i]]`. Indexing takes a slice, a mask or an array of rows."""

    were_numbers = False

    def __init__(self, values: Array, words: Sequence[str] = ()) -> None:
        self.values, self.words = values, words

    @staticmethod
    def of(texts: Sequence[str]) -> "TextCells":
        if len(texts) > _FEW_CELLS:
            from perceptron_net.tables.arrow import ArrowCells, strings

            return ArrowCells(strings(texts))
        code: dict[str, int] = {}
        codes = [code.setdefault(text, len(code)) for text in texts]
        return TextCells(np.array(codes, np.intp), list(code))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "TextCells":
        return type(self)(self.values[rows], self.words)

    def text(self, row: int) -> str:
        return self.words[int(self.values[row])]

    def texts(self) -> list[str]:
        codes, texts = self.distinct()
        return [texts[code] for code in codes.tolist()]

    def distinct(self) -> tuple[Array, list[str]]:
        """A code for each cell, and the text of each code, in order of first appearance."""
        _, firsts, codes = np.unique(self.values, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return np.argsort(order)[codes], list(map(self.text, firsts[order]))

    @cached_property
    def lengths(self) -> Array:
        codes, texts = self.distinct()
        return np.array([len(text.encode()) for text in texts], np.int32).take(codes)

    def matching(self, pattern: str) -> Array:
        """Whether each cell holds a match for this regular expression."""
        codes, texts = self.distinct()
        return np.array([bool(re.search(pattern, text)) for text in texts], bool).take(codes)

    def floats(self, point: str | None) -> Array:
        """The `float_in` each cell. If all are single digits, they may come as bytes."""
        codes, texts = self.distinct()
        return np.array([float_in(text, point) for text in texts]).take(codes)


class ArrayCells(TextCells):
    """A 1-D array as cells. Numbers are written as text only if something asks for the text."""

    def __init__(self, values: Array, words: Sequence[str] = ()) -> None:
        self.values, self.words, self.were_numbers = values, words, values.dtype.kind in "iuf"

    def text(self, row: int) -> str:
        """As a file would hold it: nothing if it is missing, and a whole float without `.0`."""
        text = str(value := self.values[row]).strip()
        if isinstance(value, str):
            return text
        return "" if text in ("nan", "None", "<NA>", "NaT") else text.removesuffix(".0")

    def distinct(self) -> tuple[Array, list[str]]:
        return super().distinct() if self.values.dtype.kind in "biuf" else self._written.distinct()

    def floats(self, point: str | None) -> Array:
        if not self.were_numbers:
            return (
                super().floats(point) if self.values.dtype == bool else self._written.floats(point)
            )
        floats = widened(self.values)
        floats[np.abs(floats) >= WHOLE_IN_A_FLOAT] = np.nan  # These are read from their text.
        return floats

    @cached_property
    def _written(self) -> TextCells:
        return TextCells.of(list(map(self.text, range(len(self)))))
