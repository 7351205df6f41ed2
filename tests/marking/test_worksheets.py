"""Worksheets, as a teacher sets them and as students fill them in."""

import csv
import io
import json
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import perceptron_net as pn

POINTS = "x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n"
OR = "x1,x2,y\n0,0,0\n0,1,1\n1,0,1\n1,1,1\n"
XOR = OR.replace("1,1,1", "1,1,0")
TREES = "a,b,kind\n1,0,ash\n0,1,elm\n-1,-1,oak\n"
RULES = [
    (POINTS, {}), (POINTS, {"rule": "dual"}), (POINTS, {"order": "restart"}),
    (POINTS, {"order": "3,1,2", "rate": "1/3"}), (POINTS, {"order": "shuffle", "seed": 2}),
    (OR, {"order": "batch"}), (OR, {"order": "batch", "rule": "dual"}), (XOR, {}),
    (OR, {"update": "error", "on_tie": "low"}), (OR, {"rule": "winnow"}), (OR, {"rule": "hebb"}),
    (OR, {"rule": "delta", "epochs": 2}), (OR, {"rule": "delta", "epochs": 2, "order": "batch"}),
    (XOR, {"rule": "kernel"}), (XOR, {"kernel": "rbf"}), (XOR, {"products": True, "epochs": 2}),
    (OR, {"fixed_bias": True, "start": "0,0,-1"}), (TREES, {}), (TREES, {"rule": "kernel"}),
    (TREES, {"rule": "dual", "order": "batch"}), (TREES, {"multiclass": "one-vs-rest"}),
    ("x,y\n" + "".join(f"{n / 4},{n // 9}\n" for n in range(18)), {"kernel": "rbf", "epochs": 2}),
]  # fmt: skip


@pytest.fixture(autouse=True)
def folder(pnet):
    Path("data.csv").write_text(POINTS)


def table(text):
    return list(csv.reader(io.StringIO(text)))


def key(**options):
    return table(pn.train("data.csv", **options).steps("csv"))


