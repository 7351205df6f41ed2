"""pnet run, as it is typed."""

import csv
import io
import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from vcdvcd import VCDVCD

from perceptron_net.simulation.running import machine

AWKWARD = """
inputs: {x: real, step: 70}
outputs: [was]
delays: {was: hot}
units:
  hot: {weights: {x: 1, was: 0.2}, bias: -0.3}
"""


def test_rows_with_the_state_and_inputs_on_either_side_of_the_start(pnet):
    assert pnet(
        "run", "serial_adder", "a=1,1,0", "--start", "carry=1", "b=1,0", "--all"
    ).stdout == (
        "step a b | carry more sum\n"
        "---------+---------------\n"
        "   0 1 1 |     1    1   1\n"
        "   1 1 0 |     1    1   0\n"
        "   2 0 0 |     1    0   1\n"
    )


def test_a_plain_circuit_runs_too(pnet):
    found = json.loads(pnet("run", "adder4", "a=1,0b11,15", "b=4", "cin=0", "--json").stdout)
    assert found["outputs"] == {"sum": [5, 7, 3], "cout": [0, 0, 1]} and found["steps"] == 3


def test_every_format_holds_the_same_run_across_pieces(pnet, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_BYTES_IN_A_PIECE", 100)
    words = ("run", "counter", "--seed", "2", "--steps", "120")
    found = json.loads(pnet(*words, "--json").stdout)
    enable, count = found["inputs"]["enable"], found["outputs"]["count"]
    assert count == [sum(enable[:step]) % 8 for step in range(120)]
    rows = [[step, *each] for step, each in enumerate(zip(enable, count, strict=True))]
    for format in ("text", "markdown", "latex"):
        lines = pnet(*words, "--format", format).stdout.splitlines()
        numbers = [[int(word) for word in line.split() if word.isdigit()] for line in lines]
        assert [each for each in numbers if each] == rows
    for suffix, delimiter in ((".csv", ","), (".tsv", "\t")):
        pnet(*words, "-o", f"run{suffix}")
        _, *cells = csv.reader(
            io.StringIO((tmp_path / f"run{suffix}").read_text()), delimiter=delimiter
        )
        assert cells == [[*map(str, (t, e, c & 1, c >> 1 & 1, c >> 2))] for t, e, c in rows]
        again = pnet("run", "counter", "--data", f"run{suffix}", "--json")
        assert json.loads(again.stdout) == found
    pnet(*words, "-o", "run.vcd")
    dump = VCDVCD(str(tmp_path / "run.vcd"))
    assert [int(dump["counter.count"][step], 2) for step in range(120)] == count
    assert [int(dump["counter.enable"][step]) for step in range(120)] == enable
    assert dump.endtime == 120


def test_real_inputs_are_exact_and_wide_buses_whole(pnet, tmp_path):
    (tmp_path / "my circuit.yaml").write_text(AWKWARD)
    (tmp_path / "x.csv").write_text("x\n0.3\n0.31\n0.11\n0.1\n")
    for source in (["x=0.3,0.31,0.11,0.1"], ["--data", "x.csv"]):
        words = ("run", "my circuit.yaml", *source, f"step={2**69}", "--steps", "5")
        found = json.loads(pnet(*words, "--json").stdout)
        assert found["outputs"] == {"was": [0, 0, 1, 1, 0]}
        assert found["inputs"] == {"x": [0.3, 0.31, 0.11, 0.1, 0.1], "step": [2**69] * 5}
        assert pnet(*words).stdout.split()[:3] == ["step_2", "x", "step"]
    pnet(*words, "-o", "run.vcd")
    dump = VCDVCD(str(tmp_path / "run.vcd"))
    assert float(dump["my_circuit.x"][1]) == 0.31 and int(dump["my_circuit.step"][0], 2) == 2**69


@pytest.mark.parametrize("start", ["-+++----", "0111/0000", ".### ....", "-1,1,1,+1,-1,-1,-1,-1"])
def test_recall_from_a_pattern_stops_when_it_settles(pnet, start):
    result = pnet("run", "hopfield", "--start", start, "--json")
    found = json.loads(result.stdout)
    assert found["outputs"]["x1"] == [-1, 1] and found["energy"] == [-12, -24]
    assert "settled at step 1" in result.stderr and (found["settled"], found["period"]) == (1, 1)


def test_a_cycle_is_shown_once(pnet, tmp_path):
    (tmp_path / "ring.yaml").write_text(
        "outputs: [a]\ndelays: {a: n, b: a}\nstart: {a: unknown}\n"
        "units:\n  n: {gate: not, inputs: [b]}"
    )
    result = pnet("run", "ring.yaml", "--format", "csv")
    assert result.stdout.split() == ["step,a", "0,0", "1,1", "2,1", "3,0"]
    assert "every 4 steps, from step 0" in result.stderr and "as low" in result.stderr


def test_an_unknown_start_is_told_once_and_only_if_it_is_not_given(pnet, tmp_path):
    (tmp_path / "d.bench").write_text("INPUT(d)\nOUTPUT(q)\nq = DFF(d)\n")
    assert pnet("run", "d.bench", "d=1,0").stderr.count("as low") == 1
    assert not pnet("run", "d.bench", "d=1,0", "--start", "q=1").stderr


def test_the_timing_diagram_names_its_signals_and_writes_buses_as_numbers(pnet, tmp_path):
    pnet("run", "adder4", "a=9,9,12", "b=2", "cin=0", "--plot", "t.svg")
    texts = [each.text for each in ElementTree.parse(tmp_path / "t.svg").findall(".//{*}text")]
    assert {"a", "cout", "step", "12", "14"} <= {*texts} and texts.count("11") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("serial_adder a=1", "no value for input 'b'"),
        ("serial_adder a=1,2 b=0", "at step 1, input 'a' takes 0 or 1, not 2"),
        ("serial_adder a=1,,0 b=0", "at step 1, input 'a'"),
        ("serial_adder a=1 b=0 --start cary=1", "Did you mean 'carry'?"),
        ("serial_adder b=0 --start a=1", "'a' is an input"),
        ("serial_adder --seed 1", "--steps 100"),
        ("serial_adder --data open.csv", "open.csv:3: this row has a don't-care"),
        ("serial_adder --data open.csv a=1,0", "takes one value"),
        ("hopfield --start ++-", "has 3 bits, but the circuit has 8 state bits"),
        ("hopfield --start x1", "is not NAME=VALUE"),
        ("hopfield --noise 20", "from 0 to 1"),
        ("hopfield --steps 1000000000001", "at most"),
        ("hopfield --steps 1000000000 --plot t.png", "too many steps for a timing diagram"),
        ("hopfield --plot t.txt", "no kind of plot"),
        ("hopfield --json -o t.vcd", "disagree"),
        ("xor x1=1 x2=1 --start q=1", "has no `delays`"),
    ],
)
def test_refusals(pnet, tmp_path, words, message):
    (tmp_path / "open.csv").write_text("a,b\n1,0\n-,1\n")
    result = pnet("run", *words.split())
    assert result.exit_code == 2 and message in result.stderr and not result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_endless_run_starts_at_once_and_stops_on_ctrl_c():
    words = ["-m", "perceptron_net", "run", "counter", "enable=1", "--steps", str(10**12)]
    with subprocess.Popen(
        [sys.executable, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        assert b"count" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
