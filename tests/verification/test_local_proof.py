import itertools
import random

from perceptron_net.logic.cells import Cells, apply
from perceptron_net.verification.local_proof import locally_equal


def test_a_local_proof_is_never_wrong_and_usually_found():
    rng, equal, proved = random.Random(3), 0, 0
    for _ in range(20):
        cells = Cells(4)
        while len(cells.cells) < 25:
            literals = (rng.randrange(2 * cells.nodes) for _ in range(3))
            cells.add(rng.randrange(3), *literals)
        tables = [0, 0xAAAA, 0xCCCC, 0xF0F0, 0xFF00]
        for kind, *literals in cells.cells:
            tables.append(apply(kind, *(tables[s >> 1] ^ -(s & 1) for s in literals)))
        for x, y in itertools.combinations(range(2 * cells.nodes), 2):
            if x >> 1 != y >> 1 and not y & 1:
                same = not (tables[x >> 1] ^ -(x & 1) ^ tables[y >> 1]) & 0xFFFF
                found = locally_equal(cells, x, y)
                assert same or not found
                equal, proved = equal + same, proved + found
    assert proved > equal / 2 > 10
