import csv
import json
import re
import subprocess
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from perceptron_net import load, load_specification, truth_table
from perceptron_net.circuit.model import Port
from perceptron_net.columns.functions import to_cubes
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import FormatError
from perceptron_net.tables.dialects import FORMATS, SIMULATORS
from perceptron_net.tables.truth_table import TruthTable
from perceptron_net.tables.writing import latex
from perceptron_net.tables.writing.escaping import for_spreadsheet, from_spreadsheet
from perceptron_net.tables.writing.plain import format_rows

READABLE = ("text", "csv", "markdown", *SIMULATORS)


def parity(*names, bipolar=False):
    """A table whose last name is the parity of the others."""
    rows = np.array(list(product((0, 1), repeat=len(names) - 1)), np.uint8)
    piece = rows, rows.sum(axis=1, keepdims=True, dtype=np.uint8) % 2
    *inputs, output = (Port(name, (0,)) for name in names)
    return TruthTable(tuple(inputs), (output,), len(rows), lambda: iter([piece]), bipolar)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_that_is_offered_is_written(format):
    assert "carry" in truth_table("half_adder").format(format)


@pytest.mark.parametrize("format", READABLE)
@pytest.mark.parametrize("name", ["not", "half_adder", "adder4", "alu"])
def test_our_own_output_reads_back(read, name, format):
    circuit = load(name)
    table = read(truth_table(circuit).format(format))
    cubes = to_cubes(select_columns(table))
    assert (table.dialect, table.notes) == (format, ())
    assert (cubes.inputs, cubes.outputs) == (circuit.input_names, circuit.output_names)
    assert np.array_equal(
        np.hstack([cubes.patterns, cubes.values]), truth_table(circuit).to_array()
    )


@pytest.mark.parametrize("format", READABLE)
def test_bipolar_tables_read_back(read, format):
    cubes = to_cubes(select_columns(read(parity("a", "b", "y", bipolar=True).format(format))))
    assert (cubes.values[:, 0].tolist(), cubes.bipolar) == ([0, 1, 1, 0], format not in SIMULATORS)


@pytest.mark.parametrize("format", ["text", "csv", "markdown"])
@pytest.mark.parametrize(
    "names",
    [("=1+1", "'=2", "@y"), ("carry in", "进位", "a,b"), ("1", "2", "3"), ("x", "-", "f"),
     ("_a_", "*b*", "c|d"), ("a", "b", "a")],
)  # fmt: skip
def test_awkward_names_read_back(read, names, format):
    table = read(parity(*names).format(format))
    assert (table.names, len(table)) == (names, 4)


def test_no_name_is_a_formula():
    for format in ("csv", "logisim-csv", "digital"):
        header = next(csv.reader(parity("=1+1", "@a", "-b").format(format).splitlines()))
        assert not any(cell.startswith(("=", "@", "-")) for cell in header)
    for text in ("=1+1", "'", "'a", "''=x", "+", "-1", "a", "a,'=b", "a;=b"):
        assert from_spreadsheet(for_spreadsheet(text)) == text
    for harmless in ("-1.5", "no 'a', 'b'"):
        assert for_spreadsheet(harmless) == harmless


def test_the_simulators_forms():
    table = truth_table(load("adder4"), fixed={"a": 1, "b": 12, "cin": 0})
    assert table.format("logisim").splitlines() == [
        "a[3..0] b[3..0] cin | sum[3..0] cout",
        "~" * 36,
        "   0001    1100   0 |      1101    0",
    ]
    assert table.format("logisim-csv").splitlines() == [
        "a[3..0],,,,b[3..0],,,,cin,|,sum[3..0],,,,cout",
        "0,0,0,1,1,1,0,0,0,|,1,1,0,1,0",
    ]
    assert parity("a", "y").format("digital") == "a,,y\n0,,0\n1,,1\n"


def test_names_that_logisim_cannot_hold_are_changed_without_collisions():
    header = parity("h.s", "h_s", "7", "A", "a").format("logisim").splitlines()[0]
    assert header == "h_s_2 h_s s7 A | a_2"


def test_real_inputs():
    piece = np.array([[-0.0], [1e-7], [2.5], [1e22]]), np.zeros((4, 1), np.uint8)
    table = TruthTable((Port("x", (2,), True),), (Port("y", (3,)),), 4, lambda: iter([piece]))
    assert table.format("csv").split() == ["x,y", "0,0", "0.0000001,0", "2.5,0", f"{10**22},0"]
    assert [row["x"] for row in json.loads(table.format("json"))["rows"]] == [0, 1e-7, 2.5, 10**22]
    with pytest.raises(FormatError, match="no real inputs"):
        table.format("logisim")


