import json

import pytest

import perceptron_net as pn

PORTS = "inputs: [x1, x2]\noutputs: [y]\n"
RIGHT = """units:
  both: {weights: {x1: 2, x2: 2}, bias: -3}
  y: {weights: {x1: 2, x2: 2, both: -4}, bias: -1}
"""
USING = "units: {p: {use: %s, inputs: [x1, x2]}, y: {weights: {p: 1}}}\n"
OWN = PORTS + USING % "mine" + "parts:\n  mine:\n    inputs: [x1, x2]\n    outputs: [y]\n    %s\n"
ANSWERS = {
    "right.yaml": (PORTS + RIGHT, 0, ""),
    "own_part.yaml": (OWN % RIGHT.replace("\n", "\n    "), 0, ""),
    "wrong.yaml": (
        PORTS + RIGHT.replace("-4", "-2"),
        1,
        "with x1=1 x2=1, expected y=0 but got y=1",
    ),
    "large.yaml": (PORTS + RIGHT + "  c: {bias: 1}\n  d: {bias: 1}\n", 1, "has 4 units"),
    "gate.yaml": (PORTS + "units: {y: {gate: xor, inputs: [x1, x2]}}", 1, "'y' is `gate: xor`"),
    "hidden_gate.yaml": (OWN % "units: {y: {gate: xor, inputs: [x1, x2]}}", 1, "`gate: xor`"),
    "library.yaml": (PORTS + USING % "xor", 1, "outside this file"),
    "neighbour.yaml": (PORTS + USING % "right", 2, "must stand alone"),
    "covers.blif": (".inputs x1 x2\n.outputs y\n.names x1 x2 y\n01 1\n10 1\n", 1, "no weights"),
    "ports.yaml": ((PORTS + RIGHT).replace("x2]", "x2, x3]"), 2, "ports do not match"),
    "broken.yaml": ("inputs: [", 2, "broken.yaml:"),
}


@pytest.fixture
def mark(pnet, tmp_path):
    for name, (text, _, _) in ANSWERS.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "xor.csv").write_text("x1,x2,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    return lambda *words: pnet("check", *words, "--max-units", 3, "--explicit")


@pytest.mark.parametrize("reference", ["xor", "xor.csv"])
def test_each_file_is_judged_on_its_own(mark, reference):
    result = mark(*ANSWERS, "--against", reference, "--json")
    assert result.exit_code == 2
    for found, (name, (_, status, words)) in zip(
        json.loads(result.stdout)["files"], ANSWERS.items(), strict=True
    ):
        assert (found["path"], found["ok"], found["status"]) == (name, not status, status)
        assert words in "\n".join(found["problems"])
        assert found["counterexample"] == ({"x1": 1, "x2": 1} if name == "wrong.yaml" else None)


def test_the_exit_status_is_the_worst(mark):
    assert mark("right.yaml", "--against", "xor").exit_code == 0
    assert mark("wrong.yaml", "right.yaml", "--against", "xor").exit_code == 1
    assert mark("ports.yaml", "--against", "xor", "--set", "x3=0").exit_code == 0


def test_a_markers_own_mistake_is_not_laid_on_the_files(mark):
    for words in (["--against", "missing.yaml"], ["--by-position"]):
        result = mark("right.yaml", *words)
        assert (result.exit_code, result.stdout) == (2, "")


def test_the_marker_is_told_how_a_table_was_read(mark, tmp_path):
    (tmp_path / "half.csv").write_text("x1,x2,y\n0,0,0\n0,1,1\n")
    result = mark("wrong.yaml", "--against", "half.csv")
    assert result.exit_code == 0
    assert "2 inputs ('x1', 'x2') and 1 output ('y')" in result.stderr
    assert "covers 2 of 4 rows" in result.stderr


@pytest.mark.parametrize(
    ("answer", "table"),
    [
        ("adder4", "a,b,cin,sum,cout\n3,4,0,7,0\n9,9,1,3,1\n"),
        ("half_adder", "x1,x2,sum,carry\n0,0,0,0\n0,1,1,0\n1,1,0,1\n"),
    ],
)
def test_a_few_rows_of_an_adder_mark_all_its_outputs(pnet, tmp_path, answer, table):
    (tmp_path / "rows.csv").write_text(table)
    result = pnet("check", "xor", answer, "--against", "rows.csv", "--json")
    assert [found["status"] for found in json.loads(result.stdout)["files"]] == [2, 0]
    assert pn.check(answer, against="rows.csv").ok


def test_an_answer_cannot_take_an_output_for_an_input(pnet, tmp_path):
    pnet("convert", "half_adder", "rows.csv")
    (tmp_path / "lazy.yaml").write_text(
        "inputs: [x1, x2, sum]\noutputs: [carry]\nunits: {carry: {gate: and, inputs: [x1, x2]}}"
    )
    assert pnet("check", "lazy.yaml", "--against", "rows.csv").exit_code == 2


@pytest.mark.parametrize("reference", ["xor", "xor.csv"])
@pytest.mark.parametrize("used", ["right", "../right.yaml", "../marks.csv", "link", "{}/right"])
def test_a_marked_file_reaches_no_other(mark, pnet, tmp_path, reference, used):
    (tmp_path / "marks.csv").write_text("student,mark\nfirst,71\nsecond,48\n")
    (folder := tmp_path / "answers").mkdir()
    (tmp_path / "given").mkdir()
    (tmp_path / "given/link.yaml").symlink_to(tmp_path / "right.yaml")
    (folder / "right.yaml").write_text(PORTS + RIGHT)
    (folder / "mine.yaml").write_text(PORTS + USING % used.format(tmp_path))
    result = pnet("check", "answers/mine.yaml", "--against", reference, "--parts", "given")
    assert result.exit_code == 2
    assert "must stand alone" in result.stdout
    assert "first" not in result.output and "Did you mean 'right" not in result.output


def test_a_marked_file_may_use_the_library_and_the_markers_parts(pnet, tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given/inner.yaml").write_text(PORTS + RIGHT)
    (tmp_path / "given/outer.yaml").write_text(PORTS + USING % "inner")
    (tmp_path / "xor.yaml").write_text("a classmate's, and broken: [")
    for name in ("outer", "given/outer.yaml", "xor"):
        (tmp_path / "mine.yaml").write_text(PORTS + USING % name)
        assert (
            pnet("check", "mine.yaml", "--against", "xor_nand", "--parts", "given").exit_code == 0
        )


def test_names_cannot_forge_a_line_or_clear_the_screen(pnet, tmp_path):
    names = ["\x1b[31mX", "b\nme.yaml: ok"]
    unit = {"\x9b2Jy": {"weights": {names[0]: 1}, "bias": -0.5}}
    path = tmp_path / "\x1b[2J\nyou.yaml: ok.yaml"
    path.write_text(json.dumps({"inputs": names, "outputs": list(unit), "units": unit}))
    words = ("check", path.name, "--against", "xor", "--by-position")
    text = pnet(*words).output
    assert all(line.isprintable() for line in text.split("\n"))
    assert not any(line.lstrip().startswith(("me.", "you.")) for line in text.split("\n"))
    assert list(json.loads(pnet(*words, "--json").stdout)["files"][0]["counterexample"]) == names
