"""The rules against the textbooks' values, and against a naive perceptron in fractions."""

import itertools
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError, OptionError
from perceptron_net.numeric import loops
from perceptron_net.training import gram
from perceptron_net.training.rules import driver, dual, history, perceptron, run

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]
POINTS, SIDES = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def exact(values):
    return [Fraction(str(value)) for value in values]


def naive(rows, labels, *, epochs, rate=1, start=None, order="cyclic", mistake="margin",
          fixed_bias=False):  # fmt: skip
    """The weights and bias after each update, the mistaken rows, and the state after each visit."""
    state = exact(start or [0] * (len(rows[0]) + 1))
    states, mistakes, visits = [state], [], []
    for _ in range(epochs):
        before = len(mistakes)
        for number, (row, label) in enumerate(zip(rows, labels, strict=True)):
            total = sum(w * x for w, x in zip(state, [*exact(row), 1], strict=True))
            wrong = label * total <= 0 if mistake == "margin" else (total >= 0) != (label > 0)
            if wrong:
                step = [*exact(row), 0 if fixed_bias else 1]
                state = [
                    w + Fraction(str(rate)) * label * x for w, x in zip(state, step, strict=True)
                ]
                states.append(state)
                mistakes.append(number)
            visits.append(state)
            if wrong and order == "restart":
                break
        if len(mistakes) == before:
            break
    return states, mistakes, visits


def errors_of(state, rows, labels):
    sums = [sum(w * x for w, x in zip(state, [*exact(row), 1], strict=True)) for row in rows]
    return sum((total >= 0) != (label > 0) for total, label in zip(sums, labels, strict=True))


def small_problem(rng):
    count, width, scale = rng.randint(3, 9), rng.randint(1, 4), rng.choice([1, 10, 100])
    rows = [[rng.randint(-12, 12) / scale for _ in range(width)] for _ in range(count)]
    return rows, [1, -1, *rng.choices([1, -1], k=count - 2)]


