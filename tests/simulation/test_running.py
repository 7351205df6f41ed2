"""Runs through time, on every evaluator, against the oracle and the textbooks' values."""

import random
import tracemalloc
from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest
import yaml

import perceptron_net as pn
from perceptron_net.circuit.state import with_start
from perceptron_net.simulation import jit
from perceptron_net.simulation.running import lanes, machine, transposing
from tests.circuit.test_clocked import random_file
from tests.oracle import oracle_run


def take(engine, monkeypatch):
    for module in (machine, lanes):
        monkeypatch.setattr(module, "quickest", lambda *_: engine)


@pytest.fixture(params=["definition", "array", "interpreted", "unrolled"])
def engine(request, monkeypatch):
    """Every run takes this evaluator, in several pieces."""
    take(request.param, monkeypatch)
    monkeypatch.setattr(machine, "_BYTES_IN_A_PIECE", 1500)
    monkeypatch.setattr(transposing, "_BYTES_WORTH_COMPILING", 64)


def signed(circuit, bits):
    return 2 * np.array(bits) - 1 if circuit.bipolar else np.array(bits)


def test_random_nets_follow_the_oracle(engine, tmp_path):
    for seed in range(12):
        (path := tmp_path / f"{seed}.yaml").write_text(
            yaml.safe_dump(random_file(random.Random(seed)), sort_keys=False)
        )
        circuit = pn.load(path)
        for shape in ((1, 0), (1, 1), (1, 421), (3, 20)):
            rows = np.random.default_rng(seed).integers(0, 2, (*shape, len(circuit.input_names)))
            outputs = pn.run(circuit, signed(circuit, rows)).outputs
            assert outputs.shape == (*shape, len(circuit.output_names))
            wanted = [oracle_run(circuit, each.tolist()) for each in rows]
            assert outputs.tolist() == signed(circuit, wanted).tolist()


@pytest.mark.parametrize("steps", [63, 64, 65, 128, 1000])
def test_a_counter_never_forgets_so_no_guess_at_its_state_helps(engine, steps):
    enable = np.random.default_rng(steps).integers(0, 2, steps)
    counts = pn.run("counter", enable, start={"count": 5}).outputs @ [1, 2, 4]
    assert counts.tolist() == ((5 + np.cumsum(enable) - enable) % 8).tolist()


@pytest.mark.parametrize("bits", ["128", "256", "512"])
@pytest.mark.parametrize("kernel", ["interpreted", "unrolled"])
def test_runs_at_the_edges_of_a_word_and_a_vector(bits, kernel, monkeypatch, request):
    monkeypatch.setenv("PNET_VECTOR_BITS", bits)
    take(kernel, monkeypatch)
    jit.host.cache_clear()
    request.addfinalizer(jit.host.cache_clear)
    adder, places = pn.load("serial_adder"), 1 << np.arange(9)
    for runs in (0, 2, 64, 65, int(bits), int(bits) + 1):
        rows = np.random.default_rng(runs).integers(0, 2, (runs, 9, 2))
        sums = pn.run(adder, rows).outputs[:, :, 0] @ places
        assert sums.tolist() == (rows.sum(axis=2) @ places % 512).tolist()


def column(run, name):
    return [row[name] for row in run]


def test_the_textbooks_values():
    assert column(pn.run("serial_adder", {"a": [1, 1, 0], "b": [1, 0]}), "sum") == [0, 0, 1]
    brief = pn.run("heat_and_cold", {"heat": 0, "cold": [1, 0]}, steps=6)
    assert column(brief, "hot") == [0, 0, 0, 1, 0, 0] and not any(column(brief, "chill"))
    longer = pn.run("heat_and_cold", {"heat": 0, "cold": [1, 1, 0]}, steps=6)
    assert (column(longer, "chill").index(1), column(longer, "hot").index(1)) == (2, 4)
    race = pn.run("latch", {"set": 0, "reset": 0}, steps=3, start="00")
    assert race.outputs.tolist() == [[0, 0], [1, 1], [0, 0]] and race.energy is None


def test_a_hopfield_net_falls_to_one_of_four_patterns_with_equal_basins():
    run = pn.run("hopfield", start=list(product((-1, 1), repeat=8)), steps=5)
    patterns = np.array([[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1]])
    weights = patterns.T @ patterns - 2 * np.eye(8, dtype=int)
    assert (2 * run.energy == -np.einsum("rsi,ij,rsj->rs", run.states, weights, run.states)).all()
    assert (np.diff(run.energy) <= 0).all() and set(run.energy[:, -1]) == {-24}
    assert np.unique(run.outputs[:, -1], axis=0, return_counts=True)[1].tolist() == [64] * 4


