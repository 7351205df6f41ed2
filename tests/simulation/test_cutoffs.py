"""Units of one real input, against the definition, on numbers at and beside their cutoffs."""

from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.circuit.builder import Builder
from perceptron_net.simulation.arrays import product_plan
from perceptron_net.simulation.cutoffs import CutoffLayer
from perceptron_net.simulation.evaluation import run_bits

EDGES = [0, 1, 255, 256, -129, Fraction(51, 10), Fraction(1, 3), Fraction(1, 10**50), 2**63 - 1]
EDGES += [65500, 65504, 10**400, -(10**400)]


@pytest.fixture(scope="module")
def circuit():
    builder = Builder()
    for name in "xz":
        builder.input(name, real=True)
    cases = [(edge, w, tie) for edge in EDGES for w in (3, -2) for tie in ("high", "low")]
    for n, (edge, weight, tie) in enumerate(cases):
        builder.unit(f"u{n}", {"xzz"[n % 3]: weight}, threshold=edge * weight, on_tie=tie)
        builder.output(f"u{n}")
    return builder.build()


def _numbers(dtype):
    if dtype.kind == "O":
        return [edge + step for edge in EDGES for step in (0, Fraction(1, 10**60), -1)]
    if dtype.kind != "f":
        info = np.iinfo(dtype)
        near = [info.min, info.max, *(int(edge) + step for edge in EDGES for step in (-1, 0, 1))]
        return [number for number in near if info.min <= number <= info.max]
    most = np.finfo(dtype).max
    held = [dtype.type(float(edge)) for edge in EDGES if abs(edge) <= min(float(most), 1e300)]
    return [most, -most, *held, *(np.nextafter(x, end) for x in held for end in (most, -most))]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "u1", "i1", "i8", "u8", "O"])
def test_cutoffs_agree_with_the_definition(circuit, dtype):
    assert isinstance(product_plan(circuit).blocks[0], CutoffLayer)
    rows = np.array([[number] * 2 for number in _numbers(np.dtype(dtype))], dtype)
    assert (run_bits(circuit, rows, "array") == run_bits(circuit, rows, "definition")).all()
