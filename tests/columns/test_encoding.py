"""How columns and labels get from a table, through a model or a circuit, to predictions."""

from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError

OPEN = "a,y\n1,1\n2,1\n3,0\n4,1\n5,X\n6,X\n7,X\n8,X\n9,0\n10,0\n"


@pytest.fixture
def round_trip(pnet):
    """What `predict` prints for the training table, which is the same for model and circuit."""

    def run(text, *options, reading=(), new=None):
        Path("t.csv").write_text(text)
        Path("new.csv").write_text(new or text)
        trained = pnet("train", "t.csv", "--model", "m.json", "-o", "c.yaml", *options, *reading)
        assert trained.exit_code == 0, trained.output
        model, circuit = (pnet("predict", n, "new.csv", *reading) for n in ("m.json", "c.yaml"))
        assert (model.exit_code, model.output) == (0, circuit.output), model.output
        return model.stdout.split(), model.stderr

    return run


@pytest.mark.parametrize(
    "labels",
    [["1.1", "1.10"], ["007", "7", "07"], ["01", "1", "0"], ["2.50", "10.00"], ["1e3", "1000"]],
    ids=" ".join,
)
def test_labels_keep_their_spelling(round_trip, labels):
    rows = [f"{'abc'[n]},{label}" for n, label in enumerate(labels)] * 2
    printed, said = round_trip("\n".join(["x,y", *rows]), "--categorical", "y")
    assert printed == ["y", *labels, *labels] and "100%" in said
    assert pn.predict("c.yaml", "t.csv").predictions.tolist() == labels * 2


def test_categories_keep_their_spelling(round_trip):
    printed, _ = round_trip("zip,y\n007,a\n7,b\n07,a\n8,b\n", "--categorical", "zip")
    assert printed == ["y", "a", "b", "a", "b"]
    assert set(pn.load("c.yaml").input_names) == {"zip=007", "zip=07", "zip=7", "zip=8"}
    notes = []
    pn.predict("m.json", [["0007"]], note=notes.append)
    assert "not seen in training: '0007'" in notes[0]


def test_a_label_is_no_other_spelling_of_one_beside_it(round_trip):
    round_trip("x,y\n1,1.1\n5,1.2\n", new="x,y\n1,1.10\n5,1.20\n")
    Path("new.csv").write_text("x,y\n1,1.1\n5,1.10\n")
    with pytest.raises(DataError, match=r"the label '1\.10' is new"):
        pn.predict("m.json", "new.csv")


def test_accuracy_is_of_the_rows_that_have_a_label(round_trip):
    printed, said = round_trip(OPEN, "--allow-errors")
    assert len(printed) == 11 and "of 6 rows" in said


def test_skipped_rows_keep_their_numbers(round_trip):
    text = "a,b,y\n1,2,lo\n?,2,lo\n9,1,hi\n8,2,hi\n"
    printed, said = round_trip(text, reading=["--missing", "skip"], new=text + "7,7,\n")
    assert printed[:4] == ["row,y", "1,lo", "3,hi", "4,hi"] and printed[4].startswith("5,")
    assert "skipped 1 row of 5" in said and "100% of 3 rows" in said


@pytest.mark.parametrize("header", ["", "v y\n"])
def test_strings_of_bits(round_trip, header):
    rows = [f"{n:03b} {int(n >= 5)}" for n in range(8)]
    assert round_trip(header + "\n".join(rows))[0] == ["y", *"00000111"]


@pytest.mark.parametrize(
    ("circuit", "rows", "last"),
    [
        ("nand", "X2,X1,Y\n1,1,0\n", "0"),
        ("nand", "00 1\n10 1\n11 0\n", "0"),
        ("adder4", "cin,A,b,sum,cout\n1,0011,2,6,0\n", "0,1,1,0,0"),
        ("adder4", "0011 0010 1 0110 0\n", "0,1,1,0,0"),
    ],
)
def test_predict_matches_columns_as_simulate_does(pnet, circuit, rows, last):
    found = pnet("predict", circuit, "-", input=rows)
    assert found.stdout.split()[-1] == last and "Accuracy: 100%" in found.stderr
    simulated = pnet("simulate", circuit, "--data", "-", "--format", "csv", input=rows)
    assert simulated.stdout.split()[-1].endswith(f",{last}")


def test_a_dash_among_numbers_is_no_dont_care(pnet):
    result = pnet("predict", "adder4", "-", input="a,b,cin\n-,2,0\n5,2,0\n")
    assert result.exit_code == 2 and "column 'a': the cell holds no number" in result.stderr


def test_a_frame_is_a_table():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"y": [True, False, False, False], "a": [1, 1, 0, 0], "b": [0, 1, 0, 1]})
    for data in (frame, frame.assign(b=["u", None, "u", None], y=["1", "2", "2", "2"])):
        fit, wanted = pn.train(data, target="y", test=data), data["y"].tolist()
        assert fit.test_accuracy == 1
        for shuffled in (data[["b", "a"]], data[["b", "y", "a"]].rename(columns=str.upper)):
            assert list(map(repr, fit.predict(shuffled).tolist())) == list(map(repr, wanted))
            assert pn.predict(fit.to_circuit(), shuffled).predictions.tolist() == wanted
        assert pn.predict(fit, data).accuracy == pn.predict(fit, data[["b", "a"]], wanted).accuracy
        with pytest.raises(DataError, match="no column for input 'b'"):
            fit.predict(data.rename(columns={"b": "c"}))


def test_one_row_of_a_frame_goes_by_name():
    frame = pytest.importorskip("pandas").DataFrame({"a": [0, 5], "b": [5, 0]})
    assert pn.train(frame, [0, 1]).predict(frame[["b", "a"]].iloc[0]).tolist() == [0]


def test_a_model_of_an_array_takes_a_frame_by_position():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": [1, 1, 0, 0], "b": [0, 1, 0, 1]})
    assert pn.train(frame.to_numpy(), [1, 0, 0, 0]).predict(frame).tolist() == [1, 0, 0, 0]


def test_the_description_of_a_trained_circuit_may_be_edited(round_trip):
    round_trip("hue,y\nred,go\nblue,stay\n")
    Path("c.yaml").write_text(Path("c.yaml").read_text() + "description: mine\n")
    assert pn.predict("c.yaml", [["blue"]]).predictions.tolist() == ["stay"]
