import random

import pytest

import perceptron_net as pn
from perceptron_net.marking.lint import duplicate_units, remarks
from tests.oracle import all_rows, random_circuit


@pytest.mark.parametrize("seed", range(10))
def test_every_duplicate_in_a_small_circuit_is_found(seed):
    circuit = random_circuit(random.Random(seed), inputs=3, units=12)
    low = -1 if circuit.bipolar else 0
    rows = [{f"x{n}": bit or low for n, bit in enumerate(row)} for row in all_rows(circuit)]
    tables = list(
        zip(*([s.output > 0 for s in pn.trace(circuit, row)] for row in rows), strict=True)
    )
    first = circuit.first_unit
    wanted = {first + n: first + tables.index(t) for n, t in enumerate(tables) if t in tables[:n]}
    assert duplicate_units(circuit) == wanted


@pytest.mark.parametrize("real", [False, True])
def test_wide_duplicates_are_found_through_scale_order_and_earlier_duplicates(real):
    builder = pn.Builder()
    inputs = [builder.input(f"x{n}", real=real) for n in range(20)]
    builder.unit("a", range(1, 21), inputs=inputs, bias=-50)
    builder.unit("b", range(60, 0, -3), inputs=inputs[::-1], bias=-150)
    builder.unit("near", range(1, 21), inputs=inputs, bias=-51)
    for name, source in ("c", "a"), ("d", "b"), ("e", "near"):
        builder.output(builder.gate(name, "not", [source]))
    assert [text for text, _ in remarks(builder.build())] == [
        "unit 'b' duplicates 'a': they always agree.",
        "unit 'd' duplicates 'c': they always agree.",
    ]


def test_solve_takes_inner_units():
    circuit = pn.load("xor_nand")
    inner = circuit.units[0].name
    assert pn.solve(circuit, {inner: 0}).inputs == {"x1": 1, "x2": 1}
    assert pn.solve(circuit, {inner: 0, "y": 1}).solvable is False


def test_solve_prints_a_wide_bus_in_hex_that_simulate_takes(pnet):
    pn.save(pn.from_layers([[[1] * 100]], [[-99]]), "all.yaml")
    answer = pnet("solve", "all.yaml", "y=1").stdout.strip()
    assert answer == "x=0x" + "f" * 25
    assert pnet("simulate", "all.yaml", answer).stdout == "y = 1\n"
