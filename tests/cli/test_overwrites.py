"""No command replaces a file that it reads, however the file is reached."""

import os
from pathlib import Path

import pytest

import perceptron_net as pn

FILES = {
    "part.yaml": "inputs: [a]\noutputs: [y]\nunits: {y: {gate: not, inputs: [a]}}\n",
    "top.yaml": "inputs: [a]\noutputs: {y: p}\nunits: {p: {use: part, inputs: [a]}}\n",
    "rows.csv": "a,b,y\n0,0,0\n0,1,-\n1,1,1\n",
    "other.csv": "a,b,y\n0,0,0\n",
}


@pytest.mark.parametrize(
    "line",
    [
        "synth rows.csv -o rows.csv",
        "convert rows.csv ./rows.csv",
        "table top.yaml -o ./top.yaml",
        "convert rows.csv link.csv",
        "convert link.csv rows.csv",
        "convert rows.csv hard.csv",
        "convert top.yaml part.yaml",
        "table top.yaml -o part.yaml",
        "count top.yaml -o part.yaml",
        "check xor top.yaml -o part.yaml",
        "check xor --against rows.csv -o rows.csv",
        "equiv not top.yaml --by-position -o part.yaml",
        "render top.yaml --format svg -o part.yaml",
        "simulate top.yaml --data rows.csv -o rows.csv",
        "predict top.yaml rows.csv -o part.yaml",
        "train rows.csv --model link.csv",
        "train rows.csv --test other.csv -o other.csv",
    ],
)
def test_a_file_that_is_read_is_kept(pnet, line):
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.symlink("rows.csv", "link.csv")
    os.link("rows.csv", "hard.csv")
    result = pnet(*line.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert "will not overwrite it" in result.stderr
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_two_outputs_may_not_be_one_file(pnet):
    result = pnet("tolerance", "xor", "--plot", "both.svg", "-o", "./both.svg")
    assert (result.exit_code, os.listdir()) == (2, [])
    assert "both --plot and -o name this file" in result.stderr


@pytest.mark.parametrize(("path", "cause"), [(".", "is a folder"), ("no/t.csv", "no such folder")])
def test_a_place_that_cannot_be_written_is_refused_before_the_input_is_read(pnet, path, cause):
    assert cause in pnet("table", "missing.yaml", "-o", path).stderr


def test_python_may_save_over_what_it_loaded(pnet):
    Path("part.yaml").write_text(FILES["part.yaml"])
    pnet("table", "part.yaml")
    pn.save(pn.load("xor"), "part.yaml")
    assert pn.load("part.yaml") == pn.load("xor")
