"""`learn` and `pnet learn`, as users meet them."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError, OptionError
from perceptron_net.learning.learners import gate
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample

pytestmark = pytest.mark.xdist_group("synthesis")

DATA = Path(__file__).parents[2] / "examples" / "data"
XOR, RING = DATA / "xor.csv", DATA / "ring.csv"


def every_row(width):
    return np.array(list(itertools.product((0, 1), repeat=width)))


def blobs(count=150, classes=3, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    return (random.normal(size=(count, 4)) + 4 * np.eye(4)[labels]).round(2), labels


def logic(count=400, width=12):
    rows = np.random.default_rng(1).integers(2, size=(count, width))
    return rows, (rows[:, 0] ^ rows[:, 1]) & rows[:, 2] | (rows[:, 3:8].sum(axis=1) > 3)


def is_whole(circuit):
    return all(type(weight) is int for unit in circuit.units for weight in unit.weights)


@pytest.mark.parametrize("seed", range(5))
def test_two_hidden_units_learn_xor(seed):
    circuit = pn.learn(XOR, hidden=2, seed=seed).circuit
    assert pn.equivalent(circuit, "xor") and len(circuit.units) == 3 and is_whole(circuit)


def test_xor_and_a_small_table_load_no_compiler():
    script = (
        f"import sys, perceptron_net as pn; pn.learn({str(XOR)!r}, hidden=[2]).one_gate.accuracy;"
        f"pn.learn({str(RING)!r}).one_gate.accuracy;"
        "assert not {'numba', 'llvmlite', 'sklearn'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("low", [0, -1])
def test_a_complete_table_is_fitted_exactly_however_random(low):
    rows, labels = every_row(5), np.random.default_rng(0).integers((2, 2, 3), size=(32, 3))
    rows = np.where(rows, 1, low)
    learned = pn.learn(rows, labels, effort=0.03)
    assert learned.exact and learned.circuit.bipolar == bool(low)
    one_hot = np.column_stack([labels[:, :2], np.eye(3, dtype=int)[labels[:, 2]]])
    assert np.array_equal(pn.evaluate(learned.circuit, rows) > 0, one_hot > 0)


def test_dont_cares_and_several_targets_share_hidden_layers(pnet):
    Path("t.csv").write_text("a,b,s,c\n0,0,0,0\n0,1,1,0\n1,0,1,-\n1,1,0,1\n")
    for words in (["--hidden", "4,3"], []):
        figures = json.loads(pnet("learn", "t.csv", "--target", "s,c", "--json", *words).stdout)
        assert figures["accuracy"] == 1 and figures["outputs"] == 2
        assert figures["units"] == 9 if words else figures["units"] <= 3


def test_monk_1_is_solved_in_a_few_units(corpus):
    train, test = (corpus / "uci" / f"monks-1.{part}" for part in ("train", "test"))
    learned = pn.learn(train, test=test, target="1", ignore="8")
    assert learned.test_accuracy == 1 and len(learned.circuit.units) <= 8


def test_noise_gives_the_commonest_label_and_says_so(pnet):
    table = np.random.default_rng(3).random((300, 16)) < 0.6
    np.savetxt("noise.csv", table, "%d", ",")
    result = pnet("learn", "noise.csv", "--effort", 0.03, "-o", "net.yaml")
    assert "Nothing beat the commonest label" in result.stdout and not pn.load("net.yaml").units
    assert set(pn.predict("net.yaml", "noise.csv").predictions) == {1}


def test_the_report_is_of_the_file_that_was_written(pnet):
    rows, labels = blobs()
    colours = np.array(["red", "green", "blue"])[np.arange(len(rows)) // 7 % 3]
    lines = [
        f"{a},{b},{c},{d},k{e}" for (a, b, c, _), d, e in zip(rows, colours, labels, strict=True)
    ]
    for name, part in (("train.csv", lines[:100]), ("test.csv", lines[100:])):
        Path(name).write_text("\n".join(["a,b,c,colour,kind", *part]))
    words = ["train.csv", "--test", "test.csv", "--effort", 0.03, "-o", "net.yaml", "--json"]
    figures = json.loads(pnet("learn", *words).stdout)
    assert figures["accuracy"] == pn.predict("net.yaml", "train.csv").accuracy
    assert figures["test_accuracy"] == pn.predict("net.yaml", "test.csv").accuracy > 0.8
    assert json.loads(pnet("info", "net.yaml", "--json").stdout).items() <= figures.items()


@pytest.mark.parametrize("hidden", [None, [24, 8]])
def test_neither_the_threads_nor_the_test_rows_change_the_circuit(hidden):
    rows, labels = logic()
    first, second = (
        pn.learn(rows, labels, hidden=hidden, effort=0.03, jobs=jobs, test=(rows, answers))
        for jobs, answers in ((1, labels), (3, 1 - labels))
    )
    assert first.circuit == second.circuit
    assert first.test_accuracy == pytest.approx(1 - second.test_accuracy)


def test_threads_share_a_large_batch_without_changing_its_sum():
    rows, labels = logic(41_000)
    first, second = (pn.learn(rows, labels, hidden=4, effort=0.03, jobs=jobs) for jobs in (1, 2))
    assert first.circuit == second.circuit and first.accuracy > first.commonest.accuracy


@pytest.mark.parametrize("hidden", [None, [6]])
@pytest.mark.parametrize(
    ("data", "units", "fan_in", "weight"),
    [(logic, 7, 4, 2), (blobs, 12, 3, 3), (lambda: blobs(classes=4), 24, 2, 1)],
)
def test_budgets_bind_the_circuit(data, units, fan_in, weight, hidden):
    budgets = {"max_units": units, "max_fanin": fan_in, "max_weight": weight}
    learned = pn.learn(*data(), hidden=hidden, effort=0.05, **budgets)
    size = pn.info(learned.circuit)
    assert size.units <= units and size.max_fanin <= fan_in and size.max_weight <= weight
    assert learned.accuracy > learned.commonest.accuracy and is_whole(learned.circuit)


def test_the_gates_for_many_classes_keep_to_a_fan_in():
    rows, labels = blobs()
    sample = Sample(rows, labels[:, None], (3,), np.ones(4, bool), np.ones(len(rows)))
    (scores,) = gate.learn(sample, LearnOptions(max_fanin=2, effort=0.2))[0].network.outputs
    assert np.count_nonzero(scores.weights, axis=1).tolist() == [1, 1, 1]


def test_a_budget_comes_before_an_exact_fit():
    rows = every_row(6)
    learned = pn.learn(rows, rows.sum(axis=1) % 3 == 0, max_units=1, effort=0.1)
    assert len(learned.circuit.units) <= 1 and learned.accuracy < 1


def test_features_need_no_scaling_unless_hidden_units_have_small_weights():
    rows = np.loadtxt(RING, delimiter=",", skiprows=1, usecols=(0, 1))
    labels, moved = np.hypot(*rows.T) < 2.05, rows * [1e-4, 1e5] + [7, 1e9]
    for options in ({"hidden": [8]}, {"max_weight": 5, "effort": 0.1}):
        learned = pn.learn(moved, labels, holdout=0.25, **options)
        assert learned.test_accuracy > 0.9 and is_whole(learned.circuit)
    with pytest.raises(OptionError, match=r"whole numbers: 'x2' varies .* as much as 'x1'"):
        pn.learn(moved, labels, hidden=[8], max_weight=100)


@pytest.mark.parametrize("hidden", [None, 2])
def test_a_count_that_was_0_or_1_may_be_2(hidden):
    rows, labels = blobs(classes=2)
    rows[:, 3] = np.arange(len(rows)) % 2
    among_reals = pn.learn(rows, labels, hidden=hidden, effort=0.1)
    assert among_reals.predict([[0, 4, 0, 2]]).tolist() == [1]
    bits = logic()[0]
    on_bits = pn.learn(bits, bits[:, 0] | bits[:, 1], hidden=hidden, effort=0.3)
    assert not on_bits.circuit.reals and on_bits.predict([[2] + [0] * 11]).tolist() == [1]
    with pytest.raises(DataError, match="not 0 or 1"):
        pn.learn(XOR, hidden=hidden).predict([[2, 0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_units": 2}, "max_units=2 cannot be met: the outputs alone take 3 units"),
        ({"max_units": 9, "hidden": [4]}, "that network takes 10 units"),
        ({"max_fanin": 1}, "max_fanin must be a whole number, 2 or more"),
        ({"max_weight": 2.5}, "max_weight must be a whole number"),
        ({"hidden": [4, 0]}, "hidden must be a whole number, 1 or more"),
        ({"hidden": 10**6}, "hidden can be 65,536 at most"),
        ({"max_weight": 10**400}, "max_weight can be .* at most"),
        ({"effort": 1e30}, "effort= must be a number from 0 to 10,000"),
        ({"method": "rule"}, "Did you mean 'rules'"),
        ({"method": "parity"}, "needs inputs that are all bits"),
        ({"method": "tree", "hidden": 2}, "Leave out hidden"),
        ({"class_weight": {7: 2}}, "names '7', which is not a label"),
        ({"hidden": []}, "one or more layers"),
        ({"effort": float("nan")}, "effort= must be a number"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, message):
    with pytest.raises(OptionError, match=message):
        pn.learn(*blobs(), progress=lambda *_: pytest.fail("it started"), **options)


def test_a_bad_cell_is_named():
    rows, labels = blobs()
    rows[6, 1] = np.nan
    with pytest.raises(DataError, match=r"row 7.*'x2'.*NaN"):
        pn.learn(rows, labels)


def test_an_interrupt_stops_every_thread():
    reports = []

    def progress(done, total):
        reports.append(done / total)
        if done > 0.12 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pn.learn(*logic(), jobs=2, progress=progress, effort=3)
    assert max(reports) < 0.3


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ([XOR, "--hidden", 2], "h1_2"),
        ([DATA / "picnic.csv", "--hidden", 2], "cross-entropy"),
        ([DATA / "picnic.csv"], "units, before shrinking"),
    ],
)
def test_the_plot_suits_the_run(pnet, words, text):
    assert pnet("learn", *words, "--plot", "run.svg").exit_code == 0
    assert text in Path("run.svg").read_text("utf-8")
