"""Loading a circuit from a file of any format, with the parts that it uses."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from perceptron_net import files, limits
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import (
    CircuitError,
    FormatError,
    Location,
    quoted,
)
from perceptron_net.formats import yaml_reader
from perceptron_net.formats.library import find_part, library_folder
from perceptron_net.formats.registry import (
    MODELS,
    READERS,
    YAML,
    module_named,
    require_library,
    suffix_of,
    unknown_suffix,
)
from perceptron_net.formats.yaml_parts import Chain
from perceptron_net.memory import collector_paused
from perceptron_net.tables.dialects import EXPORT_ADVICE
from perceptron_net.tables.dialects import SUFFIXES as TABLE_SUFFIXES

_YAML_KEY = re.compile(rb"""(^|[\r\n{]) *["']?((in|out)puts|units)["']? *:""")


def holds_a_table(path: files.PathLike) -> bool:
    """Whether this file has rows, and not a circuit."""
    if path == "-":  # It has no suffix, and is YAML or a table.
        return not _YAML_KEY.search(files.peek_standard_input()[: 1 << 20].replace(b"\0", b""))
    return suffix_of(path) in TABLE_SUFFIXES


def load_file(
    path: str, input_bits: Signals | None = None, defaults: yaml_reader.Defaults = ()
) -> Specification:
    """`input_bits` says what the inputs are if this is an ONNX model. `defaults` are for YAML."""
    with collector_paused():
        return _load_file(path, (), {}, input_bits, defaults=defaults)


def _load_file(
    path: str,
    users: tuple[str, ...],
    loaded: dict[str, Circuit],
    input_bits: Signals | None = None,
    parts: Chain = (),
    defaults: yaml_reader.Defaults = (),
) -> Specification:
    """`users` and `parts` are the files and parts that led here, and `loaded` holds those read."""
    suffix = suffix_of(path)
    if holds_a_table(path):
        from perceptron_net.formats.tabular import from_file  # Tables are slow to load.

        return from_file(path)
    if suffix in READERS:
        if not (data := files.read_bytes(path)).strip():
            raise FormatError("the file is empty.", Location(path))
        require_library(path)
        options = {"input_bits": input_bits} if suffix == ".onnx" else {}
        found = module_named(READERS[suffix]).read(data, path, **options)
        return found if isinstance(found, Specification) else Specification(found)
    if suffix in MODELS:
        from perceptron_net.formats.model_file import read_model  # It loads NumPy.

        return Specification(read_model(path).to_circuit(Path(path).stem))
    if suffix in EXPORT_ADVICE:
        raise FormatError(EXPORT_ADVICE[suffix], Location(path))
    if suffix and suffix not in YAML:
        raise unknown_suffix(path, [*YAML, *READERS, *MODELS, *sorted(TABLE_SUFFIXES)], "read")

    def resolve(name: str, at: Location, own_parts: Sequence[str], inside: Chain) -> Circuit:
        found = find_part(name, path, at, own_parts)
        chain, real = (*users, path), os.path.realpath(found)
        if real in map(os.path.realpath, chain):
            hops = " -> ".join(os.path.basename(hop) for hop in (*chain, found))
            raise CircuitError(f"part {quoted(name)} uses itself: {hops}. Remove one use.", at)
        limits.require(len(chain), limits.PART_NESTING, "parts inside one another", at)
        if real not in loaded:
            loaded[real] = _load_file(found, chain, loaded, parts=inside).circuit
        return loaded[real]

    return Specification(
        yaml_reader.read(_yaml_text(path), files.display_name(path), resolve, parts, defaults)
    )


def _yaml_text(path: str) -> str:
    # The library is ours, so its encoding is known, and the detector is slow to load.
    own = Path(path).parent == library_folder()
    return files.read_bytes(path).decode() if own else files.read_text(path)
