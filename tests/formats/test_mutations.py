"""A damaged netlist gives a circuit or one of our errors. PNET_MUTATIONS makes the run longer."""

import os
import random
import re

import pytest

import perceptron_net as pn
from tests.oracle import oracle

MUTATIONS = int(os.environ.get("PNET_MUTATIONS", 250))
WORDS = [
    b"", b"\n", b" ", b"\\", b"#", b"-", b"0", b"1", b"-1", b"\0", b"\xff", b"\x80", b"9" * 25,
    b"9" * 5000, b"1e999999999", b"1/0", "²".encode(), "é".encode(), b"(", b"|", b"~", b"a[0]",
    b"\n.names\n", b"\n.type fr\n", b"\n.e\n", b"\n.i 1\n", b"CONST1", b"LUT 0x6", b"\nc\n",
]  # fmt: skip


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        pieces = re.findall(rng.choice([rb"(?s).", rb"\S+|\s", rb".*\n|.+"]), data) or [b""]
        here, other = rng.randrange(len(pieces)), rng.choice(pieces)
        changes = [b"", other, pieces[here] + other, rng.choice(WORDS), rng.randbytes(1)]
        pieces[here] = rng.choice(changes)
        data = b"".join(pieces[:here] if rng.random() < 0.05 else pieces)
    return data


@pytest.mark.parametrize("suffix", ["blif", "bench", "aig", "aag", "th", "pla"])
def test_mutants_load_or_are_refused(suffix, tmp_path):
    rng, path, samples = random.Random(suffix), tmp_path / f"c.{suffix}", []
    for name in ("full_adder_threshold", "half_adder", "multiplexer"):
        pn.save(pn.load(name), path)
        samples.append(path.read_bytes())
    refused = 0
    for _ in range(MUTATIONS):
        path.write_bytes(mutated(rng.choice(samples), rng))
        try:
            circuit = pn.load(path)
        except pn.PerceptronNetError as error:
            assert str(error).startswith(str(path))
            refused += 1
        else:
            assert oracle(circuit, [0] * len(circuit.input_names))
    assert 0 < refused < MUTATIONS
