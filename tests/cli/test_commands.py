import json
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.cli.main import main


def test_table_as_text(pnet):
    assert pnet("table", "adder4", "--set", "a=9", "cin=1", "--set", "b[3]=1").stdout.split("\n")[
        :4
    ] == [
        " a  b cin | sum cout",
        "----------+---------",
        " 9  8   1 |   2    1",
        " 9  9   1 |   3    1",
    ]


def test_table_as_csv_has_a_column_for_each_bit(pnet):
    lines = pnet("table", "adder4", "--format", "csv").stdout.splitlines()
    assert lines[0].startswith("a[0],a[1],a[2],a[3],b[0],")
    assert (len(lines), lines[1 + 0b0001_0010_0]) == (513, "1,0,0,0,0,1,0,0,0,1,1,0,0,0")


def test_table_as_json_with_inner_units(pnet):
    rows = json.loads(pnet("table", "xor", "--all", "--json").stdout)["rows"]
    assert rows[3] == {"x1": 1, "x2": 1, "h1": 0, "h2": 1, "y": 0}


def test_a_table_of_many_pieces_counts_upward(pnet):
    pn.save(pn.make("adder", 8), "adder.yaml")
    pnet("table", "adder.yaml", "-o", "table.json")
    rows = json.loads(Path("table.json").read_text())["rows"]
    assert [r["a"] << 9 | r["b"] << 1 | r["cin"] for r in rows] == list(range(2**17))
    assert all(r["sum"] + 256 * r["cout"] == r["a"] + r["b"] + r["cin"] for r in rows)


def test_a_slice_of_a_wide_circuit(pnet):
    pn.save(pn.make("adder", 100), "adder.yaml")
    refusal = pnet("table", "adder.yaml")
    assert refusal.exit_code == 2
    assert "--set" in refusal.stderr and "count --samples" in refusal.stderr
    assert "--samples" in pnet("count", "adder.yaml").stderr
    rows = pnet("table", "adder.yaml", "--set", f"a={2**99}", f"b={2**99 - 1}").stdout.splitlines()
    assert [row.split()[-2:] for row in rows[2:]] == [[str(2**100 - 1), "0"], ["0", "1"]]


def test_simulate_with_a_trace(pnet):
    report = json.loads(pnet("simulate", "triangle", "x=1/3", "y=0.25", "--trace", "--json").stdout)
    assert report["outputs"] == {"inside": 1}
    assert [step["sum"] for step in report["trace"]] == ["1/3", 0.25, "5/12", 1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["simulate", "adder4", "a=1", "b=1"], "no value for input 'cin'"),
        (["simulate", "adder4", "a=16", "b=1", "cin=0"], "from 0 to 15, not 16"),
        (["simulate", "adder4", "a=1", "b=1", "cn=0"], "Did you mean 'cin'?"),
        (["simulate", "nand", "x1", "x2=1"], "'x1' is not NAME=VALUE"),
        (["table", "half_ader"], "Did you mean 'half_adder'?"),
        (["table", "triangle"], "--set x=1"),
        (["count", "triangle"], "these are real: 'x', 'y'"),
        (["tabel"], "Did you mean 'table'?"),
    ],
)
def test_bad_usage(pnet, words, message):
    result = pnet(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_missing_folder_is_found_before_the_work(pnet):
    result = pnet("count", "no_such_circuit", "-o", "nowhere/counts.txt")
    assert (result.exit_code, "there is no such folder" in result.stderr) == (2, True)


def test_info_and_list(pnet):
    assert json.loads(pnet("info", "half_adder_merged", "--json").stdout) == {
        "name": "half_adder_merged", "inputs": 2, "outputs": 2, "units": 5, "wires": 9,
        "depth": 3, "max_fanin": 2, "max_weight": 4, "delays": 0,
    }  # fmt: skip
    assert [line.split()[0] for line in pnet("list").stdout.splitlines()] == list(pn.library())


def test_check_reports_rows_and_idle_units(pnet):
    Path("c.yaml").write_text(
        "inputs: [a, b]\noutputs: [y]\nunits:\n"
        "  y: {weights: {a: 1, b: 1}, bias: -2}\n"
        "  spare: {gate: not, inputs: [a]}\n"
        "expect:\n  - {a: 1, b: 1, y: 1}\n"
    )
    result = pnet("check", "c.yaml", "nand", "--json")
    wrong, right = json.loads(result.stdout)["files"]
    assert (result.exit_code, wrong["ok"], right["ok"]) == (1, False, True)
    assert wrong["problems"] == [
        "c.yaml:7: with a=1 b=1, expected y=1 but got y=0.",
        "c.yaml:4: note: unit 'y' is constant: it never fires.",
        "c.yaml:5: note: unit 'spare' is unused: no output depends on it.",
    ]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_help_shows_an_example(pnet, name):
    assert f"  pnet {name}" in pnet(name, "--help").stdout.partition("Example")[2]


def test_the_shell_completes_library_names(monkeypatch, capsys):
    for name, value in {
        "_PNET_COMPLETE": "bash_complete",
        "COMP_WORDS": "pnet table half",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit):
        main(prog_name="pnet")
    assert capsys.readouterr().out.split() == ["plain,half_adder", "plain,half_adder_merged"]
