import random
from itertools import product

import pytest

from perceptron_net.columns.functions import to_cubes
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import DataError, LimitError, PerceptronNetError


def meaning(cubes):
    inputs, outputs, _ = cubes.plain_rows()
    spelt = [["".join("01x"[bit] for bit in row) for row in side] for side in (inputs, outputs)]
    assert len(set(spelt[0])) == len(inputs)
    return dict(zip(*spelt, strict=True))


def said(rows, point, output):
    covering = (v for p, v in rows if all(a in ("x", b) for a, b in zip(p, point, strict=True)))
    return {values[output] for values in covering}


@pytest.mark.parametrize("divider", ["|", ""])
def test_random_tables_agree_with_a_search_of_every_input(read, divider):
    rng, conflicts = random.Random(4), 0
    for _ in range(60):
        signs = rng.choice(["01", "0011x", "01x"])
        count = rng.choice([2, 4, 40])
        weights = [1, 1, count / 2]
        rows = [(rng.choices(signs, k=3), rng.choices("01x", weights, k=2)) for _ in range(count)]
        table = read("\n".join(",".join([*p, divider, *v]) for p, v in [("abc", "pq"), *rows]))
        values = {"".join(p): [said(rows, p, n) for n in (0, 1)] for p in product("01", repeat=3)}
        if divider and any({"0", "1"} <= one for both in values.values() for one in both):
            conflicts += 1
            with pytest.raises(DataError, match="conflicts with"):
                to_cubes(select_columns(table))
            continue
        order = "10x" if divider else "1x0"
        assert meaning(to_cubes(select_columns(table))) == {
            point: "".join(min(one, key=order.index, default="0") for one in both)
            for point, both in values.items()
            if both[0] or not divider
        }
    assert 10 < conflicts < 50 or not divider


def test_a_conflict_names_both_lines(read):
    with pytest.raises(DataError, match=r"t\.csv:5: row 3 conflicts with row 1 \(line 2\).*'y'"):
        to_cubes(select_columns(read("a,b,y\n0,x,1\n1,1,0\n\n0,1,0\n")))


def test_wide_cubes_are_checked_without_being_written_out(read):
    text = "a[99..0] | y\n1" + "x" * 99 + " | 1\n0" + "x" * 99 + " | 0\n"
    with pytest.raises(LimitError):
        to_cubes(select_columns(read(text))).plain_rows()
    with pytest.raises(DataError, match="row 3 conflicts with row 1"):
        to_cubes(select_columns(read(text + "1" * 100 + " | 0\n")))


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        ("# Hint\n\nen d[4..0] | q[1..0]\n~~~~~~\n1 1A | 10 # hex\n0 0011- | x\n", "logisim"),
        ('en,"d[4..0]",,,,,"|","q:1",q:0\n1,1,1,0,1,0,"|",1,0\n0,0,0,1,1,-,,x,X\n', "logisim-csv"),
        ("en;d[5];;;;;|;q[1..0];\n1;1;1;0;1;0;|;1;0\n0;0;0;1;1;-;|;x;X\n", "logisim-csv"),
        ("en d | q\n1 26 | 2\n0 6 | x\n0 7 | -\n", "text"),
    ],
)  # fmt: skip
def test_buses_come_out_from_bit_0_up(read, text, dialect):
    table = read(text)
    cubes = to_cubes(select_columns(table))
    assert table.dialect == read(text, dialect=dialect).dialect == dialect
    assert cubes.inputs + cubes.outputs == ("en", *(f"d[{n}]" for n in range(5)), "q[0]", "q[1]")
    assert meaning(cubes) == {"101011": "01", "001100": "xx", "011100": "xx"}


def test_a_conflict_counts_the_rows_that_were_skipped(read):
    with pytest.raises(DataError, match=r"t\.csv:4: row 3 conflicts with row 2 \(line 3\)"):
        to_cubes(select_columns(read("a,y\n0,\n1,1\n1,0\n").with_missing("skip")))


def test_the_dialect_decides_what_an_empty_column_means(read):
    assert meaning(to_cubes(select_columns(read("a,,y\n1,,1\n")))) == {"1": "1", "0": "0"}
    assert meaning(to_cubes(select_columns(read("a,,y\n1,,1\n", dialect="csv")))) == {"1": "1"}


@pytest.mark.parametrize(
    ("text", "dialect", "message"),
    [
        ("d[4..0] | y\n2A | 1\n", None, "t.csv:2: row 1, column 'd.4..0.': '2A' is not 5 bits"),
        ("d[4..0] | y\n101 | 1\n", None, "'101' is not 5 bits"),
        ("d[2..0],,e,|,y\n0,0,0,|,1\n", None, "must be followed by 2 empty cells"),
        ("a b | y\n0 0 | 1\n0 | 1 1\n", None, "t.csv:3: .* where the divider should be"),
        ("a,y\n0,1\n", "digital", "needs an empty column"),
        ("a,,b,y\n0,,1,1\n0,,2,1\n", "digital", "t.csv:3: row 2, column 'b': '2' is not a bit"),
        ("a,,y\n0,,1\n1,,o\n", None, "t.csv:3: row 2, column 'y': 'o' is not a bit"),
        ("a,y\n0,1\n2,1\n3,0\n", None, "t.csv:3: row 2, column 'a': '2' is not a bit"),
        ("a b | y\n~~~~~~~\n0 0 | 1\n0 2 | 1\n", None, "t.csv:4: row 2, column 'b': '2' is not a"),
    ],
)
def test_refusals(read, text, dialect, message):
    with pytest.raises(PerceptronNetError, match=message):
        to_cubes(select_columns(read(text, dialect=dialect)))
