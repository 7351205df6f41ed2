import pytest

import perceptron_net as pn

# Output columns over rows 00, 01, 10, 11, as the textbooks give them.
COLUMNS = {
    "nand": ["1110"], "and": ["0001"], "or": ["0111"], "nor": ["1000"], "not": ["10"],
    "xor": ["0110"], "xor_nand": ["0110"], "majority": ["00010111"], "multiplexer": ["00110101"],
    "half_adder": ["0110", "0001"], "half_adder_merged": ["0110", "0001"],
    "full_adder": ["01101001", "00010111"], "full_adder_threshold": ["01101001", "00010111"],
    "marathon": ["00110011"], "marathon_eager": ["00110111"],
}  # fmt: skip


@pytest.mark.parametrize("name", COLUMNS)
def test_textbook_tables(name):
    circuit = pn.load(name)
    rows = list(pn.truth_table(circuit))
    assert ["".join(str(row[o]) for row in rows) for o in circuit.output_names] == COLUMNS[name]


def test_the_sums_of_nand():
    steps = [pn.trace(pn.load("nand"), {"x1": a, "x2": b})[0] for a in (0, 1) for b in (0, 1)]
    assert [step.sum for step in steps] == [3, 1, 1, -1]


def test_adder4_adds():
    rows = list(pn.truth_table(pn.load("adder4")))
    assert [(r["a"], r["b"], r["cin"]) for r in rows] == [
        (n >> 5, n >> 1 & 15, n & 1) for n in range(512)
    ]
    assert all(r["sum"] + 16 * r["cout"] == r["a"] + r["b"] + r["cin"] for r in rows)


def test_the_alu_computes():
    for row in pn.truth_table(pn.load("alu")):
        a, b = row["a"], row["b"]
        result = [(a + b) % 16, a & b, a | b, a ^ b][row["op"]]
        assert (row["result"], row["zero"]) == (result, result == 0)


@pytest.mark.parametrize("name", pn.library())
def test_each_file_is_clean_and_has_rows(name):
    verdict = pn.check(name)
    assert (verdict.ok, verdict.problems) == (True, [])
    assert verdict.rows_checked >= 2
