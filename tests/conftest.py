import os
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from perceptron_net.api.tables import read_table
from perceptron_net.cli.main import main

# A run that was started in the background ignores Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files."""
    if not os.environ.get("PNET_CORPUS"):
        pytest.skip("PNET_CORPUS does not name a folder of public test files")
    return Path(os.environ["PNET_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def program():
    """Finds an outside program by any of its names, or skips the test."""

    def find(*names):
        for name in names:
            if path := shutil.which(name):
                return path
        return pytest.skip(f"{names[0]} is not installed")

    return find


@pytest.fixture
def pnet(tmp_path, monkeypatch):
    """Runs the command in an empty folder, which is also the test's working directory."""
    monkeypatch.chdir(tmp_path)

    def run(*words, input=None):
        return CliRunner().invoke(main, list(map(str, words)), input, catch_exceptions=False)

    return run


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads text or bytes as the file `t.csv`."""
    monkeypatch.chdir(tmp_path)

    def run(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table("t.csv", **options)

    return run
