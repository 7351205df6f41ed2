import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.errors import DataError, LimitError
from perceptron_net.numeric.exact import format_number, parse_number, to_number
from perceptron_net.numeric.json_text import to_json


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("010", 10), ("+3", 3), ("−2", -2), ("0.1", Fraction(1, 10)), ("-.5", Fraction(-1, 2)),
        ("1e-3", Fraction(1, 1000)), ("1/3", Fraction(1, 3)), ("2.0", 2), ("0xff", 255),
    ],
)  # fmt: skip
def test_numbers_are_read_exactly(text, value):
    assert parse_number(text) == value
    assert type(parse_number(text)) is type(value)


@pytest.mark.parametrize("text", ["", "nan", ".inf", "-.INF", "1/0", "1,5", "1_0", "two"])
def test_other_text_is_refused(text):
    with pytest.raises(DataError):
        parse_number(text)


def test_a_huge_exponent_is_refused_before_it_is_worked_out():
    with pytest.raises(LimitError, match="powers of ten"):
        parse_number("1e999999999")


@pytest.mark.parametrize("value", [0.1, np.float64(0.1), np.float32(0.1), Decimal("0.1")])
def test_a_float_is_its_shortest_decimal(value):
    assert to_number(value) == Fraction(1, 10)


@pytest.mark.parametrize(
    "text", ["0", "-7", "0.3", "-0.0625", "12.5", "-2/3", pytest.param("9" * 6000, id="long")]
)
def test_writing_inverts_reading(text):
    assert format_number(parse_number(text)) == text


def test_json_keeps_every_digit():
    long = parse_number("0.12345678901234567890123")
    text = to_json({"a": [long, Fraction(1, 3), 2**70, True, None], "b": np.arange(2)})
    wanted = {"a": [long, "1/3", 2**70, True, None], "b": [0, 1]}
    assert json.loads(text, parse_float=Fraction) == wanted
