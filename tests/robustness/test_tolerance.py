import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from statistics import NormalDist

import pytest

import perceptron_net as pn
from tests.oracle import oracle_table, random_circuit


def test_the_margin_is_where_a_row_first_flips():
    circuit = pn.load("nand")
    margin = pn.tolerance(circuit, trials=1).units[0].margin
    assert margin == Fraction(1, 7)
    for drift, same in ((margin * 99 / 100, True), (margin * 101 / 100, False)):
        worst = replace(circuit.units[0], weights=(-2 * (1 - drift),) * 2, bias=3 * (1 + drift))
        assert (oracle_table(replace(circuit, units=(worst,))) == oracle_table(circuit)) == same


def test_the_yield_of_an_inverter_follows_the_normal_curve():
    # It errs when 1 + σa < 2(1 + σb) fails, or (far more rarely here) when its bias turns negative.
    result = pn.tolerance(pn.load("not"), sigma=0.25, trials=40_000)
    low, high = result.interval
    assert low < NormalDist(0, 0.25 * 5**0.5).cdf(1) < high < low + 0.005


def test_the_yield_matches_rebuilding_the_circuit_each_time():
    rng, circuit = (
        random.Random(0),
        pn.centre_thresholds(random_circuit(random.Random(5), inputs=3)),
    )

    def noisy(unit):
        *weights, bias = (w * Fraction(rng.gauss(1, 0.1)) for w in (*unit.weights, unit.bias))
        return replace(unit, weights=tuple(weights), bias=bias)

    table = oracle_table(circuit)
    right = sum(
        oracle_table(replace(circuit, units=tuple(map(noisy, circuit.units)))) == table
        for _ in range(400)
    )
    result = pn.tolerance(circuit, sigma=0.1, trials=20_000)
    assert result.share == pytest.approx(right / 400, abs=0.07)
    assert result.share > 1 - result.weakest[0].flips  # Some flips never reach an output.


def test_centring_gives_a_margin_and_keeps_the_function():
    adder = pn.load("full_adder_threshold")
    assert [unit.margin for unit in pn.tolerance(adder).units] == [0, 0]
    assert pn.tolerance(adder, sigma=0).share == 1 > 0.2 > pn.tolerance(adder, sigma=0.001).share
    assert [-unit.bias for unit in pn.centre_thresholds(adder).units] == [1.5, 0.5]
    for seed in range(30):
        circuit = random_circuit(random.Random(seed), inputs=4)
        centred = pn.centre_thresholds(circuit)
        assert oracle_table(centred) == oracle_table(circuit)
        assert all(unit.margin > 0 for unit in pn.tolerance(centred, trials=1).units)


def test_the_result_does_not_depend_on_the_workers():
    circuit, options = pn.load("adder4"), {"sigma": 0.07, "trials": 2500, "seed": 3}
    with ThreadPoolExecutor(3) as pool:
        assert pn.tolerance(circuit, executor=pool, **options) == pn.tolerance(circuit, **options)


def test_the_command(pnet):
    result = pnet("tolerance", "full_adder_threshold", "--sigma", 0.05, "--plot", "y.svg", "--json")
    assert "--centre" in result.stderr
    assert "1,000 trials" in Path("y.svg").read_text("utf-8")
    pnet("convert", "full_adder_threshold", "centred.yaml", "--centre")
    better = json.loads(pnet("tolerance", "centred.yaml", "--json").stdout)
    assert better["share"] > 0.95 > 0.2 > json.loads(result.stdout)["share"]
    assert "4,096 random rows" not in pnet("tolerance", "alu", "--trials", 10).stdout
    pn.save(pn.make("adder", 20), "wide.yaml")
    assert "4,096 random rows" in pnet("tolerance", "wide.yaml", "--trials", 10).stdout


@pytest.mark.parametrize("keyword", ["seed", "trials", "jobs", "sigma", "curve", "samples"])
def test_an_option_that_is_no_number_is_named(keyword):
    with pytest.raises(pn.PerceptronNetError, match="sigma" if keyword == "curve" else keyword):
        pn.tolerance("xor", **{keyword: "a"})
