"""Hebb, delta and Winnow, scaling and the table of steps, against the textbooks and naive loops."""

import csv
import io
import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError, OptionError
from perceptron_net.numeric import loops
from perceptron_net.training import steps

DATA = Path(__file__).parents[2] / "examples" / "data"
BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]
SIGNS = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
FOUR_BITS = np.array(list(itertools.product((0, 1), repeat=4)))


@pytest.fixture(params=["plain", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(loops, "_PLAIN_WORK", float("inf") if request.param == "plain" else -1)


def state(model):
    return [Fraction(str(value)) for value in (*model.weights, model.bias)]


def test_hebb():
    fit = pn.train(SIGNS, [1, -1, -1, -1], rule="hebb")
    assert list(map(state, fit.after(range(1, 5)))) == [
        [1, 1, 1],
        [0, 2, 0],
        [1, 1, -1],
        [2, 2, -2],
    ]
    assert (fit.status, fit.epochs, fit.novikoff_bound) == ("right on every row", 1, None)
    wrong = pn.train(BITS, [0, 0, 0, 1], rule="hebb")
    assert (state(wrong), wrong.errors, wrong.separable) == ([0, 0, -2], 1, True)
    with pytest.raises(DataError, match="wrong on 1 row"):
        wrong.to_circuit()
    assert pn.train(BITS, [0, 0, 0, 1], rule="hebb", allow_errors=True).epochs == 1


def test_delta_after_one_pass():
    fit = pn.train(SIGNS, [1, 1, 1, -1], rule="delta", start=[0.1] * 3, rate=0.1, epochs=1)
    assert (fit.weights, fit.bias, fit.exact) == ([0.26213, 0.27873], 0.24387, True)
    assert fit.loss_per_epoch.tolist() == [pytest.approx(3.02108749, abs=1e-12)]


def test_delta_settles_near_the_least_squares(either_way):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(40, 3))
    labels = np.where(rows[:, 0] + rng.normal(size=40) > 0, 1, -1)
    fit = pn.train(rows, labels, rule="delta", rate=0.001)
    least = np.linalg.lstsq(np.column_stack([rows, np.ones(40)]), labels)[0]
    assert np.allclose([*fit.weights, fit.bias], least, atol=0.01)
    assert (fit.gate.stop, fit.status) == ("settled", "not separable")


@pytest.mark.parametrize("options", [["--rate=1"], ["--rate=1e20"], ["--rate=1.5", "--epochs=3"]])
def test_a_delta_run_that_diverges_blames_the_rate(pnet, options):
    words = ["train", DATA / "three_points.csv", "--rule=delta", "-o", "g.yaml"]
    result = pnet(*words, "--allow-errors", *options)
    assert result.exit_code == 1 and "the rate is too large" in result.stdout
    assert not Path("g.yaml").exists() and pnet(*words).exit_code == 0


def test_winnow():
    fit = pn.train(FOUR_BITS, FOUR_BITS[:, 0] | FOUR_BITS[:, 2], rule="winnow")
    assert (fit.weights, fit.bias, fit.updates, fit.epochs) == ([4, 1, 4, 1], -4, 5, 3)
    assert fit.converged and fit.exact


def test_winnow_cannot_learn_nand_and_says_why(pnet):
    result = pnet("train", DATA / "nand.csv", "--rule=winnow")
    assert result.exit_code == 1 and "only positive weights" in result.stdout


def test_the_rules_match_fractions(either_way):
    rng = random.Random(2)
    for rule in ["hebb", "delta", "winnow"] * 12:
        rows = [[rng.randint(0, 1) for _ in range(5)] for _ in range(6)]
        labels, epochs = [1, -1, *rng.choices([1, -1], k=4)], rng.randint(1, 3)
        rate = rng.choice([2, Fraction(3, 2)]) if rule == "winnow" else Fraction(1, 7)
        start = [Fraction(rng.randint(1, 9), 3) for _ in range(5)] + [-4]
        weights, seen = start, []
        for row, label in list(zip(rows, labels, strict=True)) * epochs:
            pairs = list(zip(weights, [*row, 1], strict=True))
            total = sum(w * x for w, x in pairs)
            if rule != "winnow":
                weights = [w + rate * (label - total * (rule == "delta")) * x for w, x in pairs]
            elif (total >= 0) != (label > 0):
                weights = [w * Fraction(rate) ** (label * x) for w, x in pairs[:-1]] + [-4]
            seen.append((total, weights))
        fit = pn.train(rows, labels, rule=rule, rate=rate, start=start, epochs=epochs)
        assert fit.exact and state(fit) == weights
        visits = [(v.sums[0], state(v.after[0])) for v in steps.visits(fit.gate)]
        assert visits == seen[: 6 * fit.epochs]
        best = pn.train(
            rows, labels, rule=rule, rate=rate, start=start, epochs=epochs, keep="pocket"
        )
        assert best.errors == min(fit.errors_after(range(fit.updates + 1)))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rule": "hebb", "order": "shuffle"}, "every row"),
        ({"rule": "delta", "order": "restart"}, "every row"),
        ({"rule": "winnow", "rate": 1}, "above 1"),
        ({"rule": "winnow", "start": "zero"}, "weights above 0"),
        ({"rule": "winnow", "keep": "averaged"}, "does not average"),
        ({"rule": "hebb", "multiclass": "argmax"}, "one gate at a time"),
        ({"kernel": "rbf", "scale": True}, "cannot be folded"),
    ],
)
def test_senseless_options(options, words):
    with pytest.raises(OptionError, match=words):
        pn.train(BITS, [0, 0, 0, 1], **options)


