"""The names of the kinds of table, apart from the code for them, which is slow to load."""

PRINTED = ("text", "markdown")  # For people to read, so a bus is one number.
SIMULATORS = ("logisim", "logisim-csv", "digital")
DIALECTS = ("csv", *PRINTED, *SIMULATORS, "libsvm", "xlsx")
FORMATS = ("text", "csv", "json", "markdown", "latex", *SIMULATORS)
"""A dialect is read, and a format is written."""

SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".md", ".libsvm", ".svm", ".xlsx", ".xlsm",
     ".xls", ".ods"}
)  # fmt: skip
"""Lower-case suffixes that mark a file as a table. The reader itself goes by content."""
