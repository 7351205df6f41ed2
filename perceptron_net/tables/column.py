"""One column of a table, read as numbers, bits or categories when it is first asked for."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.errors import DataError, LimitError, Location, option, quoted
from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT, as_objects
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH, looks_numeric, number_in, without_marks
from perceptron_net.tables import spelling
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.writing.escaping import from_spreadsheet


class Categories(NamedTuple):
    """Row r holds `values[codes[r]]`. The values come in order of first appearance."""

    codes: Array
    values: tuple[str, ...]


class _Parsed(NamedTuple):
    floats: Array  # NaN in the `odd` rows.
    odd: Array  # The rows that are no floats, whose distinct texts were parsed one by one.
    codes: Array  # For each odd row, its index in `texts` and `numbers`.
    texts: list[str]
    numbers: list[Number | None]


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """A named column. Rows count from 0 here, and from 1 in messages."""

    name: str
    cells: TextCells
    path: str
    lines: Array
    decimal: str | None = "."  # None if the file does not show what a comma in a number means.
    row_numbers: Array | None = None  # The file's own, from 1, if some rows were left out.
    nominal: bool = False  # Whether the file declares that the cells are categories.

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<Column {self.name}: {self.kind}>"

    @cached_property
    def kind(self) -> Literal["bit", "number", "text"]:
        """What the column holds.

        "bit": 0 and 1, or truth values such as TRUE and no, with or without don't-cares; or −1 and
        +1. "number": other numbers; also numbers or bits among which some cells are bad, in which
        case `numbers` raises. "text": anything else.
        """
        floats, odd, codes, texts, numbers = self._parsed
        words = [text.lower() for text, n in zip(texts, numbers, strict=True) if n is None]
        truths = spelling.are_truth_values(words)
        # Among categories that the file declares, `x` and `-` are values like any other.
        truths &= not self.nominal or spelling.DONT_CARES.isdisjoint(words)
        if truths and all(n in (None, -1, 0, 1) for n in numbers):
            low = -1 if self._has_minus_one else 0
            plain = np.count_nonzero((floats == low) | (floats == 1)) == len(self) - len(odd)
            if plain and not (low and (words or 0 in numbers)):
                return "bit"
        if self.nominal or not len(odd):
            return "text" if self.nominal else "number"
        # Where half of the filled cells are numbers or truth values, the others are slips.
        counts = np.bincount(codes, minlength=len(texts))
        meant = counts[[looks_numeric(text) for text in texts]].sum() + len(self) - len(odd)
        blanks = spelling.MISSING | spelling.DONT_CARES
        blank = counts[[text.lower() in blanks for text in texts]].sum()
        if meant and 2 * meant >= len(self) - blank:
            return "number"
        spelt_out = counts[[text.lower() in ("true", "false") for text in texts]].sum()
        gaps_in_bits = "" in words and spelling.are_truth_values(set(words) - {""})
        return "number" if gaps_in_bits or 2 * spelt_out > len(self) else "text"

    @property
    def bipolar(self) -> bool:
        """Whether this is a column of bits whose low is written −1."""
        return self.kind == "bit" and self._has_minus_one

    def numbers(self) -> Array:
        """The exact numbers, with truth values as 0 and 1. Raises at the first cell that is none.

        The array is int64 if all are small and whole; float64 if each is the shortest decimal of
        its float; and otherwise holds `int` and `Fraction` objects. Do not write to it.
        """
        floats, odd, codes, texts, numbers = self._parsed
        if len(odd):
            # In `true, false, oops`, the error must name `oops` and not `true`.
            spoilt = any(
                n is None and not spelling.is_value(t) for t, n in zip(texts, numbers, strict=True)
            )
            truth = TRUTH if spoilt or self.kind == "bit" else {}
            exact = [truth.get(t.lower(), n) for t, n in zip(texts, numbers, strict=True)]
            if None in exact:
                raise self.number_error(int(odd[np.argmax(codes == exact.index(None))]))
            floats = floats.copy()
            floats[odd] = np.array([_lossless_float(number) for number in exact])[codes]
            if np.isnan(floats[odd]).any():
                objects = as_objects(np.nan_to_num(floats))
                objects[odd] = np.array(exact, object)[codes]
                return objects
        if floats.dtype == np.uint8:
            return floats.astype(np.int64)
        if floats[0].is_integer() and max(floats.max(), -floats.min()) <= WHOLE_IN_A_FLOAT:
            whole = floats.astype(np.int64)
            return whole if np.array_equal(whole, floats) else floats
        return floats

    def bits(self) -> Array:
        """Bytes of 0 (also for −1), 1 and `DONT_CARE`. Raises at the first cell that is no bit."""
        floats, odd, codes, texts, numbers = self._parsed
        low = -1 if self._has_minus_one and not (floats == 0).any() else 0
        meaning: dict[object, int] = {low: 0, 1: 1} | dict.fromkeys(spelling.DONT_CARES, DONT_CARE)
        meaning.update(TRUTH.items())
        bad = DONT_CARE + 1
        bits = (floats == 1).view(np.uint8)
        bits += ((floats != low) & (floats != 1)) * np.uint8(bad)
        keys = [t.lower() if n is None else n for t, n in zip(texts, numbers, strict=True)]
        bits[odd] = np.array([meaning.get(key, bad) for key in keys], np.uint8)[codes]
        if bits[row := int(bits.argmax())] == bad:
            if (text := self.cells.text(row)).lower() in spelling.GAPS:
                raise self.missing_error(row)
            raise self.error(row, f"{quoted(text)} is not a bit. Write {low} or 1.")
        return np.asarray(bits)

    def categories(self) -> Categories:
        """The cells as text, whatever the kind. An empty cell is the value "".

        A value keeps its spelling, so `007` and `7` differ, and so do `1.1` and `1.10`. Only marks
        that programs add are made plain: a sign, a decimal comma, and `.0` if all the numbers are
        whole. In a column of bits, `TRUE` and `true` are one value, spelt as it first appears.
        """
        if len(faults := self.rows_holding(spelling.SHEET_FAULTS)):
            raise self.missing_error(int(faults[0]))
        _, odd, codes, texts, _ = self._parsed
        if len(odd) < len(self):
            codes, texts = self.cells.distinct()
        code_of: dict[str, int] = {}
        values: list[str] = []
        merged = []
        numbers = list(map(self._number_in, texts))
        whole = all(number is None or isinstance(number, int) for number in numbers)
        for text, number in zip(texts, numbers, strict=True):
            key = value = unicodedata.normalize("NFC", from_spreadsheet(text))
            if number is not None:
                value = without_marks(text, self.decimal)
                key = value = re.sub(r"\.0*(?:[eE]\+?0+)?$", "", value) or "0" if whole else value
            if self.kind == "bit":
                key = str(TRUTH.get(value.lower(), value.lower()))
            if key not in code_of:
                code_of[key] = len(values)
                values.append(value)
            merged.append(code_of[key])
        return Categories(np.array(merged, np.intp).take(codes), tuple(values))

    def rows_holding(self, words: Container[str]) -> Array:
        """The rows whose cell is one of these lower-case words, none of which is a number."""
        _, odd, codes, texts, _ = self._parsed
        holding = np.array([text.lower() in words for text in texts], bool)
        return np.asarray(odd[holding[codes]] if holding.any() else odd[:0])

    def missing_rows(self) -> Array:
        """The rows whose cell is empty, or holds a mark for no value, such as `?` or `NaN`."""
        return self.rows_holding(spelling.GAPS if self.kind == "text" else spelling.MISSING)

    def missing_error(self, row: int) -> DataError:
        """The error for one of the `missing_rows`."""
        text = self.cells.text(row)
        causes = {
            "": "the cell is empty. Fill it in",
            spelling.MERGED: "the cell is merged with another. Unmerge it and fill it in",
            spelling.NO_SAVED_VALUE: "the cell is a formula with no saved value. Open the "
            "workbook in a spreadsheet program and save it",
        } | dict.fromkeys(spelling.SHEET_ERRORS, f"the cell holds the error {text}. Correct it")
        fault = "marks a missing value" if self.kind == "text" else "is not a number"
        cause = causes.get(text.lower(), f"{quoted(text)} {fault}. Fill it in")
        skip, fill = (option("missing", way) for way in ("skip", "fill"))
        fix = f"leave out such rows with {skip}. In training, {fill} keeps them"
        return self.error(row, f"{cause}, or {fix}.")

    def error(self, row: int, reason: str) -> DataError:
        """An error that names the file, line, row and column of a cell."""
        at = Location(self.path, int(self.lines[row]))
        number = row + 1 if self.row_numbers is None else self.row_numbers[row]
        return DataError(f"row {number}, column {quoted(self.name)}: {reason}", at, self.name)

    def error_at(self, text: str, reason: str) -> DataError:
        """The `error` for the first cell that holds this text."""
        return self.error(self.cells.texts().index(text), reason)

    def others(self, known: Container[str]) -> list[str]:
        """The distinct cells that are not `known`."""
        return [text for text in self.cells.distinct()[1] if text not in known]

    def without(self, rows: Array) -> "Column":
        """The column less these rows. The others keep their numbers in messages."""
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self)), rows)
        numbers = kept + 1 if self.row_numbers is None else self.row_numbers[kept]
        return replace(self, cells=self.cells[kept], lines=self.lines[kept], row_numbers=numbers)

    def called(self, name: str) -> "Column":
        # A column that keeps its name also keeps what has been read of it.
        return self if name == self.name else replace(self, name=name)

    @cached_property
    def _parsed(self) -> _Parsed:
        floats = self.cells.floats(self.decimal)
        odd = np.flatnonzero(floats != floats)
        codes, texts = (self.cells[odd] if len(odd) < len(self) else self.cells).distinct()
        return _Parsed(floats, odd, codes, texts, list(map(self._number_in, texts)))

    @cached_property
    def _has_minus_one(self) -> bool:
        floats = self._parsed.floats
        return -1 in self._parsed.numbers or (floats.dtype == float and bool((floats == -1).any()))

    def _number_in(self, text: str) -> Number | None:
        try:
            return number_in(text, self.decimal)
        except LimitError as error:
            placed = self.error_at(text, error.message)
            raise LimitError(placed.message, placed.location) from None

    def number_error(self, row: int) -> DataError:
        """The error for a cell that is no number."""
        text = self.cells.text(row)
        if row in self.missing_rows():
            return self.missing_error(row)
        reason = f"{quoted(text)} is not a number. Write one such as 2, -0.5 or 1/3."
        if any(number_in(text, point) is not None for point in ".,"):
            reason = (
                f"the decimal mark in {quoted(text)} is unclear, or differs from the other "
                f"numbers'. Write them all one way, or give {option('decimal', 'point')} or "
                f"{option('decimal', 'comma')}."
            )
        elif not spelling.is_value(text):
            categorical = option("categorical", self.name)
            reason += f" To train on the column as categories, give {categorical}."
        return self.error(row, reason)


def _lossless_float(number: Number | None) -> float:
    """The float whose shortest decimal is this number, or NaN."""
    if number is None or not -(10**308) < number < 10**308:
        return np.nan
    return float(number) if Fraction(repr(float(number))) == number else np.nan
