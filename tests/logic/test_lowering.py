import random

import pytest

from perceptron_net.logic.cells import Cells
from perceptron_net.logic.lowering import lower_unit
from perceptron_net.logic.small_cones import cone_values


@pytest.mark.parametrize(("fan_in", "largest"), [(3, 3), (8, 9), (16, 255), (40, 1), (60, 2**70)])
def test_a_lowered_unit_is_its_comparison(fan_in, largest):
    rng = random.Random(fan_in)
    for _ in range(15):
        weights = [rng.randint(-largest, largest) for _ in range(fan_in)]
        rows = [[rng.getrandbits(1) for _ in weights] for _ in range(100)]
        sums = [sum(map(int.__mul__, weights, row)) for row in rows]
        threshold = rng.choice(sums) + rng.randint(0, 1)
        cells = Cells(fan_in)
        root = lower_unit(cells, cells.input_literals, weights, threshold)
        columns = {n + 1: sum(row[n] << r for r, row in enumerate(rows)) for n in range(fan_in)}
        values = cone_values(cells, root >> 1, columns) ^ -(root & 1)
        assert [bool(values >> r & 1) for r in range(100)] == [s >= threshold for s in sums]


def test_a_wide_majority_takes_a_few_cells_for_each_input():
    cells = Cells(1001)
    lower_unit(cells, cells.input_literals, [1] * 1001, 501)
    assert len(cells.cells) < 4 * 1001
