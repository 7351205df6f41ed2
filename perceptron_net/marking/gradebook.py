"""The `student` and `score` of a gradebook, as a learning platform's import takes them."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

FULL_MARKS = 100

_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
_CANVAS = re.compile(r"([^_]+)_(?:(?i:late)_)?(\d{2,})_\d{4,}_.")


class Student(NamedTuple):
    """`id` is the platform's own number: Moodle's for the participant, or Canvas's for the user."""

    name: str
    id: str | None = None


def percentage(right: int, rows: int) -> float:
    """To two places, and rounded down, so that only a faultless answer has full marks."""
    return FULL_MARKS * 100 * right // rows / 100 if rows else FULL_MARKS


def students(paths: Sequence[str]) -> list[Student]:
    """Whose each file is: as a platform named it, or else the part of its path that differs."""
    files = [PurePath(os.path.abspath(path)) for path in paths]
    named = {file: _from_platform(PurePath(path)) for file, path in zip(files, paths, strict=True)}
    rest = [file for file, student in named.items() if not student]
    names = dict(zip(rest, _telling_apart(rest), strict=True))
    return [named[file] or Student(names[file]) for file in files]


def _from_platform(path: PurePath) -> Student | None:
    matches = (*map(_MOODLE.match, reversed(path.parts)), _CANVAS.match(path.name))
    return next((Student(match[1], match[2]) for match in matches if match), None)


def _telling_apart(files: Sequence[PurePath]) -> list[str]:
    """A folder each, or else the files' own names, or else what differs in their paths."""
    stems = [file.stem for file in files]
    if len(files) < 2:
        return stems
    shared = len(PurePath(os.path.commonpath([file.parent for file in files])).parts)
    below = [(*file.parent.parts[shared:], file.stem) for file in files]
    for names in ([parts[0] for parts in below], stems, [file.parent.name for file in files]):
        if len(set(names)) == len(files):
            return names
    return ["/".join(parts) for parts in below]
