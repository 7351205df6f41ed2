"""What `explain` prints is read back as text, and must give the circuit's own labels."""

import json
import operator
import random
import re
from fractions import Fraction

import pyarrow
import pytest

import perceptron_net as pn
from tests.oracle import oracle, random_circuit

ORDERS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def is_true(conditions, facts):
    def holds(text):
        pattern = r"(.+) (holds|fails|[<>]=?|is not|is(?! not)) ?(.*)"
        subject, relation, value = re.fullmatch(pattern, text).groups()
        if relation in ORDERS:
            return ORDERS[relation](facts[subject], Fraction(value))
        same = str(facts[subject]) == value if value else facts[subject]
        return same == (relation in ("is", "holds"))

    return all(map(holds, conditions.split(" and ")))


def follow(text, row):
    """The labels that a reader gets, and the value of every numbered rule."""
    facts, labels = dict(row), {}

    def total(lines):
        found = (re.fullmatch(r" *(\S+)  (times|if|always) ?(.*)", line) for line in lines)
        factor = {"times": facts.get, "if": lambda c: is_true(c, facts), "always": lambda _: 1}
        return sum(Fraction(match[1]) * factor[match[2]](match[3]) for match in found)

    def outcome(head, lines):
        if match := re.fullmatch(r"(.+) if these points come to (at least|more than) (.+):", head):
            order = operator.ge if match[2] == "at least" else operator.gt
            return match[1], order(total(lines), Fraction(match[3]))
        if match := re.fullmatch(r"(.+) if any of these is true:", head):
            return match[1], any(is_true(line.strip(), facts) for line in lines)
        if match := re.fullmatch(r"(.+) if (.+)\.", head):
            return match[1], is_true(match[2], facts)
        return re.sub(r"( on \w+ row)?\.$", "", head), "on no row" not in head

    parts = [[b.split("\n") for b in re.split(r"\n(?! )", part)] for part in text.split("\n\n")]
    for (head, *lines), *_ in parts:
        if " is the sum of" in head:
            facts[head.split(" is the sum")[0]] = total(lines)
        elif re.match(r"rule \d+ holds", head):
            name, facts[name.removesuffix(" holds")] = outcome(head, lines)
    for blocks in parts:
        if " is the label with the most points" in (head := blocks[0][0]):
            points = {first.split(" gets")[0]: total(lines) for first, *lines in blocks[1:]}
            labels[head.split(" is ")[0]] = max(points, key=points.get)
        elif len(blocks) > 1:
            claims = (outcome(first.removeprefix("Otherwise, "), lines) for first, *lines in blocks)
            column, label = next(claim for claim, holds in claims if holds).split(" is ")
            labels[column] = label
    return labels, facts


def check(circuit, rows, table):
    text, found = str(pn.explain(circuit)), pn.explain(circuit, table)
    predicted = pn.predict(circuit, table).predictions.reshape(len(rows), -1).astype(str).tolist()
    paragraphs = str(found).removeprefix(text).strip().split("\n\n")
    for row, wanted, own, shown in zip(rows, predicted, found.rows, paragraphs, strict=True):
        labels, facts = follow(text, row)
        assert list(labels.values()) == list(map(str, own.labels.values())) == wanted, text
        for conditions in re.findall(r"(?:, since|  if) (.+)", shown):
            assert is_true(conditions, facts), shown
        for reason in own.reasons:
            column, _, label = reason.rule.partition(" is ")
            if label and len(wanted) == len(circuit.output_names):
                assert reason.holds == (labels[column] == label)
            elif reason.rule in facts:
                assert facts[reason.rule] == (
                    reason.total if reason.holds is None else reason.holds
                )
    return text


def test_random_circuits_are_told_exactly():
    rng = random.Random(0)
    for number in range(80):
        circuit = random_circuit(rng, reals=number % 3)
        numbers, bits = [0, 1, -1, Fraction(1, 10), Fraction(7, 2)], (-circuit.bipolar, 1)
        table = [
            [rng.choice(numbers if p.real else bits) for p in circuit.inputs] for _ in range(12)
        ]
        check(circuit, [dict(zip(circuit.input_names, r, strict=True)) for r in table], table)


