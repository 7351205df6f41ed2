"""How to read a table, and which of its columns to take. Both travel from the edge as they are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

Choice = str | int | Iterable[str | int]
"""Columns by name, else by position from 1. `a,b` is two, `2-5` a range, and a bus all its bits."""


@dataclass(frozen=True)
class _Keywords:
    """Each field is a keyword of the public functions, and an option of the commands."""

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> Self:
        """From a call's keywords, of which None and () mean "not given"."""
        own = {field.name: keywords.get(field.name) for field in fields(cls)}
        return cls(
            **{k: v for k, v in own.items() if v is not None and (type(v) is not tuple or v)}
        )

    @property
    def given(self) -> list[str]:
        return [f.name for f in fields(self) if getattr(self, f.name) is not f.default]


@dataclass(frozen=True)
class Reading(_Keywords):
    """What `read_table` is told. Whatever is None is told from the content."""

    header: bool | None = None
    dialect: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    transpose: bool = False
    missing: str | None = None


@dataclass(frozen=True)
class ColumnChoice(_Keywords):
    target: Choice = ()
    inputs: Choice = ()
    ignore: Choice = ()
    categorical: Choice = ()
