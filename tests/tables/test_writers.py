import csv
import json
from itertools import product

import numpy as np
import pytest

from perceptron_net import load, truth_table
from perceptron_net.circuit.model import Port
from perceptron_net.errors import FormatError
from perceptron_net.tables.cubes import to_cubes
from perceptron_net.tables.dialects import FORMATS, SIMULATORS
from perceptron_net.tables.truth_table import TruthTable
from perceptron_net.tables.writing.escaping import for_spreadsheet, from_spreadsheet
from perceptron_net.tables.writing.writers import LAYOUTS

READABLE = ("text", "csv", "markdown", *SIMULATORS)


def parity(*names, bipolar=False):
    """A table whose last name is the parity of the others."""
    rows = np.array(list(product((0, 1), repeat=len(names) - 1)), np.uint8)
    piece = rows, rows.sum(axis=1, keepdims=True, dtype=np.uint8) % 2
    *inputs, output = (Port(name, (0,)) for name in names)
    return TruthTable(tuple(inputs), (output,), len(rows), lambda: iter([piece]), bipolar)


def test_every_format_is_offered():
    assert tuple(LAYOUTS) == FORMATS


@pytest.mark.parametrize("format", READABLE)
@pytest.mark.parametrize("name", ["not", "half_adder", "adder4", "alu"])
def test_our_own_output_reads_back(read, name, format):
    circuit = load(name)
    table = read(truth_table(circuit).format(format))
    cubes = to_cubes(table)
    assert (table.dialect, table.notes) == (format, ())
    assert (cubes.inputs, cubes.outputs) == (circuit.input_names, circuit.output_names)
    assert np.array_equal(
        np.hstack([cubes.patterns, cubes.values]), truth_table(circuit).to_array()
    )


@pytest.mark.parametrize("format", READABLE)
def test_bipolar_tables_read_back(read, format):
    cubes = to_cubes(read(parity("a", "b", "y", bipolar=True).format(format)))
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
    for text in ("=1+1", "'", "'a", "''=x", "+", "-1", "a"):
        assert from_spreadsheet(for_spreadsheet(text)) == text
    assert for_spreadsheet("-1.5") == "-1.5"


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
