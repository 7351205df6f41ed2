"""The conventions that books differ on, against their values and a naive rule in fractions."""

import csv
import io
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
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.rules import run

DATA = Path(__file__).parents[2] / "examples" / "data"
BITS, AND, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], [0, 1, 1, 0]
SIGNS = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
POINTS, SIDES = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
ABOVE_ZERO = {"mistake": "prediction", "on_tie": "low"}


def table(sums):
    return [[Fraction(str(n)) for n in (*gate.weights, gate.bias)] for gate in sums]


def lines(fit):
    return list(csv.DictReader(io.StringIO(fit.steps("csv"))))


@pytest.mark.parametrize("rule", ["primal", "dual"])
@pytest.mark.parametrize(
    ("rows", "labels", "options", "wanted"),
    [
        (BITS, AND, ABOVE_ZERO, ([2, 1], -2, 10)),
        (BITS, AND, {"update": "error", "on_tie": "low"}, ([2, 1], -2, 10)),
        (BITS, AND, {"mistake": "prediction"}, ([2, 1], -3, 11)),
        (BITS, AND, ABOVE_ZERO | {"order": "4,3,2,1"}, ([1, 2], -2, 12)),
        (POINTS, SIDES, {"order": "batch"}, ([3, 1], -7, 12)),
        (BITS, AND, {"order": "batch"}, ([2, 2], -3, 9)),
    ],
)
def test_the_books_values(rows, labels, options, wanted, rule):
    fit = pn.train(rows, labels, rule=rule, **options)
    assert (fit.weights, fit.bias, fit.updates) == wanted and fit.converged


def test_the_books_traces():
    assert pn.train(BITS, AND, **ABOVE_ZERO).epochs == 6
    batch = pn.train(POINTS, SIDES, order="batch")
    assert table(batch.after([1, 2])) == [[6, 5, 1], [5, 4, 0]] and batch.novikoff_bound is None
    assert [line["w(x1)"] for line in lines(batch)[:6]] == list("006665")
    zurada = pn.train(SIGNS, [1, -1, -1, -1], update="error", rate=0.1, start=[0.5, -0.5, 0.5])
    assert (zurada.weights, zurada.bias, zurada.updates) == ([0.1, 0.3], -0.3, 4)
    assert {line["error"] for line in lines(zurada)} <= {"-2", "0", "2"}


def naive(rows, labels, gates, *, epochs, order, mistake, on_tie="high"):
    """The weights after each update, and after each visit."""
    weights = np.zeros((gates, len(rows[0]) + 1), object)
    updates, visits = [weights], []
    for _ in range(epochs):
        change, made = 0, len(updates)
        for turn, n in enumerate(range(len(rows)) if order == "batch" else np.array(order) - 1, 1):
            x, label = np.array([*rows[n], 1], object), labels[n]
            sums, moves = list(weights @ x), np.zeros((gates, 1), int)
            if gates == 1:
                tie, answer = sums[0] == 0, sums[0] > 0 or (sums[0] == 0 and on_tie == "high")
                moves[0] = 2 * label - 1
            else:
                rival = max((c for c in range(gates) if c != label), key=sums.__getitem__)
                tie, answer = sums[rival] == sums[label], sums.index(max(sums))
                moves[label], moves[rival] = 1, -1
            if answer != label or (tie and mistake == "margin"):
                change = change + moves * x
            if np.ndim(change) and (order != "batch" or turn == len(rows)):
                weights, change = weights + change, 0
                updates.append(weights)
            visits.append(weights)
        if len(updates) == made:
            break
    return updates, visits


@pytest.mark.parametrize("plain_work", [float("inf"), -1])
def test_each_convention_holds_for_each_form(plain_work, monkeypatch):
    monkeypatch.setattr(loops, "_PLAIN_WORK", plain_work)
    monkeypatch.setattr(run, "SLICE_UPDATES", 5)  # So that a slice ends inside a batch.
    rng = random.Random(4)
    for _ in range(40):
        gates, rule = rng.choice([1, 3]), rng.choice(["primal", "dual", "kernel"])
        rows = [[rng.randint(-2, 2) for _ in range(2)] for _ in range(6)]
        labels = [*range(max(gates, 2)), *rng.choices(range(max(gates, 2)), k=4)][:6]
        options = {
            "epochs": rng.randint(1, 8),
            "order": rng.choice(["batch", rng.sample(range(1, 7), 6)]),
            "mistake": rng.choice(["margin", "prediction"]),
            "on_tie": rng.choice(["high", "low"]) if gates == 1 else "high",
        }
        updates, visits = naive(rows, labels, gates, **options)
        options |= {"degree": 1, "coef0": 0} if rule == "kernel" else {}  # It is x·z.
        last, pocket, averaged = (
            pn.train(rows, labels, rule=rule, keep=keep, **options)
            for keep in ("last", "pocket", "averaged")
        )
        points = np.c_[rows, np.ones(6, int)].T

        def scores(sums, rows=rows):
            return [[gate.exact_sum(np.array(row)) for row in rows] for gate in sums]

        def errors(weights, points=points, labels=labels, tie=options["on_tie"] == "high"):
            sums = weights @ points
            return ((sums.argmax(0) if len(sums) > 1 else sums[0] + tie > 0) != labels).sum()

        gate = last.runs[0]
        made = gate.all_after(range(gate.updates + 1))
        assert list(map(scores, made)) == [(w @ points).tolist() for w in updates]
        assert [scores(v.after) for v in steps.visits(gate)] == [
            (w @ points).tolist() for w in visits
        ]
        mean = sum(visits) * Fraction(1, len(visits))
        assert scores(averaged.runs[0].sums) == (mean @ points).tolist()
        assert (last.errors, pocket.errors) == (errors(updates[-1]), min(map(errors, updates)))


