"""A damaged netlist gives a circuit or one of our errors. PNET_MUTATIONS makes the run longer."""

import os
import random
import re
import subprocess

import pytest

import perceptron_net as pn
from tests.oracle import oracle_table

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


def mutants_that_load(suffix, path):
    """Each one's circuit, while it is at `path`, and whether the damage changed its function."""
    rng, samples, refused = random.Random(suffix), [], 0
    for name in ("full_adder_threshold", "half_adder", "multiplexer"):
        pn.save(pn.load(name), path)
        samples.append((path.read_bytes(), oracle_table(pn.load(name))))
    for _ in range(MUTATIONS):
        data, table = rng.choice(samples)
        path.write_bytes(mutant := mutated(data, rng))
        try:
            circuit = pn.load(path)
        except pn.PerceptronNetError as error:
            assert str(error).startswith(str(path)) and mutant != data
            refused += 1
        else:
            yield circuit, oracle_table(circuit) != table
    assert 0 < refused < MUTATIONS


@pytest.mark.parametrize("suffix", ["blif", "bench", "aig", "aag", "th", "pla"])
def test_mutants_are_refused_or_survive_being_saved(suffix, tmp_path):
    for circuit, _ in mutants_that_load(suffix, tmp_path / f"c.{suffix}"):
        pn.save(circuit, tmp_path / f"again.{suffix}")
        assert oracle_table(pn.load(tmp_path / f"again.{suffix}")) == oracle_table(circuit)


@pytest.mark.parametrize("suffix", ["blif", "bench", "aig", "pla"])
def test_damage_that_changes_the_function_changes_it_as_for_abc(suffix, program, tmp_path):
    command = [program("berkeley-abc", "abc"), "-c", f"cec -n c.{suffix} ours.aig"]
    compared = 0
    for circuit, changed in mutants_that_load(suffix, tmp_path / f"c.{suffix}"):
        if changed and compared < MUTATIONS // 50:
            pn.save(circuit, tmp_path / "ours.aig")
            said = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).stdout
            assert b"NOT EQUIVALENT" not in said, (tmp_path / f"c.{suffix}").read_bytes()
            compared += b"are equivalent" in said  # ABC refuses some files that we read.
    assert compared
