"""The names of the kinds of table, apart from the code for them, which is slow to load."""

PRINTED = ("text", "markdown")  # For people to read, so a bus is one number.
SIMULATORS = ("logisim", "logisim-csv", "digital")
LABEL_LAST = ("libsvm", "arff")  # Data sets, which are never truth tables of several outputs.
DIALECTS = ("csv", *PRINTED, *SIMULATORS, "libsvm", "xlsx")
FORMATS = ("text", "csv", "tsv", "json", "markdown", "latex", *SIMULATORS)
"""A dialect is read, and a format is written."""

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
SUFFIXES = WORKBOOK_SUFFIXES | {
    ".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".md", ".libsvm", ".svm",
}  # fmt: skip
"""Lower-case suffixes that mark a file as a table. The reader itself goes by content."""

EXPORT_ADVICE = {
    ".circ": "is a Logisim circuit. Export its truth table: in Logisim, choose Project > Analyze "
    "Circuit, then Export Table, and give that file.",
    ".dig": "is a Digital circuit. Export its truth table: in Digital, choose Analysis > Analysis, "
    "then File > Export > CSV, and give that file.",
}
"""By suffix, what to say of a simulator's own file, which is neither a table nor a netlist."""
