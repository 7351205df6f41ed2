"""These also fail if numba changes the private hooks that `compiling` relies on."""

import importlib
import sys

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile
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


def test_old_code_is_not_loaded_after_only_the_index_was_written(fresh_run, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError("File too large")

    fresh_run()
    outer = tmp_path / "outer.py"
    outer.write_text(outer.read_text().replace("step(n)", "step(n) + 100"))
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", disk_full)
        assert fresh_run() == (111, False)
    assert [fresh_run(), fresh_run()] == [(111, False), (111, True)]


def test_code_imported_before_an_upgrade_is_not_kept_as_the_new(fresh_run, tmp_path):
    importlib.import_module("outer")
    inner = tmp_path / "inner.py"
    inner.write_text(inner.read_text().replace("n + STEP", "n - STEP"))
    assert [fresh_run(), fresh_run()] == [(11, False), (9, False)]


def test_checked_and_unchecked_code_are_kept_apart(fresh_run, monkeypatch):
    from_disk = []
    for checked in (None, 1, None, 1):
        monkeypatch.setattr(numba.config, "BOUNDSCHECK", checked)
        from_disk.append(fresh_run()[1])
    assert from_disk == [False, False, True, True]


def test_reference_counting_is_left_out():
    with pytest.raises((TypingError, RuntimeError), match="NRT"):
        entry_point(lambda: np.zeros(3))()
