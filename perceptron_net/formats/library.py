"""The circuits that ship with the package."""

from pathlib import Path


def library_folder() -> Path:
    # A wheel carries the files beside this module; a checkout keeps them at its top level.
    here = Path(__file__).parent
    return here / "circuits" if (here / "circuits").is_dir() else here.parents[1] / "circuits"


def library_files() -> dict[str, Path]:
    """The file of each library circuit, by name, in alphabetical order."""
    return {
        path.stem: path for path in sorted(library_folder().glob("*.yaml"), key=lambda p: p.stem)
    }
