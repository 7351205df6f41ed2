"""scikit-learn's linear classifiers, exported by skl2onnx, predict their own class names."""

import numpy as np
import pytest

import perceptron_net as pn

skl2onnx = pytest.importorskip("skl2onnx")
onnxruntime = pytest.importorskip("onnxruntime")

from sklearn import compose, linear_model, pipeline, preprocessing, svm  # noqa: E402

ROWS = np.random.default_rng(0).normal(3, 2, (120, 3)).round(3)
LABELS = [["yes", "no"], [7, -2], [False, True], ["oak", "ash", "elm"], [30, 10, 20, 5]]
MAKERS = {
    "perceptron": linear_model.Perceptron,
    "logistic": linear_model.LogisticRegression,
    "ridge": linear_model.RidgeClassifier,
    "svc": lambda: svm.LinearSVC(fit_intercept=False),
    "log_loss": lambda: linear_model.SGDClassifier(loss="log_loss", alpha=1, random_state=0),
    "scaled": lambda: pipeline.make_pipeline(
        preprocessing.StandardScaler(), linear_model.LogisticRegression()
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("kind", MAKERS)
def test_classes_keep_their_names(kind, labels, tmp_path):
    ranks = np.argsort(np.argsort(ROWS @ [1, -2, 0.5]))
    model = MAKERS[kind]().fit(ROWS, np.array(labels)[ranks * len(labels) // len(ROWS)])
    plain = kind in ("ridge", "svc")  # skl2onnx gives these neither ZipMap nor doubles.
    for dtype, zipmap in [(np.float32, True), (np.float64, False)][: 2 - plain]:
        rows, options = ROWS.astype(dtype), None if plain else {"zipmap": zipmap}
        exported = skl2onnx.to_onnx(model, rows, options=options).SerializeToString()
        (path := tmp_path / "m.onnx").write_bytes(exported)
        theirs = onnxruntime.InferenceSession(exported).run(None, {"X": rows})[0]
        assert len(set(theirs)) > 1
        assert pn.predict(path, rows).predictions.tolist() == theirs.tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("probability", [False, True])
@pytest.mark.parametrize("labels", LABELS[:3])
def test_support_vectors_are_read_only_where_they_are_one_gate(labels, probability, tmp_path):
    def exported(kernel):
        model = svm.SVC(kernel=kernel, probability=probability, random_state=0)
        model.fit(ROWS[:40], np.array(labels)[(ROWS[:40] @ [1, -2, 0.5] > 0).astype(int)])
        (path := tmp_path / "m.onnx").write_bytes(skl2onnx.to_onnx(model, rows).SerializeToString())
        return path

    rows = ROWS.astype(np.float32)
    path = exported("linear")
    theirs = onnxruntime.InferenceSession(path).run(None, {"X": rows})[0]
    assert len(set(theirs)) > 1
    assert pn.predict(path, rows).predictions.tolist() == theirs.tolist()
    with pytest.raises(pn.PerceptronNetError, match="linear kernel"):
        pn.load(exported("rbf"))


def test_the_columns_of_a_frame_keep_their_names(pnet):
    frame = pytest.importorskip("pandas").DataFrame(ROWS, columns=["x", "y", "z"])
    scaler = compose.make_column_transformer((preprocessing.MinMaxScaler(), ["z", "x", "y"]))
    model = pipeline.make_pipeline(scaler, linear_model.LogisticRegression())
    model.fit(frame, np.where(frame.x > frame.y, "oak", "ash"))
    with open("m.onnx", "wb") as file:
        file.write(skl2onnx.to_onnx(model, frame).SerializeToString())
    frame[["z", "y", "x"]].to_csv("rows.csv", index=False)
    assert pnet("convert", "m.onnx", "m.yaml").exit_code == 0
    for path in ("m.onnx", "m.yaml"):
        words = pnet("predict", path, "rows.csv").stdout.replace(",", " ").split()
        assert [word for word in words if word in ("oak", "ash")] == model.predict(frame).tolist()
