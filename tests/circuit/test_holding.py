import json
import random
from fractions import Fraction

import numpy as np
import pytest

import perceptron_net as pn
from tests.oracle import all_rows, oracle, random_circuit


@pytest.mark.parametrize("seed", range(20))
def test_count_holds_inputs_still(seed):
    rng = random.Random(seed)
    circuit = random_circuit(rng, inputs=4, reals=seed % 2)
    held = {n: rng.getrandbits(1) for n in rng.sample(range(4), seed % 5)}
    fixed = {f"x{n}": bit or -circuit.bipolar for n, bit in held.items()}
    reals = {"r0": Fraction(rng.randint(-9, 9), 3)} if circuit.reals else {}
    rows = {
        (*(held.get(n, row[n]) for n in range(4)), *reals.values()) for row in all_rows(circuit)
    }
    found = pn.count(circuit, fixed=fixed | reals)
    assert found.rows == len(rows)
    assert list(found.ones.values()) == np.sum([oracle(circuit, r) for r in rows], axis=0).tolist()


def test_the_command_takes_buses_and_bits(pnet):
    found = json.loads(
        pnet("count", "adder4", "--set", "a=15,cin=0", "--set", "b[0]=0", "--json").stdout
    )
    assert (found["rows"], found["ones"]["cout"], found["ones"]["sum[0]"]) == (8, 7, 8)


@pytest.mark.parametrize(
    "options", [{"samples": "a"}, {"samples": 1.5}, {"samples": 9, "seed": None}, {"jobs": "2"}]
)
def test_count_explains_a_wrong_number(options):
    with pytest.raises(pn.PerceptronNetError, match="must be a whole number"):
        pn.count("and", **options)