def test_noise_flips_a_share_of_the_start_and_the_net_recalls():
    pattern = [1, 1, -1, -1, 1, 1, -1, -1]
    runs = [pn.run("hopfield", start=pattern, noise=0.125, seed=seed) for seed in range(6)]
    assert len({run.states[0].tobytes() for run in runs}) > 1
    assert all((run.states[0] != pattern).sum() == 1 and run.period == 1 for run in runs)


def pair(back, **options):
    builder = pn.Builder("pair", update="together", **options)
    builder.input("u", real=True)
    builder.output(builder.unit("p", {"q": Fraction(1, 3), "u": 2}, bias=10**20))
    builder.output(builder.unit("q", {"p": back}, bias=-0.5))
    return builder.build()


def test_energy_is_exact_with_biases_and_inputs_and_needs_symmetry():
    third = Fraction(1, 3)
    run = pn.run(pair(third), {"u": [0.1, 7]}, start="11")
    assert run.states.tolist() == [[1, 1], [1, 0]]
    wanted = [-third - 10**20 - Fraction(1, 5) + Fraction(1, 2), -(10**20) - 14]
    assert run.energy.tolist() == column(run, "energy") == wanted
    assert pn.run(pair(third), [[0.1], [7.0]], start="11").energy.tolist() == wanted
    assert pn.run(pair(1), {"u": 0}).energy is None


def test_yeast_passes_through_thirteen_states(corpus):
    nodes, edges = (
        [
            line.split()
            for line in (corpus / f"yeast/s_cerevisiae-{kind}.txt").read_text().splitlines()
        ]
        for kind in ("nodes", "edges")
    )
    builder = pn.Builder("yeast", update="together", on_tie="keep")
    for name, _ in nodes:
        builder.output(builder.unit(name, {a: int(w) for a, b, w in edges if b == name}))
    run = pn.run(builder.build(), start={"Cln3": 1, "Cdh1": 1, "Sic1": 1})
    assert (run.steps, run.settled, run.period) == (13, 12, 1)
    assert {name for name, value in list(run)[-1].items() if value == 1} == {"Cdh1", "Sic1"}


def test_a_run_is_the_same_however_it_is_cut(monkeypatch):
    whole = list(pn.run("serial_adder", {"a": [1, 0]}, seed=3, steps=300))
    assert [row["a"] for row in whole[:4]] == [1, 0, 0, 0] and 100 < sum(
        r["b"] for r in whole
    ) < 200
    monkeypatch.setattr(machine, "_BYTES_IN_A_PIECE", 50)
    assert list(pn.run("serial_adder", {"a": [1, 0]}, seed=3, steps=300)) == whole


def test_a_long_run_streams(monkeypatch):
    monkeypatch.setattr(machine, "_BYTES_IN_A_PIECE", 1 << 14)
    run = pn.run("counter", {"enable": 1}, steps=10**12)
    rows = iter(run)
    next(rows)
    tracemalloc.start()
    last = next(islice(rows, 50_000, None))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last == {"step": 50_001, "enable": 1, "count": 1} and peak < 1 << 20
    with pytest.raises(pn.PerceptronNetError, match=r"too many values for an array.*Iterate"):
        _ = run.outputs


def test_an_unknown_start_is_told_unless_it_is_given():
    circuit, notes = with_start(pn.load("counter"), {"count": "unknown"}), []
    run = pn.run(circuit, [1], start={"count[0]": 1}, note=notes.append)
    assert run.unknown_starts == ("count[1]", "count[2]") and "as low" in notes[0]
    assert not pn.run(circuit, [1], start={"count": 2}).unknown_starts


def test_changing_the_array_afterwards_changes_no_result():
    rows = np.ones((3, 1), np.uint8)
    runs = pn.run("counter", rows), pn.run("counter", rows, steps=4)
    rows[:] = 0
    assert [column(run, "count") for run in runs] == [[0, 1, 2], [0, 1, 2, 3]]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1, 0, 1]], {}, r"shape \(1, 3\), but must be \(steps, 2\) or \(runs, steps, 2\)"),
        ([[[1, 0], [0, 0]], [[1, 0], [0, 2]]], {}, "run 1, step 1, input 'b': 2 is not 0 or 1"),
        ([], {"steps": 2}, "no rows"),
        ({"a": [], "b": 1}, {}, "'a' has no values"),
        ([[[1, 0]]], {"start": [[0], [1]]}, "2 starts for 1 run"),
        ([[1, 0]], {"start": [-1]}, "is 0 or 1, not '-1'"),
        ([[1, 0]], {"steps": 10**12 + 1}, "at most"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(pn.PerceptronNetError, match=message):
        pn.run("serial_adder", rows, **options)
