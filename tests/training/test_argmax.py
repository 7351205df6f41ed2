"""Many classes together, against the textbook's values and a naive rule in fractions."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.numeric import loops
from perceptron_net.training import many_classes

LINE, LETTERS = [1, 2, 4, 5, 7, 8], list("AABBCC")


def table(fit):
    return [[Fraction(str(w)) for w in (*gate.weights, gate.bias)] for gate in fit.gates]


def naive(rows, labels, start, rate, epochs, mistake, fixed_bias):
    """The weights after each visit."""
    weights, visits = np.array(start, object), []
    for _ in range(epochs):
        clean = True
        for row, label in zip(rows, labels, strict=True):
            scores = list(weights @ [*row, 1])
            rival = max((c for c in range(len(scores)) if c != label), key=scores.__getitem__)
            wrong = scores.index(max(scores)) != label
            if wrong or (mistake == "margin" and scores[label] == scores[rival]):
                weights, clean = weights.copy(), False
                weights[label] += rate * np.array([*row, 1 - fixed_bias], object)
                weights[rival] -= rate * np.array([*row, 1 - fixed_bias], object)
            visits.append(weights)
        if clean:
            break
    return visits


def check_witness(fit, rows, labels):
    rivals, totals = fit.verdict.rivals, np.zeros((len(fit.gates), len(rows[0]) + 1), object)
    for (row, rival), share in rivals.items():
        totals[labels[row]] += share * np.array([*rows[row], 1], object)
        totals[rival] -= share * np.array([*rows[row], 1], object)
    assert min(rivals.values()) > 0 and all(labels[row] != rival for row, rival in rivals)
    if not fit.gates[0].options.fixed_bias:
        assert not totals.any()
    else:
        assert not totals[:, :-1].any() and totals[:, -1] @ [g.bias for g in fit.gates] <= 0


@pytest.mark.parametrize("rule", ["primal", "dual"])
def test_three_classes_on_a_line(rule):
    fit = pn.train(LINE, LETTERS, rule=rule)
    assert (table(fit), fit.updates, fit.epochs) == ([[-4, 17], [-2, 12], [6, -29]], 117, 41)
    assert fit.converged and fit.updates <= fit.novikoff_bound and fit.margin == 0.125
    assert pn.predict(fit.to_circuit(), LINE).predictions.tolist() == LETTERS


def test_one_against_the_rest_is_still_there():
    fit = pn.train(LINE, LETTERS, multiclass="one-vs-rest")
    assert [gate.separable for gate in fit.gates] == [True, False, True]
    started = pn.train(LINE, LETTERS, multiclass="one-vs-rest", start="1,2;3,4;5,6", epochs=1)
    assert [gate.after([0])[0].bias for gate in started.gates] == [2, 4, 6]


@pytest.mark.parametrize("plain_work", [float("inf"), -1])
def test_every_option_matches_fractions(plain_work, monkeypatch):
    monkeypatch.setattr(loops, "_PLAIN_WORK", plain_work)
    rng = random.Random(3)
    for _ in range(40):
        rows = [[Fraction(rng.randint(-6, 6), 2) for _ in range(2)] for _ in range(7)]
        labels, rule = [0, 1, 2, 3, *rng.choices(range(4), k=3)], rng.choice(["primal", "dual"])
        start = [[rng.randint(-2, 2) * (rule == "primal") for _ in range(3)] for _ in range(4)]
        options = {
            "rate": rng.choice([1, Fraction(1, 3)]),
            "epochs": rng.randint(1, 9),
            "mistake": rng.choice(["margin", "prediction"]),
            "fixed_bias": rng.random() < 0.3,
        }
        visits = naive(rows, labels, start, **options)
        options |= {"start": start} if rule == "primal" else {}
        last, pocket, averaged = (
            pn.train(rows, labels, rule=rule, keep=keep, **options)
            for keep in ("last", "pocket", "averaged")
        )
        assert table(last) == visits[-1].tolist()
        assert table(averaged) == (sum(visits) * Fraction(1, len(visits))).tolist()
        points = np.array([[*row, 1] for row in rows]).T
        errors = [((w @ points).argmax(axis=0) != labels).sum() for w in [np.array(start), *visits]]
        assert (last.errors, pocket.errors) == (errors[-1], min(errors))
        scores = visits[-1] @ points
        assert Fraction(str(last.loss)) == sum(scores.max(axis=0) - scores[labels, range(7)])


@pytest.mark.parametrize("keep", ["last", "pocket", "averaged"])
def test_a_kernel_is_the_rule_on_its_features(keep):
    rng = np.random.default_rng(0)
    rows, labels = rng.integers(-3, 4, (20, 2)), rng.integers(0, 3, 20)
    features = np.array([np.outer(row, row).ravel() for row in rows])  # Those of (x·z)².
    kernel = pn.train(rows, labels, kernel="poly", coef0=0, epochs=9, keep=keep)
    plain = pn.train(features, labels, epochs=9, keep=keep)
    assert np.allclose(kernel.model.decision_values(rows), plain.model.decision_values(features))
    assert (kernel.errors, kernel.separable) == (plain.errors, plain.separable)
    assert kernel.margin == pytest.approx(plain.margin)
    assert pn.train(np.unique(rows, axis=0)[:9], [0, 1, 2] * 3, kernel="rbf").converged


@pytest.mark.parametrize("pairs_tried", [0, 500])
def test_verdicts_carry_their_proofs(pairs_tried, monkeypatch):
    monkeypatch.setattr(many_classes, "_PAIRS_TRIED", pairs_tried)
    rng, verdicts = np.random.default_rng(1), set()
    for trial in range(45):
        rows, labels = rng.integers(-9, 10, (7, 2)).tolist(), [0, 1, 2, *rng.integers(0, 3, 4)]
        fixed = [
            {},
            {"fixed_bias": True},
            {"fixed_bias": True, "start": [0, 0, 1, 0, 0, -2, 0, 0, 3]},
        ]
        fit = pn.train(rows, labels, epochs=1, **fixed[trial % 3])
        verdict = fit.runs[0].examples.verdict
        if verdict.separable:
            scores = (
                np.array([[*gate.weights, gate.bias] for gate in verdict.sums])
                @ np.array([[*row, 1] for row in rows]).T
            )
            assert ((scores >= scores[labels, range(7)]).sum(axis=0) == 1).all()
            assert trial % 3 == 0 or [g.bias for g in verdict.sums] == [g.bias for g in fit.gates]
        else:
            check_witness(fit, rows, labels)
        verdicts.add(verdict.separable)
    assert verdicts == {True, False}


def test_classes_that_part_in_pairs_but_not_together(pnet):
    # Three segments in a pinwheel: each ends beside the next, so their boundaries cannot meet.
    rows = [[1, 0], [90, 0], [29, 1], [-15, 90], [14, 29], [-30, -60]]
    labels = [0, 0, 1, 1, 2, 2]
    for pair in (slice(0, 4), slice(2, 6), [0, 1, 4, 5]):
        assert pn.train(np.array(rows)[pair], np.array(labels)[pair], rule="lp").converged
    check_witness(pn.train(rows, labels), rows, labels)
    text = "a,b,y\n" + "".join(
        f"{a},{b},{'uvw'[y]}\n" for (a, b), y in zip(rows, labels, strict=True)
    )
    assert "not every row can beat its rival" in pnet("train", "-", input=text).stdout


def test_the_lp_and_a_penalty_train_classes_together():
    assert pn.train(LINE, LETTERS, rule="lp").predict(LINE).tolist() == LETTERS
    free, shrunk = (
        pn.train(LINE, LETTERS, epochs=30, **o) for o in ({}, {"penalty": "l1", "alpha": 0})
    )
    assert table(free) == table(shrunk)
    assert not np.array(table(pn.train(LINE, LETTERS, epochs=3, penalty="l1", alpha=99)))[
        :, 0
    ].any()


def test_iris(corpus, pnet):
    result = pnet("train", corpus / "uci" / "iris.data", "--allow-errors", "--json")
    report = json.loads(result.stdout)
    assert report["accuracy"] == 148 / 150 and len(report["gates"]) == 3
    witness = report["gates"][0]["witness"]
    assert {item["rival"] for item in witness} == {"Iris-versicolor", "Iris-virginica"}


def test_the_report_of_ten_wide_classes_fits_a_screen(pnet):
    rng = np.random.default_rng(2)
    rows = np.column_stack([rng.integers(0, 17, (800, 64)), np.arange(800) % 10])
    text = "\n".join(",".join(map(str, row)) for row in rows)
    result = pnet("train", "-", "--epochs=2", input=text)
    assert "not separable" in result.stdout and len(result.stdout.splitlines()) < 50