def test_winnow_needs_bits():
    with pytest.raises(OptionError, match="all 0 or 1"):
        pn.train(SIGNS, [1, 1, 1, -1], rule="winnow")


@pytest.mark.parametrize("rule", ["hebb", "delta"])
def test_bad_values_are_placed(rule):
    with pytest.raises(DataError, match="row 3, column 'x2'"):
        pn.train([[0, 1], [1, 0], [1, np.nan]], [0, 1, 1], rule=rule)


@pytest.mark.parametrize(
    "options", [{}, {"rule": "dual"}, {"rule": "delta"}, {"rule": "hebb"}, {"keep": "averaged"}]
)
def test_a_scaled_gate_reads_the_raw_columns(options):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(60, 3)) * [1e5, 1, 0.01] + [1e6, 0, 3]
    plain = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    labels = plain @ [1, -2, 1] + rng.normal(size=60) > 0
    theirs = pn.train(plain, labels, epochs=5, **options)
    with_constant = np.column_stack([rows, np.full(60, 0.1)])
    ours = pn.train(with_constant, labels, epochs=5, scale=True, **options)
    assert np.allclose(ours.decision_values(with_constant), theirs.decision_values(plain))
    assert (ours.errors, ours.weights[-1]) == (theirs.errors, 0)


def test_scaling_leaves_bits_alone():
    assert pn.train(BITS, [0, 0, 0, 1], scale=True).weights == [3, 2]


def test_the_hint_names_scaling(pnet):
    text = "pay,age,y\n50000,1.5,0\n90000,2.5,1\n20000,2.6,1\n70000,1.2,0\n"
    assert "try --scale" in pnet("train", "-", "--epochs=20", input=text).stdout
    scaled = pnet("train", "-", "--epochs=20", "--scale", "-o", "g.yaml", input=text)
    assert scaled.exit_code == 0 and "--scale" not in scaled.stdout
    assert json.loads(pnet("predict", "g.yaml", "-", "--json", input=text).stdout)["accuracy"] == 1
    assert "--scale" not in pnet("train", DATA / "xor.csv").stdout


def test_the_table_of_steps(pnet):
    words = ["train", "-", "--epochs=1", "--steps"]
    text = "x1,x2,y\n1,3,1\n1,2,-1\n3,3,1\n3,2,-1\n"
    pnet(*words, "steps.csv", input=text)
    assert Path("steps.csv").read_text() == (
        "epoch,row,x1,x2,sum,prediction,target,update,why,w(x1),w(x2),b\n"
        "1,1,1,3,0,1,1,yes,tie,1,3,1\n"
        "1,2,1,2,8,1,-1,yes,wrong,0,1,0\n"
        "1,3,3,3,3,1,1,no,,0,1,0\n"
        "1,4,3,2,2,1,-1,yes,wrong,-3,-1,-1\n"
    )
    pnet(*words, "steps.tex", input=text)
    assert "tabular" in Path("steps.tex").read_text()
    assert pnet(*words, "-", input=text).stdout.startswith("epoch  row")


@pytest.mark.parametrize("order", ["cyclic", "restart", "random", "shuffle"])
@pytest.mark.parametrize("options", [{}, {"rule": "dual"}, {"kernel": "rbf"}, {"penalty": "l2"}])
@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 2]])
def test_steps_are_those_of_the_run(labels, options, order):
    fit = pn.train(BITS, labels, order=order, epochs=12, **options)
    visits = list(steps.visits(fit.runs[0]))
    updates = [(number, v.index) for number, v in enumerate(visits) if v.updated]
    assert updates == list(zip(fit.record.visits, fit.record.rows, strict=True))
    assert [model.bias for model in visits[-1].after] == [gate.bias for gate in fit.gates]
    for visit in visits:
        row = np.array([BITS[visit.index]])
        assert np.allclose(np.array(visit.sums, float), [f.sums(row)[0] for f in visit.before])
        assert visit.target == labels[visit.index]
        assert visit.updated or visit.prediction == visit.target


def test_kernel_steps_end_at_alpha():
    *_, last = csv.reader(io.StringIO(pn.train(BITS, [0, 1, 1, 0], rule="kernel").steps("csv")))
    assert last[-5:] == ["8", "6", "6", "5", "-1"]


@pytest.mark.parametrize("options", [{"minimal": True}, {"rule": "lp"}, {"rule": "margin"}])
def test_weights_that_were_solved_for_have_no_steps(options):
    fit = pn.train(BITS, [0, 0, 0, 1], **options)
    with pytest.raises(pn.PerceptronNetError, match="no steps"):
        fit.steps()


def test_a_long_table_is_cut_and_says_so(pnet, monkeypatch):
    monkeypatch.setattr(steps, "STEP_LINES", 5)
    assert "5 of the 36 visits" in pnet("train", DATA / "and.csv", "--steps=s.md").stderr