def test_a_file_is_what_its_suffix_says(pnet, tmp_path):
    pnet("table", "not", "-o", "t.TSV")
    with open("t.TSV", newline="") as file:
        assert list(csv.reader(file, "excel-tab"))[1:] == [["0", "1"], ["1", "0"]]
    result = pnet("table", "not", "-o", "t.xlsx")
    assert result.exit_code == 2 and not (tmp_path / "t.xlsx").exists()


def test_logisim_gets_no_keyword_and_no_stray_underscore():
    names = ("Select", "wire", "a__b", "_c_", "select_1", "进", "OUT")
    header = parity(*names).format("logisim").splitlines()[0]
    assert header == "Select_1_2 wire_1 a_b c select_1 s | OUT_1"


@pytest.mark.parametrize("format", [*READABLE, "tsv"])
@pytest.mark.parametrize("low", ["0", "-1"])
def test_dont_cares_read_back(read, tmp_path, format, low):
    text = "a,b,q[0],q[1]\nL,L,1,-\nL,1,L,1\n1,1,-,L\n".replace("L", low)
    (tmp_path / "open.csv").write_text(text)
    wanted = load_specification(tmp_path / "open.csv", choice={"target": "q"})
    cubes = to_cubes(select_columns(read(truth_table(wanted).format(format))))
    assert cubes.inputs + cubes.outputs == ("a", "b", "q[0]", "q[1]")
    assert cubes.values.tolist() == [[1, 2], [0, 1], [2, 2], [2, 0]]


def test_dont_cares_in_python_and_beside_inner_units(tmp_path):
    (tmp_path / "t.pla").write_text(".i 2\n.o 1\n01 1\n10 1\n11 -\n")
    table = truth_table(tmp_path / "t.pla", all_units=True)
    assert [row["z0"] for row in table] == [0, 1, 1, None]
    assert json.loads(table.format("json"))["rows"] == list(table)
    assert np.argwhere(np.isnan(table.to_array())).tolist() == [[3, len(table.outputs) + 1]]
    assert repr(table).endswith(" -")


def test_table_takes_the_options_for_tables(pnet, tmp_path):
    (tmp_path / "t.csv").write_text("title\ny;a\n1;0\n")
    result = pnet("table", "t.csv", "--skip", "1", "--target", "y", "--format", "csv")
    assert result.stdout == "a,y\n0,1\n1,-\n"


def test_pdflatex_compiles_any_names_and_breaks_pages(program, tmp_path):
    names = [
        "αβ_1",
        "Ωά",
        "Größe ñ Č ą",
        "进位",
        "да",
        "x₁²¬∧",
        "x̄",
        "#$%&{}~^\\",
        "[*]",
        "a\n\u0301",
    ]
    small = parity(*names[:3]).format("latex") + "\n"
    signs = format_rows(["name"], [[name] for name in (*names, *latex._SIGNS)], "latex") + "\n"
    body = small + signs + truth_table("adder4", fixed={"cin": 0}).format("latex")
    document = f"\\documentclass[12pt]{{article}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and int(re.search(r"(\d+) pages", done.stdout)[1]) >= 8
    assert r"$\alpha$$\beta$\_1" in small


def test_pages_do_not_depend_on_the_pieces():
    table = parity(*"abcdefgy")
    ((inputs, outputs),) = table.pieces()
    cuts = [5, 32, 32, 100]
    pieces = list(zip(np.split(inputs, cuts), np.split(outputs, cuts), strict=True))
    text = replace(table, pieces=lambda: iter(pieces)).format("latex")
    assert text == table.format("latex")
    assert [page.count("\\\\") for page in text.split("\n\n")] == [33] * 4


def test_a_plain_table():
    header, rows = ["file", "mark"], [["=a,|b", Fraction(1, 4)], ["进", None], ["c\x1b", -2.5]]
    assert format_rows(header, rows).splitlines() == [
        "file   mark", "-----------", "=a,|b  0.25", "进         ", "c\\x1b  -2.5",
    ]  # fmt: skip
    assert format_rows(header, rows[:1], "markdown").splitlines() == [
        "| file   | mark |", "| ------ | ---: |", "| =a,\\|b | 0.25 |",
    ]  # fmt: skip
    for format, dialect in (("csv", "excel"), ("tsv", "excel-tab")):
        back = list(csv.reader(format_rows(header, rows, format).splitlines(), dialect))
        assert back == [header, ["'=a,|b", "0.25"], ["进", ""], ["c\x1b", "-2.5"]]
    back = json.loads(format_rows(header, rows, "json"))
    assert back == {"columns": header, "rows": [dict(zip(header, r, strict=True)) for r in rows]}
    assert json.loads(format_rows(header, [], "json"))["rows"] == []


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.csv.gz"])
def test_no_text_is_written_under_a_binary_suffix(pnet, tmp_path, name):
    result = pnet("table", "xor", "-o", name)
    assert result.exit_code == 2 and "not written" in result.stderr
    assert not any(tmp_path.iterdir())
