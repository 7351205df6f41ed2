"""The formats of circuits, by suffix."""

import os
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from perceptron_net import files
from perceptron_net.errors import (
    FormatError,
    Location,
    MissingToolError,
    listed,
)
from perceptron_net.files import PathLike

YAML = (".yaml", ".yml")
MODELS = (".json", ".model")
# A module here is imported only when a file needs it. A reader has `read(data, path)`.
READERS = {
    ".aig": "aiger", ".aag": "aiger", ".bench": "bench", ".blif": "blif", ".pla": "pla",
    ".th": "th", ".v": "yosys", ".sv": "yosys", ".onnx": "onnx.reader",
    ".kiss2": "kiss", ".kiss": "kiss",
}  # fmt: skip
# Each function takes a circuit and returns the file's content. C's also takes the file's stem.
WRITERS = {
    ".aig": "aiger_writer.write", ".aag": "aiger_writer.write_ascii", ".bench": "bench.write",
    ".blif": "blif.write", ".pla": "pla.write", ".th": "th.write", ".v": "verilog.write",
    ".sv": "verilog.write", ".onnx": "onnx.writer.write", ".c": "c.writer.write",
}  # fmt: skip
HOLD_REALS = (*YAML, ".onnx", ".c")
WRITTEN_TABLES = (".csv", ".tsv", ".txt", ".md", ".json", ".tex")


def suffix_of(path: PathLike) -> str:
    return Path(files.display_name(path)).suffix.lower()


def require_library(path: PathLike) -> None:
    if suffix_of(path) == ".onnx" and not find_spec("onnx"):
        raise MissingToolError(
            'ONNX files need the onnx library. Run: pip install ".[onnx]" in a clone',
            Location(os.fspath(path)),
        )


def module_named(name: str) -> ModuleType:
    return import_module(f"perceptron_net.formats.{name}")


def unknown_suffix(path: str, known: Sequence[str], verb: str) -> FormatError:
    return FormatError(
        f"the suffix does not name a circuit format that can be {verb}. "
        f"Use one of {listed(known, len(known))}.",
        Location(path),
    )
