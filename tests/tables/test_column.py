from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.errors import DataError
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column


def column(text):
    cells = text.split(",")
    return Column("a", TextCells.of(cells), "t.csv", np.arange(len(cells)) + 2)


@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        ("bit", ["0,1.0", "-1,+1", "0,x,-,1", "TRUE,no", "t,F,x", "y,n", "1,1"]),
        (
            "number",
            [
                "0,2",
                "-1,0,1",
                "0,1,oops",
                "1.5,?,NA",
                "0,1,",
                "true,,false",
                "true,false,ture",
                "5%,7%",
                "2,x",
            ],
        ),
        (
            "text",
            ["a,b", "+,-", "y,n,?", "M,F", "x,o", "x,f", "f,n", "a,b,3", "2024-01-02,2024-01-03"],
        ),
    ],
)
def test_kinds(kind, examples):
    assert {text: column(text).kind for text in examples} == dict.fromkeys(examples, kind)


@pytest.mark.parametrize(
    ("text", "dtype", "values"),
    [
        ("1.0,-2,0xff,1e3", np.int64, [1, -2, 255, 1000]),
        ("0.1,1/4,0.30000000000000004,1e300", np.float64, [0.1, 0.25, 0.1 + 0.2, 1e300]),
        ("0.1,1/3", object, [Fraction(1, 10), Fraction(1, 3)]),
        ("2,0.10000000000000001", np.float64, [2, 0.1]),
        ("2,0.10000000000000000001", object, [2, Fraction(10**19 + 1, 10**20)]),
        ("9007199254740993,1", object, [2**53 + 1, 1]),
        ("1e400,1e-400", object, [10**400, Fraction(1, 10**400)]),
    ],
)
def test_numbers_take_the_cheapest_type_that_is_exact(text, dtype, values):
    numbers = column(text).numbers()
    assert (numbers.dtype, numbers.tolist()) == (dtype, values)


def test_bits():
    assert column("0,1.0,X,-,True,no").bits().tolist() == [0, 1, DONT_CARE, DONT_CARE, 1, 0]
    assert (column("−1,1").bits().tolist(), column("−1,1").bipolar) == ([0, 1], True)
    for text in ("0,1,2", "0,1,-1", "0,1,", "0,1,o"):
        with pytest.raises(DataError, match=r"t\.csv:4: row 3, column 'a'"):
            column(text).bits()


def test_the_bad_cell_is_blamed_and_not_the_truth_values_before_it():
    with pytest.raises(DataError, match=r"row 3.*empty"):
        column("true,false,").numbers()


def test_categories_merge_spellings_of_one_value():
    codes, values = column("+1,b,1.0,'=1+1,b,").categories()
    assert (codes.tolist(), values) == ([0, 1, 0, 2, 1, 3], ("1", "b", "=1+1", ""))
    assert column("Yes,no,YES,NO").categories().values == ("Yes", "no")


@pytest.mark.parametrize("text", ["007,07,7", "1.0,1.1,1.10", "1e3,1000", "0x10,16", "00,0,01,1"])
def test_categories_keep_their_spelling(text):
    assert ",".join(column(text).categories().values) == text
