"""Loading a circuit or a table from a file of any format, with the parts that it uses."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from perceptron_net import files, limits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike, as_circuit
from perceptron_net.errors import (
    CircuitError,
    FormatError,
    Location,
    OptionError,
    option,
    quoted,
)
from perceptron_net.formats import yaml_reader
from perceptron_net.formats.library import find_circuit, find_part, library_files, library_folder
from perceptron_net.formats.registry import (
    READERS,
    YAML,
    module_named,
    require_library,
    suffix_of,
    unknown_suffix,
)
from perceptron_net.formats.specification import Specification, as_specification
from perceptron_net.memory import collector_paused
from perceptron_net.tables.dialects import EXPORT_ADVICE
from perceptron_net.tables.dialects import SUFFIXES as TABLE_SUFFIXES

if TYPE_CHECKING:
    from perceptron_net.tables.frames import TableLike

SpecificationLike: TypeAlias = "Circuit | Specification | TableLike"
"""A function of bits in any form: a circuit, a table, a data frame, a library name or a path."""

_YAML_KEY = re.compile(rb"""(^|[\r\n{]) *["']?((in|out)puts|units)["']? *:""")
_ONNX_INPUTS: ContextVar[Signals | None] = ContextVar("ONNX inputs", default=None)


def load(
    source: SpecificationLike,
    *,
    input_bits: Signals | None = None,
    note: Callable[[str], None] | None = None,
) -> Circuit:
    """The circuit in a file of any readable format, or in the library under that name.

    A truth table becomes a circuit that gives 0 for its don't-cares. `note` hears of lines
    that were left out, and of values that were assumed. The inputs of an ONNX model are real,
    unless `input_bits` says that they are "binary" or "bipolar".

    >>> load("half_adder")
    <Circuit half_adder: (x1, x2) -> (sum, carry), 5 units>
    """
    specification = load_specification(source, input_bits=input_bits, note=note)
    if note and specification.care:
        note("The don't-cares are taken as 0, unless the file's own logic gives 1 there.")
    return specification.circuit


def load_specification(
    source: SpecificationLike,
    *,
    reading: Mapping[str, Any] | None = None,
    choice: Mapping[str, Any] | None = None,
    beside: CircuitLike | None = None,
    input_bits: Signals | None = None,
    note: Callable[[str], None] | None = None,
) -> Specification:
    """What `load` gives, together with the rows that matter in a truth table or a PLA.

    Three options are for tables: `reading` has keywords for `read_table`, `choice` has `target`,
    `inputs` and `ignore`, and the ports of the circuit `beside` say which columns are outputs and
    buses.
    """
    if input_bits not in (None, "binary", "bipolar"):
        raise OptionError(f"{option('input_bits')} is binary or bipolar, not {quoted(input_bits)}.")
    if input_bits:
        require_onnx([source])
    if isinstance(source, Circuit | Specification):
        return as_specification(source)
    if isinstance(source, str | os.PathLike):
        source = find_circuit(os.fspath(source))
    # A PLA of any width is read as cubes, unless columns are chosen from it.
    if isinstance(source, str) and not (
        is_table(source) or (choice and suffix_of(source) == ".pla")
    ):
        with collector_paused():
            specification = _load_file(source, (), {}, input_bits or _ONNX_INPUTS.get())
        notes = specification.notes
        for name in (*(reading or ()), *(choice or ())):
            notes += (f"{option(name)} is for tables, so it has no effect on this circuit.",)
    else:
        from perceptron_net.formats.tabular import from_table
        from perceptron_net.tables import frames

        if not frames.is_table(source):
            return Specification(as_circuit(cast(Any, source)))  # It says what is needed.
        table = frames.as_table(source, **reading or {})
        specification = from_table(
            table, choice or {}, None if beside is None else as_circuit(beside)
        )
        notes = (*table.notes, *specification.notes)
    if note:
        for text in notes:
            note(text)
    return specification


def require_onnx(sources: Iterable[object]) -> None:
    """Refuse `input_bits` where it would do nothing."""
    if not any(isinstance(one, str | os.PathLike) and suffix_of(one) == ".onnx" for one in sources):
        raise OptionError(
            f"{option('input_bits')} is for ONNX models. Any other circuit says itself what its "
            "inputs are."
        )


@contextmanager
def onnx_inputs(bits: Signals) -> Iterator[None]:
    """Within this, `input_bits` has this default, wherever a path is taken for a circuit."""
    token = _ONNX_INPUTS.set(bits)
    try:
        yield
    finally:
        _ONNX_INPUTS.reset(token)


def is_table(source: SpecificationLike) -> bool:
    """Whether this stands for rows, and not for a circuit."""
    if isinstance(source, str) and source == "-":  # It has no suffix, and is YAML or a table.
        return not _YAML_KEY.search(files.peek_standard_input()[: 1 << 20].replace(b"\0", b""))
    if isinstance(source, str | os.PathLike):
        return suffix_of(source) in TABLE_SUFFIXES
    return not isinstance(source, Circuit | Specification)


def library() -> dict[str, Circuit]:
    """Every library circuit, by name."""
    return {name: load(path) for name, path in library_files().items()}


def _load_file(
    path: str, users: tuple[str, ...], loaded: dict[str, Circuit], input_bits: Signals | None = None
) -> Specification:
    """`users` are the files that led here, and `loaded` holds the parts read so far."""
    suffix = suffix_of(path)
    if is_table(path):
        return load_specification(path)
    if suffix in READERS:
        if not (data := files.read_bytes(path)).strip():
            raise FormatError("the file is empty.", Location(path))
        require_library(path)
        options = {"input_bits": input_bits} if suffix == ".onnx" else {}
        return as_specification(module_named(READERS[suffix]).read(data, path, **options))
    if suffix in EXPORT_ADVICE:
        raise FormatError(EXPORT_ADVICE[suffix], Location(path))
    if suffix and suffix not in YAML:
        raise unknown_suffix(path, [*YAML, *READERS, *sorted(TABLE_SUFFIXES)], "read")

    def resolve(name: str, at: Location, own_parts: Sequence[str]) -> Circuit:
        found = find_part(name, path, at, own_parts)
        chain, real = (*users, path), os.path.realpath(found)
        if real in map(os.path.realpath, chain):
            hops = " -> ".join(os.path.basename(hop) for hop in (*chain, found))
            raise CircuitError(f"part {quoted(name)} uses itself: {hops}. Remove one use.", at)
        limits.require(len(chain), limits.PART_NESTING, "parts inside one another", at)
        if real not in loaded:
            loaded[real] = _load_file(found, chain, loaded).circuit
        return loaded[real]

    return Specification(yaml_reader.read(_yaml_text(path), files.display_name(path), resolve))


def _yaml_text(path: str) -> str:
    # The library is ours, so its encoding is known, and the detector is slow to load.
    own = Path(path).parent == library_folder()
    return files.read_bytes(path).decode() if own else files.read_text(path)
