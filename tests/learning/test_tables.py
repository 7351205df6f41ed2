"""Ordinary tables: small networks that can be read, their scores, and weights for rare classes."""

import csv
import io
import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError
from perceptron_net.learning.cuts import Cuts
from perceptron_net.learning.sample import Sample

pytestmark = pytest.mark.usefixtures("pnet")  # For its empty folder.


def logistic(count, classes=2, seed=0):
    """Rows, labels drawn from known chances, and those chances."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 4)).round(2)
    odds = np.exp(1.5 * rows[:, :classes])
    chances = odds / odds.sum(axis=1, keepdims=True)
    return rows, (random.random((count, 1)) > chances.cumsum(axis=1)).sum(axis=1), chances


def people(count=400):
    """A table in which a label of `yes` is red and under 14, or else over 60."""
    random = np.random.default_rng(0)
    ages, colours = random.integers(10, 18, count), random.choice(["red", "green", "blue"], count)
    ages[::5] += 60
    labels = np.where((ages < 14) & (colours == "red") | (ages > 60), "yes", "no")
    lines = map("{},{},{}".format, ages, colours, labels)
    Path("people.csv").write_text("\n".join(["age,colour,ok", *lines]))
    return "people.csv"


def rare_failures():
    """Each failure vibrates, but so do more that are sound."""
    lines = ["yes,fail,9"] * 15 + ["yes,ok,1"] * 35 + ["no,ok,1"] * 200
    Path("rare.csv").write_text("\n".join(["vibrates,state,cost", *lines]))
    return "rare.csv"


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", [{}, {"hidden": 6}, {"method": "boosting"}])
def test_probabilities_are_near_the_true_ones_and_agree_with_the_labels(classes, options):
    learned = pn.learn(*logistic(800, classes)[:2], effort=0.3, **options)
    rows, _, chances = logistic(1000, classes, seed=1)
    given = learned.predict_proba(rows)
    assert np.abs(given - chances).mean() < (0.12 if options else 0.04)
    assert (given.argmax(axis=1) == learned.predict(rows)).all()
    assert learned.decision_function(rows).shape == ((1000,) if classes == 2 else (1000, 3))


def test_linear_data_gets_one_gate_whatever_the_seed():
    rows, labels, _ = logistic(300)
    assert {len(pn.learn(rows, labels, seed=seed).circuit.units) for seed in range(3)} == {1}


def test_rules_are_named_for_their_tests_and_cut_at_round_numbers(pnet):
    assert pnet("learn", people(), "--method", "rules", "-o", "net.yaml").exit_code == 0
    names = {unit.name for unit in pn.load("net.yaml").units}
    assert {"age>=13.5", "age>=40", "age<13.5&colour=red"} <= names and len(names) <= 6
    assert pn.predict("net.yaml", "people.csv").accuracy == 1


def test_a_sharp_edge_is_found_between_the_quantiles():
    rows = np.random.default_rng(0).integers(90, size=(700, 3))
    learned = pn.learn(rows, (rows[:, 0] < 14) | (rows[:, 2] > 66))
    assert [unit.name for unit in learned.circuit.units] == ["x1>=13.5", "x3>=66.5", "y"]


def test_rules_stop_growing_once_they_are_right():
    tried = pn.learn(people(), method="rules").scores
    assert len(tried) < 15 and tried[-1].accuracy == 1


def test_rules_are_found_in_a_balanced_design():
    """On all of MONK-1's cases, no test of the first two columns tells anything by itself."""
    rows = np.array(list(itertools.product(*(range(1, n + 1) for n in (3, 3, 2, 3, 4, 2)))))
    labels = (rows[:, 0] == rows[:, 1]) | (rows[:, 4] == 1)
    assert pn.learn(rows, labels, method="rules").accuracy == 1


def test_a_sparse_column_gets_its_share_of_cuts():
    column = np.concatenate([np.zeros(9000), np.arange(1, 1001)])[:, None]
    sample = Sample(column, column.astype(int) % 2, (2,), np.ones(1, bool), np.ones(len(column)))
    assert Cuts.of(sample, each=10).levels.tolist() == [0.5 + 100 * n for n in range(10)]