@pytest.fixture(params=["plain", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(loops, "_PLAIN_WORK", float("inf") if request.param == "plain" else -1)


@pytest.mark.parametrize("rule", ["primal", "dual"])
def test_three_points(rule):
    fit = pn.train(POINTS, SIDES, rule=rule)
    assert (fit.record.rows + 1).tolist() == [1, 3, 3, 3, 1, 3, 3]
    assert [(*plane.weights, plane.bias) for plane in fit.after(range(1, 8))] == [
        (3, 3, 1), (2, 2, 0), (1, 1, -1), (0, 0, -2), (3, 3, -1), (2, 2, -2), (1, 1, -3),
    ]  # fmt: skip
    assert (fit.alpha, fit.epochs, fit.novikoff_bound, fit.loss) == ([2, 0, 5], 6, 117, 0)
    assert fit.margin == pytest.approx(2**-0.5)
    assert fit.mistakes_per_epoch.tolist() == [2, 1, 1, 2, 1, 0]
    assert fit.loss_per_epoch.tolist() == [7, 4, 1, 7, 2, 0]


@pytest.mark.parametrize("rule", ["primal", "dual"])
@pytest.mark.parametrize(
    ("rows", "labels", "rate", "expected"),
    [
        (BITS, [0, 0, 0, 1], 1, ([3, 2], -4, 18)),
        (BITS, [0, 0, 0, 1], 0.1, ([0.3, 0.2], -0.4, 18)),
        (BITS, [1, 1, 1, 0], 1, ([-3, -2], 4, 18)),
        (BITS, [1, 1, 1, 0], "1/3", ([-1, Fraction(-2, 3)], Fraction(4, 3), 18)),
        ([4, 5], [-1, 1], 1, ([2], -9, 85)),
    ],
)
def test_textbook_gates(rows, labels, rate, expected, rule):
    fit = pn.train(rows, labels, rate=rate, rule=rule)
    assert (fit.weights, fit.bias, fit.updates) == expected
    assert fit.converged and fit.exact and fit.predict(rows).tolist() == labels


def test_every_option_matches_fractions(either_way):
    rng = random.Random(1)
    for _ in range(80):
        rows, labels = small_problem(rng)
        options = {
            "epochs": rng.randint(1, 12),
            "rate": rng.choice([1, 0.1, "2/7"]),
            "order": rng.choice(["cyclic", "restart"]),
            "mistake": rng.choice(["margin", "prediction"]),
            "fixed_bias": rng.random() < 0.3,
        }
        rule = rng.choice(["primal", "dual"])
        if rule == "primal" and rng.random() < 0.5:
            options["start"] = [rng.choice([0, 0.25, -1, "1/3"]) for _ in range(len(rows[0]) + 1)]
        states, mistakes, visits = naive(rows, labels, **options)
        last, pocket, averaged = (
            pn.train(rows, labels, rule=rule, keep=keep, **options)
            for keep in ("last", "pocket", "averaged")
        )
        assert last.exact and last.record.rows.tolist() == mistakes
        assert exact([*last.weights, last.bias]) == states[-1]
        assert last.errors == errors_of(states[-1], rows, labels)
        assert pocket.errors == min(errors_of(state, rows, labels) for state in states)
        mean = [sum(column) / len(visits) for column in zip(*visits, strict=True)]
        assert exact([*averaged.weights, averaged.bias]) == mean


@pytest.mark.parametrize("order", ["cyclic", "restart", "random", "shuffle"])
def test_primal_and_dual_agree_in_floats_too(order, monkeypatch):
    monkeypatch.setattr(gram, "KERNEL_CACHE_BYTES", 1000)  # Room for three rows.
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(50, 5))
    labels = rows @ rng.normal(size=5) > 0.3
    first, second = (
        pn.train(rows, labels, rule=r, order=order, seed=4) for r in ("primal", "dual")
    )
    assert first.converged and not first.exact
    assert (first.weights, first.bias, first.alpha) == (second.weights, second.bias, second.alpha)
    assert first.updates <= first.novikoff_bound


def test_random_order_picks_fairly_and_follows_the_seed():
    def mistakes(seed):
        return pn.train(BITS, [0, 0, 0, 1], order="random", seed=seed).record.rows.tolist()

    assert mistakes(3) == mistakes(3) != mistakes(4)
    assert np.bincount([mistakes(seed)[0] for seed in range(120)]).min() >= 15


def test_short_slices_change_nothing(monkeypatch):
    whole = pn.train([4, 5], [0, 1]).after(range(86))
    for module in (run, perceptron, dual):
        monkeypatch.setattr(module, "SLICE_WORK", 100)
    for rule in ("primal", "dual"):
        assert pn.train([4, 5], [0, 1], rule=rule).after(range(86)) == whole


def test_the_rule_follows_the_shape():
    assert pn.train(BITS, [0, 0, 0, 1]).rule == "primal"
    assert pn.train(np.eye(3, 9), [0, 1, 1]).rule == "dual"
    assert pn.train(np.eye(3, 9), [0, 1, 1], start="random").rule == "primal"


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float16, np.float32, ">f8", object])
def test_any_array_type(dtype, either_way):
    scale = 0.1 if np.dtype(dtype).kind == "f" else 1
    rows = np.asfortranarray(np.array(BITS) * scale).astype(dtype)
    fit = pn.train(rows, [-1, -1, -1, 1])
    states, _, _ = naive((np.array(BITS) * scale).tolist(), [-1, -1, -1, 1], epochs=9999)
    assert fit.exact and exact([*fit.weights, fit.bias]) == states[-1]


def test_a_rare_long_decimal_is_not_rounded():
    rows = np.ones((3000, 1))
    rows[1001] = -300.125
    fit = pn.train(rows, rows[:, 0] > 0, start=[-1, 9])
    assert fit.exact and fit.weights == [299.125]


def test_exact_past_the_precision_of_floats_then_float64():
    rows, labels = [[400_000_001, 3], [400_000_000, 4], [-5, 400_000_003]], [1, -1, 1]
    fit = pn.train(rows, labels, epochs=40, keep="last")
    assert fit.exact and [*fit.weights, fit.bias] == naive(rows, labels, epochs=40)[0][-1]
    large = pn.train([[10**12], [-(10**12)]], [1, -1])
    assert large.converged and not large.exact


