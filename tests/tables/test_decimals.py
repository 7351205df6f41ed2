import random
import re
import struct
from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.decimals import read_floats


def floats(seed):
    rng = random.Random(seed)
    yield from (rng.gauss(0, 1) * 10 ** rng.randint(-30, 30) for _ in range(3000))
    yield from (struct.unpack("d", rng.randbytes(8))[0] for _ in range(1000))
    for power in range(-80, 80):  # Floats lie closer below a power of two than above it.
        yield from (2.0**power, *np.nextafter(2.0**power, [0, np.inf]).tolist())


def test_a_float_is_given_only_to_its_own_shortest_decimal():
    finite = [x for x in floats(1) if np.isfinite(x)]
    texts = [form.format(x) for x in finite for form in ("{!r}", "{:.15e}", "{:.16e}", "{:.18e}")]
    for text in texts[::4]:
        mantissa, e, power = text.partition("e")
        texts += [f"{mantissa[:-1]}{(int(mantissa[-1]) + step) % 10}{e}{power}" for step in (1, 9)]
    texts += [str(2**bits + step) for bits in (53, 54, 63, 64, 65) for step in range(-3, 4)]
    read = read_floats(TextCells.of(texts), ".")
    vouched = [(text, x) for text, x in zip(texts, read.tolist(), strict=True) if x == x]
    assert len(vouched) > len(finite)
    assert [text for text, x in vouched if Fraction(repr(x)) != Fraction(text)] == []


def test_ordinary_floats_need_no_slow_path():
    values = np.random.default_rng(2).normal(size=40_000)
    for column in (values, values.round(3), values * 1e-9, (values * 1000).round()):
        assert read_floats(TextCells.of(list(map(repr, column.tolist()))), ".").tolist() == list(
            column
        )


@pytest.mark.parametrize(
    "text",
    ["", "-", ".", "+.", "1e", "1e+", "e5", "1.2.3", "--1", "1-", "1 2", "nan", "1_0", "1" * 50,
     "0." + "0" * 45 + "1", "1e999999999", "1e-400", "1,5"],
)  # fmt: skip
def test_anything_else_is_left_alone(text):
    assert np.isnan(read_floats(TextCells.of([text, "1.5"]), ".")).tolist() == [True, False]


def test_short_forms_and_decimal_commas():
    texts = ["+1", "-,5", "2,", "007", "1,5E+2", "25e-1", "0e0"]
    assert read_floats(TextCells.of(texts), ",").tolist() == [1, -0.5, 2, 7, 150, 2.5, 0]


@pytest.mark.parametrize("form", ["%.17g", "%.16e", "%.17E", "%.18e", "%.19g"])
def test_a_column_of_floats_printed_in_full_holds_those_floats(form):
    values = [x for x in floats(3) if np.isfinite(x) and not 2**53 <= abs(x) < 1e19]
    halfway = np.random.default_rng(3).normal(size=2000).astype(np.float32).tolist()
    values = [*[0.0] * 40, *values, *halfway, *(10.0**power for power in range(-30, 15))]
    texts = [form % x for x in values]
    assert read_floats(TextCells.of(texts), ".").tolist() == values
    with_commas = TextCells.of(["NA", *(text.replace(".", ",") for text in texts)])
    np.testing.assert_array_equal(read_floats(with_commas, ","), [np.nan, *values])


@pytest.mark.parametrize(
    "other",
    ["0.1", "0.10000000000000000", "0.33333333333333333", "0.100000000000000005", "1/3", "1e-400",
     "1.000000000000000056e-01", "9007199254740993", "18014398509481984", "1e99999999999999999999",
     "0." + "1" * 60],
)  # fmt: skip
def test_one_number_that_is_no_such_printing_keeps_the_column_exact(other):
    printed = ["0.10000000000000001", "0.29999999999999999"] * 20
    for texts in ([other, *printed], [*printed, other]):
        read = read_floats(TextCells.of(texts), ".")
        assert np.isnan(read[1:-1]).all()


def test_a_last_digit_that_is_off_is_noticed():
    for x in [x for x in floats(4) if 0 < abs(x) < 1e15][::12]:
        for form in ("%.16e", "%.18e"):
            mantissa, _, power = (form % x).partition("e")
            text = f"{mantissa[:-1]}{(int(mantissa[-1]) + 1) % 10}e{power}"
            read = read_floats(TextCells.of([form % 0.3] * 20 + [text]), ".")
            assert (read[0] == 0.3) == (form % float(text) == text)


def test_any_mix_of_signs_is_read_as_python_reads_it_or_left():
    rng = random.Random(5)
    texts = ["".join(rng.choices("0019..eE+- é", k=rng.randint(0, 9))) for _ in range(30_000)]
    texts += ["0" * rng.randint(0, 30) + text for text in texts[:5000]]
    for text, x in zip(texts, read_floats(TextCells.of(texts), ".").tolist(), strict=True):
        if x == x:
            assert x == float(text) and " " not in text
        else:
            assert not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d)?", text)
