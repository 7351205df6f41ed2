"""What a header's names say of its columns. No row has a part in this."""

import re
from collections.abc import Sequence
from itertools import takewhile

from perceptron_net.tables.column import Column

# These match a name in lower case, with a space between its words.
IDENTIFIER = re.compile(
    r"(.* )?id( no| nr| num| number)?|(row ?)?(index|idx)|row ?(no|nr|num|number)|unnamed 0"
    r"|(row|user|customer|patient|student|passenger|sample|record|item)id|identifier"
)
COUNTER = re.compile(r"#|(s |sl |sr |serial )?no|nr|row|minterm|dec|decimal")
LABEL = re.compile(r"(class|label|target|category|cluster)( id)?")
OUTPUT = re.compile(rf"[yf]|out|output|result|{LABEL.pattern}")
_NUMBERED_OUTPUT = re.compile(r"(y|out|output|target|label) ?\d+")
_ADDER_OUTPUT = re.compile(r"(sum|diff|difference|carry|borrow|(carry|borrow|c|b) ?out)( ?\d+)?")
INPUT = re.compile(r"(x|in|input) ?\d+|c ?in|bias|intercept")


def words(column: Column) -> str:
    """Such as `passenger id` for `PassengerId`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def last_targets(columns: Sequence[Column]) -> int:
    """How many of the last columns are named as the targets; 0 if the names leave it open."""
    *others, last = names = list(map(words, columns))
    for family in (_NUMBERED_OUTPUT, _ADDER_OUTPUT):
        count = len(list(takewhile(family.fullmatch, reversed(names))))
        if 1 < count < len(names) and not any(map(family.fullmatch, names[:-count])):
            return count
    series = all(map(_follows, others, others[1:])) and not _follows(others[-1], last)
    after_inputs = series or INPUT.fullmatch(others[-1])
    return int(bool(LABEL.fullmatch(last) or (OUTPUT.fullmatch(last) and after_inputs)))


def misplaced_targets(columns: Sequence[Column]) -> list[Column]:
    """The columns that are named like targets, if the last is not."""
    names = list(map(words, columns))
    outputs = (OUTPUT, _NUMBERED_OUTPUT, _ADDER_OUTPUT)
    like = [any(pattern.fullmatch(name) for pattern in outputs) for name in names]
    if like[-1]:
        return []
    plain = {"class", "label", "target", "out", "output"}
    if {"x", "z"}.isdisjoint(names):  # Else `y` is a coordinate.
        plain.add("y")
    if INPUT.fullmatch(names[-1]) or _ADDER_OUTPUT.fullmatch(names[0]):
        return [column for column, is_like in zip(columns, like, strict=True) if is_like]
    return [column for column, name in zip(columns, names, strict=True) if name in plain]


def _follows(name: str, other: str) -> bool:
    """Whether two names are neighbours in a series, such as `b` and `c`, or `x2` and `x1`."""
    return name[:-1] == other[:-1] and abs(ord(name[-1:] or " ") - ord(other[-1:] or " ")) == 1