def test_a_batch_of_the_delta_rule_is_gradient_descent():
    points, weights = np.c_[SIGNS, [1] * 4], np.zeros(3, object)
    for _ in range(3):
        weights += Fraction(1, 10) * points.T @ ([1, 1, 1, -1] - points @ weights)
    fit = pn.train(SIGNS, [1, 1, 1, -1], rule="delta", order="batch", rate=0.1, epochs=3)
    assert table(fit.gates) == table(fit.after([3])) == [weights.tolist()] and fit.updates == 3


@pytest.mark.parametrize(
    "options",
    [[], ["--kernel=poly", "--degree=1", "--coef0=0"], ["--rule=winnow", "--start=1,1,-1"]],
)
def test_a_low_tie_holds_in_every_file(pnet, options):
    words = ["train", DATA / "and.csv", "--on-tie=low", "--model=m.json", "-o", "g.yaml"]
    wrong_answers = [] if "--rule=winnow" in options else ["--mistake=prediction"]
    assert pnet(*words, *options, *wrong_answers).exit_code == 0
    assert 0 in pn.load_model("m.json").decision_values(BITS)
    for name in ("m.json", "g.yaml"):
        assert pn.predict(name, BITS).predictions.tolist() == AND
    assert json.loads(Path("m.json").read_text())["version"] == 2


@pytest.mark.parametrize(
    ("labels", "options", "wanted"),
    [
        (AND, {"start": "b=-1, x2=1/2"}, [[0, 0.5, -1]]),
        (AND, {"start": {"bias": 2, "x1": 1}}, [[1, 0, 2]]),
        (AND, {"start": "1,2", "fixed_bias": True}, [[1, 2, 0]]),
        (np.c_[AND, XOR], {"start": "1,2,3;x1=4"}, [[1, 2, 3], [4, 0, 0]]),
        (np.c_[AND, XOR], {"start": "y2:1,2,3"}, [[0, 0, 0], [1, 2, 3]]),
        (np.c_[AND, XOR], {"start": {"y2": [1, 2, 3], "y1": {"b": 5}}}, [[0, 0, 5], [1, 2, 3]]),
        ([0, 1, 1, 2], {"start": "1,2;3,4;5,6", "fixed_bias": True},
         [[1, 2, 0], [3, 4, 0], [5, 6, 0]]),
    ],
)  # fmt: skip
def test_ways_to_give_a_start(labels, options, wanted):
    fit = pn.train(BITS, labels, epochs=1, **options)
    assert table(gate.after([0])[0] for gate in fit.gates) == wanted


def test_an_input_called_b_keeps_its_name(pnet):
    text = "a,b,y\n0,0,0\n1,1,1\n"
    result = pnet("train", "-", "--start=b=2,bias=-1", "--json", input=text)
    (gate,) = json.loads(result.stdout)["gates"]
    assert (gate["weights"], gate["bias"]) == ([0, 2], -1)


