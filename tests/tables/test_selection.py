import pytest

from perceptron_net.errors import PerceptronNetError
from perceptron_net.tables.selection import select_columns

ADDER = "a,b,s,c\n0,0,0,0\n1,1,0,1\n0,1,1,0\n1,0,1,0\n"
BUSES = "d[0],d[1],3,y\n0,0,5,1\n0,1,6,0\n1,1,7,0\n"
DIVIDED = "a b | s c\n0 0 | 0 0\n"


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        (ADDER, {}, "a b > s c"),
        (ADDER, {"ignore": "s"}, "a b > c"),
        (ADDER, {"target": "s"}, "a b c > s"),
        (ADDER, {"inputs": ["b", 1]}, "b a > c"),
        (ADDER, {"target": "3-4"}, "a b > s c"),
        (ADDER, {"target": "c, s"}, "a b > c s"),
        (ADDER + "0,0,0,0\n", {}, "a b s > c"),
        (ADDER.replace("1,0,1,0", "0,0,0,0"), {}, "a b s > c"),
        ("0,0,a\n1,1,b\n", {}, "x1 x2 > y"),
        ("a,b,size,y\n0,0,2.5,0\n0,1,3,0\n1,0,1,1\n1,1,7,1\n", {}, "a b size > y"),
        ("0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n", {}, "x1 x2 > y1 y2"),
        ("1,5,6,7\n0,8,9,9\n", {"target": 1, "ignore": 3}, "x1 x3 > y"),
        (BUSES, {"target": "d"}, "3 y > d[0] d[1]"),
        (BUSES, {"ignore": "y"}, "d[0] d[1] > 3"),
        (BUSES.replace("3", "1", 1), {"target": "1"}, "d[0] d[1] y > 1"),
        (DIVIDED, {}, "a b > s c"),
        (DIVIDED, {"target": "c"}, "a b > c"),
        (DIVIDED, {"inputs": "a,b,c"}, "a b c > s"),
    ],
)
def test_selection(read, text, options, wanted):
    chosen = select_columns(read(text), **options)
    sides = (" ".join(column.name for column in side) for side in (chosen.inputs, chosen.targets))
    assert " > ".join(sides) == wanted


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("left,label\n0,1\n", {"target": "lable"}, "no column 'lable'. Did you mean 'label'"),
        (ADDER, {"ignore": "5"}, "positions run from 1 to 4"),
        (ADDER, {"categorical": "0"}, "positions run from 1 to 4"),
        (ADDER, {"target": "a", "ignore": "1"}, "'a' is in both target= and ignore="),
        (ADDER, {"inputs": "1-4"}, "no column is left to be a target"),
        ("a\n0\n", {}, "no column is left to be an input"),
        ("a,a,y\n0,1,1\n", {}, "2 columns are called 'a'"),
        ("a,a,y\n0,1,1\n", {"target": "a"}, "both called 'a'"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(PerceptronNetError, match=message):
        select_columns(read(text), **options)
