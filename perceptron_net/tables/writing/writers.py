"""Writing truth tables in each of their formats, a piece at a time.

A format is a `Layout`. The rows of a piece are assembled together in a byte matrix, in which zero
bytes are padding to be dropped.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from perceptron_net.errors import Location, OptionError, listed, quoted, suggestion
from perceptron_net.files import PathLike
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.tables.dialects import WORKBOOK_SUFFIXES
from perceptron_net.tables.writing import escaping, simulator_layouts
from perceptron_net.tables.writing.layout import Field, Layout, csv_line, line_of, port_fields

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable

_FORMAT_OF_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".json": "json", ".md": "markdown", ".tex": "latex",
}  # fmt: skip


def write(table: "TruthTable", stream: BinaryIO, format: str, progress: Progress) -> None:
    if format not in LAYOUTS:
        raise OptionError(
            f"there is no table format {quoted(format)}.{suggestion(format, LAYOUTS)} "
            f"The formats are {listed(LAYOUTS, 12)}."
        )
    layout = LAYOUTS[format](table)
    stream.write(layout.heading.encode())
    done = 0
    for piece in table.pieces():
        rows = _rows(np.hstack(piece), layout, table.bipolar and layout.signed)
        stream.write(rows[0 if done else len(layout.between_rows) :].data)
        done += len(piece[0])
        progress(done, table.rows)
    stream.write(layout.ending.encode())


def format_for(path: PathLike) -> str:
    """The format that a file's suffix names; aligned text for any other."""
    suffix = Path(path).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        raise OptionError(
            "workbooks are read, but not written. Write a .csv file, which a spreadsheet opens.",
            Location(str(path)),
        )
    return _FORMAT_OF_SUFFIX.get(suffix, "text")


def _rows(values: Array, layout: Layout, bipolar: bool) -> Array:
    bare = layout.around == ["", *"," * (values.shape[1] - 1), "\n"]
    if bare and values.dtype == np.uint8 and not bipolar:
        # A digit and a comma for each bit are one 16-bit addition.
        pairs = values.astype("<u2", order="C")
        pairs += np.frombuffer(b"0," * (values.shape[1] - 1) + b"0\n", "<u2")
        return pairs.view(np.uint8).reshape(-1)
    template = bytearray(layout.between_rows.encode())
    placed = []
    for position, field in enumerate(layout.fields):
        digits = _digits(values[:, field.start : field.start + field.width], field, layout, bipolar)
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


def _digits(values: Array, field: Field, layout: Layout, bipolar: bool) -> Array:
    """A field's characters in each row, against the right edge."""
    if field.real:
        return _byte_matrix(_spelt_reals(values[:, 0], layout.spell_real))
    bits = values.astype(np.uint8, copy=False)
    if field.width == 1:
        return np.asarray(_byte_matrix(["-1", "1"])[bits[:, 0]] if bipolar else bits + ord("0"))
    packed = np.packbits(bits, axis=1, bitorder="little")
    if field.width > 64:
        return _byte_matrix([format_number(int.from_bytes(row, "little")) for row in packed])
    numbers = np.pad(packed, ((0, 0), (0, 8 - packed.shape[1]))).copy().view("<u8")[:, 0]
    digits = np.empty((_widest(field, bipolar), len(numbers)), np.uint8)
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


def _widest(field: Field, bipolar: bool) -> int:
    return len(format_number((1 << field.width) - 1)) + (bipolar and field.width == 1)


def _aligned(
    table: "TruthTable", escape: Callable[[str], str]
) -> tuple[list[Field], list[str], list[int]]:
    """The fields, their padded headings and their widths."""
    fields = port_fields(table)
    names = [escape(field.name) for field in fields]
    widths = [
        max(escaping.display_width(name), _widest(field, table.bipolar))
        for name, field in zip(names, fields, strict=True)
    ]
    if reals := [(position, field) for position, field in enumerate(fields) if field.real]:
        for inputs, _ in table.pieces():
            for position, field in reals:
                lengths = map(len, _spelt_reals(inputs[:, field.start], format_number))
                widths[position] = max([widths[position], *lengths])
    return fields, list(map(escaping.padded, names, widths)), widths


def _text(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, escaping.for_terminal)
    around = ["", *[" "] * (len(fields) - 1), "\n"]
    if table.inputs:
        around[len(table.inputs)] = " | "
    rule = line_of(["-" * width for width in widths], around).replace(" ", "-").replace("|", "+")
    return Layout(line_of(names, around) + rule, fields, around, widths=widths)


def _markdown(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, lambda name: escaping.for_markdown(name).rjust(2))
    around = ["| ", *[" | "] * (len(fields) - 1), " |\n"]
    rule = line_of(["-" * (width - 1) + ":" for width in widths], around)
    return Layout(line_of(names, around) + rule, fields, around, widths=widths)


def _latex(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, escaping.for_latex)
    around = ["", *[" & "] * (len(fields) - 1), " \\\\\n"]
    columns = "r" * len(table.inputs) + "|" + "r" * len(table.outputs)
    heading = f"\\begin{{tabular}}{{{columns}}}\n{line_of(names, around)}\\hline\n"
    return Layout(heading, fields, around, "\\end{tabular}\n", widths)


def _csv(table: "TruthTable", delimiter: str = ",") -> Layout:
    bits = [(name, p.real) for p in (*table.inputs, *table.outputs) for name in p.bit_names]
    fields = [Field(name, start, real=real) for start, (name, real) in enumerate(bits)]
    around = ["", *[delimiter] * (len(fields) - 1), "\n"]
    return Layout(csv_line([field.name for field in fields], delimiter), fields, around)


def _json(table: "TruthTable") -> Layout:
    # An output with an input's name is that input, and a key may appear only once.
    fields = list({field.name: field for field in port_fields(table)}.values())
    keys = [f"{to_json(field.name)}: " for field in fields]
    around = ["\n    {" + keys[0], *(", " + key for key in keys[1:]), "}"]
    inputs, outputs = (to_json([p.name for p in side]) for side in (table.inputs, table.outputs))
    heading = f'{{\n  "inputs": {inputs},\n  "outputs": {outputs},\n  "rows": ['
    return Layout(heading, fields, around, "\n  ]\n}\n", between_rows=",", spell_real=to_json)


LAYOUTS: dict[str, Callable[["TruthTable"], Layout]] = {
    "text": _text,
    "csv": _csv,
    "tsv": partial(_csv, delimiter="\t"),
    "json": _json,
    "markdown": _markdown,
    "latex": _latex,
    "logisim": simulator_layouts.logisim,
    "logisim-csv": simulator_layouts.logisim_csv,
    "digital": simulator_layouts.digital,
}
