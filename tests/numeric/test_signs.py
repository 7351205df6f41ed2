import random
from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.numeric.signs import Planes, signs


@pytest.mark.parametrize("dtype", [np.float32, np.float64, object])
@pytest.mark.parametrize("scale", [1, 10**30, Fraction(1, 10**30)])
def test_signs_are_exact_on_and_beside_ties(dtype, scale):
    rng = random.Random(1)
    rows = [[Fraction(rng.randint(-3, 3), 10) * scale for _ in range(4)] for _ in range(300)]
    weights = [[Fraction(rng.randint(-3, 3), 10) for _ in range(4)] for _ in range(5)]
    biases = [Fraction(k, 100) * scale for k in range(-2, 3)]
    sums = np.array(rows, object) @ np.array(weights, object).T + np.array(biases, object)
    assert (sums == 0).any()
    found = signs(np.array(rows, object).astype(dtype), Planes.of(weights, biases))
    assert np.array_equal(np.sign(found), np.sign(sums))


def test_numbers_past_the_range_of_floats():
    planes = Planes.of([[10**400, -(10**400), 1]], [0])
    rows = np.array([[10**500, 10**500, Fraction(-1, 10**500)], [1, 1, 0], [1, 0, -5]], object)
    assert np.sign(signs(rows, planes)).ravel().tolist() == [-1, 0, 1]


@pytest.mark.parametrize("power", [10, 24, 53, 200])
def test_bits_at_each_size_of_weight(power):
    planes = Planes.of([[2**power, 1, -(2**power)]], [0])
    found = signs(np.array([[1, 1, 1], [1, 0, 1], [0, 1, 1]], np.uint8), planes, bits=True)
    assert np.sign(found).ravel().tolist() == [1, 0, -1]
