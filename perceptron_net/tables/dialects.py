"""The kinds of table, by name and by suffix. Their readers are slow to load."""

DIALECTS = (
    "csv", "text", "markdown", "logisim", "logisim-csv", "digital", "xlsx", "pla", "arff", "libsvm",
    "fann",
)  # fmt: skip
PRINTED = ("text", "markdown")  # For people to read, so a bus is one number.
SIMULATORS = ("logisim", "logisim-csv", "digital")
LABEL_LAST = ("libsvm", "arff")  # Data sets, which are never truth tables of several outputs.
FORMATS = ("text", "csv", "tsv", "json", "markdown", "latex", *SIMULATORS)
"""A dialect is read, and a format is written."""

BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".gz", ".parquet", ".npy", ".npz")
SUFFIXES = frozenset({
    ".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".all-data", ".train", ".test", ".md", ".cmp",
    ".out", ".arff", ".libsvm", ".svm", ".fann", *BINARY_SUFFIXES,
})  # fmt: skip
"""Where a circuit is wanted, these mark a table. A PLA is then read as cubes, at any width."""

EXPORT_ADVICE = {
    ".circ": "is a Logisim circuit. Export its truth table: in Logisim, choose Project > Analyze "
    "Circuit, then Export Table, and give that file.",
    ".dig": "is a Digital circuit. Export its truth table: in Digital, choose Analysis > Analysis, "
    "then File > Export > CSV, and give that file.",
}
"""By suffix, what to say of a simulator's own file, which is neither a table nor a netlist."""
