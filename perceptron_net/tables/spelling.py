"""What the text of one cell means: a number, a truth value, a don't-care, or nothing."""

import re
from collections.abc import Iterable

from perceptron_net.errors import DataError
from perceptron_net.numeric.exact import Number, parse_number

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
DONT_CARES = frozenset({"-", "x", "−", "–"})
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "none", "#n/a", "<na>", "inf", "-inf"})
"""All three hold lower case."""

_STARTS_AS_NUMBER = re.compile(r"[-+−–]?[.,]?\d")
_WITH_UNIT = re.compile(r"[-+−(]?[$€£¥]?\s?-?\d[\d.,\s]*[%$€£¥]?\)?")
_GROUPED = {
    point: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}'’\s]\d{{3}})+(?:[{point}]\d*)?")
    for point, mark in (".,", ",.")
}


def number_in(text: str, point: str | None) -> Number | None:
    """The number that a cell spells with this decimal mark, which is None if it is in doubt."""
    if not _STARTS_AS_NUMBER.match(text) or (point is None and "," in text):
        return None
    point = point or "."
    text = text.replace("−", "-").replace("–", "-")
    if _GROUPED[point].fullmatch(text):
        text = re.sub(rf"[^-\d{point}]", "", text)
    elif point == "," and "." in text:
        return None
    try:
        return parse_number(text.replace(point, "."))
    except DataError:
        return None


def looks_numeric(text: str) -> bool:
    """Whether a cell is meant as a number, even one that cannot be read, such as `5%`."""
    if _WITH_UNIT.fullmatch(text):
        return True
    # A huge exponent is refused later, where its row and column are known.
    return (
        number_in(re.sub(r"(?<=[eE])[-+]?\d+$", "0", text[-100:]).replace(",", "."), ".")
        is not None
    )


def are_truth_values(words: Iterable[str]) -> bool:
    """Whether these distinct lower-case cells are all truth values or don't-cares.

    Single letters also name categories, so they count only as the pairs t/f and y/n.
    """
    words = set(words)
    letters = words & set("tfyn")
    if not words <= TRUTH.keys() | DONT_CARES:
        return False
    if len(letters) == 1 and words == letters | {"x"}:
        return False
    return letters <= set("tf") or letters <= set("yn")
