"""Shrinking, and synthesis from wide partial tables: only the known rows matter."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.synthesis import shrinking, synthesize
from perceptron_net.synthesis.network import ExactNetwork
from perceptron_net.synthesis.search import rounds
from perceptron_net.synthesis.shrinking import shrink
from perceptron_net.verification.equivalence import Equivalence
from tests.synthesis.test_synthesize import random_netlist

pytestmark = pytest.mark.xdist_group("synthesis")


def samples(count, width, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (count, width))


def write_table(names, *columns):
    lines = (",".join(map(str, row)) for row in np.column_stack(columns))
    Path("t.csv").write_text("\n".join([",".join(names), *lines]))


@pytest.mark.parametrize("count", [1, 50, 4097, 20_000])
@pytest.mark.parametrize("pieces", [False, True])
def test_every_known_row_is_kept(count, pieces, monkeypatch):
    if pieces:
        monkeypatch.setattr(rounds, "SIGNALS", 0)
        monkeypatch.setattr(rounds, "_PIECE_SIZES", (20, 40))
    source, rows = random_netlist(random.Random(count), 30, 120), samples(count, 30)
    result = shrink(source, rows, max_fanin=5, max_weight=3, effort=0.02)
    assert np.array_equal(pn.evaluate(result, rows), pn.evaluate(source, rows))
    assert len(result.units) < len(shrink(source, samples(3000, 30), effort=0).units)
    assert pn.info(result).max_fanin <= 5 and pn.info(result).max_weight <= 3


def test_unknown_rows_are_free_and_one_known_row_is_not(monkeypatch):
    """`y` is x0, unless the other 29 inputs are all high."""
    names = [f"x{n}" for n in range(30)]
    source = pn.from_expressions(f"y = x0 ^ ({' and '.join(names[1:])})")
    rows = samples(12_000, 30)
    assert not shrink(source, rows, effort=0.1).units
    rows[7000, 1:] = rows[11_000, 1:] = 1
    rows[[7000, 11_000], 0] = 0, 1
    result = shrink(source, rows, effort=0.1)
    assert np.array_equal(pn.evaluate(result, rows), pn.evaluate(source, rows))
    monkeypatch.setattr(shrinking, "MOST_ROWS", 10)
    assert pn.equivalent(source, shrink(source, rows, effort=0.1))


def test_jobs_do_not_change_the_result_and_progress_can_stop_it():
    source, rows = random_netlist(random.Random(1), 40, 100), samples(5000, 40)
    assert shrink(source, rows, effort=0.02, jobs=1) == shrink(source, rows, effort=0.02, jobs=2)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shrink(source, rows, effort=10, progress=interrupt)


def test_wide_units_and_signs():
    rng = np.random.default_rng(0)
    layers = [rng.integers(-9999, 9999, (5, 70)), rng.integers(-3, 4, (4, 5)), [[1, 1, -1, 2]]]
    source = pn.from_layers(layers, [[0] * 5, [0] * 4, [0]], signals="bipolar")
    rows = 2 * samples(300, 70) - 1
    result = shrink(source, rows, effort=0.05)
    assert np.array_equal(pn.evaluate(result, rows), pn.evaluate(source, rows))
    assert len(result.units) < len(source.units)


def test_a_gate_too_wide_for_the_search_does_not_shield_its_sources():
    terms = [f"x0 & x{n}" for n in range(1, 61)]
    source = pn.from_expressions(f"y = {' or '.join(terms)}")
    assert len(shrink(source, samples(500, 61), effort=0.1).units) <= 1


def test_rows_of_another_width_are_refused():
    with pytest.raises(pn.PerceptronNetError, match="rows of 2 bits"):
        shrink(pn.load("xor"), [[0, 1, 1]])


@pytest.mark.parametrize(("fan_in", "units"), [(20, 1), (16, 3)])
def test_samples_of_a_comparator_give_few_units(pnet, fan_in, units):
    rows, places = samples(6400, 20), 1 << np.arange(10)
    labels = (rows[:, :10] @ places > rows[:, 10:] @ places).astype(int)
    write_table([*(f"x{n}" for n in range(20)), "y"], rows, labels)
    pnet("synth", "t.csv", "--effort", 0, "--max-fanin", fan_in, "-o", "c.yaml")
    result = pn.load("c.yaml")
    assert len(result.units) <= units
    assert np.array_equal(pn.evaluate(result, rows)[:, 0], labels)


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_pla_has_its_dont_cares_used(pnet, seed):
    """Small cubes inside two large ones, whose other rows are free: x0 & x1, and x0 | x2."""
    rng, width = random.Random(seed), 30

    def cube(start):
        free = ["-"] * (width - len(start))
        for place in rng.sample(range(len(free)), 4):
            free[place] = rng.choice("01")
        return start + "".join(free)

    starts = [f"{rng.getrandbits(3):03b}" for _ in range(40)]
    lines = [f"{cube(s)} {int(s[:2] == '11')}{int('1' in s[::2])}" for s in starts]
    Path("t.pla").write_text("\n".join([f".i {width}", ".o 2", ".type fr", *lines]))
    result = pn.synthesize("t.pla", effort=0.05)
    assert pn.equivalent("t.pla", result) and len(result.units) <= 2


def test_an_undecided_proof_falls_back_on_the_listed_rows(pnet, monkeypatch):
    monkeypatch.setattr(synthesize, "prove_equal", lambda *_, **__: Equivalence(None, "timeout"))
    rows = samples(100, 30)
    write_table([*(f"x{n}" for n in range(30)), "y"], rows, rows[:, 3])
    report = json.loads(pnet("synth", "t.csv", "--effort", 0, "--json").stdout)
    assert report["confirmation"] == {"proved": True, "method": "exhaustion", "rows": 100}
    monkeypatch.setattr(synthesize, "best_network", lambda *_: ExactNetwork(30, (), (2,)))
    with pytest.raises(AssertionError, match="listed row"):
        pn.synthesize("t.csv")


def test_each_output_of_a_wide_table_has_its_own_dont_cares(pnet):
    """The columns of a bus come in any order, and one name is not an identifier."""
    rows = samples(150, 40)
    names = [*(f"a[{n}]" for n in random.Random(0).sample(range(38), 38)), "b c", "q[5]"]
    first = np.where(rows[:, 5], "x", rows[:, 0] ^ rows[:, 38])
    write_table([*names, "y", "z"], rows, first, rows[:, 1] ^ rows[:, 2] ^ rows[:, 39])
    words = ["t.csv", "--target", "y", "--target", "z"]
    assert pnet("synth", *words, "--effort", 0.1, "-o", "c.yaml").exit_code == 0
    assert pnet("equiv", "c.yaml", "t.csv").exit_code == 0
    assert len(pn.load("c.yaml").units) < 30
