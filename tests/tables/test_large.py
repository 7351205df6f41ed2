"""Long files, which pyarrow cuts and parses, read as short ones do."""

import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.errors import PerceptronNetError
from perceptron_net.numeric.spelling import float_in
from perceptron_net.tables.arrow import ArrowCells, strings

ROWS = [(n / 8, n % 2, ("é b", "c")[n % 3 > 0]) for n in range(6000)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.10000000000000001", Fraction(1, 10)),
        ("1.000000000000000056e-01", Fraction(1, 10)),
        ("-0.0010000000000000000208", None),
        ("0.123456789012345", Fraction("0.123456789012345")),
        ("1.000000000000000000e+20", 10**20),
        ("9007199254740993", None),
        ("1e-400", None),
        ("1e400", None),
    ],
)
def test_only_16_to_19_digits_are_rounded(text, value):
    found = float_in(text, ".")
    assert np.isnan(found) if value is None else Fraction(repr(found)) == value


@pytest.mark.parametrize("point", ".,")
@pytest.mark.parametrize("others", [[], ["x", "", "1e", "1.2.3", "nan", "-inf", "1_0"]])
def test_pyarrow_parses_as_python_does(point, others):
    rng = random.Random(1)
    values = [rng.gauss(0, 1) * 10.0 ** rng.randint(-25, 25) for _ in range(300)]
    forms = ("%r", "%.3f", "%.0f", "%.17g", "%.18e", "%.19e", "%.20g", "%+.21f")
    texts = [form % x for x in (*values, 0.0, 5e-324, 1e308) for form in forms]
    texts += ["1e400", "1e-400", "3e-324", ".12345678901234567891", "9007199254740993", *others]
    texts = [text.replace(".", point) for text in texts]
    wanted = [float_in(text, point) for text in texts]
    np.testing.assert_array_equal(ArrowCells(strings(texts)).floats(point), wanted)


@pytest.mark.parametrize(
    "form",
    ["{},{},{}", " {} ,\t{}, {} ", '"{}",{},"{}"', '{}, {}, "{}"', "{};{};{};;", '{} {} "{}"',
     "{},{},{}\r", "{},{},{}\n", "{},{},{}\n,,\n# note"],
)  # fmt: skip
def test_every_layout_gives_the_rows_and_their_lines(read, form):
    table = read("Title\n\n" + "".join(form.format(*row) + "\n" for row in ["abc", *ROWS]))
    a, b, c = table.columns
    assert list(zip(a.numbers(), b.numbers(), c.cells.texts(), strict=True)) == ROWS
    assert table.lines[-1] == 3 + len(ROWS) * (1 + form.count("\n"))


def test_aligned_columns_and_a_late_decimal_comma(read):
    table = read("".join(f"{n:8} {n % 2:3}\n" for n in range(6000)) + "0,5  1\n")
    assert table.columns[0].numbers().tolist() == [*range(6000), 0.5]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,2", "row 6001 has 2 cells"),
        ("1,2,c,4", "row 6001 has 4 cells"),
        ("many,1,c", "row 6001, column 'a': 'many' is not a number.*categorical='a'"),
        (",1,c", "row 6001, column 'a': the cell is empty"),
        ('1,1,"c', "a quoted cell is not closed"),
    ],
)
def test_a_late_fault_is_placed(read, line, message):
    text = "a,b,c\n" + "".join("{},{},{}\n".format(*row) for row in ROWS) + f"{line}\n1,1,c\n"
    with pytest.raises(PerceptronNetError, match=f"t.csv:6002: {message}"):
        read(text).column("a").numbers()


def test_only_long_tables_load_pyarrow_and_none_loads_pandas(tmp_path):
    (tmp_path / "short.csv").write_text("a,y\n0.5,u\n1,v\n")
    (tmp_path / "long.csv").write_text("".join("{},{},{}\n".format(*row) for row in ROWS))
    script = """
import sys, perceptron_net as pn
pn.evaluate("xor", [[0, 1]])
for name, absent in ("short.csv", "pyarrow"), ("long.csv", "pandas"):
    [(c.kind, c.categories(), c.cells[[0]].texts()) for c in pn.read_table(name).columns]
    assert absent not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
