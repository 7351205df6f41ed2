import random

import numpy as np
import pytest

import perceptron_net as pn


def run(circuit, **inputs):
    return pn.simulate(circuit, inputs)


@pytest.mark.parametrize("bits", [1, 2, 5, 16, 33])
def test_arithmetic(bits):
    rng, top = random.Random(bits), 2**bits - 1
    sizes = {
        "adder": 2 * bits,
        "shallow-adder": 2 * bits,
        "compact-adder": bits + 1,
        "comparator": 1,
    }
    made = {kind: pn.make(kind, bits) for kind in (*sizes, "multiplier")}
    assert {kind: len(made[kind].units) for kind in sizes} == sizes
    assert pn.info(made["shallow-adder"]).depth == 2
    assert len(made["multiplier"].units) < bits * bits + 2 * bits
    for a, b in [
        (top, top),
        (top, 0),
        *((rng.randint(0, top), rng.randint(0, top)) for _ in range(20)),
    ]:
        cin = rng.getrandbits(1)
        for kind in list(sizes)[:3]:
            total = a + b + cin
            assert run(made[kind], a=a, b=b, cin=cin) == {"sum": total & top, "cout": total >> bits}
        assert run(made["comparator"], a=a, b=b) == {"greater": a > b}
        assert run(made["multiplier"], a=a, b=b) == {"product": a * b}


@pytest.mark.parametrize("bits", [1, 4, 7, 8])
def test_counting(bits):
    parity, count = pn.make("parity", bits), pn.make("popcount", bits)
    majority, any_high = pn.make("majority", bits), pn.make("at-least", bits, at_least=1)
    assert len(parity.units) == len(count.units) <= bits.bit_length()
    for x in range(2**bits):
        ones = x.bit_count()
        assert run(count, x=x) == {"count": ones}
        assert [run(c, x=x)["y"] for c in (parity, majority, any_high)] == [
            ones % 2,
            2 * ones > bits,
            x > 0,
        ]


def test_symmetric_functions():
    rng = random.Random(0)
    cases = [
        (n, [k for k in range(n + 1) if rng.getrandbits(1)]) for n in [*range(1, 12), 90, 200] * 4
    ]
    for bits, counts in [*cases, (40, range(0, 41, 3)), (5, []), (5, range(6))]:
        circuit = pn.make("symmetric", bits, counts=counts)
        fired = pn.evaluate(circuit, np.tri(bits + 1, bits, -1, int))[:, 0]
        assert np.flatnonzero(fired).tolist() == list(counts)
        assert len(circuit.units) <= 2 * bits**0.5 + 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ader", 4], "Did you mean 'adder'?"),
        (["at-least", 4], "needs --k"),
        (["symmetric", 4, "--counts", "2-9"], "each count from 0"),
        (["multiplier", 100_000], "the limit is 64"),
    ],
)
def test_bad_requests(pnet, words, message):
    result = pnet("make", *words)
    assert result.exit_code == 2
    assert message in result.stderr
