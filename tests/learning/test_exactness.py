"""What holds for every learned circuit, whatever its numbers: checked with exact fractions."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.shrinking import shrunk
from perceptron_net.simulation.definition import run_row

pytestmark = pytest.mark.xdist_group("synthesis")

RING = Path(__file__).parents[2] / "examples" / "data" / "ring.csv"
BIG, TINY = 2**53, Fraction(1, 10**400)


def constant_units(learned):
    """The units that are constant on the training rows, but for outputs that read nothing."""
    circuit, rows = learned.circuit, learned.data.train.points
    rows = [[Fraction(str(x)) for x in row] for row in (rows if circuit.reals else 1 * (rows > 0))]
    values = np.array([run_row(circuit, row)[0] for row in rows])
    return [
        unit.name
        for signal, unit in enumerate(circuit.units, circuit.first_unit)
        if len(set(values[:, signal])) == 1
        and (unit.sources or signal not in circuit.output_signals)
    ]


@pytest.mark.parametrize("options", [{}, {"hidden": [24, 6], "effort": 0.1}])
def test_a_ring_has_no_constant_unit(options):
    learned = pn.learn(RING, holdout=0.25, **options)
    assert not constant_units(learned) and learned.test_accuracy > 0.9
    if not options:
        angles = np.linspace(0, 2 * np.pi, 100)
        far = 1000 * np.column_stack([np.cos(angles), np.sin(angles)])
        assert set(learned.predict(far)) == {"outside"}


@pytest.mark.parametrize("low", [0, -1])
@pytest.mark.parametrize("options", [{"hidden": [16, 8]}, {"max_fanin": 2}])
def test_bits_leave_no_constant_unit_and_keep_their_answers(low, options):
    bits = np.random.default_rng(0).integers(2, size=(18, 9))
    learned = pn.learn(np.where(bits, 1, low), bits[:, :5].sum(axis=1) > 2, effort=0.1, **options)
    assert not constant_units(learned) and learned.accuracy == 1


def test_a_class_that_wins_on_no_row_leaves_the_others_to_answer_everywhere():
    ports = pn.learn([[-2], [0.5], [2]], [0, 1, 2], hidden=1, effort=0)._ports
    scores = Layer.of([0], [0, 2, 1], [0, 10, 0])  # Class 1 would win from 10 up.
    circuit = ports.circuit([LayeredNetwork(np.ones(1, bool), (), (scores,))])
    assert pn.evaluate(circuit, [[-2], [2], [50]]).tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    "column",
    [
        [BIG, BIG + 1],
        ["1e-308", "2e-308"],
        ["1e-400", "2e-400"],
        ["1/3", "0.333333333333333333333334"],
        [-5, BIG, BIG + 1, BIG + 2, 10**30, 10**30 + 1],
        [0, "5e-324", "1e-323", 2, "1e100"],
        ["0.1", "0.1000000000000000000000001", "7"],
    ],
)
def test_a_few_rows_are_fitted_exactly_however_close(pnet, column):
    Path("t.csv").write_text("x,y\n" + "".join(f"{x},{n % 2}\n" for n, x in enumerate(column)))
    assert pnet("learn", "t.csv", "--effort", 0.02, "-o", "net.yaml").exit_code == 0
    circuit = pn.load("net.yaml")
    answers = [pn.simulate(circuit, {"x": Fraction(x)})["y"] for x in column]
    assert answers == [n % 2 for n in range(len(column))]
    assert len(circuit.units) == 1 or len(column) > 2


@pytest.mark.parametrize("max_weight", [None, 50])
def test_many_rows_are_learned_at_any_origin_and_scale(max_weight):
    grid = [(a, b) for a in range(8) for b in range(8) if abs(a - b) > 1]
    rows, labels = [[10**30 + a, b * TINY] for a, b in grid], [a > b for a, b in grid]
    learned = pn.learn(rows, labels, hidden=2, effort=0.2, max_weight=max_weight)
    weights = [weight for unit in learned.circuit.units for weight in unit.weights]
    assert learned.accuracy == learned.one_gate.accuracy == 1
    assert all(abs(w) <= max_weight if max_weight else type(w) is int for w in weights)


def test_whole_floats_serve_as_options():
    whole = {"hidden": 3, "seed": 1, "jobs": 1, "max_fanin": 3, "max_weight": 9, "max_units": 9}
    first, second = (
        pn.learn(RING, holdout=0.5, effort=0.02, **{k: kind(v) for k, v in whole.items()}).circuit
        for kind in (int, float)
    )
    assert first == second


def test_shrinking_never_takes_a_real_input_for_a_low_bit():
    rows = np.array([[bit, x] for bit in (0, 1) for x in range(10)], float)
    sample = Sample(rows, np.zeros((20, 1), int), (2,), np.array([False, True]), np.ones(20))
    random = np.random.default_rng(0)
    for _ in range(20):
        builder = pn.Builder(on_tie="high")
        bit, real = builder.input("bit"), builder.input("real", real=True)
        signals = [bit, *(builder.unit(f"over{n}", {real: 1}, bias=-n) for n in (2, 5, 7))]
        for name in "pqrs":
            weights = dict(zip(signals, random.integers(-2, 3, len(signals)).tolist(), strict=True))
            signals.append(builder.unit(name, weights, bias=int(random.integers(-3, 1))))
            builder.output(name)
        result = shrunk(circuit := builder.build(), sample, LearnOptions(effort=0.1))
        assert result.reals.isdisjoint(result.output_signals)
        assert pn.evaluate(result, rows).tolist() == pn.evaluate(circuit, rows).tolist()
