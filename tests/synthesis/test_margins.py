"""Synthesis with a margin, as `tolerance` measures it."""

import random
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.synthesis.margins import Margin
from tests.oracle import oracle_table, random_circuit

pytestmark = pytest.mark.xdist_group("synthesis")


def least_margin(circuit):
    return min((unit.margin for unit in pn.tolerance(circuit, trials=1).units), default=1)


@pytest.mark.parametrize("seed", range(40))
def test_every_unit_has_the_margin(seed):
    rng = random.Random(seed)
    source = random_circuit(rng, inputs=6, units=8, fan_in=7)
    margin = rng.choice([0.01, 0.04, 0.1, 0.15, 0.2, 0.3, 0.33 if source.bipolar else 0.9])
    fan_in, weight = rng.choice([2, 4, 16]), rng.choice([1, 3, 255])
    result = pn.synthesize(
        source, margin=margin, max_fanin=fan_in, max_weight=weight, effort=rng.choice([0, 0.01]),
        goal=rng.choice(["units", "depth"]),
    )  # fmt: skip
    assert oracle_table(result) == oracle_table(source)
    assert least_margin(result) >= margin
    assert pn.info(result).max_fanin <= fan_in and pn.info(result).max_weight <= weight


def test_a_sturdy_adder_survives_its_file_and_noise(pnet):
    pnet("synth", "adder4", "--margin", 0.1, "--effort", 0.1, "-o", "sturdy.yaml")
    result = pn.load("sturdy.yaml")
    assert least_margin(result) >= 0.1 and len(result.units) <= 8
    assert pn.tolerance(result).share > 0.5 > pn.tolerance(pn.synthesize("adder4")).share


def test_a_format_that_would_lose_the_margin_is_refused(pnet):
    refusal = pnet("synth", "xor", "--margin", 0.1, "-o", "no.th")
    assert refusal.exit_code == 2 and ".yaml" in refusal.stderr and not Path("no.th").exists()


def test_constants_buffers_and_inverters():
    source = pn.from_expressions("u = 0", "v = 1", "w = a", "x = ~a", "y = a & b", "z = ~y")
    result = pn.synthesize(source, margin=0.95, effort=0)
    assert pn.equivalent(source, result) and least_margin(result) >= 0.95


def test_a_wide_or_stays_one_unit():
    assert len(pn.synthesize(pn.make("at-least", 16, at_least=1), margin=0.5).units) == 1


def test_nand_has_a_seventh(pnet):
    assert least_margin(pn.synthesize("xor", basis="nand", margin=0.14, effort=0)) >= 0.14
    refusal = pnet("synth", "xor", "--basis", "nand", "--margin", 0.15, "-o", "no.yaml")
    assert refusal.exit_code == 2 and "1/7" in refusal.stderr and not Path("no.yaml").exists()


@pytest.mark.parametrize("margin", [-0.1, 1, 10, float("nan"), "0.1", None, 0.34])
def test_a_margin_out_of_reach_is_refused(margin):
    source = pn.from_layers([[[1, 1]]], [[-1]], signals="bipolar")
    with pytest.raises(pn.PerceptronNetError, match="margin"):
        pn.synthesize(source, margin=margin)


@pytest.mark.parametrize("margin", [1e-300, 1e-9, 1 - 1e-15])
def test_extreme_margins(margin):
    assert Margin(margin, False).most_load >= 1
    assert least_margin(pn.synthesize("full_adder", margin=margin, effort=0)) >= margin
