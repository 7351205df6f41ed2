"""`pnet store`: the rules, and patterns as people write them."""

import json
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn

TWO = ["++++----", "++--++--"]
THREE = ["-+-+", "++--", "----"]


def stays(circuit, patterns):
    """Whether the net is still in each pattern a step later."""
    return [bool((pn.run(circuit, steps=2, start=p).outputs[1] == p).all()) for p in patterns]


def test_hebbs_net_recalls_and_has_the_textbook_figures(pnet):
    Path("p.txt").write_text("\n".join(TWO))
    assert json.loads(pnet("store", "p.txt", "-o", "net.yaml", "--json").stdout)["stable"] == 2
    net = pn.load("net.yaml")
    assert (net.update, net.on_tie, net.bipolar) == ("in_order", "keep", True)
    assert [each.basin for each in pn.attractors(net).attractors] == [64] * 4
    assert [pn.run(net, start=pattern).energy[0] for pattern in TWO] == [-24, -24]
    recall = json.loads(pnet("run", "net.yaml", "--start", "-+++----", "--json").stdout)
    assert [recall["outputs"][f"x{n}"][-1] for n in range(1, 9)] == [1] * 4 + [-1] * 4
    for start in np.random.default_rng(0).choice([-1, 1], (5, 8)):
        assert (np.diff(pn.run(net, start=start, steps=4).energy) <= 0).all()


def test_training_stores_what_hebb_cannot():
    patterns = np.random.default_rng(0).choice([-1, 1], (40, 40))
    assert pn.store(patterns).stable == 0
    trained = pn.store(patterns, rule="primal")
    assert trained.stable == 40 and all(stays(trained.circuit, patterns))


@pytest.mark.parametrize(("rule", "count"), [("hebb", 5), ("primal", 16)])
def test_it_says_truly_which_patterns_are_stable(rule, count):
    patterns = np.random.default_rng(1).choice([-1, 1], (count, 10))
    stored = pn.store(patterns, rule=rule)
    assert [each.stable for each in stored.patterns] == stays(stored.circuit, patterns)
    assert 0 < stored.stable < count


def test_hebb_at_capacity_leaves_most_patterns_only_nearly_stable():
    stored = pn.store(np.random.default_rng(0).choice([-1, 1], (69, 500)))
    assert 0.1 < stored.stable / 69 < 0.35
    assert max(len(each.unstable_units) for each in stored.patterns) < 15


def test_a_unit_that_never_changes_is_trained():
    assert pn.store(["+++-", "+--+"], rule="primal").stable == 2


@pytest.mark.parametrize(
    ("text", "names", "unit"),
    [
        ("-+-+\n++--\n----\n", "123", "x1"),
        ("pattern\n-+-+\n++--\n----\n", "123", "x1"),
        ("-+ -+\n++ --\n-- --\n", "123", "x1"),
        ('"a","b","c","d"\n"0","1","0","1"\n"1","1","0","0"\n"0","0","0","0"\n', "123", "a"),
        ("0101\n1100\n0000\n", "123", "x1"),
        ("- + - +\n+ + - -\n- - - -\n", "123", "x1"),
        ("-1,+1,-1,1\n1,1,-1,-1\n-1,-1,-1,-1.0\n", "123", "x1"),
        ("0,1,2,3\n0,1,0,1\n1,1,0,0\n0,0,0,0\n", "123", "x1"),
        ("T -+-+\nF ++--\nX ----\n", "TFX", "x1"),
        ("name,bits\n0,0101\n1,1100\n2,0000\n", "012", "x1"),
        ("Shapes\n\non;b;c;d;shape\n0;1;0;1;p\n1;1;0;0;q\n0;0;0;0;r\n", "pqr", "on"),
        ("a b,f:g,c.d,e[1]\n-,+,-,+\n+,+,-,-\n-,-,-,-\n", "123", "a b"),
    ],
)
def test_ways_to_write_patterns(text, names, unit, pnet):
    result = pnet("store", "-", "--json", "-o", "net.yaml", input=text)
    found = json.loads(result.stdout)["patterns"]
    assert [(p["name"], p["pattern"]) for p in found] == list(zip(names, THREE, strict=True))
    assert pn.load("net.yaml").state_names[0] == unit


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1100\n110\n0011\n", "p.csv:2: row 2, column 'y': '110' has 3 bits"),
        ("1,-1,1\n1,0,1\n", "p.csv:2: row 2, column 'x2': there is a 0 here"),
        ("1,0,1\n1,2,1\n", "'2' is not a bit"),
        ("+o+-\n++--\n+-+-\n", "'+o+-' is not a bit"),
        ("a,b\n1,\n0,1\n", "the cell is empty"),
        ("p,1,oops,1\nq,1,0,1\nr,0,0,1\n", "'oops' is not a"),
        ("p,+,oops,+,-\nq,+,-,+,-\nr,-,-,+,-\n", "'oops' is not a bit"),
        ("a,b\n1,-1\n-,-\n", "a - among digits"),
        ("a,b\n-,-\n+,-\n", "p.csv:2: dashes under the header"),
        ("a,a\n1,0\n0,1\n", "two columns are called 'a'"),
        ("| bits |\n|---|\n| ++-- |\n| +-+- |\n", "is a ruled line"),
        ("1\n0\n", "two bits or more"),
    ],
)
def test_bad_patterns_are_refused(text, message, pnet):
    Path("p.csv").write_text(text)
    result = pnet("store", "p.csv")
    assert result.exit_code == 2 and message in result.stderr
