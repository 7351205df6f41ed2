"""Writing truth tables in each of their formats, a piece at a time.

A format is a `Layout`: a heading, then the fixed text around the fields of a row. The rows of a
piece are assembled together in a byte matrix, in which zero bytes are padding to be dropped.
"""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, OptionError, listed, quoted, suggestion
from perceptron_net.files import PathLike
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.tables import escaping

if TYPE_CHECKING:
    from perceptron_net.tables.truth_table import TruthTable


@dataclass(frozen=True)
class Field:
    """A printed column: `width` bits from column `start` of the inputs and outputs together."""

    name: str
    start: int
    width: int = 1
    real: bool = False


@dataclass(frozen=True)
class Layout:
    heading: str
    fields: Sequence[Field]
    around: Sequence[str]  # Before each field, and after the last.
    ending: str = ""
    widths: Sequence[int] | None = None  # To align the fields.
    between_rows: str = ""
    spell_real: Callable[[Number], str] = format_number
    signed: bool = True  # Whether a ±1 circuit's low is written −1.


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
    suffixes = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
    return suffixes.get(Path(path).suffix.lower(), "text")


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


def port_fields(table: "TruthTable") -> list[Field]:
    """A field for each port, so that a bus is one number."""
    fields, start = [], 0
    for port in (*table.inputs, *table.outputs):
        fields.append(Field(port.name, start, port.width, port.real))
        start += port.width
    return fields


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


def _line(cells: Sequence[str], around: Sequence[str]) -> str:
    return "".join(text + cell for text, cell in zip(around, [*cells, ""], strict=True))


def _text(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, escaping.for_terminal)
    around = ["", *[" "] * (len(fields) - 1), "\n"]
    if table.inputs:
        around[len(table.inputs)] = " | "
    rule = _line(["-" * width for width in widths], around).replace(" ", "-").replace("|", "+")
    return Layout(_line(names, around) + rule, fields, around, widths=widths)


def _markdown(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, lambda name: escaping.for_markdown(name).rjust(2))
    around = ["| ", *[" | "] * (len(fields) - 1), " |\n"]
    rule = _line(["-" * (width - 1) + ":" for width in widths], around)
    return Layout(_line(names, around) + rule, fields, around, widths=widths)


def _latex(table: "TruthTable") -> Layout:
    fields, names, widths = _aligned(table, escaping.for_latex)
    around = ["", *[" & "] * (len(fields) - 1), " \\\\\n"]
    columns = "r" * len(table.inputs) + "|" + "r" * len(table.outputs)
    heading = f"\\begin{{tabular}}{{{columns}}}\n{_line(names, around)}\\hline\n"
    return Layout(heading, fields, around, "\\end{tabular}\n", widths)


def _csv(table: "TruthTable") -> Layout:
    bits = [(name, p.real) for p in (*table.inputs, *table.outputs) for name in p.bit_names]
    fields = [Field(name, start, real=real) for start, (name, real) in enumerate(bits)]
    around = ["", *[","] * (len(fields) - 1), "\n"]
    return Layout(csv_line([field.name for field in fields]), fields, around)


def csv_line(cells: Sequence[str]) -> str:
    """One line of CSV, in which no cell is a spreadsheet formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(escaping.for_spreadsheet, cells))
    return line.getvalue()[:-2] + "\n"


def _json(table: "TruthTable") -> Layout:
    # An output with an input's name is that input, and a key may appear only once.
    fields = list({field.name: field for field in port_fields(table)}.values())
    keys = [f"{to_json(field.name)}: " for field in fields]
    around = ["\n    {" + keys[0], *(", " + key for key in keys[1:]), "}"]
    inputs, outputs = (to_json([p.name for p in side]) for side in (table.inputs, table.outputs))
    heading = f'{{\n  "inputs": {inputs},\n  "outputs": {outputs},\n  "rows": ['
    return Layout(heading, fields, around, "\n  ]\n}\n", between_rows=",", spell_real=to_json)


def _logisim(table: "TruthTable") -> Layout:
    ports = _simulator_ports(table, "Logisim")
    headings = _logisim_headings(ports)
    sizes = [max(len(heading), port.width) for heading, port in zip(headings, ports, strict=True)]
    gaps = ["", *[" "] * (len(ports) - 1), "\n"]
    gaps[len(table.inputs)] = " | "
    around = []
    for gap, size, port in zip(gaps, sizes, ports, strict=False):
        around += [gap + " " * (size - port.width), *[""] * (port.width - 1)]
    heading = _line(list(map(str.rjust, headings, sizes)), gaps)
    heading += "~" * (len(heading) - 1) + "\n"
    return Layout(heading, _high_bit_first(ports), [*around, "\n"], signed=False)


def _logisim_csv(table: "TruthTable") -> Layout:
    ports = _simulator_ports(table, "Logisim")
    headings = zip(_logisim_headings(ports), ports, strict=True)
    cells = [cell for heading, port in headings for cell in (heading, *[""] * (port.width - 1))]
    return _divided_csv(table, cells, _high_bit_first(ports), "|")


def _digital(table: "TruthTable") -> Layout:
    _simulator_ports(table, "Digital")
    # Digital cuts a line at every comma, whatever the quotes.
    bits = [name for port in (*table.inputs, *table.outputs) for name in port.bit_names]
    names = _renamed(bits, r'[,"|\x00-\x1f]|^ | $')
    return _divided_csv(table, names, [Field(name, start) for start, name in enumerate(names)], "")


def _divided_csv(table: "TruthTable", names: list[str], fields: list[Field], bar: str) -> Layout:
    inputs = sum(port.width for port in table.inputs)
    around = ["", *[","] * (len(fields) - 1), "\n"]
    around[inputs] = f",{bar},"
    return Layout(csv_line([*names[:inputs], bar, *names[inputs:]]), fields, around, signed=False)


def _simulator_ports(table: "TruthTable", program: str) -> list[Field]:
    if reals := [port.name for port in table.inputs if port.real]:
        raise FormatError(
            f"{program} has no real inputs, such as {listed(reals)}. Use --format csv."
        )
    if not table.inputs:
        raise FormatError(f"{program} has no tables without inputs. Use --format csv.")
    return port_fields(table)


def _logisim_headings(ports: Sequence[Field]) -> list[str]:
    names = _renamed([port.name for port in ports], r"[^A-Za-z0-9_]", letter_first=True)
    return [
        n if p.width == 1 else f"{n}[{p.width - 1}..0]" for n, p in zip(names, ports, strict=True)
    ]


def _renamed(names: Sequence[str], forbidden: str, *, letter_first: bool = False) -> list[str]:
    """Distinct names in which nothing matches `forbidden`. A name that is fit is kept."""
    fit = [re.sub(forbidden, "_", name) for name in names]
    fit = [f"s{name}" if letter_first and not name[:1].isalpha() else name for name in fit]
    taken: set[str] = set()
    for position in sorted(range(len(fit)), key=lambda place: fit[place] != names[place]):
        fit[position] = claim_name(fit[position], taken)
    return fit


def _high_bit_first(ports: Sequence[Field]) -> list[Field]:
    return [Field(p.name, p.start + bit) for p in ports for bit in reversed(range(p.width))]


LAYOUTS: dict[str, Callable[["TruthTable"], Layout]] = {
    "text": _text,
    "csv": _csv,
    "json": _json,
    "markdown": _markdown,
    "latex": _latex,
    "logisim": _logisim,
    "logisim-csv": _logisim_csv,
    "digital": _digital,
}
