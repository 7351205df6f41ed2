"""What the text of one cell means: a value, a don't-care, or nothing."""

from collections.abc import Iterable

from perceptron_net.numeric.spelling import TRUTH, looks_numeric

DONT_CARES = frozenset({"-", "x", "−", "–"})
NO_SAVED_VALUE, MERGED = "#formula!", "#merged!"  # What the workbook reader puts in such cells.
SHEET_ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
SHEET_FAULTS = SHEET_ERRORS | {NO_SAVED_VALUE, MERGED}
GAPS = SHEET_FAULTS | {"", "?", "na", "n/a", "nan", "null", "<na>"}
MISSING = GAPS | {"none", "inf", "-inf"}
"""A gap is a missing value in any column, and the others only among numbers. All are lower case."""


def is_value(text: str) -> bool:
    """Whether a cell looks like a number, a truth value or a don't-care."""
    return looks_numeric(text) or text.lower() in TRUTH or text.lower() in DONT_CARES


def is_dashes(text: str) -> bool:
    """Whether text is no more than a ruled line, as `---` is."""
    return not text.strip("-−–—=")


def are_truth_values(words: Iterable[str]) -> bool:
    """Whether these lower-case cells are all truth values or don't-cares.

    Single letters also name categories, so they count only as the pairs t/f and y/n.
    """
    words = set(words)
    letters = words & set("tfyn")
    if not words <= TRUTH.keys() | DONT_CARES:
        return False
    if len(letters) == 1 and words == letters | {"x"}:
        return False
    return letters <= set("tf") or letters <= set("yn")
