"""`pnet train` and `pnet predict` on files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import perceptron_net as pn

DATA = Path(__file__).parents[2] / "examples" / "data"


@pytest.fixture
def trained(pnet):
    """The JSON report on a table that is given as text."""

    def run(text, *options, status=0):
        Path("data.csv").write_text(text)
        result = pnet("train", "data.csv", "--json", *options)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return run


def test_the_report_and_trace(pnet):
    lines = pnet("train", DATA / "three_points.csv", "--rule", "dual", "--trace").stdout.split("\n")
    words = [" ".join(line.split()) for line in lines]
    for line in ("1 18 21 6", "2 21 25 7", "3 6 7 2", "7 5 3 2 0 5 1 1 -3", "α 2, 0, 5"):
        assert line in words
    assert "Updates 7 (Novikoff bound: 117)" in words
    assert "Target y: 1 is high, -1 is low" in words


def test_guesses_are_said_once(pnet):
    result = pnet("train", "-", input="Id,a,y\n1,0,0\n2,5,1\n3,-2,0\n4,7,1\n5,-3,0\n")
    assert "'Id'" in result.stderr and len(result.stderr.splitlines()) == 1
    assert "Inputs  a\n" in result.stdout


def test_decimals_print_exactly(pnet):
    assert '"weights": [0.3, 0.2]' in pnet("train", DATA / "and.csv", "--rate=.1", "--json").stdout


@pytest.mark.parametrize("options", [["--rule=kernel"], ["--kernel=rbf"], ["--products"]])
def test_xor_becomes_a_circuit(pnet, options):
    assert pnet("train", DATA / "xor.csv", *options, "-o", "xor.yaml").exit_code == 0
    assert pnet("table", "xor.yaml", "--format", "csv").stdout == (DATA / "xor.csv").read_text()


def test_no_file_while_rows_are_wrong(pnet, trained):
    result = pnet("train", DATA / "xor.csv", "-o", "a.yaml", "--model", "a.json")
    assert result.exit_code == 1 and "not separable" in result.stdout
    assert "--rule kernel" in result.stdout and not list(Path().iterdir())
    (gate,) = trained((DATA / "xor.csv").read_text(), "--allow-errors", "-o", "a.yaml")["gates"]
    assert (gate["epochs"], gate["converged"], gate["separable"]) == (1000, False, False)
    assert [item["row"] for item in gate["witness"]] == [1, 2, 3, 4] and Path("a.yaml").exists()


def test_a_run_stopped_by_epochs_says_just_that(pnet):
    result = pnet("train", DATA / "and.csv", "--epochs", 1)
    assert result.exit_code == 3
    assert "y: stopped by --epochs" in result.stdout and "Next" not in result.stdout


def test_contradictions_are_named(pnet):
    result = pnet("train", "-", input="a,b,y\n0,1,0\n1,1,1\n0,1,1\n")
    assert result.exit_code == 1 and "Rows 1, 3 contradict" in result.stdout


def test_a_truth_table_trains_as_it_is(pnet, trained):
    table = pnet("table", "full_adder", "--format", "csv").stdout
    assert [gate["separable"] for gate in trained(table, status=1)["gates"]] == [False, True]
    trained(table, "--kernel", "rbf", "-o", "again.yaml")
    assert pnet("table", "again.yaml", "--format", "csv").stdout == table


@pytest.mark.parametrize(
    ("low", "high"),
    [("no", "YES"), ("False", "True"), ("-", "+"), ("-1", "+1"), ("2", "1"), ("9", "10"),
     ("cat", "Dog"), ("o", "x"), ("zero", "true")],
)  # fmt: skip
def test_which_label_is_high(trained, low, high):
    (gate,) = trained(f"a,y\n5,{high}\n-5,{low}\n7,{high}\n")["gates"]
    assert str(gate["high"]) == high.replace("+1", "1") and gate["weights"] == [5]


def test_classes_and_positive(pnet, trained):
    text = "a,b,kind\n5,0,ash\n0,5,elm\n-5,-5,oak\n6,1,ash\n"
    report = trained(text, "--model", "m.txt", "-o", "c.yaml")
    assert [gate["name"] for gate in report["gates"]] == ["ash", "elm", "oak"]
    for name in ("m.txt", "c.yaml"):
        assert pnet("predict", name, "data.csv").stdout == "kind\nash\nelm\noak\nash\n"
    trained(text, "--positive", "elm", "--model", "m.txt")
    found = json.loads(pnet("predict", "m.txt", "data.csv", "--json").stdout)
    assert (found["predictions"], found["accuracy"]) == (
        ["not elm", "elm", "not elm", "not elm"],
        1,
    )


def test_text_columns(trained):
    text = "side,hue,n,y\nl,red,1,0\nr,?,2,1\nl,red,3,0\nr,tan,1,1\n"
    assert trained(text, "--target=y", "--categorical", "n")["features"] == [
        "side=r", "hue=?", "hue=red", "hue=tan", "n=1", "n=2", "n=3",
    ]  # fmt: skip


def test_votes_in_any_letter_case(trained):
    report = trained("v,y\nY,1\nn,0\n?,0\ny,1\nN,0\n")
    assert report["features"] == ["v=?", "v=n", "v=y"]


def test_a_label_that_looks_like_a_dont_care(pnet, trained):
    trained("a,y\n5,x\n-5,o\n", "--model", "m.json")
    assert "Accuracy: 50" in pnet("predict", "m.json", "-", input="a,y\n7,x\n-7,x\n").stderr


def test_a_plot_is_drawn_when_no_gate_fits(pnet):
    assert pnet("train", DATA / "xor.csv", "--plot", "xor.svg").exit_code == 1
    assert "<svg" in Path("xor.svg").read_text()


def test_dont_cares(pnet, trained):
    (gate,) = trained("a,b,c,y\n1,-,x,1\n0,0,0,0\n0,1,0,-\n", "-o", "g.yaml")["gates"]
    assert (gate["row_numbers"], gate["skipped"]) == ([1, 1, 1, 1, 2], 1)
    assert pnet("predict", "g.yaml", "-", input="a,b,c\n1,0,x\n").stdout == "row,y\n1,1\n1,1\n"


def test_digitals_missing_rows_are_low(pnet, trained):
    trained("a,b,,y\n1,1,,1\n", "-o", "g.yaml")
    assert pn.truth_table(pn.load("g.yaml")).to_array()[:, -1].tolist() == [0, 0, 0, 1]


def test_test_rows(trained):
    Path("test.csv").write_text("y,a\n1,9\n0,8\n0,-3\n0,-4\n")
    assert trained("a,y\n5,1\n-5,0\n", "--test", "test.csv")["test_accuracy"] == 0.75
    text = "a,y\n" + "".join(f"{n + 20},1\n{-n - 20},0\n" for n in range(10))
    report = trained(text, "--holdout", "0.25")
    assert (report["rows"], report["test_rows"], report["test_accuracy"]) == (15, 5, 1)


@pytest.mark.parametrize("model", ["m.json", "c.yaml"])
def test_new_rows_without_a_header(pnet, trained, model):
    table = "=up,5,7\ndown,-5,8\n=up,6,9\ndown,-7,6\n"
    trained(table, "--target=1", "--ignore=3", "--model=m.json", "-o", "c.yaml")
    for text in ("9\n-9\n", "9,3\n-9,4\n", "=up,9,3\ndown,-9,4\n"):
        assert pnet("predict", model, "-", "--no-header", input=text).stdout == "y\n'=up\ndown\n"


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("a,b,y\n1,2,0\n3,,1\n4,5,1\n", [], "row 2, column 'b'"),
        ("a,b,y\n1,2,0\n3,NaN,1\n4,5,1\n", [], "row 2, column 'b'"),
        ("a,b,y\n1,2,0\n3,-,1\n4,5,1\n", [], "row 2, column 'b'"),
        ("a,b,y\n1,2,0\n3,1e999,1\n4,5,1\n", [], "row 2, column 'b'"),
        ("a,b,y\n1,2,u\n3,4,\n4,5,v\n", [], "row 2, column 'y'"),
        ("a,b,y\n1,2,0\n3,4,nan\n4,5,1\n", [], "row 2, column 'y'"),
        ("a,y\n2,go\n3,stay\n4,GO\n", [], "differ only in letter case"),
        ("who,b,y\np,2,0\nq,4,1\nr,5,1\n", [], "--ignore who"),
        ("a,y\n2,0\n3,1\n", ["--positive", "7"], "not a label"),
        ("a,y\n2,0\n3,1\n", ["--minimal"], "all bits"),
        ("a,y\n2,0\n3,1\n", ["-o", "data.csv"], "data.csv"),
    ],
)
def test_bad_input(pnet, text, options, words):
    Path("data.csv").write_text(text)
    result = pnet("train", "data.csv", *options)
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--kernel=rbf", "-o", "k.yaml"], "--model"),
        (["--products", "-o", "k.yaml"], "--model"),
        (["-o", "k.blif"], "'a' is real"),
        (["-o", "nowhere/k.yaml"], "no such folder"),
    ],
)
def test_a_circuit_that_cannot_be_is_refused_before_training(pnet, options, words):
    result = pnet("train", "-", "--model=m.json", *options, input="a,y\n2,0\n3,1\n")
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("output", ["data.csv", "./g.yaml"])
def test_predictions_never_replace_what_they_came_from(pnet, trained, output):
    trained("a,y\n0,1\n1,0\n", "-o", "g.yaml")
    before = Path(output).read_text()
    assert pnet("predict", "g.yaml", "data.csv", "-o", output).exit_code == 2
    assert Path(output).read_text() == before


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_printed_buses_train_as_bits(pnet, trained, format):
    pnet("make", "adder", 2, "-o", "adder.yaml")
    table = pnet("table", "adder.yaml", "--format", format).stdout
    by_bits = pnet("table", "adder.yaml", "--format", "csv").stdout
    assert trained(table, status=1)["gates"] == trained(by_bits, status=1)["gates"]
    trained(table, "--kernel=rbf", "-o", "again.yaml", "--model=m.json")
    assert pnet("table", "again.yaml", "--format", "csv").stdout == by_bits
    for model in ("adder.yaml", "m.json"):
        assert json.loads(pnet("predict", model, "data.csv", "--json").stdout)["accuracy"] == 1
    assert trained(table, "--inputs=1-3", "--target=cout")["features"] == ["a", "b", "cin"]


@pytest.mark.parametrize("text", ["n y\n0 0\n1 0\n2 1\n3 1\n", "n | y\n0 | 0\n1 | 0\n3 | 1\n"])
def test_other_whole_numbers_stay_numbers(trained, text):
    assert trained(text)["features"] == ["n"]


def test_steps_too_coarse_for_a_fixed_bias(pnet):
    # AND needs weights below 1 that add up to more than 1, and no whole numbers are.
    words = ["train", DATA / "and.csv", "--fixed-bias", "--start=0,0,-1"]
    result = pnet(*words, "--epochs=50")
    assert result.exit_code == 3 and "smaller --rate" in result.stdout
    assert pnet(*words, "--rate=1/4").exit_code == 0


def test_a_data_frame_is_never_matched_half_by_name():
    pandas = pytest.importorskip("pandas")
    fit = pn.train(pandas.DataFrame({"a": [0, 5], "b": [5, 0]}), [0, 1])
    assert fit.predict(pandas.DataFrame({"b": [0], "a": [5]})).tolist() == [1]
    with pytest.raises(pn.PerceptronNetError, match="no column for input 'a'"):
        fit.predict(pandas.DataFrame({"b": [0], "c": [5]}))


@pytest.mark.parametrize("blank", ["", "?"])
def test_labels_left_for_the_model_to_fill_in(pnet, trained, blank):
    trained("a,y\n5,cat\n-5,dog\n", "--model=m.json")
    result = pnet("predict", "m.json", "-", "--json", input=f"a,y\n-7,{blank}\n7,{blank}\n")
    found = json.loads(result.stdout)
    assert (found["predictions"], found["accuracy"]) == (["dog", "cat"], None)


def test_rows_of_text_that_pass_for_a_header(pnet, trained):
    trained("c,d,y\nred,big,a\nblue,big,b\nred,small,a\n", "--model=m.json")
    result = pnet("predict", "m.json", "-", input="red,big\nblue,small\n")
    assert result.exit_code == 2 and "--no-header" in result.stderr


def test_an_unseen_category(pnet):
    pnet("train", DATA / "picnic.csv", "--model", "m.json")
    result = pnet("predict", "m.json", "-", input="sky,degrees,windy\nrain,3,no\nsuny,20,no\n")
    assert (result.exit_code, len(result.stdout.split())) == (0, 3)
    assert "training: 'suny'. It counts as none of its categories. Did you mean 'sunny'" in (
        result.stderr
    )


def test_a_small_job_loads_nothing_heavy():
    script = (
        "import sys; from perceptron_net.cli.main import main\n"
        "main(['train', sys.argv[1]], standalone_mode=False)\n"
        "print([name for name in ('numba', 'highspy', 'matplotlib') if name in sys.modules])"
    )
    command = [sys.executable, "-c", script, DATA / "and.csv"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.split()[-1] == b"[]"


def test_sonar(corpus):
    fit = pn.train(corpus / "uci" / "sonar.all-data")
    assert (fit.converged, fit.exact, fit.epochs, fit.updates) == (True, True, 275_227, 2_729_231)
    assert fit.novikoff_bound == pytest.approx((4.05347 / 0.0010793) ** 2, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "options", "verdicts"),
    [
        ("uci/iris.data", {"multiclass": "one-vs-rest"}, [True, False, False]),
        ("uci/house-votes-84.data", {"target": 1}, [True]),
        ("uci/data_banknote_authentication.txt", {}, [False]),
        ("uci/monks-1.train", {"target": 1, "ignore": 8}, [False]),
        ("uci/monks-1.test", {"target": 1, "ignore": 8}, [False]),
        ("uci/winequality-red.csv", {"positive": 5}, [False]),
        ("libsvm/heart_scale", {}, [False]),
    ],
)
def test_public_data(corpus, name, options, verdicts):
    gates = pn.train(corpus / name, **options).gates
    assert [gate.separable for gate in gates] == [gate.converged for gate in gates] == verdicts


def test_a_given_number_of_epochs_ends_where_the_run_did(trained):
    text = "x1,x2,y\n1,3,1\n1,2,-1\n3,3,1\n3,2,-1\n"
    (gate,) = trained(text, "--epochs=1", status=3)["gates"]
    assert (gate["weights"], gate["bias"], gate["kept"]) == ([-3, -1], -1, "last")
    assert trained(text, "--epochs=1", "--allow-errors")["gates"][0]["kept"] == "best"


@pytest.mark.parametrize(
    ("high", "low", "margin"),
    [("9007199254740993", "9007199254740992", "0.5"), ("1e-400", "0", "under 1e-300")],
)
def test_the_lp_parts_rows_that_floats_cannot_tell_apart(pnet, high, low, margin):
    result = pnet("train", "-", "--rule=lp", input=f"a,y\n{high},1\n{low},0\n")
    assert result.exit_code == 0 and f"Margin {margin} " in " ".join([*result.stdout.split(), ""])


@pytest.mark.parametrize("text", ["", "\n\n", "a,y\n"])
def test_an_empty_file(pnet, text):
    Path("data.csv").write_text(text)
    result = pnet("train", "data.csv")
    assert result.exit_code == 2 and "data.csv" in result.stderr


def test_names_and_labels_reach_the_terminal_as_text(pnet):
    text = "apples\x1b[2J,y\x1b[1m\n" + "1,ripe\x1b[0m\n" + "0,unripe\n2,unripe\n" * 99
    result = pnet("train", "-", "--trace", input=text)
    assert "not separable" in result.stdout and "\\x1b[2J" in result.stdout
    assert not {"\x1b", "\x07"} & set(result.output)
