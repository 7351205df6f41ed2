"""Writing truth tables in each of their formats, a piece at a time.

The rows of a piece are assembled together in a byte matrix, in which zero bytes are padding to be
dropped.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from perceptron_net.circuit.model import Port
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.tables.dialects import FORMATS, SIMULATORS
from perceptron_net.tables.writing.layout import (
    ROWS_ON_A_PAGE,
    Layout,
    layout_for,
    require_format,
    separated,
)
from perceptron_net.tables.writing.simulator_layouts import simulator_layout

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable

_DONT_CARE_MARKS = {"json": "null", "digital": "X"}


class Field(NamedTuple):
    """A printed column: `width` bits from column `start` of the inputs and outputs together."""

    start: int
    width: int
    real: bool
    marks: list[str]  # For a single bit that is low, high or a don't-care.


def write(table: "TruthTable", stream: BinaryIO, format: str, progress: Progress) -> None:
    require_format(format, FORMATS)
    layout, fields = _plan(table, format)
    spell_real = to_json if format == "json" else format_number
    stream.write(layout.heading.encode())
    done = 0
    for piece in table.pieces():
        rows, count = row_bytes(np.hstack(piece), layout, fields, spell_real), len(piece[0])
        if layout.between_pages and count:
            size, data = len(rows) // count, rows.data  # Aligned rows are all one size.
            first = -done % ROWS_ON_A_PAGE if done else ROWS_ON_A_PAGE
            cuts = [0, *range(first * size, len(rows), ROWS_ON_A_PAGE * size), len(rows)]
            stream.write(layout.between_pages.encode().join(data[a:b] for a, b in pairwise(cuts)))
        else:
            stream.write(rows[0 if done else len(layout.between_rows) :].data)
        done += count
        progress(done, table.rows)
    stream.write(layout.ending.encode())


def _plan(table: "TruthTable", format: str) -> tuple[Layout, list[Field]]:
    inputs, outputs = table.inputs, table.output_columns
    if format in ("csv", "tsv", *SIMULATORS):
        inputs, outputs = single_bits(inputs), single_bits(outputs)
    marks = ["-1" if table.bipolar and format not in SIMULATORS else "0", "1"]
    open_marks = marks + [_DONT_CARE_MARKS.get(format, "-")] * table.dont_cares
    fields, start = [], 0
    for position, port in enumerate((*inputs, *outputs)):
        fields.append(
            Field(start, port.width, port.real, marks if position < len(inputs) else open_marks)
        )
        start += port.width
    if format in SIMULATORS:
        layout, order = simulator_layout(format, table.inputs, table.outputs)
        return layout, [fields[position] for position in order]

    def widest() -> list[int]:
        widths = list(map(widest_cell, fields))
        if reals := [(position, field) for position, field in enumerate(fields) if field.real]:
            for rows, _ in table.pieces():
                for position, field in reals:
                    lengths = map(len, _spelt_reals(rows[:, field.start], format_number))
                    widths[position] = max([widths[position], *lengths])
        return widths

    names = [port.name for port in (*inputs, *outputs)]
    layout = layout_for(format, names, widest, inputs=len(inputs))
    if format == "json":  # An output with an input's name is that input, and a key appears once.
        fields = list(dict(zip(names, fields, strict=True)).values())
    return layout, fields


def single_bits(ports: Sequence[Port]) -> tuple[Port, ...]:
    """A port for each bit."""
    return tuple(
        Port(name, (signal,), port.real)
        for port in ports
        for name, signal in zip(port.bit_names, port.signals, strict=True)
    )


def row_bytes(
    values: Array, layout: Layout, fields: Sequence[Field], spell_real: Callable[[Number], str]
) -> Array:
    bare = layout.around == separated(",", values.shape[1])
    if bare and values.dtype == np.uint8 and fields[-1].marks == ["0", "1"]:
        # A digit and a comma for each bit are one 16-bit addition.
        pairs = values.astype("<u2", order="C")
        pairs += np.frombuffer(b"0," * (values.shape[1] - 1) + b"0\n", "<u2")
        return pairs.view(np.uint8).reshape(-1)
    template = bytearray(layout.between_rows.encode())
    placed = []
    for position, field in enumerate(fields):
        digits = digit_matrix(values[:, field.start : field.start + field.width], field, spell_real)
        template += layout.around[position].encode()
        if layout.widths:
            template += b" " * (layout.widths[position] - digits.shape[1])
            digits = np.maximum(digits, ord(" "))
        placed.append((len(template), digits))
        template += bytes(digits.shape[1])
    template += layout.around[-1].encode()
    matrix = np.tile(np.frombuffer(template, np.uint8), (len(values), 1))
    for start, digits in placed:
        matrix[:, start : start + digits.shape[1]] = digits
    return matrix.reshape(-1) if layout.widths else np.asarray(matrix[matrix != 0])


def digit_matrix(values: Array, field: Field, spell_real: Callable[[Number], str]) -> Array:
    """A field's characters in each row, against the right edge."""
    if field.real:
        return _byte_matrix(_spelt_reals(values[:, 0], spell_real))
    bits = values.astype(np.uint8, copy=False)
    if field.width == 1:
        plain = field.marks == ["0", "1"]
        return np.asarray(bits + ord("0") if plain else _byte_matrix(field.marks)[bits[:, 0]])
    packed = np.packbits(bits, axis=1, bitorder="little")
    if field.width > 64:
        return _byte_matrix([format_number(int.from_bytes(row, "little")) for row in packed])
    numbers = np.pad(packed, ((0, 0), (0, 8 - packed.shape[1]))).copy().view("<u8")[:, 0]
    digits = np.empty((widest_cell(field), len(numbers)), np.uint8)
    for place in range(len(digits)):
        higher = numbers // 10
        digit = (numbers - 10 * higher).astype(np.uint8) + ord("0")
        digits[-1 - place] = digit * (numbers > 0) if place else digit
        numbers = higher
    return digits.T


def _spelt_reals(values: Array, spell: Callable[[Number], str]) -> list[str]:
    if values.dtype == object:
        return list(map(spell, values))
    shortest = map(repr, (values + 0.0).tolist())  # The sum has no negative zero.
    return [spell(to_number(t)) if "e" in t else t.removesuffix(".0") for t in shortest]


def _byte_matrix(texts: Sequence[str]) -> Array:
    width = max(map(len, texts), default=0)
    joined = "".join(text.rjust(width, "\0") for text in texts).encode()
    return np.frombuffer(joined, np.uint8).reshape(len(texts), width)


def widest_cell(field: Field) -> int:
    return len(field.marks[0] if field.width == 1 else format_number((1 << field.width) - 1))
