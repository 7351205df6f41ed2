"""No command or function takes a clocked circuit for a plain one."""

import inspect
import re

import pytest

import perceptron_net as pn
from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.cli.main import main
from perceptron_net.cli.options import CIRCUIT
from perceptron_net.formats.registry import WRITERS, WRITTEN_TABLES
from perceptron_net.formats.saving import CLOCKED_SUFFIXES

# Whatever is not listed here must refuse.
COMMANDS_WITH_STATE = {
    "attractors", "check", "convert", "equiv", "info", "render", "run", "solve", "states",
    "synth", "table",
}  # fmt: skip
FUNCTIONS_WITH_STATE = {
    "attractors", "centre_thresholds", "check", "diagram", "equivalent", "flatten", "info", "load",
    "load_specification", "merge_wires", "run", "save", "solve", "states", "synthesize",
    "truth_table",
}  # fmt: skip
ROW = {"a": 1, "b": 0}
WORDS = {"predict": ["rows.csv"]}
ARGUMENTS = {"flips": [ROW]}


def takes_a_circuit(function):
    first = next(iter(inspect.signature(function).parameters.values()), None)
    return first and re.search(
        r"\b(Circuit|CircuitLike|SpecificationLike)\b", str(first.annotation)
    )


COMMANDS = [
    name
    for name in main.list_commands(None)
    if name == "predict" or any(p.type is CIRCUIT for p in main.get_command(None, name).params)
]
FUNCTIONS = [name for name in pn.__all__ if name.islower() and takes_a_circuit(getattr(pn, name))]


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - COMMANDS_WITH_STATE))
def test_a_command_refuses_by_name(name, pnet, tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n1,0\n")
    result = pnet(name, "serial_adder", *WORDS.get(name, []))
    assert result.exit_code == 2
    assert f"`pnet {name}` takes only" in result.stderr and "`pnet run`" in result.stderr


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - FUNCTIONS_WITH_STATE))
def test_a_function_refuses_by_name(name):
    function, circuit = getattr(pn, name), pn.load("serial_adder")
    needed = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    for source in ("serial_adder", circuit):
        with pytest.raises(pn.PerceptronNetError, match=rf"and {name}\(\) takes only .* run\(\)"):
            function(source, *ARGUMENTS.get(name, [[[1, 0]]] * (len(needed) - 1)))


def test_the_lists_above_miss_nothing_that_is_known():
    assert {"predict", "diagram", "synthesize", "equivalent", *FUNCTIONS_WITH_STATE} <= {*FUNCTIONS}
    assert {"synth", "render", *COMMANDS_WITH_STATE} <= {*COMMANDS}


@pytest.mark.parametrize("suffix", sorted({*WRITERS, *WRITTEN_TABLES} - {*CLOCKED_SUFFIXES}))
def test_a_format_without_state_is_not_written(suffix, pnet, tmp_path):
    result = pnet("convert", "counter", f"c{suffix}")
    assert result.exit_code == 2 and not list(tmp_path.iterdir())
    assert "is a clocked circuit" in result.stderr or "onnx library" in result.stderr


def test_an_engine_refuses_what_gets_past_the_edge():
    with pytest.raises(pn.PerceptronNetError, match="is a clocked circuit"):
        exact_form(pn.load("latch"))


def test_info_shows_the_state(pnet):
    assert "delays      3 (count[0..2])" in pnet("info", "counter").stdout
    assert "update      together" in pnet("info", "latch").stdout


def test_check_runs_sequences_and_follows_delays(pnet, tmp_path):
    (tmp_path / "c.yaml").write_text(
        "update: together\ninputs: [x]\noutputs: [y]\ndelays: {old: x, idle: x}\n"
        "start: {pulse: 1}\nunits:\n  y: {gate: or, inputs: [old, pulse]}\n"
        "  pulse: {weights: {x: -1}, bias: -1}\n"
        "expect:\n  - {x: [1, 0], y: [0, 1, 1, 0]}\n  - {x: 0, y: [-, 1, 1]}"
    )
    verdict = pn.check("c.yaml")
    assert (verdict.status, verdict.rows_checked) == (1, 2)
    wrong, idle = verdict.problems
    assert wrong.startswith("c.yaml:11: at step 2, ") and "delay 'idle' is unused" in idle


def test_a_state_table_names_no_column_twice(pnet):
    lines = pnet("table", "latch", "--format", "csv").stdout.splitlines()
    assert lines[:2] == ["q,not_q,set,reset,q_next,not_q_next", "0,0,0,0,1,1"]


def test_convert_offers_no_format_that_cannot_hold_state(pnet, tmp_path):
    (tmp_path / "m.kiss2").write_text(".i 1\n.o 1\n0 a b -\n1 b a 1\n")
    said = pnet("convert", "m.kiss2", "m.blif").stderr
    assert "don't-cares" in said and "PLA" not in said


@pytest.mark.parametrize("words", [("solve", "count=7"), ("equiv", "late.yaml")])
def test_a_search_that_grows_too_large_does_not_ask_for_time(words, pnet, tmp_path, monkeypatch):
    monkeypatch.setattr("perceptron_net.limits.SEARCHED_INPUTS", -1)
    monkeypatch.setattr("perceptron_net.verification.over_time.unrolling._MOST_NODES", 1)
    (tmp_path / "late.yaml").write_text(
        "inputs: [enable]\noutputs: [count]\ndelays: {count: [enable, 'count[0..1]']}"
    )
    result = pnet(words[0], "counter", words[1])
    assert result.exit_code == 3 and "too large" in result.stdout


def test_the_advice_on_a_loop_fits_the_file(pnet, tmp_path):
    (tmp_path / "sr.bench").write_text("INPUT(s)\nOUTPUT(q)\nq = NOR(s, p)\np = NOR(s, q)\n")
    assert pnet("info", "sr.bench").stderr.endswith("put a flip-flop in it.\n")
    text = "outputs: ['q[0]']\nunits: {'q[0]': {gate: not, inputs: ['%s']}}\n%s"
    (tmp_path / "c.yaml").write_text(text % ("q[0]", ""))
    advice = pnet("info", "c.yaml").stderr.split("`")[1]
    (tmp_path / "c.yaml").write_text(text % ("before", advice))
    assert pn.run("c.yaml", steps=3).outputs.tolist() == [[1], [0], [1]]
