import csv
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from perceptron_net.api.tables import read_table
from perceptron_net.errors import LimitError, PerceptronNetError

CLEAN = "höhe,b,y\n1.5,0,1\n-2,1,0\n0.25,1,1\n"
WANTED = {"höhe": [1.5, -2, 0.25], "b": [0, 1, 1], "y": [1, 0, 1]}


def numbers(table):
    return {column.name: column.numbers().tolist() for column in table.columns}


SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'höhe,b,y\n"1,5",0,1\n-2,1,0\n"0,25",1,1\n',
    "bars": CLEAN.replace(",", "|"),
    "spaced bars": CLEAN.replace(",", " | "),
    "aligned": "höhe   b  y\n  1.5   0  1\n   -2   1  0\n 0.25   1  1\n",
    "aligned by tabs": "höhe\tb\ty\n1.5\t\t0\t1\n-2\t\t1\t0\n0.25\t1\t1\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "My data\n" + CLEAN,
    "title with commas": "Week 3, Monday, room 4\n\n" + CLEAN,
    "a row of dashes": CLEAN.replace("y\n", "y\n-,-,\n"),
    "a ruled row": CLEAN.replace("y\n", "y\n----,--,--\n"),
    "padded title": "Results,,\nDate,2024-05-01,\n,,\n" + CLEAN,
    "title of as many words": "My small table\n" + CLEAN.replace(",", " "),
    "headings over groups": "inputs,,output\n" + CLEAN,
    "comments": "# made by hand, twice\n" + CLEAN.replace("-2", "# halfway\n-2"),
    "names in a comment": "# " + CLEAN,
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "other spellings": "höhe,b,y\n15e-1,0.0,+1\n−2,1.0,0\n1/4,1,1.00\n",
    "truth values": "höhe,b,y\n1.5,False,T\n-2,TRUE,f\n0.25,yes,t\n",
    "spaces around cells": CLEAN.replace(",", " ,\xa0 ").replace("\n", " \n "),
    "pandas index": ",höhe,b,y\n0,1.5,0,1\n1,-2,1,0\n2,0.25,1,1\n",
    "pandas print": "   höhe  b  y\n0   1.50  0  1\n1  -2.00  1  0\n2   0.25  1  1\n",
    "R": '"höhe" "b" "y"\n"1" 1.5 0 1\n"2" -2 1 0\n"3" 0.25 1 1\n',
    "markdown": "# Notes\nSee:\n\n|höhe|b|**y**|\n|-|-|-|\n|1.5|0|1|\n|-2|1|0|\n|0.25|1|1|\nEnd.",
    "bare markdown": CLEAN.replace(",", " | ").replace("y\n", "y\n--- | :-: | ---\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "spaces after quotes": CLEAN.replace("höhe,b", '"höhe" , "b" ').replace("y", '"y"') + '# 5"',
    "a very long margin": CLEAN.replace("1.5", " " * 200_000 + "1.5"),
    "no final newline": CLEAN.rstrip(),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, form):
    assert numbers(read(SAVED_AS[form])) == WANTED


@pytest.mark.parametrize(
    ("encoding", "header"),
    [("cp1252", "durée,b,y"), ("cp1252", "°C,b,y"), ("utf-16-be", "höhe,b,y"), ("utf-8", "a,b,é")],
)
def test_one_accent_over_many_rows_of_digits_is_read(read, encoding, header):
    table = read((f"{header}\r\n" + "0.5,1,0\r\n" * 200).encode(encoding))
    assert ",".join(table.names) == header
    assert bool(table.notes) == (encoding == "cp1252")


def test_a_guess_at_a_code_page_names_the_option_that_settles_it(read):
    data = ("größe,b,y\n" + "0.5,1,0\n" * 200).encode("cp1252")
    (note,) = read(data).notes
    assert note.kind == "assumed" and "encoding=" in note
    settled = read(data, encoding="cp1252")
    assert (settled.names[0], settled.notes) == ("größe", ())


