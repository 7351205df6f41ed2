import os

import pytest

from perceptron_net import files
from perceptron_net.errors import FileError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["Höhe;Länge\n1,5;2", "año,niño\n", "5.1,Beë Dôdä-Beçbütî\n", "µm,°C,y\n1,2,0\n3,4,1\n5,6,1\n"],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert files.decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


@pytest.mark.parametrize("problem", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, problem):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises((KeyboardInterrupt, FileError)), files.writing(path) as file:
        file.write(b"half of the new")
        raise problem
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["result.txt"]


def test_writing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    files.write(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileError, match=r"nowhere.a\.txt: cannot be written"):
        files.write(tmp_path / "nowhere" / "a.txt", "text")
