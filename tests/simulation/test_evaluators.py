import platform
import random
from dataclasses import replace
from fractions import Fraction

import llvmlite.binding as llvm
import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.logic.lowering import lower
from perceptron_net.simulation import codegen, compiled, jit
from perceptron_net.simulation.engines import plain_program, popcount_wires
from perceptron_net.simulation.evaluation import run_bits
from perceptron_net.simulation.listing import every_row, random_rows
from perceptron_net.simulation.packing import pack, unpack
from perceptron_net.simulation.program import schedule_instructions
from tests.oracle import all_rows, oracle, oracle_table, random_circuit

ENGINES = ["definition", "array", "interpreted"]


def by_kernels(circuit, rows):
    cells, outputs = lower(circuit).cells, lower(circuit).outputs
    for ternary in (False, True):
        program = schedule_instructions(cells, outputs, ternary=ternary)
        yield unpack(compiled.unrolled(program).run(pack(rows)), len(rows)).tolist()


def by_every_engine(circuit, rows):
    rows = np.array(rows, np.uint8)
    return [*(run_bits(circuit, rows, e).tolist() for e in ENGINES), *by_kernels(circuit, rows)]


@pytest.mark.parametrize("seed", range(40))
def test_every_evaluator_equals_the_oracle(seed):
    circuit = random_circuit(random.Random(seed), inputs=6, units=12, fan_in=4 + seed % 24)
    assert by_every_engine(circuit, all_rows(circuit)) == [oracle_table(circuit)] * 5


@pytest.mark.parametrize("seed", range(25))
def test_real_inputs_equal_the_oracle(seed):
    rng = random.Random(seed)
    circuit = random_circuit(rng, inputs=3, reals=2)
    numbers = [0, 1, -1, Fraction(1, 10), Fraction(7, 10), Fraction(-3, 10)]
    rows = [[*row[:3], *rng.choices(numbers, k=2)] for row in all_rows(circuit) * 3]
    wanted = [oracle(circuit, row) for row in rows]
    for engine in ENGINES[:2]:
        for dtype in (object, np.float64, np.float32):
            assert run_bits(circuit, np.array(rows, dtype), engine).tolist() == wanted


@pytest.mark.parametrize("bits", [128, 256])
def test_narrower_vectors_give_the_same_answers(bits, monkeypatch):
    circuit = pn.make("multiplier", 4)
    counted = pn.count(circuit, samples=1_000_003)
    monkeypatch.setenv("PNET_VECTOR_BITS", str(bits))
    monkeypatch.setattr(jit, "host", jit.host.__wrapped__)
    assert 64 * jit.host().vector_words <= bits
    assert by_every_engine(circuit, all_rows(circuit)) == [oracle_table(circuit)] * (
        len(ENGINES) + 2
    )
    cells, outputs = lower(circuit).cells, lower(circuit).outputs
    program = schedule_instructions(cells, outputs, ternary=False)
    found = compiled.unrolled(program).count(random_rows(8, 0), 0, 1_000_003)
    assert found == list(counted.ones.values())
    stage = codegen.unrolled(program, jit.host().vector_words, 1, jit.host().registers)[0]
    text = jit.host().machine().emit_assembly(llvm.parse_assembly(stage))
    assert "zmm" not in text and (bits == 256 or "ymm" not in text)


def test_a_full_adder_of_ands_and_ors_takes_five_instructions():
    lowered = lower(
        pn.from_expressions("p = a & ~b | ~a & b", "s = p & ~c | ~p & c", "k = a & b | p & c")
    )
    assert len(schedule_instructions(lowered.cells, lowered.outputs, ternary=False).steps) == 5


def test_code_for_arm_uses_its_vectors():
    arm = jit.Processor("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon")
    program, words = plain_program(pn.load("alu")), arm.vector_words
    modules = [
        codegen.interpreter(4 * words),
        codegen.transfer(words),
        codegen.tally(15 * words, 15, True),
    ]
    for text in (*modules, *codegen.unrolled(program, 15 * words, 15, arm.registers)):
        assert ".16b" in arm.machine().emit_assembly(llvm.parse_assembly(text))


@pytest.mark.parametrize("patterns", [every_row(14), random_rows(14, 5)], ids=["every", "random"])
def test_kernels_sweep_the_rows_that_numpy_spells_out(patterns):
    circuit = random_circuit(random.Random(8), inputs=14, units=30)
    circuit = replace(circuit, outputs=(*circuit.outputs, *circuit.inputs))
    start, stop = 128, 12_345
    rows = unpack(patterns.words(0, 256), stop)[start:]
    wanted = run_bits(circuit, rows, "array").sum(axis=0).tolist()
    for kernel in (compiled.interpreted, compiled.unrolled):
        assert kernel(plain_program(circuit)).count(patterns, start, stop) == wanted


def one_unit(weights, *, real=False, **options):
    builder = pn.Builder()
    inputs = [builder.input(f"x{n}", real=real) for n in range(len(weights))]
    builder.output(builder.unit("y", weights, inputs=inputs, **options))
    return builder.build()


