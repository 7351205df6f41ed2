import json
import math
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.simulation import sweeps
from tests.oracle import oracle_table, random_circuit


@pytest.mark.parametrize("inputs", [1, 5, 9])
def test_counts_equal_the_oracle(inputs):
    circuit = random_circuit(random.Random(inputs), inputs=inputs)
    found = pn.count(circuit)
    assert found.rows == 2**inputs
    assert list(found.ones.values()) == np.sum(oracle_table(circuit), axis=0).tolist()


def test_a_long_sweep_counts_every_row_once():
    seen = []
    found = pn.count(pn.make("at-least", 31, at_least=20), progress=lambda *step: seen.append(step))
    assert found.ones == {"y": sum(math.comb(31, k) for k in range(20, 32))}
    assert seen[-1] == (2**31, 2**31)


def test_samples_are_fair_and_follow_the_seed():
    circuit, samples = pn.make("at-least", 60, at_least=34), 4_000_000
    share = sum(math.comb(60, k) for k in range(34, 61)) / 2**60
    first, again, other = (pn.count(circuit, samples=samples, seed=s).ones["y"] for s in (1, 1, 2))
    assert first == again != other
    assert abs(first - share * samples) < 5 * math.sqrt(samples * share * (1 - share))


def test_the_count_does_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(sweeps, "_LOCAL_RANGE", 1e-4)
    monkeypatch.setattr(sweeps, "_REMOTE_RANGE", 1e-3)
    circuit, options = pn.load("alu"), {"samples": 30_000_001, "seed": 4}
    alone = pn.count(circuit, jobs=1, **options)
    assert pn.count(circuit, jobs=3, **options) == alone
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        assert pn.count(circuit, executor=pool, **options) == alone


def test_a_dask_cluster_survives_losing_a_worker(pnet, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(sweeps, "_REMOTE_RANGE", 0.01)
    circuit, options = pn.load("alu"), {"samples": 5_000_000_000, "seed": 4}
    alone = pn.count(circuit, **options)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        cluster.get_client() as client,
    ):
        stopped = []

        def stop_a_worker(done, total):
            if not stopped and done > total // 20:
                stopped.append(done < total)
                nanny = next(iter(cluster.workers.values()))
                cluster.sync(nanny.close)

        assert (
            pn.count(circuit, executor=client.get_executor(), progress=stop_a_worker, **options)
            == alone
        )
        assert stopped == [True]
        assert [nanny.status.name for nanny in cluster.workers.values()].count("running") == 1
        result = pnet("count", "alu", "--scheduler", cluster.scheduler_address, "--json")
    assert json.loads(result.stdout)["ones"] == pn.count(circuit).ones


def test_sin_gives_the_expected_count(corpus, pnet):
    expected = json.loads((corpus.parent / "expected/sin.count.json").read_text())
    assert json.loads(pnet("count", corpus / "epfl/sin.aig", "--json").stdout) == expected


def numbers(bits):
    return [sum(int(bit) << place for place, bit in enumerate(row)) for row in bits]


def test_c6288_multiplies(corpus):
    rows = np.random.default_rng(0).integers(0, 2, (20_000, 32))
    outputs = pn.evaluate(pn.load(corpus / "iscas85/c6288.bench"), rows)
    products = list(map(int.__mul__, numbers(rows[:, :16]), numbers(rows[:, 16:])))
    assert numbers(outputs[:, [*range(30), 31, 30]]) == products  # The file swaps its last two.


def test_the_epfl_adder_adds(corpus):
    adder, rng = pn.load(corpus / "epfl/adder.aig"), random.Random(0)
    for a, b in [
        (2**128 - 1, 1),
        *((rng.getrandbits(128), rng.getrandbits(128)) for _ in range(20)),
    ]:
        assert pn.simulate(adder, {"a": a, "b": b}) == {
            "f": (a + b) % 2**128,
            "cOut": (a + b) >> 128,
        }


def test_hyp_finds_the_hypotenuse(corpus):
    a, b = 3**70, 5**50
    found = pn.simulate(pn.load(corpus / "epfl/hyp.aig"), {"a": a, "b": b})
    assert found == {"hypotenuse": math.isqrt(a * a + b * b)}
