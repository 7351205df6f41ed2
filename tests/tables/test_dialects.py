"""The kinds of file that have a syntax of their own, and those that are no table."""

import io

import pytest

import perceptron_net as pn
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import PerceptronNetError

HEAD = """% Kites, 50% off
@RELATION 'my kites'
@attribute 'wind speed' REAL
@attribute sky {clear, 'grey, wet',
                "it's 100%"}
@attribute line{7,07}
@attribute fly {no,yes} % The class.
@DATA
"""
KITES = {
    "wind speed": ["0", "2.5", "?"],
    "sky": ["clear", "grey, wet", "it's 100%"],
    "line": ["7", "07", "7"],
    "fly": ["no", "yes", "yes"],
}
DENSE = "0,clear,7,no\n% Then:\n2.5, 'grey, wet', 07, yes\n? 'it\\'s 100%' 7 yes % Last.\n"
SPARSE = "{}\n{0 2.5, 1 'grey, wet', 2 07, 3 yes}\n{3 yes,0 ?,1 \"it's 100%\"}\n"


def cells(table):
    return {column.name: column.cells.texts() for column in table.columns}


@pytest.mark.parametrize("rows", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_arff(read, rows):
    table = read(HEAD + rows, missing="skip")
    assert (cells(table), table.lines[0]) == (KITES, 9)
    chosen = select_columns(table)
    assert (chosen.categorical, len(chosen.table)) == ({"sky", "line"}, 2)


def test_arff_agrees_with_scipy(read):
    text = "@relation r\n@attribute a numeric\n@attribute c {u,v}\n@data\n1.5,v\n\n-2,u\n"
    rows = pytest.importorskip("scipy.io.arff").loadarff(io.StringIO(text))[0]
    assert read(text).column("a").numbers().tolist() == rows["a"].tolist()
    assert read(text).column("c").cells.texts() == rows["c"].astype(str).tolist()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("3 2 1\n0 0\n0\n0 1\n1\n1 0\n1\n", {"x1": "001", "x2": "010", "y": "011"}),
        ("3 2 1\n0 0 0\n0 1 1\n1 0 1\n", {"x1": "001", "x2": "010", "y": "011"}),
        ("2 1 2\n0\n0 1\n1\n1 0\n", {"x1": "01", "y1": "01", "y2": "10"}),
        ("3 2 1\n4 5 0\n6 7 1\n", {"x1": "346", "x2": "257", "y": "101"}),
        ("0 qid:1 1:3\n1 qid:2 2:4\n", {"x1": "30", "x2": "04", "y": "01"}),
        (".i 1\n.o 1\n.ilb a\n.ob z\n0 1\n.e\n", {"a": "01", "z": "10"}),
    ],
)
def test_a_kind_is_told_by_its_content(read, text, wanted):
    assert {name: "".join(texts) for name, texts in cells(read(text)).items()} == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD.removesuffix("@DATA\n"), "needs a line `@data`"),
        (HEAD, "there are no rows"),
        (HEAD + "0,clear,7\n", "t.csv:9: row 1 has 3 values"),
        (HEAD + "0,dark,7,no\n", "t.csv:9: row 1, column 'sky': 'dark' is not one of"),
        (HEAD + "0,clear,7,no,{2}\n", "t.csv:9: this row has a weight"),
        (HEAD + "{4 1}\n", "t.csv:9: '4 1' is not INDEX VALUE"),
        (HEAD + "0,clear,7,?\n", "column 'fly'.* missing='skip'"),
        (HEAD.replace("REAL", "relational"), "t.csv:3: .* the type 'relational'"),
        ("3 2 1\n4 5 0\n6 7 1\n1 2 0\n", "dialect='fann' .* dialect='text'"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 4\n", "Git LFS"),
        ("4 2 1\n0 0\n0\n0 1\n", "FANN file declares 4 rows"),
        ("1 1:1\n1,2 1:1 2:1\n", "t.csv:2: row 2: '1,2' is several labels"),
        ('<?xml version="1.0"?>\n<project source="3.8">\n', "Logisim .* Export Table"),
        ('<?xml version="1.0"?>\n<circuit>\n', "Digital .* Export"),
        ("/* Two\nlines. */\nmodule m(a, y);\ninput a;\nendmodule\n", "is Verilog"),
        ("Title\n.model m\n.input a\n", "netlist"),
        ('{"rows": [[0, 1]]}', "is JSON"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(PerceptronNetError, match=message):
        select_columns(read(text))


@pytest.mark.parametrize("suffix", ["yaml", "blif", "bench", "aag", "v", "th", "json", "tex"])
def test_what_is_saved_as_no_table_is_never_read_as_one(tmp_path, read, suffix):
    pn.save(pn.load("half_adder"), path := tmp_path / f"saved.{suffix}")
    with pytest.raises(PerceptronNetError, match=r"t\.csv: is .*(not a table|as a table)"):
        read(path.read_bytes())


def test_a_title_may_speak_of_inputs(read):
    assert read("inputs: a and b\n\na,b,y\n0,0,1\n0,1,1\n").names == ("a", "b", "y")


@pytest.fixture
def book():
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["Title"], ["a", "kind", "y"], [1, "u", 0], [2, "v", 1], [3, "v", 1], [4, "u", 0]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_hidden_sheet_is_read_only_by_name(read, book):
    hidden = book.create_sheet("old", 0)
    hidden.sheet_state = "hidden"
    for row in (["p", "q"], [0, 1]):
        hidden.append(row)
    assert read(saved(book)).names == ("a", "kind", "y")
    assert read(saved(book), sheet="old").names == ("p", "q")


@pytest.mark.parametrize("letter", "AB")
@pytest.mark.parametrize(
    ("content", "cause"),
    [("#N/A", "error #N/A"), ("=1+1", "formula with no saved value"), (None, "merged")],
)
def test_a_cell_with_no_value_is_named(read, book, letter, content, cause):
    book.active[f"{letter}5"] = content
    if content is None:
        book.active.merge_cells(f"{letter}4:{letter}5")
    table = read(saved(book))
    with pytest.raises(PerceptronNetError, match=f"t.csv:5: row 3, .*{cause}"):
        table.column("a").numbers() if letter == "A" else table.column("kind").categories()
    assert select_columns(table.with_missing("skip")).table.lines.tolist() == [3, 4, 6]