def test_what_is_left_out_is_said_and_lines_keep_their_numbers(read):
    table = read("Title\n\n,a,y\n0,5,1\n\n1,6,0\n")
    assert table.lines.tolist() == [4, 6]
    assert ["title" in table.notes[0], "index" in table.notes[1]] == [True, True]
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,0,1\n0,1,0\n", "x1,x2,y"),
        ("x,1,1\n0,0,0\n", "x1,x2,y"),
        ("3,3,+1\n4,3,+1\n1,1,-1\n", "x1,x2,y"),
        ("TRUE,no\nFALSE,yes\n", "x1,y"),
        ("5.1,rare\n4.9,common\n4.7,common\n", "x1,y"),
        ("sun,hot,no\nsun,cold,yes\nrain,hot,no\n", "x1,x2,y"),
        ("sky,air,play\nsun,cold,yes\nsun,hot,no\n", "sky,air,play"),
        ("t 10:30\nt 11:45\nu 10:30\n", "x1,y"),
        ("x,y\n0,1\n1,0\n", "x,y"),
        ("x,y,f\nF,F,F\nF,T,F\nT,F,F\nT,T,T\n", "x,y,f"),
        ("X,Y,F\nF,F,F\nF,T,F\nT,F,F\nT,T,T\n", "X,Y,F"),
        ("x,n,y\nN,N,N\nN,Y,Y\nY,N,Y\n", "x,n,y"),
        ("F,F,T\nF,T,F\nT,F,F\nT,T,F\n", "x1,x2,y"),
        ("X,T,T\nF,F,F\nT,F,T\n", "x1,x2,y"),
        ("p,q,f\nT,F,T\nF,F,F\n", "p,q,f"),
        ("1,2,3,6,7\n0,0,1,0,1\n1,1,0,0,1\n", "1,2,3,6,7"),
        ("0,1,2\n0,0,1\n1,1,0\n", "0,1,2"),
        ("0,1,2,label\n0.5,1.5,2.5,a\n0.1,0.2,0.3,b\n", "0,1,2,label"),
        ("#,a,y\n1,0,1\n2,1,0\n", "#,a,y"),
        ("carry in\n0\n1\n1\n", "carry in"),
        ("sepal length  kind\n5.1  big one\n4.9  small\n", "sepal length,kind"),
        ("a carry in | y\n-----------+--\n0        1 | 1\n", "a,carry in,y"),
    ],
)
def test_the_header_is_detected(read, text, names):
    assert ",".join(read(text).names) == names


def test_options_overrule_the_content(read):
    assert read("0,1\n1,0\n", header=True).names == ("0", "1")
    assert len(read("a,b\nc,d\n", header=False)) == 2
    assert numbers(read("1,2\n3,4\na,y\n5,6\n", skip=2)) == {"a": [5], "y": [6]}
    assert numbers(read("a\n1,5\n2,5\n", delimiter=";")) == {"a": [1.5, 2.5]}
    assert numbers(read("a\ty\n1,234\t1\n", decimal="point"))["a"] == [1234]
    assert numbers(read("a\ty\n1,234\t1\n", decimal="comma"))["a"] == [1.234]


def test_thousands_follow_the_decimal_mark_of_the_other_cells(read):
    assert numbers(read("a;y\n1.234;1\n0,5;0\n2 000,5;1\n"))["a"] == [1234, 0.5, 2000.5]
    assert numbers(read('a,y\n"1,234",1\n0.5,0\n'))["a"] == [1234, 0.5]
    assert "decimal='comma'" in read("a;y\n1.234;1\n").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t.csv: there are no rows"),
        (" \n,,\n", "no rows"),
        ("a,b,y\n", "t.csv:1: there are no rows under this header"),
        ("a,b,y\n0,0,1\n0,1\n1,1,1\n", "t.csv:3: row 2 has 2 cells, .* Column 3 is missing"),
        ("a,b,y\n0,0,1\n0,1,1,1\n1,1,1\n", "t.csv:3: row 2 has 4 cells"),
        ("a,b,y\n0,0\n0,1,1\n1,1,1\n1,0,1\n", "t.csv:2: row 1 has 2 cells"),
        ("0,0\n0,1,1\n1,1,1\n", "t.csv:1: row 1 has 2 cells"),
        ("1\n0,1,1\n1,1,1\n", "t.csv:1: row 1 has 1 cell"),
        ("a,b\n0,0,1\n0,1,1\n", "t.csv:2: row 1 has 3 cells, but the header on line 1 has 2"),
        ("1.5,oops,1\n2.5,3,0\n", "t.csv:1: row 1, column 2: 'oops' .* header=True"),
        ("Week 3, Monday, room 4\n" + CLEAN, "t.csv:2: .* both look like names.* skip=1"),
        (CLEAN.replace("y\n", "y\ncm,-,-\n"), "t.csv:2: .* If it holds units, delete it"),
        ("a,y\n0,1\na,y\n1,0\n", "t.csv:3: row 2, column 'a': 'a' is not a number"),
        ("a,y\n1,1\n,0\n", "t.csv:3: row 2, column 'a': the cell is empty"),
        ("a,y\n1,1\n2,\n3,\n", "t.csv:3: row 2, column 'y': the cell is empty"),
        (
            "a,y\n1,1\nNaN,0\n",
            "t.csv:3: row 2, column 'a': 'NaN' is not a number.* missing='skip'",
        ),
        ("a\ty\n1,234\t1\n", "row 1, column 'a': the decimal mark in '1,234' .* decimal="),
        ("a,y\n1e999999999,1\n", "t.csv:2: row 1, column 'a': too many powers of ten"),
        ('a,y\n1,"no\n2,yes\n', "t.csv:2: a quoted cell is not closed"),
        ("a,y\n1,\0\0\0\n", "not a text file"),
        ("1 1:2 2:3\n0 1:1 x\n1 2:2\n", "t.csv:2: row 2: 'x' is not INDEX:VALUE"),
        ("1 1:2 1:3\n", "row 1: feature 1 is given twice"),
        ("1 1:2\n1:2 2:3\n1 2:1\n", "row 2: there is no label"),
        ("1 1:2 2:oops\n", "row 1, column 'x2': 'oops' is not a number"),
        (b"PK\x03\x04 cut short", "is not a workbook"),
    ],
)
def test_bad_input_is_named_with_its_place(read, text, message):
    with pytest.raises(PerceptronNetError, match=message):
        numbers(read(text))


