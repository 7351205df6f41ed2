"""The evaluators' own machine code, which numba cannot check: its callers check its arrays."""

import random

import numpy as np
import pytest

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.simulation import popcount
from perceptron_net.simulation.compiled import interpreted, unrolled
from perceptron_net.simulation.engines import plain_program
from perceptron_net.simulation.listing import every_row
from perceptron_net.simulation.packing import ROWS_TOGETHER, pack, padded_values, unpack
from tests.oracle import oracle, random_circuit

pytestmark = pytest.mark.bounds

RUN = popcount._RUN * popcount._WORD


@pytest.mark.parametrize("rows", [0, ROWS_TOGETHER, ROWS_TOGETHER + 1])
@pytest.mark.parametrize("units", [popcount._GROUP, popcount._GROUP + 1])
@pytest.mark.parametrize("inputs", [1, popcount._WORD, popcount._WORD + 1, RUN, RUN + 1])
def test_popcounts_write_only_inside_their_array(inputs, units, rows):
    rng = np.random.default_rng([inputs, units])
    weights, bits = rng.choice([-1, 1], (units, inputs)), rng.integers(0, 2, (rows, inputs))
    weights[0], bits[:1] = 1, 1  # The largest count that a byte must hold.
    thresholds = np.append(inputs, weights[1:].sum(axis=1) // 2)
    layer = popcount.popcount_layer(
        [ExactUnit(tuple(range(inputs)), tuple(w), t)
         for w, t in zip(weights.tolist(), thresholds.tolist(), strict=True)],
        range(inputs), inputs,
    )  # fmt: skip
    height, width = padded_values(rows, inputs + units).shape
    fenced = np.full((height + 2 * ROWS_TOGETHER, width + 64), 7, np.uint8)
    values = fenced[ROWS_TOGETHER:-ROWS_TOGETHER, 32:-32]
    values[:rows, :inputs] = bits
    layer.run(values)
    assert (values[:rows, inputs : inputs + units] == (bits @ weights.T >= thresholds)).all()
    if rows:
        for short in (values[:-1], values[:, : inputs + units - 1]):
            with pytest.raises(AssertionError, match="padding"):
                layer.run(short)
    values[:] = 7
    assert (fenced == 7).all()


@pytest.mark.parametrize("prepare", [interpreted, unrolled])
def test_programs_stop_at_the_last_row_and_input(prepare):
    circuit = random_circuit(random.Random(0), inputs=12, units=12)
    code = prepare(plain_program(circuit))
    block = 64 * code.words
    rows = (np.arange(block + 1)[:, None] >> np.arange(12) & 1).astype(np.uint8)
    wanted = np.array([oracle(circuit, row) for row in rows.tolist()])
    for count in (block - 1, block, block + 1):
        assert (unpack(code.run(pack(rows[:count])), count) == wanted[:count]).all()
        assert code.count(every_row(12), 0, count) == wanted[:count].sum(axis=0).tolist()
    with pytest.raises(AssertionError, match="11 inputs"):
        code.run(pack(rows[:, :11]))
    with pytest.raises(AssertionError, match="11 inputs"):
        code.count(every_row(11), 0, block)
