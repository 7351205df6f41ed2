"""Saving a circuit in the format that a suffix names."""

import os
from functools import partial
from pathlib import Path

from perceptron_net import files
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import FormatError, Location, listed, quoted
from perceptron_net.files import PathLike
from perceptron_net.formats import yaml_writer
from perceptron_net.formats.registry import (
    HOLD_REALS,
    WRITERS,
    WRITTEN_TABLES,
    YAML,
    module_named,
    require_library,
    suffix_of,
    unknown_suffix,
)
from perceptron_net.progress import Progress

CLOCKED_SUFFIXES = (*YAML, ".aig", ".aag", ".bench", ".blif", ".v", ".sv")
"""The formats whose writers keep a circuit's state."""


def write_file(wanted: Specification, path: PathLike, progress: Progress) -> None:
    suffix = writable_suffix(path)
    if wanted.circuit.clocked and suffix not in CLOCKED_SUFFIXES:
        raise FormatError(
            f"{quoted(wanted.circuit.name)} is a clocked circuit, which cannot be saved as "
            f"{suffix}. Use one of {listed(CLOCKED_SUFFIXES, len(CLOCKED_SUFFIXES))}. `pnet table` "
            "writes its state table, and `pnet run` steps it through time.",
            Location(os.fspath(path)),
        )
    if suffix in YAML:
        files.write(path, yaml_writer.write(wanted.circuit))
    elif suffix in WRITERS:
        from perceptron_net.logic.lowering import require_bits

        if suffix not in HOLD_REALS:
            require_bits(wanted.circuit, f"a {suffix} file")
        module, _, function = WRITERS[suffix].rpartition(".")
        write = getattr(module_named(module), function)
        if suffix == ".c":
            write = partial(write, name=Path(path).stem)
        files.write(path, write(wanted if holds_dont_cares(path) else wanted.circuit))
    else:
        from perceptron_net.formats.truth_tables import table_of
        from perceptron_net.tables.writing.layout import format_for

        table = table_of(wanted, {})
        with files.writing(path) as file:
            table.write(file, format_for(path), progress=progress)


def writable_suffix(path: PathLike) -> str:
    """The suffix, or an error if `save` does not know it: worth asking before long work."""
    known = [*YAML, *WRITERS, *WRITTEN_TABLES]
    if suffix_of(path) not in known:
        raise unknown_suffix(os.fspath(path), known, "written")
    require_library(path)
    return suffix_of(path)


def holds_dont_cares(path: PathLike) -> bool:
    return suffix_of(path) in (".pla", *WRITTEN_TABLES)