def test_a_tie_that_rounding_hides_is_still_a_mistake():
    # In floats 0.1 + 0.2 − 0.3 is above 0. The last column keeps the run out of integers.
    rows = [[1, 1, 1, 0], [-1, -1, -1, 0.1234567890123456]]
    fit = pn.train(rows, [1, -1], start=[0.1, 0.2, -0.3, -1, 0])
    assert fit.converged and not fit.exact and fit.record.rows.tolist() == [0]


@pytest.mark.parametrize("penalty", [None, "l1", "l2", "elasticnet"])
@pytest.mark.parametrize("tolerance", [None, 0.01])
def test_matches_scikit_learn(penalty, tolerance):
    linear_model = pytest.importorskip("sklearn.linear_model")
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(60, 4))
    labels = rows[:, 0] + rng.normal(size=60) > 0
    theirs = linear_model.Perceptron(
        penalty=penalty, alpha=0.01, eta0=0.5, tol=tolerance, max_iter=40, shuffle=False
    ).fit(rows, labels)
    options = {"penalty": penalty, "alpha": penalty and 0.01, "rate": 0.5, "epochs": 40}
    ours = pn.train(rows, labels, keep="last", tolerance=tolerance, **options)
    assert ours.epochs == theirs.n_iter_
    assert np.allclose([*ours.weights, ours.bias], [*theirs.coef_[0], *theirs.intercept_])
    assert pn.train(rows, labels, tolerance=tolerance, **options).errors <= ours.errors


def test_all_four_input_threshold_functions():
    rows = np.array(list(itertools.product((0, 1), repeat=4)))
    sums = np.array(list(itertools.product(range(-3, 4), repeat=4))) @ rows.T
    functions = np.unique(np.vstack([sums >= threshold for threshold in range(-12, 14)]), axis=0)
    assert len(functions) == 1882
    for labels in functions:
        fit = pn.train(rows, labels)
        assert fit.converged
        assert ((rows @ fit.weights + fit.bias) * np.where(labels, 1, -1) > 0).all()

    known = set(map(bytes, functions))
    for labels in np.random.default_rng(5).random((40, 16)) < 0.5:
        if bytes(labels) not in known:
            fit = pn.train(rows, labels)
            assert fit.separable is False and fit.status == "not separable"
            high, low = (
                sum(s * np.append(rows[r], 1) for r, s in fit.witness.items() if labels[r] == side)
                for side in (True, False)
            )
            assert high.tolist() == low.tolist() and high[-1] == 1


def test_slow_data_ends_and_the_lp_solves_it(monkeypatch):
    monkeypatch.setattr(driver, "WORK_BUDGET", 100_000)
    rows, labels = [[10**6], [10**6 + 1]], [0, 1]
    slow = pn.train(rows, labels)
    assert (slow.status, slow.converged, slow.ran_out) == ("separable, but slow", False, True)
    with pytest.raises(DataError, match="allow_errors"):
        slow.to_circuit()
    solved = pn.train(rows, labels, rule="lp")
    assert (solved.weights, solved.bias, solved.converged) == ([1], -1000000.5, True)


@pytest.mark.parametrize(("bias", "separable"), [(-2, True), (0, False), (2, False)])
def test_the_verdict_respects_a_fixed_bias(bias, separable):
    fit = pn.train(BITS, [0, 0, 0, 1], fixed_bias=True, start=[0, 0, bias], rate=0.5)
    assert fit.separable is separable and fit.bias == bias


def test_mistakes_past_the_record_are_still_counted(monkeypatch):
    whole = pn.train([4, 5], [0, 1], rule="dual")
    monkeypatch.setattr(history, "RECORDED_UPDATES", 5)
    cut = pn.train([4, 5], [0, 1], rule="dual")
    assert len(cut.record.rows) < cut.updates == 85
    assert (cut.weights, cut.alpha) == (whole.weights, whole.alpha)


