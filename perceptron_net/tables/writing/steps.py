"""Writing a run: a numbered row for each step, or in JSON a list for each port."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, chain, islice
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from perceptron_net.circuit.model import Port
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.tables.dialects import FORMATS
from perceptron_net.tables.writing.layout import (
    ROWS_ON_A_PAGE,
    Layout,
    layout_for,
    line_of,
    require_format,
)
from perceptron_net.tables.writing.writers import (
    Field,
    digit_matrix,
    row_bytes,
    single_bits,
    widest_cell,
)

if TYPE_CHECKING:
    from perceptron_net.tables.step_table import StepTable

_VALUES_IN_ROWS = 1 << 18  # Their text stays in the cache.
_VALUES_IN_LISTS = 1 << 22
_BYTES_IN_MEMORY = 1 << 22
_COMMA = ", "


def write_rows(table: "StepTable", stream: BinaryIO, format: str, progress: Progress) -> None:
    require_format(format, FORMATS)
    inputs, outputs = table.inputs, table.outputs
    if format in ("csv", "tsv"):
        inputs, outputs = single_bits(inputs), single_bits(outputs)
    fields = _fields((*inputs, *outputs), table.bipolar)
    # The step's number is written as a bus, whose bits follow those of the ports.
    bits = sum(field.width for field in fields)
    step = Field(bits, max(table.rows - 1, 1).bit_length(), False, ["0", "1"])
    parts = table.parts(_VALUES_IN_ROWS)
    first = list(islice(parts, 1))

    def widest() -> list[int]:
        """A real column is measured by the first part, so that the rows can start at once."""
        widths = [widest_cell(step), *map(widest_cell, fields)]
        for values in (np.hstack(block) for _, block in first):
            for position, field in enumerate(fields, 1):
                if field.real:
                    widths[position] = max(map(len, map(format_number, values[:, field.start])))
        return widths

    names = [table.step_name, *(port.name for port in (*inputs, *outputs))]
    layout = layout_for(format, names, widest, inputs=1 + len(inputs))
    stream.write(layout.heading.encode())
    single_digits = bits == len(fields) and not (table.bipolar or any(f.real for f in fields))
    for steps, block in chain(first, parts):
        numbers = np.arange(steps.start, steps.stop, dtype="<u8").view(np.uint8).reshape(-1, 8)
        counted = np.unpackbits(numbers, axis=1, count=step.width, bitorder="little")
        if single_digits:
            text = _single_digits(
                digit_matrix(counted, step, format_number), np.hstack(block), layout
            )
        else:
            text = row_bytes(
                np.hstack([*block, counted]), layout, [step, *fields], format_number
            ).tobytes()
        stream.write(_in_pages(text, steps, layout.between_pages) if layout.between_pages else text)
        progress(steps.stop, table.rows)
    stream.write(layout.ending.encode())


def _fields(ports: Sequence[Port], bipolar: bool) -> list[Field]:
    starts = accumulate((port.width for port in ports), initial=0)
    marks = ["-1" if bipolar else "0", "1"]
    return [Field(s, port.width, port.real, marks) for s, port in zip(starts, ports, strict=False)]


def _single_digits(steps: Array, bits: Array, layout: Layout) -> bytes:
    """Rows of the steps' digits and a 0 or 1 for each bit, which can all be placed at once."""
    widths = layout.widths or [steps.shape[1], *[1] * bits.shape[1]]
    blank = line_of([" " * width for width in widths], layout.around)
    first, *ends = accumulate(len(a) + w for a, w in zip(layout.around, widths, strict=False))
    matrix = np.tile(np.frombuffer(blank.encode(), np.uint8), (len(bits), 1))
    matrix[:, first - steps.shape[1] : first] = steps
    matrix[:, np.array(ends) - 1] = bits + ord("0")
    return matrix.tobytes().replace(b"\0", b" " if layout.widths else b"")


def _in_pages(text: bytes, steps: range, between: str) -> bytes:
    lines = zip(steps, text.splitlines(keepends=True), strict=True)
    gap = between.encode()
    return b"".join(
        gap + line if step and not step % ROWS_ON_A_PAGE else line for step, line in lines
    )


def write_lists(table: "StepTable", stream: BinaryIO, progress: Progress) -> None:
    """The lists grow side by side, so they wait in a temporary file and not in memory."""
    ports = (*table.inputs, *table.outputs)
    fields, layout = _fields(ports, table.bipolar), Layout("", [_COMMA, ""])
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
        ends = array("q", [0])
        for steps, block in table.parts(_VALUES_IN_LISTS):
            values = np.hstack(block)
            for field in fields:
                text = row_bytes(values, layout, [field], to_json).tobytes()
                spool.write(text if steps.start else text[len(_COMMA) :])
                ends.append(spool.tell())
            progress(steps.stop, table.rows)

        def write_list(before: str, column: int) -> None:
            stream.write(f"{before}{to_json(ports[column].name)}: [".encode())
            for piece in range(column, len(ends) - 1, len(ports)):
                spool.seek(ends[piece])
                stream.write(spool.read(ends[piece + 1] - ends[piece]))
            stream.write(b"]")

        inner = len(table.inputs) + table.inner
        energy = len(ports) - ports[-1].real
        sides = {
            "inputs": range(len(table.inputs)),
            **({"inner": range(len(table.inputs), inner)} if table.inner else {}),
            "outputs": range(inner, energy),
        }
        stream.write(to_json({"steps": table.rows, **table.facts}).removesuffix("\n}").encode())
        for key, columns in sides.items():
            stream.write(f',\n  "{key}": {{'.encode())
            for column in columns:
                write_list("\n    " if column == columns.start else ",\n    ", column)
            stream.write(b"\n  }" if columns else b"}")
        if energy < len(ports):
            write_list(",\n  ", energy)
        stream.write(b"\n}\n")