def test_a_zipped_table_is_not_called_a_damaged_workbook(read):
    with zipfile.ZipFile("rows.zip", "w") as archive:
        archive.writestr("rows.csv", CLEAN)
    with pytest.raises(PerceptronNetError, match=r"zip archive.*Unpack"):
        read(Path("rows.zip").read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        "1 999999999999:1\n",
        "1 99999:1\n" * 5000,
        "a[999999999..0] | y\n~~~\n0 | 1\n",
        "a[999999999..0],|,y\n0,|,1\n",
        "0," * 200_000 + "0\n",
    ],
    ids=range(5),
)
def test_a_small_file_cannot_ask_for_a_huge_table(read, text):
    with pytest.raises(LimitError):
        read(text)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_quoted_cells_agree_with_the_csv_module(read, delimiter):
    rng = random.Random(3)
    words = ["".join(rng.choices('ab,;"\n é进', k=rng.choice([1, 5, 60]))) for _ in range(90)]
    rows = [[f"<{word}>" for word in words[n : n + 3]] for n in range(0, 90, 3)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["p", "q", "r"], *rows])
    table = read(text.getvalue(), delimiter=delimiter, header=True, skip=0)
    assert [column.cells.texts() for column in table.columns] == np.array(rows).T.tolist()


def test_libsvm_fills_in_zeros(read):
    table = read("+1 1:0.5 3:2 # first\n-1\n-1 2:-1e1\n")
    assert numbers(table) == {
        "x1": [0.5, 0, 0],
        "x2": [0, 0, -10],
        "x3": [2, 0, 0],
        "y": [1, -1, -1],
    }
    assert table.column("x9").numbers().tolist() == [0, 0, 0]


def test_workbooks(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (
        ["A title"],
        [],
        ["höhe", "b", "y"],
        [1.5, False, 1],
        [-2, True, 0],
        [0.25, True, "1"],
    ):
        book.active.append([None, *row])
    book.create_sheet("more").append([7, 8])
    book.save(path := tmp_path / "Book É.XLSX")
    assert numbers(read_table(path)) == WANTED
    assert read_table(path).lines.tolist() == [4, 5, 6]
    assert numbers(read_table(path, sheet="more")) == numbers(read_table(path, sheet=2))
    with pytest.raises(PerceptronNetError, match="Did you mean 'more'"):
        read_table(path, sheet="mor")
    book.active["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(LimitError, match="cells in a sheet"):
        read_table(path)


@pytest.mark.parametrize(
    ("name", "rows", "delimiter", "skipped"),
    [
        ("data_banknote_authentication.txt", 1372, ",", 0),
        ("house-votes-84.data", 435, ",", 0),
        ("iris.data", 150, ",", 0),
        ("monks-1.test", 432, None, 0),
        ("monks-1.train", 124, None, 0),
        ("sonar.all-data", 208, ",", 0),
        ("winequality-red.csv", 1599, ";", 1),
    ],
)
def test_uci_files_agree_with_numpy(corpus, name, rows, delimiter, skipped):
    table = read_table(corpus / "uci" / name)
    lines = (corpus / "uci" / name).read_text().strip().splitlines()
    cells = np.loadtxt(lines, str, delimiter=delimiter, skiprows=skipped)
    assert (len(table), table.notes) == (rows, ())
    for column, texts in zip(table.columns, cells.T, strict=True):
        if column.kind == "text":
            codes, values = column.categories()
            assert [values[code] for code in codes] == texts.tolist()
        else:
            assert column.numbers().tolist() == texts.astype(float).tolist()


def test_heart_scale_agrees_with_scikit_learn(corpus):
    path = corpus / "libsvm" / "heart_scale"
    features, labels = pytest.importorskip("sklearn.datasets").load_svmlight_file(str(path))
    assert list(numbers(read_table(path)).values()) == [
        *features.toarray().T.tolist(),
        list(labels),
    ]


def test_a_row_that_is_taken_for_a_comment_is_reported(read):
    table = read("# tags\ntag\tn\ty\nNN\t1\t0\n#\t2\t1\nVB\t3\t1\n")
    assert len(table) == 2 and "1 comment among the rows, from line 4" in table.notes[0]


def test_a_row_of_slips_does_not_make_a_title_of_the_header(read):
    table = read("a,b,y\nlow,high,cat\n1,2,cat\n3,4,dog\n5,6,dog\n")
    assert (table.names, len(table)) == (("a", "b", "y"), 4)


def test_a_doubtful_header_over_text_is_reported(read):
    table = read("red,big,a\nblue,small,b\ngreen,big,b\nblue,small,b\n")
    assert "header=False" in table.notes[0]
