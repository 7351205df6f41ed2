import itertools

import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from perceptron_net.training.estimators import (
    KernelPerceptronClassifier,
    PerceptronClassifier,
    ThresholdNetworkClassifier,
)

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        PerceptronClassifier(epochs=20),
        KernelPerceptronClassifier(epochs=20),
        ThresholdNetworkClassifier(hidden=4, effort=0.01),
    ],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_nand_is_right_by_default():
    model = PerceptronClassifier().fit(BITS, [1, 1, 1, 0])
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[-3, -2]], [4])


def test_the_last_class_is_high_and_wrong_rows_warn():
    model = KernelPerceptronClassifier().fit(BITS, [1, 2, 2, 1])
    assert np.sign(model.decision_function(BITS)).tolist() == [-1, 1, 1, -1]
    with pytest.warns(ConvergenceWarning):
        PerceptronClassifier().fit(BITS, [1, 2, 2, 1])


def test_the_model_has_a_frames_names():
    frame = pytest.importorskip("pandas").DataFrame(BITS, columns=["a", "b"])
    model = PerceptronClassifier().fit(frame, [0, 0, 1, 0]).model_
    assert model.predict(frame[["b", "a"]]).tolist() == [0, 0, 1, 0]


def test_a_sum_of_zero_is_the_low_class():
    model = PerceptronClassifier(fixed_bias=True).fit([[-1], [1]], [0, 1])
    assert (model.decision_function([[0]]).tolist(), model.predict([[0]]).tolist()) == ([0], [0])


def test_a_network_keeps_a_frames_names_and_its_labels():
    frame, labels = pytest.importorskip("pandas").DataFrame(BITS, columns=["a", "b"]), list("zBBz")
    model = ThresholdNetworkClassifier().fit(frame, labels)
    assert model.circuit_.input_names == ("a", "b") and model.predict(frame).tolist() == labels


def test_a_network_takes_text_and_scores_in_the_order_of_its_classes():
    pd, random = pytest.importorskip("pandas"), np.random.default_rng(0)
    colours, ages = random.choice(["red", "green", "blue"], 200), random.integers(80, size=200)
    frame = pd.DataFrame({"colour": colours, "size": pd.Categorical(["s", "l"] * 100), "age": ages})
    labels = np.where((colours == "red") & (ages > 20), "Yes", "no")  # The high one sorts first.
    model = ThresholdNetworkClassifier().fit(frame, labels)
    assert model.classes_.tolist() == ["Yes", "no"] and model.score(frame, labels) > 0.98
    given = model.predict(frame)
    assert (model.classes_[model.predict_proba(frame).argmax(axis=1)] == given).all()
    assert ((model.decision_function(frame) > 0) == (given == "no")).all()


def test_a_network_keeps_the_name_of_a_series():
    pd = pytest.importorskip("pandas")
    frame, labels = pd.DataFrame({"age": [3, 9, 30, 50]}), pd.Series(list("ccaa"), name="ticket")
    network = ThresholdNetworkClassifier().fit(frame, labels.astype("category"))
    assert network.circuit_.output_names == ("ticket",)
    assert network.predict(frame).tolist() == list("ccaa")


def test_a_network_fills_gaps_and_takes_weights():
    rows, labels = np.arange(60.0)[:, None], np.arange(60) >= 40
    rows[::7] = np.nan
    model = ThresholdNetworkClassifier(missing="fill").fit(rows, labels, np.arange(60) % 3 + 0.5)
    assert model.predict([[1], [np.nan], [59]]).tolist() == [False, False, True]


def test_feature_elimination_ranks_inputs_by_their_products():
    from sklearn.feature_selection import RFE

    rows = np.array(list(itertools.product((-1, 1), repeat=3)))
    chosen = RFE(PerceptronClassifier(products=True), n_features_to_select=2)
    assert chosen.fit(rows, rows[:, 0] * rows[:, 2]).support_.tolist() == [True, False, True]


def test_jobs_count_back_from_the_cores():
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    network = ThresholdNetworkClassifier(n_jobs=-2).fit(rows, labels)
    assert network.predict(rows).tolist() == labels