@pytest.mark.parametrize("path", ["net.yaml", "net.onnx"])
def test_a_saved_circuit_gives_the_same_scores_and_carries_an_id(pnet, path):
    if path.endswith("onnx"):
        pytest.importorskip("onnx")
    learned = pn.learn(people(), method="rules")
    pn.save(learned.circuit, path)
    assert {u.name for u in pn.load(path).units} >= {u.name for u in learned.circuit.units}
    assert pn.load(path).encoding == learned.circuit.encoding
    Path("new.csv").write_text("who,colour,age\n007,red,12\n=b,blue,12\n")
    header, *rows = csv.reader(
        io.StringIO(pnet("predict", path, "new.csv", "--scores", "--id", "who").stdout)
    )
    assert header == ["who", "ok", "score_no", "score_yes"]
    assert [row[:2] for row in rows] == [["007", "yes"], ["'=b", "no"]]
    scores = np.array([row[2:] for row in rows], float)
    assert scores == pytest.approx(learned.predict_proba("new.csv"), abs=1e-6)


def test_other_models_score_by_their_sums():
    rows, notes = [[0, 0], [1, 1]], []
    model = pn.train([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0])
    assert pn.predict(model, rows, scores=True).scores.tolist() == [[-4, 4], [1, -1]]
    found = pn.predict("nand", rows, scores=True, note=notes.append)
    assert found.scores[:, 1].tolist() == [1.5, -0.5] and not found.calibrated
    assert "not probabilities" in notes[0]


def test_a_class_that_is_never_predicted_is_reported_and_still_scored(pnet):
    words = ["learn", rare_failures(), "--ignore", "cost", "--positive", "fail"]
    report = pnet(*words, "-o", "net.yaml").stdout
    assert "method  commonest label" in report
    assert "'fail' is never predicted" in report and "--class-weight balanced" in report
    scores = pn.predict("net.yaml", [[1], [0]], scores=True).scores[:, 1]
    assert scores == pytest.approx([0.3, 0], abs=0.03)
    figures = json.loads(pnet(*words, "--class-weight", "balanced", "--json").stdout)
    assert [(own["label"], own["rows"], own["recall"]) for own in figures["classes"]] == [
        ("ok", 235, 200 / 235),
        ("fail", 15, 1),
    ]
    assert figures["method"] == "one gate"
    assert [own["units"] for own in figures["tried"] if own["chosen"]] == [1]


def test_a_few_heavy_rows_do_not_hide_what_the_others_show():
    rows, labels, _ = logistic(400)
    labels[:4] = 2
    learned = pn.learn(rows, labels, class_weight="balanced")
    assert learned.accuracy > 0.5
    assert learned.commonest.accuracy == np.bincount(labels).max() / 400


@pytest.mark.xdist_group("synthesis")
@pytest.mark.parametrize(
    "method",
    [None, "gate", "rules", "backpropagation", "boosting", "tree", "annealing", "staircase"],
)
def test_every_learner_respects_weights(method):
    learned = pn.learn(rare_failures(), weights="cost", method=method, effort=0.2)
    assert learned.circuit.input_names == ("vibrates",)
    assert learned.predict([[1], [0]]).tolist() == ["fail", "ok"]


def test_a_row_of_no_weight_is_as_good_as_absent():
    rows, labels, _ = logistic(200)
    weights = np.arange(200) < 150
    weighed = pn.learn(rows, np.where(weights, labels, 1 - labels), weights=weights)
    assert weighed.circuit == pn.learn(rows[:150], labels[:150]).circuit


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1] * 29, "there are 30 rows"), ([-1] * 30, "one is -1"), ([0] * 30, "weight is zero")],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(DataError, match=message):
        pn.learn(*logistic(30)[:2], weights=weights)


@pytest.mark.parametrize("seed", [4, 6, 9])
def test_a_rule_that_comes_again_is_no_progress(seed):
    random = np.random.default_rng(seed)
    age, (smokes, member) = random.integers(18, 81, 300), random.integers(2, size=(2, 300))
    labels = (smokes & (age > 40)) | ((age > 70) & ~member)

    learned = pn.learn(np.column_stack([age, smokes, member]), labels)
    assert learned.accuracy > 0.99 and len(learned.scores) < 100
