"""The rule for columns: that no one row sways it, and that its advice can be followed."""

import random
import re
from itertools import product
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import DataError, OptionError
from perceptron_net.tables.options import ColumnChoice

FULL_ADDER = [(*row, sum(row) % 2, sum(row) // 2) for row in product((0, 1), repeat=3)]


def spelt(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [*[[header]] * bool(header), *rows])


def random_table(rng):
    """A truth table, whole or not, a sample of bits, or a data set with a column of keys."""
    inputs, outputs = rng.randint(1, 4), rng.randint(1, 3)
    patterns = list(product((0, 1), repeat=inputs))
    some = rng.randint(2, len(patterns))
    patterns = rng.choice([
        patterns, patterns, patterns[:some], rng.sample(patterns, some),
        [*patterns, rng.choice(patterns)], rng.choices(patterns, k=rng.randint(3, 12)),
    ])  # fmt: skip
    low, ones = rng.choice([0, 0, -1]), rng.choice([1, 1, 6])
    rows = [[*row, *rng.choices((0, 1), (1, ones), k=outputs)] for row in patterns]
    rows = [[bit or low for bit in row] for row in rows]
    if rng.random() < 0.2:
        rng.choice(rows)[rng.randrange(inputs + outputs)] = rng.choice([2, "x"])
    names = rng.choice([
        [*"abcd"[:inputs], *"pqr"[:outputs]],
        [*["x1", "x2", "x3", "x4"][:inputs], *["y1", "y2", "y3"][:outputs]],
        [*"kmpt"[:inputs], *["s", "w", "label"][-outputs:]],
    ])  # fmt: skip
    if rng.random() < 0.3:
        names.insert(0, rng.choice(["id", "No.", "row"]))
        keys = [max(n - rng.choice([0, 0, 0, 0, 1]), 0) for n in range(len(rows))]
        return ",".join(names), [[key, *row] for key, row in zip(keys, rows, strict=True)]
    return rng.choice([",".join(names), ""]), rows


@pytest.mark.parametrize("seed", range(4))
def test_no_one_row_and_no_order_changes_the_inputs(read, seed):
    def inputs(header, rows):
        try:
            chosen = select_columns(read(spelt(header, rows), header=bool(header)))
        except DataError:
            return None
        return tuple(column.name for column in chosen.inputs)

    rng, settled = random.Random(seed), 0
    for _ in range(40):
        header, rows = random_table(rng)
        whole = inputs(header, rows)
        assert inputs(header, rng.sample(rows, len(rows))) == whole
        for gap in range(len(rows) if whole else 0):
            assert inputs(header, rows[:gap] + rows[gap + 1 :]) in (whole, None), (header, rows)
        settled += bool(whole)
    assert settled > 20


@pytest.mark.parametrize(
    ("text", "wanted", "stops"),
    [
        (spelt("a,b,cin,sum,cout", FULL_ADDER[:3] + FULL_ADDER[4:]), "a b cin > sum cout", False),
        (spelt("a,b,c,s,k", FULL_ADDER), "a b c > s k", False),
        (spelt("a,b,c,s,k", FULL_ADDER[1:]), "a b c > s k", True),
        (spelt("", FULL_ADDER[2:]), "x1 x2 x3 > y1 y2", True),
        (spelt("", [row[::-1] for row in FULL_ADDER]), "x1 x2 x3 > y1 y2", True),
        ("p,q,x0,y 0,0,-1,1 0,1,-1,1 1,0,-1,1 1,1,-1,0", "p q x0 > y", False),
        ("0,0,-1,1 0,1,-1,1 1,0,-1,1 1,1,-1,0", "x1 x2 x3 > y", False),
        ("p,q,t,go 0,0,-1,1 0,1,-1,1 1,0,-1,1 1,1,-1,0", "p q t > go", True),
        ("Class,wings,fur bird,y,n bird,y,y beast,n,y", "wings fur > Class", True),
        ("id,size,sick 51,1,no 52,2,no 52,3,yes", "size > sick", True),
        ("id,size,sick 51,1,no 52,2,no 52,3,yes", "id size > sick", True),
        ("sum,carry,x1,x2 0,0,0,0 1,0,0,1 1,0,1,0 0,1,1,1", "x1 x2 > sum carry", True),
        ("x1,x2,y,note 0,0,0,off 0,1,1,on 1,0,1,on 1,1,0,both", "x1 x2 > y", True),
        ("a,b,q,why 0,0,0,off 0,1,1,on 1,0,1,on 1,1,0,both", "a b > q", True),
    ],
)
def test_a_table_reads_right_or_its_advice_leads_there(read, text, wanted, stops):
    def reading(**options):
        chosen = select_columns(read(text.replace(" ", "\n")), ColumnChoice(**options))
        sides = (chosen.inputs, chosen.targets)
        return " > ".join(" ".join(column.name for column in side) for side in sides)

    if not stops:
        assert reading() == wanted
        return
    with pytest.raises(DataError) as stop:
        reading()
    advice = re.findall(r"(\w+)='([^']*)'", str(stop.value))
    assert wanted in [reading(**{keyword: value}) for keyword, value in advice]


@pytest.mark.parametrize(
    ("rows", "labels", "names"),
    [
        ("0 0\n0 1\n1 0\n1 1\n", "1\n1\n1\n0\n", ("x1", "x2", "y")),
        ("a;b\n0;0\n0;1\n1;0\n1;1\n", "1\n1\n1\n0\n", ("a", "b", "y")),
        ("0,0\n0,1\n1,0\n1,1\n", "nand\n1\n1\n1\n0\n", ("x1", "x2", "nand")),
        ("id,a,b\n1,0,0\n2,0,1\n3,1,0\n4,1,1\n", "id,q\n1,1\n2,1\n3,1\n4,0\n", ("id", *"abq")),
    ],
)
def test_two_files_stand_side_by_side(pnet, rows, labels, names):
    Path("X.txt").write_text(rows)
    Path("y.txt").write_text(labels)
    fit = pn.train("X.txt", "y.txt")
    assert fit.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [1, 1, 1, 0]
    assert fit.model.schema.columns == names
    Path("y.txt").write_text(labels[: labels.rindex("\n", 0, -1)])
    with pytest.raises(DataError, match=r"3 rows of targets, but X\.txt has 4"):
        pn.train("X.txt", "y.txt")
    with pytest.raises(OptionError, match="standard input"):
        pn.train("-", "-")


def test_a_first_label_that_passes_for_a_header_gets_advice(pnet):
    Path("X.txt").write_text("0 0\n0 1\n1 0\n1 1\n")
    Path("y.txt").write_text("cat\ndog\ndog\ndog\n")
    with pytest.raises(DataError, match="first line is a label, give header=False"):
        pn.train("X.txt", "y.txt")
    assert pn.train("X.txt", "y.txt", header=False).predict([[0, 0]]).tolist() == ["cat"]