@pytest.mark.parametrize(
    ("label", "start"),
    [("C", "1,0;0,1;-1,2"), ("3", "1,0;0,1;-1,2"), ("oak", "elm:0,1;oak:-1,2;ash:1,0")],
)
def test_one_update_of_classes_that_the_rows_lack(pnet, label, start):
    words = ["train", "-", "--start", start, "--fixed-bias", "--epochs=1", "--json"]
    gates = json.loads(pnet(*words, input=f"p,q,y\n3,2,{label}\n").stdout)["gates"]
    assert [gate["weights"] for gate in gates] == [[-2, -2], [0, 1], [2, 4]]


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        (AND, {"order": "4,3,2"}, "leaves out row 1"),
        (AND, {"order": [1, 2, 3, 4, 5]}, "row 5"),
        (AND, {"order": "1,2,2,3,4"}, "row 2 more than once"),
        (AND, {"order": "batch", "rule": "winnow"}, "order='batch' cannot go with rule='winnow'"),
        (AND, {"order": "batch", "penalty": "l2"}, "penalty='l2' cannot go with order='batch'"),
        (AND, {"update": "error", "rule": "delta"}, "update='error' cannot go with rule='delta'"),
        (AND, {"update": "error", "mistake": "margin"}, "mistake='margin' cannot go"),
        ([0, 1, 1, 2], {"on_tie": "low"}, "on_tie='low' cannot go with the argmax rule"),
        (AND, {"start": "x3=1"}, "'x3', which is no input"),
        (AND, {"start": "x1=1,2"}, "no name for '2'"),
        (AND, {"start": "b=1,bias=2"}, "the bias twice"),
        (AND, {"start": "1,2,3;4,5,6"}, "weights for 2 gates"),
        ([1, 1, 2, 2], {"start": "1,2,3;4,5,6;7,8,9"}, "label before its weights"),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(labels, options, words):
    with pytest.raises(OptionError, match=words):
        pn.train(BITS, labels, **options)


def test_a_tie_is_called_one(pnet):
    assert [line["why"] for line in lines(pn.train(POINTS, SIDES))[:3]] == ["tie", "", "wrong"]
    trace = pnet("train", DATA / "three_points.csv", "--trace").stdout
    assert [line.split()[0] for line in trace.splitlines() if line.endswith(" tie")] == ["1"]


@pytest.mark.parametrize("options", [[], ["--rule=dual"], ["--kernel=poly", "--degree=1"]])
def test_a_run_that_repeats_ends_its_table(pnet, options):
    result = pnet("train", DATA / "xor.csv", "--steps=s.csv", "--trace", *options)
    assert "after epoch 1 are as at the start" in result.stdout and "visits" not in result.stderr
    assert len(Path("s.csv").read_text().splitlines()) == 5 and len(result.stdout) < 2000
    assert len(lines(pn.train(BITS, XOR, epochs=3))) == 12  # They were asked for.


def test_the_delta_rule_shows_its_target_and_error():
    first, *_, last = lines(pn.train(BITS, AND, rule="delta", rate="1/3", epochs=3))
    assert [first[key] for key in ("sum", "target", "error", "b")] == ["0", "-1", "-1", "-0.333333"]
    assert max(map(len, last.values())) <= 10


@pytest.mark.parametrize("labels", [[0.3, 1.2, 2.2], [2, 4, 6]])
def test_there_is_no_regression(labels):
    with pytest.raises(DataError, match="no regression"):
        pn.train([0, 1, 2], labels, rule="delta")
    assert len(pn.train([0, 1, 2], labels, rule="delta", multiclass="one-vs-rest").gates) == 3


def test_the_least_weights_owe_nothing_to_a_run():
    fit = pn.train(BITS, AND, minimal=True)
    assert (fit.weights, fit.alpha, fit.updates, fit.converged) == ([1, 1], None, 0, True)


def test_a_narrow_column_is_scaled():
    assert pn.train([1e-100, 2e-100], [0, 1], scale=True, epochs=1000).converged
    with pytest.raises(DataError, match="too little to scale"):
        pn.train([1e-200, 2e-200], [0, 1], scale=True)


@pytest.mark.parametrize(
    ("labels", "options"),
    [(AND, {}), (AND, {"update": "error", "on_tie": "low", "rate": 0.1}), (XOR, {"rule": "kernel"}),
     (AND, {"rule": "dual"}), (AND, {"rule": "delta"}), (AND, {"rule": "hebb"}),
     (AND, {"rule": "winnow"}), ([0, 1, 1, 2], {}), ([0, 1, 1, 2], {"kernel": "rbf"})],
)  # fmt: skip
def test_a_visit_can_be_replayed_alone(labels, options):
    gate = pn.train(BITS, labels, epochs=3, **options).runs[0]
    for visit in steps.visits(gate):
        alone = steps.visit_from(gate, visit.before, visit.index, visit.epoch)
        assert vars(alone) | {"after": None} == vars(visit) | {"after": None}
        for ours, theirs in zip(alone.after, visit.after, strict=True):
            assert all(ours.exact_sum(row) == theirs.exact_sum(row) for row in gate.rows)


@pytest.mark.parametrize(("rule", "wanted"), [("primal", [-2, 1, 0]), ("winnow", [-6, 0, -1])])
def test_a_visit_from_weights_that_no_run_had(rule, wanted):
    visit = steps.visit_from(pn.train(BITS, AND, rule=rule).gate, (Linear((-3, 0), -1),), 3)
    assert (visit.sums, table(visit.after)) == ((-4,), [wanted])
