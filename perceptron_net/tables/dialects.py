"""The registry of the kinds of table. It names their readers, which are slow to load."""

from typing import NamedTuple


class Dialect(NamedTuple):
    """A kind of table file.

    One with a syntax of its `own` has a module of its name in `reading/`. There `is_NAME(lines)`
    tells it from its first lines, and `read_NAME(text, at)` gives the `Table`. The others are grids
    of cells, which `reading/delimited.py` and `reading/workbook.py` tell apart and cut up.
    """

    suffixes: tuple[str, ...] = ()
    own: bool = False
    by_suffix: bool = False  # Whether a file with its suffix can be nothing else.


REGISTRY = {
    "csv": Dialect((".csv", ".tsv", ".tab")),
    "text": Dialect((".txt", ".dat", ".data", ".all-data", ".train", ".test")),
    "markdown": Dialect((".md", ".cmp", ".out")),  # The last two are nand2tetris's.
    "logisim": Dialect(),
    "logisim-csv": Dialect(),
    "digital": Dialect(),
    "xlsx": Dialect((".xlsx", ".xlsm", ".xls", ".ods")),
    "pla": Dialect((".pla",), own=True, by_suffix=True),
    "arff": Dialect((".arff",), own=True, by_suffix=True),
    "libsvm": Dialect((".libsvm", ".svm"), own=True),
    "fann": Dialect((".fann",), own=True),
}

DIALECTS = tuple(REGISTRY)
PRINTED = ("text", "markdown")  # For people to read, so a bus is one number.
SIMULATORS = ("logisim", "logisim-csv", "digital")
LABEL_LAST = ("libsvm", "arff")  # Data sets, which are never truth tables of several outputs.
FORMATS = ("text", "csv", "tsv", "json", "markdown", "latex", *SIMULATORS)
"""A dialect is read, and a format is written."""

WORKBOOK_SUFFIXES = REGISTRY["xlsx"].suffixes
SUFFIXES = frozenset(suffix for one in REGISTRY.values() for suffix in one.suffixes) - {".pla"}
"""Where a circuit is wanted, these mark a table. A PLA is then read as cubes, at any width."""

EXPORT_ADVICE = {
    ".circ": "is a Logisim circuit. Export its truth table: in Logisim, choose Project > Analyze "
    "Circuit, then Export Table, and give that file.",
    ".dig": "is a Digital circuit. Export its truth table: in Digital, choose Analysis > Analysis, "
    "then File > Export > CSV, and give that file.",
}
"""By suffix, what to say of a simulator's own file, which is neither a table nor a netlist."""
