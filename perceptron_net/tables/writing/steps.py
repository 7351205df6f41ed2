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
    require_format,
    separated,
)
from perceptron_net.tables.writing.writers import _digits, _Field, _rows, _widest, single_bits

if TYPE_CHECKING:
    from perceptron_net.tables.step_table import StepTable

_VALUES_AT_ONCE = 1 << 22
_BYTES_IN_MEMORY = 1 << 24
_COMMA = ", "


def write_rows(table: "StepTable", stream: BinaryIO, format: str, progress: Progress) -> None:
    require_format(format, FORMATS)
    inputs, outputs = table.inputs, table.outputs
    if format in ("csv", "tsv"):
        inputs, outputs = single_bits(inputs), single_bits(outputs)
    fields = _fields((*inputs, *outputs), table.bipolar)
    # The step's number is written as a bus, whose bits follow those of the ports.
    bits = sum(field.width for field in fields)
    step = _Field(bits, max(table.rows - 1, 1).bit_length(), False, ["0", "1"])
    parts = table.parts(_VALUES_AT_ONCE)
    first = list(islice(parts, 1))

    def widest() -> list[int]:
        """A real column is measured by the first part, so that the rows can start at once."""
        widths = [_widest(step), *map(_widest, fields)]
        for values in (np.hstack(block) for _, block in first):
            for position, field in enumerate(fields, 1):
                if field.real:
                    widths[position] = max(map(len, map(format_number, values[:, field.start])))
        return widths

    names = [table.step_name, *(port.name for port in (*inputs, *outputs))]
    layout = layout_for(format, names, widest, inputs=1 + len(inputs))
    stream.write(layout.heading.encode())
    for steps, block in chain(first, parts):
        numbers = np.arange(steps.start, steps.stop, dtype="<u8").view(np.uint8).reshape(-1, 8)
        counted = np.unpackbits(numbers, axis=1, count=step.width, bitorder="little")
        if format == "csv" and not table.bipolar and not any(field.real for field in fields):
            text = _plain_csv(_digits(counted, step, format_number), np.hstack(block), fields)
        else:
            text = _rows(
                np.hstack([*block, counted]), layout, [step, *fields], format_number
            ).tobytes()
        stream.write(_in_pages(text, steps, layout.between_pages) if layout.between_pages else text)
        progress(steps.stop, table.rows)
    stream.write(layout.ending.encode())


def _fields(ports: Sequence[Port], bipolar: bool) -> list[_Field]:
    starts = accumulate((port.width for port in ports), initial=0)
    marks = ["-1" if bipolar else "0", "1"]
    return [_Field(s, port.width, port.real, marks) for s, port in zip(starts, ports, strict=False)]


def _plain_csv(digits: Array, bits: Array, fields: Sequence[_Field]) -> bytes:
    """Bits on their own are written several times faster, so the steps' digits join them after."""
    cells = _rows(bits, Layout("", separated(",", len(fields))), fields, format_number)
    commas = np.full((len(bits), 1), ord(","), np.uint8)
    return np.hstack([digits, commas, cells.reshape(len(bits), -1)]).tobytes().replace(b"\0", b"")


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
        for steps, block in table.parts(_VALUES_AT_ONCE):
            values = np.hstack(block)
            for field in fields:
                text = _rows(values, layout, [field], to_json).tobytes()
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
