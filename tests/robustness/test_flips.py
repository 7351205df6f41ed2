import csv
import itertools
import json
import random
import subprocess
import sys
import time
from concurrent.futures import Executor, Future
from math import comb

import numpy as np
import pytest

import perceptron_net as pn
from benchmarks.networks import mnist_classifier
from perceptron_net import flips
from perceptron_net.robustness.flips import bounds, kernel, neighbours
from perceptron_net.robustness.flips.changes import Changes, fits_words
from perceptron_net.robustness.flips.search import walk
from tests.oracle import all_rows, oracle, random_circuit


@pytest.fixture(params=["rows", "lanes"])
def route(request, monkeypatch):
    """Small jobs are written out as rows. This sends them the way of large ones too."""
    if request.param == "lanes":
        monkeypatch.setattr(bounds, "_LOADING_THE_KERNEL", 0)
        monkeypatch.setattr(bounds, "_PRUNING", (0, 0, 0))


def signed(circuit, rows):
    return 2 * np.array(rows) - 1 if circuit.bipolar else np.array(rows)


def check_example(circuit, row, found):
    other = [bit ^ (name in found.flipped) for name, bit in zip(circuit.input_names, row)]  # noqa: B905
    pairs = zip(circuit.output_names, oracle(circuit, row), oracle(circuit, other), strict=True)
    assert found.outputs == [name for name, before, after in pairs if before != after] != []
    assert len(found.flipped) == found.at_most


@pytest.mark.parametrize("seed", range(40))
def test_small_circuits_equal_brute_force(seed, route):
    rng = random.Random(seed)
    circuit = random_circuit(rng, inputs=6, units=2 + seed % 11, fan_in=3 + seed % 9)
    table = {tuple(row): oracle(circuit, row) for row in all_rows(circuit)}
    rows = rng.sample(sorted(table), 4)
    counted = flips(circuit, data=signed(circuit, rows), max=7, count=True).rows
    plain = flips(circuit, signed(circuit, rows)).rows
    searched = flips(circuit, signed(circuit, rows), max=1).rows
    for row, *results in zip(rows, counted, plain, searched, strict=True):
        others = [other for other, outputs in table.items() if outputs != table[row]]
        distances = [sum(map(int.__ne__, row, other)) for other in others]
        assert results[0].changed == [distances.count(k) for k in range(1, 8)]
        for found in results:
            assert found.fewest == min(distances, default=None)
            assert found.at_least == min(distances, default=7)
            if distances:
                check_example(circuit, row, found)


def layered(seed, inputs, largest):
    """Wide units, narrow ones, and units that read both inputs and earlier units."""
    rng, builder = random.Random(seed), pn.Builder(signals="bipolar")
    signals = [builder.input(f"x{n}") for n in range(inputs)]
    for n in range(24):
        sources = rng.sample(signals, rng.choice([3, 9, len(signals)]))
        sources += signals[inputs:] if n > 16 else []
        weights = [rng.choice([-1, 1]) * rng.randint(1, largest) for _ in sources]
        signals.append(builder.unit(f"u{n}", weights, inputs=sources, bias=rng.randint(-2, 2)))
    builder.output(signals[-1])
    return builder.build()


@pytest.mark.parametrize(
    ("inputs", "distance", "largest"),
    [(150, 2, 1), (50, 3, 1), (45, 3, 100), (40, 3, 2**48), (17, 8, 3), (17, 15, 2)],
)
def test_pieces_cover_each_neighbour_once(inputs, distance, largest):
    circuit = layered(inputs, inputs, largest)
    row = np.random.default_rng(inputs).integers(0, 2, inputs, np.uint8)
    rows = np.tile(row, (comb(inputs, distance), 1))
    rows[np.arange(len(rows))[:, None], list(itertools.combinations(range(inputs), distance))] ^= 1
    outputs = np.array([oracle(circuit, row.tolist())])
    wanted = ((pn.evaluate(circuit, 2 * rows.astype(np.int8) - 1) > 0) != outputs).sum()
    assert fits_words(circuit) and 0 < wanted < len(rows)
    network = Changes(circuit, row, lambda: None).network(distance)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_TAILS_FOR_A_HEAD", 200)  # So that these have heads.
        pieces = list(neighbours.pieces(inputs, distance, 7))
    tallies = [kernel.try_in_lanes(network, True, piece) for piece in pieces]
    assert tallies == [neighbours.try_as_rows(circuit, "array", row, outputs, p) for p in pieces]
    assert sum(tally.tried for tally in tallies) == len(rows)
    assert sum(tally.changed for tally in tallies) == wanted


def test_bounds_meet_far_past_enumeration():
    majority = pn.from_layers([[[1] * 1001]], [[-500]])
    row = [1] * 300 + [0] * 701
    (found,) = flips(majority, [row]).rows
    assert found.fewest == 201
    check_example(majority, row, found)


def test_the_search_finds_a_needle():
    equal = pn.from_expressions("y = " + " & ".join(f"~(a{n} ^ b{n})" for n in range(40)))
    row = [random.Random(n).getrandbits(1) for n in range(80)]
    values = dict(zip(equal.input_names, row, strict=True))
    (found,) = flips(equal, values, max=2).rows
    assert found.at_most == sum(values[f"a{n}"] != values[f"b{n}"] for n in range(40))
    check_example(equal, row, found)


def stubborn():
    """A network and a row whose fewest flips are too many to enumerate."""
    rng = np.random.default_rng(0)
    first, row = rng.choice([-1, 1], (61, 400)), rng.choice([-1, 1], 400)
    votes = np.where(first @ row >= 0, 1, -1)
    return pn.from_layers([first, [votes]], [[0] * 61, [0]], signals="bipolar"), row


