"""Loading and saving circuits by suffix, and finding the parts that a file uses."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from perceptron_net import files, limits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike, as_circuit
from perceptron_net.errors import (
    CircuitError,
    FileError,
    FormatError,
    Location,
    MissingToolError,
    OptionError,
    listed,
    option,
    quoted,
    suggestion,
)
from perceptron_net.files import PathLike
from perceptron_net.formats import yaml_reader, yaml_writer
from perceptron_net.formats.library import library_files, library_folder
from perceptron_net.formats.specification import Specification, as_specification
from perceptron_net.memory import collector_paused
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.dialects import EXPORT_ADVICE
from perceptron_net.tables.dialects import SUFFIXES as TABLE_SUFFIXES

if TYPE_CHECKING:
    from perceptron_net.tables.frames import TableLike

SpecificationLike: TypeAlias = "Circuit | Specification | TableLike"
"""A function of bits in any form: a circuit, a table, a data frame, a library name or a path."""

_YAML = (".yaml", ".yml")
# A module here is imported only when a file needs it. A reader has `read(data, path)`.
_READERS = {
    ".aig": "aiger", ".aag": "aiger", ".bench": "bench", ".blif": "blif", ".pla": "pla",
    ".th": "th", ".v": "yosys", ".sv": "yosys", ".onnx": "onnx.reader",
}  # fmt: skip
# All but ONNX hold only bits. Each function takes a circuit and returns the file's content.
_WRITERS = {
    ".aig": "aiger_writer.write", ".aag": "aiger_writer.write_ascii", ".bench": "bench.write",
    ".blif": "blif.write", ".pla": "pla.write", ".th": "th.write", ".v": "verilog.write",
    ".sv": "verilog.write", ".onnx": "onnx.writer.write",
}  # fmt: skip
_WRITTEN_TABLES = (".csv", ".tsv", ".txt", ".md", ".json", ".tex")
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
        source = _find(os.fspath(source))
    # A PLA of any width is read as cubes, unless columns are chosen from it.
    if isinstance(source, str) and not (is_table(source) or (choice and _suffix(source) == ".pla")):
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
    if not any(isinstance(one, str | os.PathLike) and _suffix(one) == ".onnx" for one in sources):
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
        return _suffix(source) in TABLE_SUFFIXES
    return not isinstance(source, Circuit | Specification)


def holds_dont_cares(path: PathLike) -> bool:
    return _suffix(path) in (".pla", *_WRITTEN_TABLES)


def library() -> dict[str, Circuit]:
    """Every library circuit, by name."""
    return {name: load(path) for name, path in library_files().items()}


def save(circuit: SpecificationLike, path: PathLike, *, progress: Progress = silent) -> None:
    """Write the circuit, whole or not at all, in the format that the suffix names.

    The suffix of a table, such as `.csv`, gives the circuit's truth table. That and a PLA keep the
    don't-cares of a `Specification`.
    """
    wanted, suffix = as_specification(circuit), writable_suffix(path)
    if suffix in _YAML:
        files.write(path, yaml_writer.write(wanted.circuit))
    elif suffix in _WRITERS:
        from perceptron_net.logic.lowering import require_bits

        if suffix != ".onnx":
            require_bits(wanted.circuit, f"a {suffix} file")
        module, _, function = _WRITERS[suffix].rpartition(".")
        write = getattr(_module(module), function)
        files.write(path, write(wanted if holds_dont_cares(path) else wanted.circuit))
    else:
        from perceptron_net.simulation.tabulation import truth_table
        from perceptron_net.tables.writing.layout import format_for

        table = truth_table(wanted)
        with files.writing(path) as file:
            table.write(file, format_for(path), progress=progress)


def writable_suffix(path: PathLike) -> str:
    """The suffix, or an error if `save` does not know it: worth asking before long work."""
    known = [*_YAML, *_WRITERS, *_WRITTEN_TABLES]
    if _suffix(path) not in known:
        raise _unknown_suffix(os.fspath(path), known, "written")
    _require_library(path)
    return _suffix(path)


def _suffix(path: PathLike) -> str:
    return Path(files.display_name(path)).suffix.lower()


def _require_library(path: PathLike) -> None:
    if _suffix(path) == ".onnx" and not find_spec("onnx"):
        raise MissingToolError(
            'ONNX files need the onnx library. Run: pip install ".[onnx]" in a clone',
            Location(os.fspath(path)),
        )


def _module(name: str) -> ModuleType:
    return import_module(f"perceptron_net.formats.{name}")


def _find(name: str) -> str:
    if name == "-" or (os.path.exists(name) and not os.path.isdir(name)):
        return name
    known = library_files()
    if name.lower() not in known:
        folder = os.path.dirname(name)
        nearby = [os.path.join(folder, p.name) for p in Path(folder).glob("*.*")]
        hint = suggestion(name, [*known, *nearby]) or " `pnet list` shows the library."
        raise FileError(f"there is no file or library circuit {quoted(name)}.{hint}")
    return str(known[name.lower()])


def _load_file(
    path: str, users: tuple[str, ...], loaded: dict[str, Circuit], input_bits: Signals | None = None
) -> Specification:
    """`users` are the files that led here, and `loaded` holds the parts read so far."""
    suffix = _suffix(path)
    if is_table(path):
        return load_specification(path)
    if suffix in _READERS:
        if not (data := files.read_bytes(path)).strip():
            raise FormatError("the file is empty.", Location(path))
        _require_library(path)
        options = {"input_bits": input_bits} if suffix == ".onnx" else {}
        return as_specification(_module(_READERS[suffix]).read(data, path, **options))
    if suffix in EXPORT_ADVICE:
        raise FormatError(EXPORT_ADVICE[suffix], Location(path))
    if suffix and suffix not in _YAML:
        raise _unknown_suffix(path, [*_YAML, *_READERS, *sorted(TABLE_SUFFIXES)], "read")

    def resolve(name: str, at: Location, own_parts: Sequence[str]) -> Circuit:
        found = _find_part(name, path, at, own_parts)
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


def _find_part(name: str, user: str, at: Location, own_parts: Sequence[str]) -> str:
    for suffix in ("", *_YAML):
        if path := files.find_named(name + suffix, user):
            return path
    known = library_files()
    if name.lower() in known:
        return str(known[name.lower()])
    if files.is_confined():
        places, nearby = "or in the library. A file that is marked must stand alone.", []
    else:
        places = "beside this file or in the library."
        nearby = [path.name for path in Path(user).parent.glob("*.y*ml")]
    raise CircuitError(
        f"there is no part {quoted(name)} under `parts:`, {places}"
        + suggestion(name, [*own_parts, *known, *nearby]),
        at,
    )


def _unknown_suffix(path: str, known: Sequence[str], verb: str) -> FormatError:
    return FormatError(
        f"the suffix does not name a circuit format that can be {verb}. "
        f"Use one of {listed(known, len(known))}.",
        Location(path),
    )