@pytest.mark.parametrize("low", [0, -1])
def test_minimal_weights(low):
    rows = np.array(list(itertools.product((low, 1), repeat=3)))
    labels = (rows[:, 0] == 1) & ((rows[:, 1] == 1) | (rows[:, 2] == low))
    fit = pn.train(rows, labels, minimal=True)
    assert fit.weights == [2, 1, -1] and fit.margin > 0
    assert (pn.evaluate(fit.to_circuit(), rows)[:, 0] == 1).tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rule": "dual", "penalty": "l1"}, "penalty='l1' cannot go with rule='dual'"),
        ({"rule": "primal", "kernel": "rbf"}, "kernel='rbf' cannot go with rule='primal'"),
        ({"rule": "kernel", "start": "random"}, "start= cannot go with rule='kernel'"),
        ({"rule": "lp", "rate": 2}, "rate= cannot go with rule='lp'"),
        ({"kernel": "rbf", "degree": 3}, "degree= goes only with kernel='poly'"),
        ({"kernel": "rbf", "minimal": True}, "minimal=True cannot go with kernel='rbf'"),
        ({"alpha": 1}, "needs penalty="),
        ({"rate": 0}, "rate= must be"),
        ({"rate": "nan"}, "rate=: 'nan'"),
        ({"epochs": 1.5}, "epochs must be a whole number"),
        ({"start": "1,2"}, "needs 3"),
        ({"order": "cyclc"}, "Did you mean 'cyclic'"),
        ({"holdout": 0.01}, "none of the 4 rows"),
        ({"target": "y"}, "only with a table"),
    ],
)
def test_senseless_options(options, words):
    with pytest.raises(OptionError, match=words):
        pn.train(BITS, [0, 0, 0, 1], **options)


@pytest.mark.parametrize("rule", ["primal", "dual", "kernel", "lp"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e200])
def test_bad_values_are_placed(bad, rule):
    with pytest.raises(DataError, match="row 3, column 'x2'"):
        pn.train([[0, 1], [1, 0], [1, bad]], [0, 1, 1], rule=rule)


@pytest.mark.parametrize("order", ["cyclic", "restart"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_bad_values_are_found_in_a_short_run(bad, order, either_way):
    with pytest.raises(DataError, match="row 3, column 'x1'"):
        pn.train([[1], [2], [bad]], [1, 1, 1], epochs=1, keep="last", order=order)


@pytest.mark.parametrize(
    ("rows", "labels", "words"),
    [
        ([[0, 1], [1]], [0, 1], "differ in length"),
        ([], [], "no rows"),
        (BITS, [0, 1], "one label for each row"),
        (BITS, [0, 1, np.nan, 1], "row 3, column 'y'"),
        (BITS, [0, 1, None, 1], "row 3, column 'y'"),
        ([[0, 1], [2, "oops"], [3, 4]], [0, 1, 1], "row 2, column 'x2'"),
        (BITS, list("aaaa"), "nothing to tell apart"),
    ],
)
def test_bad_arrays(rows, labels, words):
    with pytest.raises(DataError, match=words):
        pn.train(rows, labels)


def test_a_misspelt_keyword():
    with pytest.raises(TypeError, match="ratee"):
        pn.train(BITS, [0, 0, 0, 1], ratee=1)


def test_a_data_frame():
    frame = pytest.importorskip("pandas").DataFrame({"y": SIDES, "a": [3, 4, 1], "b": [3, 3, 1]})
    fit = pn.train(frame, target="y")
    assert (fit.features, fit.weights, fit.bias) == (("a", "b"), [1, 1], -3)


def test_the_lp_has_no_run():
    fit = pn.train(POINTS, SIDES, rule="lp")
    assert (fit.converged, fit.gate.run, fit.alpha, fit.updates) == (True, None, None, 0)


@pytest.mark.parametrize("rule", ["primal", "dual"])
def test_a_fit_can_be_pickled(rule):
    fit = pickle.loads(pickle.dumps(pn.train(BITS, [0, 1, 1, 0], rule=rule)))
    assert list(fit.witness) == [0, 1, 2, 3]