@pytest.mark.parametrize(
    ("weights", "options", "column"),
    [
        ([0.1, 0.2], {"bias": -0.3}, [0, 0, 0, 0]),
        ([0.1, 0.7], {"threshold": 0.8, "on_tie": "high"}, [0, 0, 0, 1]),
    ],
)
def test_decimals_do_not_round(weights, options, column):
    circuit, wanted = one_unit(weights, **options), [[bit] for bit in column]
    assert by_every_engine(circuit, all_rows(circuit)) == [wanted] * 5
    real = one_unit(weights, real=True, **options)
    assert pn.evaluate(real, np.array(all_rows(real) * 500, float)).tolist() == wanted * 500
    summing = one_unit([1, 1], real=True, **options)
    assert pn.evaluate(summing, [weights] * 2000).tolist() == [wanted[-1]] * 2000


def test_a_128_bit_comparator_sees_bit_0():
    weights = [sign * 2**place for sign in (1, -1) for place in range(128)]
    high = [random.Random(place).getrandbits(1) for place in range(127)]
    rows = [[a, *high, b, *high] for a, b in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    wanted = [[0], [0], [1], [0]]
    assert by_every_engine(one_unit(weights), rows) == [wanted] * 5
    assert (
        pn.evaluate(one_unit(weights, real=True), np.array(rows * 50, float)).tolist()
        == wanted * 50
    )
    assert pn.evaluate(one_unit([1, -1], real=True), [[2**127 + 1, 2**127], [0.5, 1]]).tolist() == [
        [1],
        [0],
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1], [1, 2]], "row 2, input 'x2': 2 is not 0 or 1"),
        (np.array([[0, -1]], np.int8), "row 1, input 'x2': -1 is not 0 or 1"),
        ([[0, float("nan")]], "row 1, input 'x2': nan"),
        ([["0", "one"]], "row 1, input 'x2': 'one' is not a number"),
        ([0, 1], r"must be \(n, 2\)"),
        ([[0, 1], [1]], "differ in length"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(pn.PerceptronNetError, match=message):
        pn.evaluate(pn.load("half_adder"), rows)


def test_no_rows_give_no_rows():
    assert pn.evaluate(pn.load("half_adder"), np.empty((0, 2))).shape == (0, 2)


def sign_network(rng, reals):
    """Layers of ±1 weights, dense and sparse, between units with other weights."""
    builder = pn.Builder(signals=rng.choice(["binary", "bipolar"]))
    signals = [builder.input(f"x{n}") for n in range(rng.choice([9, 33, 1100]))]
    if reals:
        signals.append(builder.unit("lit", {builder.input("r", real=True): 1, "x0": 2}, bias=-1))
    for layer in range(3):
        made = []
        for n in range(rng.choice([1, 16, 21])):
            sources = rng.sample(signals, rng.choice([2, 9, len(signals)]))
            weights = rng.choices(rng.choice([(-1, 1), (-1, 1), (1,), (-2, 0, 1)]), k=len(sources))
            bias = rng.choice([0, -1, 2, -sum(weights) // 2, 10**30])
            options = {"inputs": sources, "bias": bias, "on_tie": rng.choice(["low", "high"])}
            made.append(builder.output(builder.unit(f"u{layer}_{n}", weights, **options)))
        signals += [f"u{layer}_{n}" for n in range(len(made))]
    return builder.build()


@pytest.mark.parametrize("seed", range(12))
def test_popcounts_equal_the_definition(seed, monkeypatch):
    if seed % 3 and platform.machine() == "x86_64":
        narrow = replace(jit.host(), cpu=["x86-64", "haswell"][seed % 3 - 1], features="")
        monkeypatch.setattr(jit, "host", lambda: narrow)
    circuit = sign_network(random.Random(seed), reals=seed % 2)
    shares = np.linspace(0, 1, 9 + seed)[:, None]  # All ones would overflow a count in a byte.
    rows = np.random.default_rng(seed).random((len(shares), len(circuit.input_names))) < shares
    rows = rows.view(np.uint8)
    assert popcount_wires(circuit)
    assert (run_bits(circuit, rows, "popcount") == run_bits(circuit, rows, "definition")).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float32, np.float64])
@pytest.mark.parametrize("largest", [100, 2**17, 2**46, 2**60])
def test_whole_real_inputs_do_not_round(dtype, largest):
    rng = np.random.default_rng(largest)
    rows = rng.integers(-255 if np.dtype(dtype).kind == "i" else 0, 256, (40, 30)).astype(object)
    weights = rng.integers(-largest, largest, (40, 30)).astype(object)
    # Unit n is within 1 of its threshold on row n.
    biases = rng.integers(-1, 2, 40).astype(object) - (rows * weights).sum(axis=1)
    circuit = pn.from_layers([weights], [biases], real=True)
    assert (run_bits(circuit, rows.astype(dtype), "array") == (rows @ weights.T + biases > 0)).all()
