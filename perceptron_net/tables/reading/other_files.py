"""Files that hold no rows, but whose lines could be mistaken for some."""

import re
from collections.abc import Sequence

from perceptron_net.errors import FormatError, Location
from perceptron_net.tables.dialects import EXPORT_ADVICE

_CIRCUIT = "is {}, not a table of rows. `pnet table FILE -o rows.csv` writes its truth table."
_OTHER = "is {}, which cannot be read as a table. Save the rows as CSV."
_COMMENTS = r"(?:\s|//.*|/\*[\s\S]*?\*/|\(\*[\s\S]*?\*\)|`.*)*+"

# Each pattern matches from the first line that is not blank or a `#` comment.
_SIGNS = {
    r"version https://git-lfs\S*\n": "is a Git LFS pointer. Fetch the file with `git lfs pull`.",
    r"(<\?xml.*?>)?\s*<project\b": EXPORT_ADVICE[".circ"],
    r"(<\?xml.*?>)?\s*<circuit>": EXPORT_ADVICE[".dig"],
    r"\s*<(\?xml|!doctype|html|table)\b": _OTHER.format("XML or HTML"),
    r"(%.*\n)*\\(begin|documentclass)\b": _OTHER.format("LaTeX"),
    r"(.*\n)?\s*\.(model|inputs?|names|search)\s": _CIRCUIT.format("a BLIF or .th netlist"),
    r"\s*(in|out)put\s*\([^()]+\)\s*(#.*)?\n": _CIRCUIT.format("a .bench netlist"),
    r"a[ai]g( \d+){5}": _CIRCUIT.format("an AIGER netlist"),
    _COMMENTS + r"module\s[\s\S]*?(\bendmodule|\b(in|out)put +[\w\[\\])": _CIRCUIT.format(
        "Verilog"
    ),
    _COMMENTS + r"chip \w+\s*\{": "is a nand2tetris chip. Give its .cmp or .out file.",
    r"(---.*\n)?(?=[\w-]+:\s)(.*\n)*?(units:|(in|out)puts: *[\[{\n])": _CIRCUIT.format("a circuit"),
    r'\s*(\{\s*"|\[\s*[\[{])': _OTHER.format("JSON"),
}


def refuse_other_files(lines: Sequence[str], at: Location) -> None:
    """Raise an error that says what a file is, if it starts like one of these."""
    start = "".join(f"{line}\n" for line in lines if not line.startswith("#"))
    for sign, message in _SIGNS.items():
        if re.match(sign, start, re.IGNORECASE):
            raise FormatError(message, at)
