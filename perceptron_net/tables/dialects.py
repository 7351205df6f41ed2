"""The names of the kinds of table, apart from the code that reads them, which is slow to load."""

DIALECTS = ("csv", "text", "markdown", "logisim", "logisim-csv", "digital", "libsvm", "xlsx")

SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".md", ".libsvm", ".svm", ".xlsx", ".xlsm",
     ".xls", ".ods"}
)  # fmt: skip
"""Lower-case suffixes that mark a file as a table. The reader itself goes by content."""
