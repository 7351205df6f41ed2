"""Loading and saving circuits by suffix, and finding the parts that a file uses."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from perceptron_net import files, limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import (
    CircuitError,
    FileError,
    FormatError,
    Location,
    listed,
    quoted,
    suggestion,
)
from perceptron_net.files import PathLike
from perceptron_net.formats import yaml_reader, yaml_writer
from perceptron_net.formats.library import library_files

_YAML = (".yaml", ".yml")
# Each module has `read(data, path)`, and is imported only when a file needs it.
_NETLISTS = {".aig": "aiger", ".aag": "aiger", ".bench": "bench"}


def load(source: PathLike) -> Circuit:
    """The circuit in a file of any readable format, or in the library under that name.

    >>> load("half_adder")
    <Circuit half_adder: (x1, x2) -> (sum, carry), 5 units>
    """
    name = os.fspath(source)
    if name != "-" and (not os.path.exists(name) or os.path.isdir(name)):
        known = library_files()
        if (path := known.get(name.lower())) is None:
            folder = os.path.dirname(name)
            nearby = [os.path.join(folder, p.name) for p in Path(folder).glob("*.*")]
            hint = suggestion(name, [*known, *nearby]) or " `pnet list` shows the library."
            raise FileError(f"there is no file or library circuit {quoted(name)}.{hint}")
        name = str(path)
    return _load_file(name, (), {})


def library() -> dict[str, Circuit]:
    """Every library circuit, by name."""
    return {name: load(path) for name, path in library_files().items()}


def save(circuit: Circuit, path: PathLike) -> None:
    """Write the circuit, whole or not at all, in the format that the suffix names."""
    if Path(path).suffix.lower() not in _YAML:
        raise _unknown_suffix(os.fspath(path), _YAML)
    files.write(path, yaml_writer.write(circuit))


def _load_file(path: str, users: tuple[str, ...], loaded: dict[str, Circuit]) -> Circuit:
    """`users` are the files that led here, and `loaded` holds the parts read so far."""
    suffix = Path(path).suffix.lower()
    if suffix in _NETLISTS:
        module = import_module(f"perceptron_net.formats.{_NETLISTS[suffix]}")
        circuit: Circuit = module.read(files.read_bytes(path), path)
        return circuit
    if suffix and suffix not in _YAML:
        raise _unknown_suffix(path, [*_YAML, *_NETLISTS])

    def resolve(name: str, at: Location, own_parts: Sequence[str]) -> Circuit:
        found = _find_part(name, os.path.dirname(path), at, own_parts)
        chain, real = (*users, path), os.path.realpath(found)
        if real in map(os.path.realpath, chain):
            hops = " -> ".join(os.path.basename(hop) for hop in (*chain, found))
            raise CircuitError(f"part {quoted(name)} uses itself: {hops}. Remove one use.", at)
        limits.require(len(chain), limits.PART_NESTING, "parts inside one another", at)
        if real not in loaded:
            loaded[real] = _load_file(found, chain, loaded)
        return loaded[real]

    return yaml_reader.read(files.read_text(path), files.display_name(path), resolve)


def _find_part(name: str, folder: str, at: Location, own_parts: Sequence[str]) -> str:
    for suffix in ("", *_YAML):
        if os.path.isfile(path := os.path.join(folder, name + suffix)):
            return path
    known = library_files()
    if name.lower() in known:
        return str(known[name.lower()])
    nearby = [path.name for path in Path(folder).glob("*.y*ml")]
    raise CircuitError(
        f"there is no part {quoted(name)} under `parts:`, beside this file or in the library."
        + suggestion(name, [*own_parts, *known, *nearby]),
        at,
    )


def _unknown_suffix(path: str, known: Sequence[str]) -> FormatError:
    return FormatError(
        f"the suffix does not name a circuit format. Use one of {listed(known, 20)}.",
        Location(path),
    )
