"""The names of the kinds of table, apart from the code for them, which is slow to load."""

PRINTED = ("text", "markdown")  # For people to read, so a bus is one number.
SIMULATORS = ("logisim", "logisim-csv", "digital")
DIALECTS = ("csv", *PRINTED, *SIMULATORS, "libsvm", "xlsx")
FORMATS = ("text", "csv", "tsv", "json", "markdown", "latex", *SIMULATORS)
"""A dialect is read, and a format is written."""

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
SUFFIXES = WORKBOOK_SUFFIXES | {
    ".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".md", ".libsvm", ".svm",
}  # fmt: skip
"""Lower-case suffixes that mark a file as a table. The reader itself goes by content."""
