"""The circuits that ship with the package, and finding a file or one of those by name."""

import os
from collections.abc import Sequence
from pathlib import Path

from perceptron_net import files
from perceptron_net.errors import CircuitError, FileError, Location, quoted, suggestion
from perceptron_net.formats.registry import YAML


def library_folder() -> Path:
    # A wheel carries the files beside this module; a checkout keeps them at its top level.
    here = Path(__file__).parent
    return here / "circuits" if (here / "circuits").is_dir() else here.parents[1] / "circuits"


def library_files() -> dict[str, Path]:
    """The file of each library circuit, by name, in alphabetical order."""
    return {
        path.stem: path for path in sorted(library_folder().glob("*.yaml"), key=lambda p: p.stem)
    }


def find_circuit(name: str) -> str:
    if name == "-" or (os.path.exists(name) and not os.path.isdir(name)):
        return name
    known = library_files()
    if name.lower() not in known:
        folder = os.path.dirname(name)
        nearby = [os.path.join(folder, p.name) for p in Path(folder).glob("*.*")]
        hint = suggestion(name, [*known, *nearby]) or " `pnet list` shows the library."
        raise FileError(f"there is no file or library circuit {quoted(name)}.{hint}")
    return str(known[name.lower()])


def find_part(name: str, user: str, at: Location, own_parts: Sequence[str]) -> str:
    for suffix in ("", *YAML):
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