def mark(rows, delimiter=",", **options):
    with open("work.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return pn.worksheet("data.csv", **options).mark("work.csv")


def outcome(marks):
    wrong = marks.first_wrong
    return marks.rows and marks.rows - marks.rows_right, wrong and (wrong.row, wrong.column)


def by_hand(lines, slip=lambda line, name, value: value, rate=1, delta=False, order="cyclic"):
    """POINTS worked by a student, who goes on from whatever `slip` made of each cell."""
    points, w, total_change = [(3, 3, 1), (4, 3, 1), (1, 1, -1)], [0, 0, 0], [0, 0, 0]
    rows = [["sum", "prediction", *["error"] * delta, "update", "w(x1)", "w(x2)", "b"]]
    place = 0
    for line in range(1, lines + 1):
        *x, y = points[place]
        total = slip(line, "sum", w[0] * x[0] + w[1] * x[1] + w[2])
        error = slip(line, "error", y - total) if delta else y * (y * total <= 0)
        total_change = [c + rate * error * v for c, v in zip(total_change, (*x, 1), strict=True)]
        if order != "batch" or place == 2:
            pairs = zip(("w(x1)", "w(x2)", "b"), w, total_change, strict=True)
            w, total_change = [slip(line, name, old + c) for name, old, c in pairs], [0, 0, 0]
        update = "yes" if error or delta else "no"
        rows.append([total, 1 if total >= 0 else -1, *[error] * delta, update, *w])
        place = 0 if error and order == "restart" else (place + 1) % 3
    return rows


def once(line, name, value):
    return lambda at, cell, right: value if (at, cell) == (line, name) else right


@pytest.mark.parametrize(("data", "options"), RULES)
def test_each_rule_is_set_and_marked(data, options):
    Path("data.csv").write_text(data)
    header, *right = key(**options)
    sheet = pn.worksheet("data.csv", **options)
    names, *blank = table(sheet.text("csv"))
    assert names == [*header, "instructions"] and len(blank) >= len(right) == sheet.rows
    worked = [n for n in range(header.index("row") + 3, len(header)) if header[n] != "target"]
    assert not any(row[n] for row in blank for n in worked[1:])
    assert mark([names, *blank], **options).rows_right == 0
    assert outcome(mark([header, *right], **options)) == (0, None)
    for column in (next(n for n, h in enumerate(header) if h.startswith("sum")), len(header) - 1):
        rows = [list(row) for row in right]
        rows[1][column] = "77"
        assert outcome(mark([header, *rows], **options)) == (1, (2, header[column]))


def test_the_sheet_does_not_say_when_the_run_ends():
    sheets = [pn.worksheet("data.csv", start=start) for start in ("1,1,-3", "1,1,-2")]
    assert len({sheet.rows for sheet in sheets}) == 2
    assert {len(table(sheet.text("csv"))) for sheet in sheets} == {16}
    assert sheets[0].text("csv").isascii()
    assert "w(x1) = 1, w(x2) = 1, b = -3" in sheets[0].text()
    restarts = table(pn.worksheet("data.csv", order="restart").text("csv"))
    assert not any(cell for row in restarts[1:] for cell in row[:-1])


@pytest.mark.parametrize("order", ["cyclic", "restart", "batch"])
@pytest.mark.parametrize(
    ("line", "name", "value"), [(1, "sum", 5), (2, "sum", -4), (3, "w(x2)", 9), (3, "b", -6)]
)
def test_a_slip_costs_only_its_own_line(order, line, name, value):
    rows = by_hand(90, once(line, name, value), order=order)
    assert outcome(mark(rows, order=order)) == (1, (line, name))


def test_a_run_that_a_slip_ends_early_is_finished():
    rows = by_hand(6, once(3, "b", -6))
    assert outcome(mark(rows)) == (1, (3, "b"))
    assert mark(rows).score == 83.33  # Out of its own 6 lines, and not the right answer's 18.
    assert outcome(mark(rows[:-1])) == (14, (3, "b"))


@pytest.mark.parametrize("options", [{}, {"epochs": 2}, {"order": "restart"}, {"order": "batch"}])
@pytest.mark.parametrize(("start", "right"), [("zero", 3), ("1,2,-1", 0)])
def test_a_sheet_of_zeros_is_not_followed(options, start, right):
    """From weights of 0, three of AND's four rows rightly have a sum of 0 and no update."""
    Path("data.csv").write_text("x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    rows = [by_hand(0, delta=True)[0], *[[0] * 7] * 40]
    marks = mark(rows, update="error", on_tie="low", start=start, **options)
    assert marks.rows_right == right and "not followed" in marks.problems[-1]


def test_rounding_does_not_hide_a_bias_that_is_never_updated():
    rows = by_hand(3, lambda line, name, value: 0 if name == "b" else value, rate=Fraction(1, 25))
    assert outcome(mark(rows, rate=0.04, epochs=1)) == (2, (1, "b"))


def test_a_kernel_follows_the_students_own_alphas():
    rows = [
        ["sum", "prediction", "update", "alpha1", "alpha2", "alpha3", "b"],
        [0, 1, "yes", 2, "", "", 1],
        [2 * 22**2 + 1, 1, "no"],
        [2 * 7**2 + 1, 1, "yes", "", "", 1, 0],
    ]
    assert outcome(mark(rows, rule="kernel", epochs=1)) == (1, (1, "α1"))


def test_rounding_is_to_the_places_written():
    options = {"rule": "delta", "rate": "0.03", "epochs": 3}
    rate = Fraction(3, 100)

    def written(rows, places):
        return [[f"{float(c):.{places}f}" if type(c) is Fraction else c for c in r] for r in rows]

    exact = by_hand(9, rate=rate, delta=True)
    carried = by_hand(9, lambda line, name, value: round(value, 2), rate, delta=True)
    assert mark(written(exact, 2), **options).ok and mark(written(exact, 12), **options).ok
    assert mark(written(carried, 2), **options).ok
    assert not mark(written(carried, 4), **options).ok


@pytest.mark.parametrize(("rate", "zero"), [("0.1", "0"), ("0.01", "0.0")])
def test_zero_is_no_rounding_of_every_weight(rate, zero):
    rows = [by_hand(0)[0], *[[zero, 1, "yes", zero, zero, zero]] * 18]
    assert mark(rows, rate=rate).rows_right == 0


def test_changing_a_given_cell_earns_nothing():
    rows = key(epochs=1)
    rows[3] = [1, 3, 1, 1, 7, 1, 1, "no", "", 3, 3, 1]
    assert outcome(mark(rows, epochs=1)) == (1, (3, "target"))


def test_unfinished_and_missing_lines():
    rows = key()
    assert outcome(mark(rows[:6])) == (13, (6, "sum"))
    assert outcome(mark(rows[:3] + rows[4:])) == (1, (3, "sum"))
    rows[3][-3:] = ["", "", ""]
    assert outcome(mark(rows)) == (1, (3, "w(x1)"))


@pytest.mark.parametrize("order", ["cyclic", "restart"])
def test_a_line_for_the_start_is_passed_over(order):
    for header, *rows in key(order=order), by_hand(30, order=order):
        start = [""] * (len(header) - 3) + [0, 0, 0]
        assert mark([header, start, *rows], order=order).ok


def test_of_two_lines_for_one_visit_the_later_counts():
    rows = key()
    wrong, blank = [*rows[3][:-1], 77], rows[3][:4]
    assert mark([*rows[:3], wrong, *rows[3:], blank]).ok
    assert outcome(mark([*rows, wrong])) == (1, (3, "b"))


def cells(change):
    return lambda rows: [[change(cell) for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("delimiter", "saved"),
    [
        (";", cells(lambda c: c.replace(".", ","))),
        (",", cells(lambda c: c.replace(".", ","))),
        ("\t", cells(lambda c: c.replace("-", "−").upper())),
        ("|", cells(lambda c: c.replace("-", "– ").replace("1.5", "1½").replace("0.5", "1/2"))),
        (",", cells(lambda c: {"yes": "1", "no": "", "11": "6 + 4.5 + 0.5 = 11"}.get(c, c))),
        (",", lambda rows: [["Exercise 2"], [], *([*r[::-1], "hm"] for r in rows), ["done"]]),
        (",", lambda rows: [r[:-3] if "no" in r else r for r in rows]),
    ],
)
def test_tables_as_students_save_them(delimiter, saved):
    assert mark(saved(key(rate=0.5)), delimiter, rate=0.5).ok


def test_other_kinds_of_file():
    sheet, fit = pn.worksheet("data.csv", rate=0.1), pn.train("data.csv", rate=0.1)
    for name, format in ("w.md", "markdown"), ("w.txt", "text"):
        Path(name).write_text(fit.steps(format))
        assert sheet.mark(name).ok
        sheet.save(name)
        assert outcome(sheet.mark(name)) == (18, (1, "sum"))
    book = pytest.importorskip("openpyxl").Workbook()
    for row in by_hand(18, rate=Fraction(1, 10)):
        book.active.append([float(c) + 1e-16 if type(c) is Fraction else c for c in row])
    book.save("w.xlsx")
    assert sheet.mark("w.xlsx").ok


def test_what_cannot_be_marked_says_why():
    assert "no column for 'b'" in mark([row[:-1] for row in key()]).problems[0]
    Path("commas.csv").write_text(pn.train("data.csv", rate=0.5).steps("csv").replace(".", ","))
    assert "not 0,5" in pn.worksheet("data.csv", rate=0.5).mark("commas.csv").problems[0]
    Path("class").mkdir()
    Path("class/link.csv").symlink_to("../work.csv")
    assert "is a link" in pn.worksheet("data.csv").mark("class/link.csv").problems[0]


@pytest.mark.parametrize("cell", ["1e999", "1/0", "1e90", "1e-90", "..", "#REF!", "9" * 5000])
@pytest.mark.parametrize("rule", ["primal", "kernel", "delta", "winnow"])
def test_any_cell_is_only_a_wrong_answer(cell, rule):
    Path("data.csv").write_text(OR)
    rows = key(rule=rule, epochs=1)
    rows[2][-2] = rows[2][4] = cell
    rows[3][4] = "77"
    assert mark(rows, rule=rule, epochs=1).status == 1


@pytest.mark.parametrize("options", [{"rule": "lp"}, {"rule": "margin"}, {"order": "random"}])
def test_other_rules_are_refused_by_name(options):
    with pytest.raises(
        pn.PerceptronNetError, match="go with {}='{}'".format(*next(iter(options.items())))
    ):
        pn.worksheet("data.csv", **options)


def test_a_teachers_slips_are_pointed_out(pnet):
    assert "without --start random" in pnet("worksheet", "data.csv", "--seed", 3).stderr
    assert ".tex" in pnet("worksheet", "data.csv", "-o", "sheet.pdf").stderr
    assert not Path("sheet.pdf").exists()


def test_a_class_with_variants_is_marked_in_one_go(pnet):
    setting = ("worksheet", "data.csv", "--start", "random", "--epochs", 1)
    for seed, name in enumerate(("ash", "elm"), 1):
        pnet(*setting, "--seed", seed, "-o", f"{name}.csv")
        text = Path(f"{name}.csv").read_text("utf-8")
        start = re.search(
            r"Start from w\(x1\) = (\S+), w\(x2\) = (\S+), b = (\S+)\.", text
        ).groups()
        pairs = zip(key(start=start, epochs=1), table(text), strict=True)
        mark([[*worked, blank[-1]] for worked, blank in pairs])
        Path("work.csv").replace(f"{name}.csv")
    mark(key(epochs=1))
    result = pnet(
        *setting, "--mark", "ash.csv", "elm.csv", "work.csv", "--report", "m.csv", "--json"
    )
    files = json.loads(result.stdout)["files"]
    assert [(f["rows_right"], f["first_wrong"], f["seed"]) for f in files] == [
        (3, None, 1), (3, None, 2), (None, None, None),
    ]  # fmt: skip
    book = csv.DictReader(Path("m.csv").read_text("utf-8").splitlines())
    assert [(r["student"], r["score"]) for r in book] == [
        ("ash", "100"),
        ("elm", "100"),
        ("work", ""),
    ]
    assert "variant 2, but 1 was set" in pnet(*setting, "--seed", 1, "--mark", "elm.csv").stdout


def test_the_sheet_for_paper_compiles(program):
    sheet = pn.worksheet("data.csv", kernel="rbf").text("latex")
    assert "U+" not in sheet
    page = f"\\documentclass{{article}}\\begin{{document}}{sheet}\\end{{document}}"
    Path("page.tex").write_text(page, "utf-8")
    subprocess.run([program("pdflatex"), "-halt-on-error", "page"], check=True, capture_output=True)
