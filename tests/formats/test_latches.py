"""Latches in AIGER, BLIF and BENCH, and KISS2 state tables."""

import shutil

import pytest

import perceptron_net as pn
from perceptron_net.circuit.state_machine import state_labels
from tests.formats.test_clocked_verilog import awkward, outputs, random_rows
from tests.formats.test_other_tools import run

HEAD = ".model m\n.inputs c a\n.outputs y\n"
TABLE = ".i 1\n.o 1\n"


@pytest.fixture
def file(tmp_path):
    def written(suffix, text):
        (path := tmp_path / f"c.{suffix}").write_text(text)
        return path

    return written


def dsec(first, second, program):
    """Whether ABC proves two files in one folder alike, with unknown starts low."""
    script = f"dsec -n {first.name} {second.name}"
    return "are equivalent" in run(program("berkeley-abc", "abc"), "-c", script, cwd=first.parent)


@pytest.mark.parametrize("suffix", ["aig", "aag", "blif", "bench"])
def test_a_round_trip_keeps_the_run_and_the_starts(suffix, tmp_path):
    for circuit in (awkward(), *map(pn.load, ("latch", "counter", "hopfield"))):
        pn.save(circuit, path := tmp_path / f"c.{suffix}")
        back, rows = pn.load(path), random_rows(circuit)
        assert outputs(back, rows) == outputs(circuit, rows)
        assert bool(back.unknown_starts) == bool(circuit.unknown_starts)
        assert suffix == "bench" or back.delays[0].name == circuit.delays[0].name


@pytest.mark.parametrize("name", ["iscas89/s298.bench", "kiss2/dk27.blif"])
def test_abc_finds_our_files_alike(name, corpus, program, tmp_path):
    source = tmp_path / shutil.copy(corpus / name, tmp_path)
    for suffix in ("aig", "blif", "bench"):
        pn.save(source, path := tmp_path / f"ours.{suffix}")
        assert dsec(source, path, program)


def test_the_starts_and_bad_states_of_aiger(file):
    text = "aag 4 1 3 1 0 1\n2\n4 3\n6 4 1\n8 6 8\n5\n8\nl0 q\nl1 o0\nb0 bad\n"
    notes = []
    circuit = pn.load(file("aag", text), note=notes.append)
    assert [delay.start for delay in circuit.delays] == [0, 1, None] and "unknown" in notes[0]
    assert circuit.output_names[1] == "bad"
    assert outputs(circuit, [[0], [1], [1], [1]]) == [[1, 0], [0, 1], [1, 0], [1, 1]]


def test_a_clock_reaches_the_latches_of_a_subcircuit(file):
    uses = ".names c k\n1 1\n.subckt d k=k i=a o=t\n.subckt d k=c i=t o=y\n.end\n"
    model = ".model d\n.inputs k i\n.outputs o\n.latch i o re k 1\n.end\n"
    circuit = pn.load(file("blif", HEAD + uses + model))
    assert circuit.input_names == ("a",)
    assert outputs(circuit, [[0], [1], [0], [0]]) == [[1], [1], [0], [1]]


def test_the_dont_cares_of_a_clocked_blif_see_its_state(file):
    text = HEAD + ".latch a q 0\n.names c y\n1 1\n.exdc\n.names q y\n1 1\n.end\n"
    rows = pn.truth_table(pn.load_specification(file("blif", text)))
    assert {(row["q"], row["y"] is None) for row in rows} == {(0, False), (1, True)}


def test_a_state_table(file):
    text = ".i 2\n.o 1\n.ilb clear go\n.r off\n1- * off 0\n01 on - 1\n00 on on -\n01 off on 0\n"
    wanted = pn.load_specification(file("kiss", text))
    names = {**{bit: name for (bit,), name in state_labels(wanted).items()}, None: None}
    assert names[wanted.circuit.start[0]] == "off"
    rows = {
        (names[row["state"]], row["clear"], row["go"]): (names[row["state_next"]], row["z0"])
        for row in pn.truth_table(wanted)
    }
    assert rows == {
        **{(state, 1, go): ("off", 0) for state in ("on", "off") for go in (0, 1)},
        ("on", 0, 1): (None, 1), ("on", 0, 0): ("on", None),
        ("off", 0, 1): ("on", 0), ("off", 0, 0): (None, None),
    }  # fmt: skip


def test_a_state_table_equals_its_netlist(corpus):
    table, netlist = pn.load(corpus / "kiss2/s27.kiss2"), pn.load(corpus / "iscas89/s27.blif")
    rows = random_rows(table)
    assert outputs(table, rows) == outputs(netlist, rows)


@pytest.mark.parametrize(
    ("suffix", "text", "line", "words"),
    [
        ("blif", HEAD + ".latch y t re c\n.latch t y re a\n", 5, "several clocks"),
        ("blif", HEAD + ".latch a t re c\n.names c k\n0 1\n.latch t y re k\n", 7, "both edges"),
        ("blif", HEAD + ".names c a k\n11 1\n.latch a y re k\n", 6, "gated or derived"),
        ("blif", HEAD + ".latch c y re c\n", 4, "used as data"),
        ("blif", HEAD + ".latch a y re\n", 4, "`.latch d q re clk 0`"),
        ("bench", "INPUT(a)\nOUTPUT(y)\ny = LATCH(a)\n", 3, "level-sensitive"),
        ("aag", "aag 1 1 0 0 0 1 1\n2\n2\n3\n", 1, "constraints"),
        ("aag", "aag 1 1 0 0 0 0 0 1\n2\n1\n2\n", 1, "justice"),
        ("aag", "aag 1 1 0 0 0 1 0 0 1\n2\n2\n2\n", 1, "fairness"),
        ("kiss2", "0 a b 1\n", 1, "starts with"),
        ("kiss2", TABLE + "0 a b\n", 3, "does not fit"),
        ("kiss2", TABLE + ".p 2\n0 a b 1\n", 3, "truncated"),
        ("kiss2", TABLE + ".r idel\n0 idle b 1\n", 3, "Did you mean 'idle'?"),
        ("kiss2", TABLE + "- a b 1\n1 * a -\n", 4, "conflicts with row 1"),
    ],
)
def test_what_is_refused(suffix, text, line, words, file):
    with pytest.raises(pn.PerceptronNetError) as error:
        pn.load(path := file(suffix, text))
    assert str(error.value).startswith(f"{path}:{line}: ") and words in str(error.value)
