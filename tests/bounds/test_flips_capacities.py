"""The kernel of `flips` with full planes, its longest sums and its heaviest weights."""

from itertools import combinations

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.robustness.flips import kernel, neighbours
from perceptron_net.robustness.flips.changes import Changes, fits_words
from perceptron_net.robustness.flips.neighbours import TAILS_IN_A_BLOCK, Piece

pytestmark = pytest.mark.bounds


def check_counts(hidden, distance):
    """A vote of units that are each just low on a row of zeros, against whole-number sums."""
    units, inputs = hidden.shape
    circuit = pn.from_layers([hidden, [[1] * units]], [[0] * units, [-(units // 2)]])
    assert fits_words(circuit)
    network = Changes(circuit, np.zeros(inputs, np.uint8), lambda: None).network(distance)
    tallies = [
        kernel.try_in_lanes(network, True, p) for p in neighbours.pieces(inputs, distance, 9)
    ]
    sums = hidden[:, list(combinations(range(inputs), distance))].sum(axis=2)
    changes = (sums > 0).sum(axis=0) > units // 2
    assert sum(tally.tried for tally in tallies) == len(changes)
    assert sum(tally.changed for tally in tallies) == changes.sum() > 0
    return network


@pytest.mark.parametrize("inputs", [TAILS_IN_A_BLOCK - 1, TAILS_IN_A_BLOCK, TAILS_IN_A_BLOCK + 1])
def test_a_full_block_of_tails(inputs):
    network = check_counts(np.random.default_rng(inputs).integers(-3, 4, (3, inputs)), 1)
    with pytest.raises(AssertionError, match="more tails"):
        kernel.try_in_lanes(network, True, Piece((0,), TAILS_IN_A_BLOCK + 1, (), 1))


@pytest.mark.parametrize("distance", [neighbours._LONGEST_TAIL, neighbours._LONGEST_TAIL + 1])
def test_the_longest_tail(distance):
    hidden = np.random.default_rng(distance).integers(-9, 10, (5, 28))
    hidden[:, 0] -= hidden.sum(axis=1)
    check_counts(hidden, distance)


@pytest.mark.parametrize("inputs", [31, 32, 33])  # From 32 on, a unit's inputs are summed apart.
@pytest.mark.parametrize("bits", [1, 54])
def test_the_most_carries_and_binary_places(inputs, bits, monkeypatch):
    monkeypatch.setattr(neighbours, "_TAILS_FOR_A_HEAD", 100)  # So that these have heads.
    rng = np.random.default_rng(inputs)
    sizes = 2**bits - 1 - rng.integers(0, min(bits, 9), (9, inputs))  # Nearly every digit is 1.
    check_counts(sizes * rng.choice([-1, 1], sizes.shape), 3)


@pytest.mark.parametrize(("total", "fits"), [(2**60 - 2, True), (2**60, False)])
def test_sums_past_a_word_are_kept_from_the_kernel(total, fits, monkeypatch):
    monkeypatch.setattr("perceptron_net.robustness.flips.bounds._LOADING_THE_KERNEL", 0)
    monkeypatch.setattr("perceptron_net.robustness.flips.bounds._PRUNING", (0, 0, 0))
    weights = [total // 2, -(total // 2 - 3), 1, -2]
    circuit = pn.from_layers([[weights]], [[0]])
    assert fits_words(circuit) == fits
    (found,) = pn.flips(circuit, [[0] * 4], max=4, count=True).rows
    assert found.changed == [
        sum(sum(c) > 0 for c in combinations(weights, k)) for k in (1, 2, 3, 4)
    ]
