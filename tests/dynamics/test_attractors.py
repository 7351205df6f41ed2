"""Attractors and basins, against published figures and against following each state by hand."""

import json
import random
import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.circuit.state import with_start
from perceptron_net.dynamics import basins as following
from perceptron_net.dynamics import successors
from perceptron_net.progress import silent
from perceptron_net.simulation.definition import run_sequence


def net(weights, names=None, **options):
    names = names or [f"x{n}" for n in range(len(weights))]
    builder = pn.Builder(**options)
    for name, row in zip(names, np.asarray(weights).tolist(), strict=True):
        builder.output(builder.unit(name, dict(zip(names, row, strict=True))))
    return builder.build()


def hebb(patterns, **options):
    signs = np.array([[1 if sign == "+" else -1 for sign in pattern] for pattern in patterns])
    weights = signs.T @ signs - len(signs) * np.eye(signs.shape[1], dtype=int)
    return net(weights, signals="bipolar", **options)


def register(bits, source):
    builder = pn.Builder()
    for bit in range(bits):
        builder.output(builder.delay(f"q{bit}", source(builder, bit)))
    return builder.build()


def counted(builder, bit):
    if not bit:
        return builder.gate("n0", "not", "q0")
    carry = builder.unit(f"c{bit}", {f"q{low}": 1 for low in range(bit)}, bias=0.5 - bit)
    return builder.gate(f"n{bit}", "xor", [f"q{bit}", carry])


def by_hand(step):
    """Each cycle from its least state, with its basin."""
    found = Counter()
    for state in step:
        path = {}
        while state not in path:
            path[state], state = len(path), step[state]
        cycle = list(path)[path[state] :]
        least = cycle.index(min(cycle))
        found[tuple(cycle[least:] + cycle[:least])] += 1
    return found


def figures(found):
    return [(each.period, each.basin) for each in found.attractors]


def test_the_nor_latch(pnet):
    found = json.loads(pnet("attractors", "latch", "--set", "set=0", "reset=0", "--json").stdout)
    assert found["attractors"] == [
        {"period": 2, "basin": 2, "states": ["00", "11"]},
        {"period": 1, "basin": 1, "states": ["10"]},
        {"period": 1, "basin": 1, "states": ["01"]},
    ]


def test_hopfield_figures():
    assert figures(pn.attractors(hebb(["+++"], update="together", on_tie="keep"))) == [(1, 4)] * 2
    high = pn.attractors(hebb(["+++"], update="together", on_tie="high"))
    assert figures(high) == [(1, 7), (1, 1)]
    two = ["++++----", "++--++--"]
    together = pn.attractors(hebb(two, update="together", on_tie="keep"))
    assert together.periods == {1: 4, 2: 30} and figures(together)[:4] == [(1, 25)] * 4
    assert figures(pn.attractors(hebb(two, update="in_order", on_tie="keep"))) == [(1, 64)] * 4


def test_symmetric_nets_have_short_periods():
    rng = np.random.default_rng(0)
    for _ in range(5):
        upper = np.triu(rng.integers(-3, 4, (9, 9)), 1)
        for update, periods in ("together", {1, 2}), ("in_order", {1}):
            circuit = net(upper + upper.T, signals="bipolar", update=update, on_tie="keep")
            assert pn.attractors(circuit).periods.keys() <= periods


def test_budding_yeast(corpus):
    names = (corpus / "yeast/s_cerevisiae-nodes.txt").read_text().split()[::2]
    weights = np.zeros((len(names),) * 2, int)
    for line in (corpus / "yeast/s_cerevisiae-edges.txt").read_text().splitlines():
        source, target, weight = line.split()
        weights[names.index(target), names.index(source)] = int(weight)
    yeast = net(weights, names, update="together", on_tie="keep")
    found = pn.attractors(yeast)
    assert figures(found) == [(1, basin) for basin in (1764, 151, 109, 9, 7, 7, 1)]
    cycle = pn.states(with_start(yeast, {"Cln3": 1, "Cdh1": 1, "Sic1": 1}))
    resting = "".join(str(int(name in ("Cdh1", "Sic1"))) for name in names)
    assert cycle.reachable == 13 and cycle.states[-1] == found.attractors[0].states[0] == resting
    ties_low = net(weights, names, update="together", on_tie="low")
    assert figures(pn.attractors(ties_low)) == [(1, 2048)]


@pytest.mark.parametrize("engine", ["array", "interpreted", "unrolled"])
@pytest.mark.parametrize("bits", [1, 5, 8])
def test_every_engine_agrees_with_the_definition(engine, bits, monkeypatch):
    monkeypatch.setattr(successors, "quickest", lambda *_, **__: engine)
    monkeypatch.setattr(successors, "_PIECE_BITS", 7)
    circuit = net(np.random.default_rng(bits).integers(-3, 4, (bits, bits)), update="together")
    wanted = []
    for state in product((0, 1), repeat=bits):
        started = with_start(circuit, dict(zip(circuit.state_names, state[::-1], strict=True)))
        after = next(run_sequence(started, [()])).next_state
        wanted.append(sum(bit << place for place, bit in enumerate(after)))
    assert successors.successors(circuit, silent).tolist() == wanted


@pytest.mark.parametrize("in_place", [False, True])
def test_basins_of_any_table(in_place, monkeypatch):
    monkeypatch.setattr(following, "_PIECE", 64)
    monkeypatch.setattr(following, "_MOST_COPIED", 0 if in_place else 1000)
    rng, size = random.Random(0), 200
    tables = [[rng.randrange(size) for _ in range(size)] for _ in range(5)]
    tables += [rng.sample(range(size), size), [*range(size)], [*range(1, size), size - 2]]
    for table in tables:
        found = following.basins(np.array(table, np.uint32), 10, silent)
        wanted = sorted(by_hand(dict(enumerate(table))).items(), key=lambda c: (-c[1], c[0]))
        assert found.periods == Counter(len(cycle) for cycle, _ in wanted)
        rows = found.largest.tolist()
        assert [(tuple(found.states(s, period)), b) for s, period, b in rows] == wanted[:10]


def test_long_answers_are_cut_short_and_say_so(pnet, monkeypatch):
    pn.save(register(10, lambda _, bit: f"q{bit}"), "still.yaml")
    result = pnet("attractors", "still.yaml")
    assert result.stdout.startswith("1,024 states end in 1,024 fixed points.")
    assert result.stdout.count("\n") == 52 and "974 more" in result.stderr
    assert len(json.loads(pnet("attractors", "still.yaml", "--json").stdout)["attractors"]) == 1024
    pn.save(register(10, counted), "count.yaml")
    assert pnet("attractors", "count.yaml").stdout.endswith("…\n")
    monkeypatch.setattr("perceptron_net.limits.LISTED_CYCLE_STATES", 1)
    result = pnet("attractors", "count.yaml", "--json")
    (cycle,) = json.loads(result.stdout)["attractors"]
    assert cycle == {"period": 1024, "basin": 1024, "states": ["0" * 10, "1" + "0" * 9]}
    assert "only their first" in result.stderr


def test_refusals(pnet):
    assert "--set set=1,reset=0" in pnet("attractors", "latch", "--set", "set=1").stderr
    assert "has no state" in pnet("attractors", "xor").stderr
    with pytest.raises(pn.PerceptronNetError, match="31, and the limit is 30"):
        pn.attractors(register(31, lambda _, bit: f"q{bit}"))


def test_a_small_net_needs_no_compiler():
    script = (
        "import sys, perceptron_net as pn; pn.attractors('hopfield');"
        "assert not {'numba', 'llvmlite'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