def test_a_timeout_leaves_both_bounds():
    circuit, row = stubborn()
    start = time.monotonic()
    result = flips(circuit, [row], timeout=1.5)
    assert time.monotonic() - start < 3 and result.timed_out
    (found,) = result.rows
    assert found.fewest is None and 3 < found.at_least < found.at_most
    check_example(circuit, (row > 0).astype(int).tolist(), found)


def test_the_timeout_holds_on_an_executor_that_never_answers():
    sent = []

    class Stalled(Executor):
        def submit(self, *work):
            sent.append(work)
            return Future()

    result = flips(
        pn.make("parity", 300), [[0] * 300], max=2, count=True, timeout=1, executor=Stalled()
    )
    assert sent and result.timed_out and result.rows[0].changed == [300]


def test_jobs_and_a_cluster_change_nothing(route):
    distributed = pytest.importorskip("distributed")
    circuit, rows = layered(1, 60, 2), np.random.default_rng(1).choice([-1, 1], (2, 60))
    alone = flips(circuit, rows, max=3, count=True, jobs=1)
    assert flips(circuit, rows, max=3, count=True, jobs=3) == alone
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    settings["processes"] = False
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        cluster.get_client() as client,
    ):
        assert flips(circuit, rows, max=3, count=True, executor=client.get_executor()) == alone


def test_mnist_gives_the_expected_counts(corpus):
    with (corpus.parent / "expected/flips.csv").open() as file:
        wanted = [[int(row[f"changed_by_{k}"]) for k in (1, 2, 3)] for row in csv.DictReader(file)]
    circuit = mnist_classifier(corpus)
    rows = np.loadtxt(corpus / "bnn/digits.csv", delimiter=",", skiprows=1)
    found = flips(circuit, rows[[5, 9]], max=2, count=True).rows
    assert [row.changed for row in found] == [wanted[5][:2], wanted[9][:2]]
    assert flips(circuit, rows[6:7], count=True).rows[0].changed == wanted[6]


def test_small_jobs_load_no_compiler():
    script = (
        "import sys; from perceptron_net import flips;"
        "flips('adder4', {'a': 5, 'b': 9, 'cin': 0}, max=9, count=True);"
        "assert not {'numba', 'llvmlite'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no value for input 'x1', 'x2'"),
        ({"data": [[0, 2]]}, "row 1, input 'x2': 2 is not 0 or 1"),
        ({"data": [[0, 1]], "max": 0}, "max must be a whole number, 1 or more"),
        ({"data": [[0, 1]], "max": 10**9}, "too many flips"),
        ({"data": [[0, 1]], "seed": "a"}, "seed must be a whole number"),
        ({"data": [[0, 1]], "inputs": {"x1": 1}}, "not with an array"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises(pn.PerceptronNetError, match=message):
        flips("and", **options)


def test_the_command(pnet, tmp_path):
    (tmp_path / "rows.csv").write_text("x2,x1\n0,0\n,1\n1,1\n")
    result = pnet("flips", "and", "--data", "rows.csv", "--missing", "skip", "--count", "--json")
    rows = json.loads(result.stdout)["rows"]
    assert [(r["row"], r["fewest"], r["changed"]) for r in rows] == [(1, 2, [0, 1]), (3, 1, [2])]
    assert result.exit_code == 0

    pn.save(pn.from_expressions("y = " + " & ".join(f"(a{n} ^ b{n})" for n in range(4))), "c.yaml")
    result = pnet("flips", "c.yaml", *(f"{x}{n}=0" for x in "ab" for n in range(4)), "--max", 1)
    assert result.exit_code == 0 and result.stdout.splitlines()[1].split()[0] == "4"

    circuit, row = stubborn()
    pn.save(circuit, "stubborn.yaml")
    value = "".join(map(str, (row[::-1] > 0).astype(int)))
    result = pnet("flips", "stubborn.yaml", f"x={value}", "--max", 1, "--count")
    assert result.exit_code == 3 and "2 to " in result.stdout and "--max" in result.stderr

    pn.save(pn.from_layers([[[1, 1]]], [[5]]), "constant.yaml")
    assert pnet("flips", "constant.yaml", "x=0").exit_code == 1
    assert "these are real" in pnet("flips", "triangle", "x=0", "y=0").stderr


@pytest.mark.parametrize(("output", "changed"), [("b", [1, 1]), ("1", [0, 0])])
def test_circuits_without_units(output, changed, route):
    builder = pn.Builder()
    builder.input("a"), builder.input("b")
    builder.output("y", output)
    assert flips(builder.build(), [[0, 1]], max=2, count=True).rows[0].changed == changed


@pytest.mark.parametrize("seed", range(10))
def test_the_walk_alone_gives_only_true_examples(seed):
    circuit = random_circuit(random.Random(seed), inputs=6, units=10)
    row = np.random.default_rng(seed).integers(0, 2, 6, np.uint8)
    wanted, before = oracle(circuit, row.tolist()), 7
    steps = walk(circuit, row, range(1, 7), np.random.default_rng(seed))
    for found in filter(None, itertools.islice(steps, 30)):
        other = [bit ^ (n in found) for n, bit in enumerate(row.tolist())]
        assert oracle(circuit, other) != wanted and len(found) < before
        before = len(found)
    (exact,) = flips(circuit, signed(circuit, [row.tolist()])).rows
    assert before == exact.at_least
