"""These also fail if numba changes the private hooks that `compiling` relies on."""

import importlib
import sys

import numpy as np
import pytest
from numba.core.errors import TypingError

from perceptron_net.numeric.compiling import entry_point

HEADER = "from perceptron_net.numeric.compiling import compiled, entry_point\n"


@pytest.fixture
def fresh_run(tmp_path, monkeypatch):
    """Imports a three-file program anew, and gives its result and whether it came from disk."""
    (tmp_path / "sizes.py").write_text("STEP = 1\n")
    (tmp_path / "inner.py").write_text(
        f"{HEADER}from sizes import STEP\n@compiled\ndef step(n):\n    return n + STEP\n"
    )
    (tmp_path / "outer.py").write_text(
        f"{HEADER}from inner import step\n@entry_point\ndef run(n):\n    return step(n)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))

    def fresh_run():
        run = importlib.import_module("outer").run
        result = run(10)
        for name in ("sizes", "inner", "outer"):
            del sys.modules[name]
        return result, bool(run.stats.cache_hits)

    return fresh_run


def test_editing_any_file_compiles_again(fresh_run, tmp_path):
    assert [fresh_run(), fresh_run()] == [(11, False), (11, True)]
    inner = tmp_path / "inner.py"
    inner.write_text(inner.read_text().replace("n + STEP", "n - STEP"))
    assert fresh_run() == (9, False)
    (tmp_path / "sizes.py").write_text("STEP = 3\n")
    assert [fresh_run(), fresh_run()] == [(7, False), (7, True)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_truncated_cache_is_replaced(fresh_run, tmp_path, suffix):
    fresh_run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert [fresh_run(), fresh_run()] == [(11, False), (11, True)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_cannot_be_written_is_passed_over(fresh_run, tmp_path, suffix):
    fresh_run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()  # Permissions do not bind every user.
    assert fresh_run() == (11, False)


def test_reference_counting_is_left_out():
    with pytest.raises((TypingError, RuntimeError), match="NRT"):
        entry_point(lambda: np.zeros(3))()
