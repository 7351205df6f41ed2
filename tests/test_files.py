import os

import pytest

from perceptron_net import files
from perceptron_net.errors import FileError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["Höhe;Länge\n1,5;2", "año,niño\n", "température,côté,y\n1,2,0\n"],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert files.decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("высота,ширина,класс\n", "cp1251"),
        ("높이,너비,결과\n", "euc_kr"),
        ("wysokość,długość,błąd\n", "cp1250"),
        ("a,b,y\n0,0,1\n", "utf-16-be"),
        ("# coding: cp1251\né\n", "utf-8"),
        ('<meta charset="koi8-r">µ', "utf-8"),
        ("é \x1b$B12\x1b(B ~{ab~} +AGE-\n", "utf-8"),
        ("a\\b ~\n" * 30 + "\x0c\x1a", "utf-8"),
    ],
)
def test_the_encoding_is_told_from_the_text(text, encoding):
    assert files.decode(text.encode(encoding), "file") == text


def test_text_past_the_part_that_is_examined_is_utf8_or_refused(monkeypatch):
    monkeypatch.setattr(files, "_BYTES_TO_DETECT", 100)
    text = "a,b\n" * 50 + "é,1\n"
    assert files.decode(text.encode(), "file") == text
    with pytest.raises(FileError, match=r"file:51: .*encoding"):
        files.decode(text.encode("cp1252"), "file")
    assert files.decode(text.encode("cp1252"), "file", "cp1252") == text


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
