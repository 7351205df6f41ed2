"""The machine code of runs, which numba cannot check: it must stay inside its arrays."""

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.circuit.stepping import step_of
from perceptron_net.simulation.running import kernel, transposing

pytestmark = pytest.mark.bounds

BLOCK = transposing._BLOCK


@pytest.mark.parametrize("lanes", [1, 63, 64, 65, 128])
@pytest.mark.parametrize("columns", [0, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK])
def test_transposing_stays_inside_its_rows(lanes, columns, monkeypatch):
    monkeypatch.setattr(transposing, "_BYTES_WORTH_COMPILING", 0)
    fenced = np.full((lanes + 128, columns + 2 * BLOCK), 255, np.uint8)
    inside = fenced[64:-64, BLOCK:-BLOCK]
    inside[:] = bits = np.random.default_rng([lanes, columns]).integers(0, 2, inside.shape)
    packed = transposing.into_lanes(inside, 2)
    lane_bits = np.unpackbits(packed.view(np.uint8), axis=1, bitorder="little")
    assert (lane_bits[:, :lanes] == bits.T).all()
    lane_bits[:, lanes:] ^= 1  # Whatever the spare lanes hold must not show.
    inside[:] = 255
    transposing.out_of_lanes(np.packbits(lane_bits, 1, "little").view(np.uint64), inside)
    assert (inside == bits).all()
    inside[:] = 255
    assert (fenced == 255).all()


@pytest.mark.parametrize("prepare", [kernel.interpreted, kernel.unrolled])
def test_the_driver_stops_at_the_last_step(prepare):
    adder = prepare(step_of(pn.load("serial_adder")), 1)
    state, ones = np.zeros((1, 1), np.uint64), np.ones((3, 2, 1), np.uint64)
    fenced = np.full((5, 1, 1), 7, np.uint64)
    assert adder.drive(state, ones, fenced[1:4]).tolist() == [[1]]
    assert fenced.ravel().tolist() == [7, 0, 1, 1, 7]
    for source, sink in ((ones, fenced[:2]), (ones[:, :1], fenced[:3]), (ones, fenced[::2])):
        with pytest.raises(AssertionError, match="machine code"):
            adder.drive(state, source, sink)
