import pytest

from perceptron_net.tables.reading.reader import read_table


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads text or bytes as the file `t.csv`."""
    monkeypatch.chdir(tmp_path)

    def run(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table("t.csv", **options)

    return run
