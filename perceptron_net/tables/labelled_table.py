"""A trained circuit's rows, in the words of its data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

from perceptron_net.numeric.json_text import to_json
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.truth_table import TruthTable
from perceptron_net.tables.writing.plain import format_rows


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LabelledTable(TruthTable):
    """Its rows have categories and labels. `to_array` and the simulators' formats have the bits."""

    columns: tuple[str, ...]
    targets: tuple[str, ...]
    records: Callable[[], Iterator[dict[str, Any]]]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return islice(self.records(), self.rows)

    def write(self, stream: BinaryIO, format: str = "text", *, progress: Progress = silent) -> None:
        if format in SIMULATORS:
            super().write(stream, format, progress=progress)
        elif format == "json":
            document = {"inputs": self.columns, "outputs": self.targets, "rows": list(self)}
            stream.write(f"{to_json(document)}\n".encode())
        else:
            rows = (list(row.values()) for row in self)
            stream.write(format_rows((*self.columns, *self.targets), rows, format).encode())

    _repr_html_ = None  # type: ignore[assignment]  # A notebook shows the text.
