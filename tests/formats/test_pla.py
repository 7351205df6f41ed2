import random
import subprocess
from itertools import product
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.errors import Location
from perceptron_net.formats import pla
from perceptron_net.tables.reading.pla import read_pla

KINDS = ["f", "fd", "fr", "fdr", "r", "dr"]


def espresso_value(kind, rows, point, output):
    """One output by the rules of espresso(5): 0, 1, `-`, or None where the file is in error."""
    matching = (v for p, v in rows if all(a in ("-", b) for a, b in zip(p, point, strict=True)))
    sets = {{"1": "f", "0": "r", "-": "d", "~": "~"}[v[output]] for v in matching} & set(kind)
    if {"f", "r"} <= sets:
        return None
    if "d" in sets:
        return "-"
    if sets:
        return "1" if "f" in sets else "0"
    return "0" if "r" not in kind else "1" if "f" not in kind else "-"


def printed(source):
    """Each input's outputs, as the CSV of its truth table has them."""
    table = pn.truth_table(source)
    count = sum(port.width for port in table.inputs)
    rows = table.format("csv").replace(",", "").split()[1:]
    return {row[:count]: row[count:] for row in rows}


@pytest.mark.parametrize("kind", KINDS)
def test_random_files_mean_what_espresso_says(kind, tmp_path):
    rng, path, read = random.Random(kind), tmp_path / "t.pla", 0
    for _ in range(25):
        rows = [
            ("".join(rng.choices("01-", k=3)), "".join(rng.choices("01-~", k=2)))
            for _ in range(rng.randint(0, 5))
        ]
        text = "\n".join([".i 3", ".o 2", f".type {kind}", *map(" ".join, rows), ".e"])
        path.write_text(text)
        points = map("".join, product("01", repeat=3))
        right = {p: [espresso_value(kind, rows, p, n) for n in (0, 1)] for p in points}
        if any(None in values for values in right.values()):
            with pytest.raises(pn.PerceptronNetError, match="conflicts with"):
                pn.load(path)
            continue
        read += 1
        right = {point: "".join(values) for point, values in right.items()}
        found = pn.load_specification(path)
        assert printed(found) == right, text
        assert found.rows == sum(values != "--" for values in right.values())

        columns = [column.cells.texts() for column in read_pla(text, Location("t.pla")).columns]
        listed = {
            "".join(row[:3]): "".join(row[3:]).replace("x", "-")
            for row in zip(*columns, strict=True)
        }
        assert dict.fromkeys(right, "--") | listed == right, text

        for written in (found, type(found)(found.circuit, found.care)):
            path.write_text(pla.write(written))
            assert printed(path) == right, text
    assert read >= 10


def test_espressos_own_result_is_equal_where_a_row_is_on_and_open(pnet):
    Path("a.pla").write_text(".i 2\n.o 1\n11 1\n1- -\n00 1\n.e\n")
    Path("b.pla").write_text(".i 2\n.o 1\n.p 1\n-0 1\n.e\n")
    assert pnet("equiv", "a.pla", "b.pla").exit_code == 0


@pytest.mark.parametrize("count", [1, 3])
def test_a_stale_count_is_a_note(pnet, count):
    Path("t.pla").write_text(f".i 2\n.o 1\n.p {count}\n11 1\n01 1\n.e\n")
    assert f"t.pla:3: `.p` says {count}" in pnet("table", "t.pla").stderr
    assert "".join(printed("t.pla").values()) == "0101"


def test_a_wide_pla_is_a_circuit_but_too_long_a_table():
    text = ".i 60\n.o 1\n" + "1" * 60 + " 1\n"
    assert len(pla.read(text.encode(), "t.pla").circuit.units) == 1
    with pytest.raises(pn.PerceptronNetError, match=r"add `\.type fr`"):
        read_pla(text, Location("t.pla"))
    assert len(read_pla(".type fr\n" + text, Location("t.pla"))) == 1


OPEN = {
    "t.csv": "a,b,y\n0,0,1\n0,1,-\n1,1,0\n",
    "digital.csv": "a,b,,y\n0,0,,1\n0,x,,x\n1,0,,x\n",
    "t.pla": ".i 2\n.o 1\n0- 1\n01 -\n10 -\n",
    "t.blif": ".model t\n.inputs a b\n.outputs y\n.names a y\n0 1\n"
    ".exdc\n.names a b y\n01 1\n10 1\n.end\n",
}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "md", "pla"])
@pytest.mark.parametrize("name", OPEN)
def test_convert_keeps_dont_cares_wherever_they_fit(pnet, name, suffix):
    Path(name).write_text(OPEN[name])
    result = pnet("convert", name, f"out.{suffix}", "--flatten")
    assert result.exit_code == 0 and "don't-cares" not in result.stderr
    assert "".join(printed(f"out.{suffix}").values()) == "1--0"


def test_a_wide_partial_table_becomes_a_pla_of_its_own_rows(pnet):
    rows = ["01" * 20 + "1", "10" * 20 + "0"]
    Path("t.csv").write_text("\n".join(map(",".join, rows)))
    assert pnet("convert", "t.csv", "t.pla", "--target", "41").exit_code == 0
    lines = Path("t.pla").read_text().splitlines()
    assert lines[4:] == [".type fr", ".p 2", *(f"{row[:40]} {row[40]}" for row in rows), ".e"]


def test_a_pla_is_a_table_for_every_command(pnet):
    Path("or.pla").write_text(".i 2\n.o 1\n1- 1\n-1 1\n.e\n")
    assert pnet("train", "or.pla", "-o", "gate.yaml", "--model", "m.json").exit_code == 0
    assert pnet("equiv", "gate.yaml", "or.pla").exit_code == 0
    assert "100% of 4 rows" in pnet("predict", "m.json", "or.pla").stderr
    rows = pnet("simulate", "xor", "--data", "or.pla", "--format", "csv").stdout.split()[1:]
    assert rows == ["1,0,1", "1,1,0", "0,1,1", "0,0,0"]


def test_abc_reads_the_ones_of_a_table_with_dont_cares(program, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,|,y,z\n0,0,|,1,-\n0,1,|,-,1\n1,1,|,0,1\n")
    (tmp_path / "t.pla").write_text(pla.write(pn.load_specification(tmp_path / "t.csv")))
    script = "read t.pla; write_blif t.blif"
    subprocess.run([program("berkeley-abc", "abc"), "-c", script], cwd=tmp_path, check=True)
    assert list(printed(tmp_path / "t.blif").values()) == ["10", "01", "00", "01"]
