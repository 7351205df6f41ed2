import pytest

from perceptron_net.api.tables import read_table
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import PerceptronNetError
from perceptron_net.tables.options import ColumnChoice

ADDER = "a,b,s,c\n0,0,0,0\n1,1,0,1\n0,1,1,0\n1,0,1,0\n"
BUSES = "d[0],d[1],3,y\n0,0,5,1\n0,1,6,0\n1,1,7,0\n"
DIVIDED = "a b | s c\n0 0 | 0 0\n"
NUMBERED = "Id,a,b,y\n7,1.5,2,u\n3,2.5,2,v\n9,0.5,1,u\n"
ONE_HOT = "1.5,1,0,0\n2.5,0,1,0\n0.5,0,0,1\n3.5,1,0,0\n"
MEASURED = "fruit,w,h\napple,2.5,1.25\napple,2.75,1.5\npear,1.5,2.5\npear,1.25,2.75\n"


def counting(numbers, order=1):
    return "a,b,c,d,p,q\n" + "".join(",".join(f"{n:04b}"[::order] + "01") + "\n" for n in numbers)


def labelled(labels):
    return "a,z\n" + "".join(f"0.5,{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        (ADDER, {}, "a b > s c"),
        (ADDER.replace("\n", "\n-,-,-,-\n", 1), {}, "a b > s c"),
        ("a,b,y\n-,-,-\n", {}, "a b > y"),
        (ADDER.replace("a,b", "y,z"), {}, "y z > s c"),
        (ADDER, {"ignore": "s"}, "a b > c"),
        (ADDER, {"target": "s"}, "a b c > s"),
        (ADDER, {"inputs": ["b", 1]}, "b a > c"),
        (ADDER, {"target": "3-4"}, "a b > s c"),
        (ADDER, {"target": "c, s"}, "a b > c s"),
        (ADDER.replace("1,0,1,0", "0,0,0,0"), {}, "a b s > c"),
        ("bias,a,b,y\n1,0,0,0\n1,0,1,1\n1,1,0,1\n1,1,1,0\n", {}, "bias a b > y"),
        ("-1,0,0,0\n-1,0,1,1\n-1,1,0,1\n-1,1,1,0\n", {}, "x1 x2 x3 > y"),
        ("0,0,a\n1,1,b\n", {}, "x1 x2 > y"),
        ("a,b,size,y\n0,0,2.5,0\n0,1,3,0\n1,0,1,1\n1,1,7,1\n", {}, "a b size > y"),
        ("0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n", {}, "x1 x2 > y1 y2"),
        ("1,5,6,7\n0,8,9,9\n", {"target": 1, "ignore": 3}, "x1 x3 > y"),
        (BUSES, {"target": "d"}, "3 y > d[0] d[1]"),
        (BUSES, {"ignore": "y"}, "d[0] d[1] > 3"),
        (BUSES.replace("3", "1", 1), {"target": "1"}, "d[0] d[1] y > 1"),
        (NUMBERED, {}, "a b > y"),
        (NUMBERED, {"keep": ["Id"]}, "Id a b > y"),
        (NUMBERED.replace("Id", "PassengerId"), {"target": "b"}, "a y > b"),
        (NUMBERED.replace("Id", "Index"), {"inputs": "1-3"}, "Index a b > y"),
        (NUMBERED.replace("Id", "acid"), {}, "acid a b > y"),
        (NUMBERED.replace("Id", "heat index"), {}, "heat index a b > y"),
        ("a,y,row_id\n5,u,1\n6,v,2\n", {}, "a > y"),
        ("a,b,class_id\n5,1,1\n6,1,2\n", {}, "a b > class_id"),
        ("index,y\n0,1\n1,1\n2,0\n", {}, "index > y"),
        ("No.,a,b,s,c\n1,0,0,0,0\n2,0,1,1,0\n3,1,0,1,0\n4,1,1,0,1\n", {}, "a b > s c"),
        (counting(range(10)), {}, "a b c d > p q"),
        (counting(range(6)), {}, "a b c d > p q"),
        (counting([0, 1, 2, 5, 9]), {}, "a b c d p > q"),
        ("|h|n|y|\n|-|-|-|\n|1|7|0|\n|2|5|0|\n|3|9|1|\n|4|8|1|\n|5|8|1|\n", {}, "h n > y"),
        (ONE_HOT, {"target": "2-4"}, "x1 > y1 y2 y3"),
        ("a,b,y\n" + "3,0,1\n4,1,0\n" * 4, {}, "a b > y"),
        (MEASURED, {"target": "h"}, "fruit w > h"),
        (MEASURED, {"categorical": "h"}, "fruit w > h"),
        (labelled([0.1, 0.9]), {}, "a > z"),
        (labelled([0.5, 1, 1.5] * 3), {}, "a > z"),
        (labelled(range(40)), {}, "a > z"),
        ("011 1\n100 0\n", {}, "x1 x2 x3 > y"),
        ("a b c y\n011 1\n100 0\n", {}, "a b c > y"),
        ("01 10\n1- 11\n", {}, "x1 x2 > y1 y2"),
        ("d,y\n01,1\n10,0\n11,0\n", {}, "d[0] d[1] > y"),
        ("d,y\n01,1\n10,0\n11,0\n", {"categorical": "d"}, "d > y"),
        ("d,y\n10,1\n11,0\n10,1\n", {}, "d > y"),
        ("d,y\n1.5,01\n2,10\n", {}, "d > y"),
        (DIVIDED, {}, "a b > s c"),
        (DIVIDED, {"target": "c"}, "a b > c"),
        (DIVIDED, {"inputs": "a,b,c"}, "a b c > s"),
    ],
)
def test_selection(read, text, options, wanted):
    chosen = select_columns(read(text), ColumnChoice.among(options), keep=options.get("keep", ()))
    sides = (" ".join(column.name for column in side) for side in (chosen.inputs, chosen.targets))
    assert " > ".join(sides) == wanted


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("left,label\n0,1\n", {"target": "lable"}, "no column 'lable'. Did you mean 'label'"),
        (ADDER + "0,0,0,0\n", {}, "target='s,c', or target='c'"),
        (counting(range(3, 13)), {}, "target='p,q', or target='q'"),
        (counting(range(10), -1), {}, "target='p,q', or target='q'"),
        ("p,0,0,1,1\nq,0,1,0,1\nsame,1,0,0,1\n", {}, "on its side. Give transpose=True"),
        (",0,1,2,3\np,0,0,1,1\nq,0,1,0,1\nr,1,0,0,1\n", {}, "on its side"),
        ("case,A,B,C,D\np,0,0,1,1\nq,0,1,0,1\nr,1,0,0,1\n", {}, "on its side"),
        (counting(range(16)).replace("\n0", "\no", 1), {}, "row 1, column 'a': 'o' .* target="),
        (ADDER, {"ignore": "5"}, "positions run from 1 to 4"),
        (ADDER, {"categorical": "0"}, "positions run from 1 to 4"),
        (ADDER, {"target": "a", "ignore": "1"}, "'a' is in both target= and ignore="),
        (ADDER, {"inputs": "1-4"}, "no column is left to be a target"),
        (ONE_HOT, {}, "look like one label.* target='2-4'"),
        ("a,is_cat,is_dog\n5,0,1\n6,1,0\n", {}, "one label.* target='is_cat,is_dog'"),
        ("a,cat,dog,hen\n5,1,0,0\n6,0,1,0\n7,0,0,1\n", {}, "look like one label"),
        (MEASURED, {}, "'h', looks like a measurement.* target="),
        (labelled([120, 135, 180, 410]), {}, "looks like a measurement"),
        (labelled(f"case {n}" for n in range(40)), {}, "looks like an identifier"),
        ("011 1\n10 0\n110 1\n", {}, "t.csv:2: .*'10' does not have 3 bits"),
        ("y,a,b\n0,0,0\n1,0,1\n1,1,0\n0,1,1\n", {}, "'y' is named like a target"),
        ("a\n0\n", {}, "no column is left to be an input"),
        ("a,a,y\n0,1,1\n", {}, "2 columns are called 'a'"),
        ("a,a,y\n0,1,1\n", {"target": "a"}, "both called 'a'"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(PerceptronNetError, match=message):
        select_columns(read(text), ColumnChoice(**options))


def test_strings_of_bits_read_from_the_left_or_as_a_bus(read):
    for text, bits in (("011 1\n100 0\n", [0, 1, 1]), ("a y\n011 1\n100 0\n", [1, 1, 0])):
        assert [column.bits()[0] for column in select_columns(read(text)).inputs] == bits


def test_a_long_count_may_stop_early(read):
    rows = [",".join(f"{n:08b}{n % 4:02b}") for n in range(200)]
    assert len(select_columns(read("\n".join(rows))).inputs) == 8
    rows[150] = rows[0]
    assert len(select_columns(read("\n".join(rows))).inputs) == 9


def test_every_guess_is_said(read):
    notes = []
    select_columns(read(DIVIDED), note=notes.append)
    select_columns(read(NUMBERED), note=notes.append)
    passed, took = notes
    assert (passed.kind, took.kind, took.location.path) == ("skipped", "columns", "t.csv")
    assert "passed over 'Id'" in passed
    assert "took 2 inputs ('a', 'b') and 1 output ('y')" in took


def test_only_a_gap_in_a_chosen_column_loses_a_row(read):
    text = "a,b,note,y\n1,?,,u\n2,3,,v\n4,5,hi,\n6,7,,u\n8,oops,,v\n"
    notes = []
    chosen = select_columns(read(text, missing="skip"), ColumnChoice(ignore="note"), notes.append)
    assert chosen.inputs[0].numbers().tolist() == [2, 6, 8]
    assert chosen.table.row_numbers.tolist() == [2, 4, 5]
    assert "skipped 2 rows of 5" in notes[0]
    with pytest.raises(PerceptronNetError, match=r"t\.csv:6: row 5, column 'b'"):
        chosen.inputs[1].numbers()
    with pytest.raises(PerceptronNetError, match=r"row 1, column 'b'.* missing='skip'"):
        read(text).column("b").numbers()
    with pytest.raises(PerceptronNetError, match="every row has a missing value"):
        select_columns(read(text, missing="skip"))


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("uci/data_banknote_authentication.txt", 4),
        ("uci/iris.data", 4),
        ("uci/sonar.all-data", 60),
        ("uci/winequality-red.csv", 11),
        ("libsvm/heart_scale", 13),
    ],
)
def test_ordinary_data_sets_end_in_their_label(corpus, name, inputs):
    chosen = select_columns(read_table(corpus / name))
    assert (len(chosen.inputs), len(chosen.targets)) == (inputs, 1)