def test_a_vote_of_rules_has_a_line_for_each():
    builder = pn.Builder("vote")
    age, debt = (builder.input(name, real=True) for name in ("age", "debt"))
    builder.unit("age>99", {age: -2}, bias=27)  # Names mislead, and weights do not.
    builder.unit("b", {debt: 1}, bias="-0.1", on_tie="high")
    builder.unit("c", {"age>99": 1, "b": -1}, bias="-0.5")
    builder.output(builder.unit("y", {"c": 3, "b": -2, debt: "0.5"}, bias=-1))
    assert str(pn.explain(builder.build())).splitlines() == [
        "y is 1 if these points come to more than 1:",
        "  +0.5  times debt",
        "    +3  if age < 13.5 and debt < 0.1",
        "    -2  if debt >= 0.1",
        "Otherwise, y is 0.",
    ]


def test_a_staircase_is_one_total_and_a_bus_is_a_number():
    builder = pn.Builder("stairs")
    terms = {builder.input("a", real=True): 2, builder.input("b", real=True): -1}
    steps = [builder.unit(f"s{n}", terms, bias=-n) for n in (1, 4, 6)]
    builder.output(builder.unit("y", [1, -1, 1], inputs=steps, bias="-0.5"))
    circuit = pn.load(builder.build(), width={"a": 3})
    rows = [{"a": a, "b": b} for a in range(8) for b in (0, 1, 2)]
    text = str(pn.explain(circuit))
    assert "+1  if total 1 > 6" in text
    assert text.endswith("total 1 is the sum of:\n  +2  times a\n  -1  times b")
    for row in rows:
        (bit,) = oracle(circuit, [*(row["a"] >> n & 1 for n in range(3)), row["b"]])
        assert follow(text, row)[0] == {"y": str(bit)}


def test_many_classes_get_a_scorecard_each(pnet, tmp_path):
    rows = [{"colour": c, "size": s} for c in ("red", "blue", "green") for s in range(6)]
    kinds = ["big" if r["size"] > 3 else "warm" if r["colour"] == "red" else "cool" for r in rows]
    lines = [f"{r['colour']},{r['size']},{kind}" for r, kind in zip(rows, kinds, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(["colour,size,kind", *lines]))
    assert pnet("train", "t.csv", "-o", "m.yaml").exit_code == 0
    text = check(pn.load("m.yaml"), rows, "t.csv")
    assert text.startswith("kind is the label with the most points")
    assert "rule 1" not in text
    assert pnet("explain", "m.yaml", "--data", "t.csv", "--json", "-o", "e.json").exit_code == 0
    report = json.loads((tmp_path / "e.json").read_text())
    assert [row["labels"]["kind"] for row in report["rows"]] == kinds


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("n", "y"), (False, True)])
def test_truth_values_stay_bits_in_their_own_words(words, tmp_path):
    cases = [(age, smokes) for age in range(20, 80) for smokes in (0, 1)]
    labels = ["ill" if age > 50 and smokes else "well" for age, smokes in cases]
    if isinstance(words[0], bool):
        columns = {"age": [age for age, _ in cases], "smoker": [words[s] for _, s in cases]}
        rows = pyarrow.table(columns)
        circuit = pn.learn(rows, labels, method="rules").circuit
    else:
        lines = [f"{age},{words[s]},{y}" for (age, s), y in zip(cases, labels, strict=True)]
        (rows := tmp_path / "rows.csv").write_text("\n".join(["age,smoker,health", *lines]))
        circuit = pn.learn(rows, method="rules").circuit
    assert [port.real for port in circuit.inputs] == [True, False]
    told = pn.explain(circuit, rows)
    assert re.search(f"smoker is ({words[0]}|{words[1]})", str(told), re.IGNORECASE)
    assert [row.reasons[0].holds for row in told.rows] == [label == "well" for label in labels]


def test_a_large_network_is_said_to_be_so(pnet):
    assert pnet("make", "multiplier", 8, "-o", "m.yaml").exit_code == 0
    assert "too large to read as rules" in pnet("explain", "m.yaml").stdout
    found = pn.explain("m.yaml", [[1] * 16])
    assert (found.too_large, found.answers, found.rows[0].reasons) == (True, [], [])
