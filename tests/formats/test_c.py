"""The C that is written, compiled by gcc and called, against the oracle."""

import ctypes
import math
import random
import struct
import subprocess
from fractions import Fraction

import pytest

import perceptron_net as pn
from perceptron_net.errors import FormatError
from tests.oracle import oracle, random_circuit

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
NUMBERS = [0, 1, -1, 2, 3, 0.1, 0.2, 0.3, -0.1, 0.7, 1 / 3, 13.5, 1e22, 1e308, -1e308, 5e-324]


@pytest.fixture
def compiled(program, tmp_path):
    """Gives a function from x to y for each circuit, by the stem of its file."""

    def build(circuits, names=None):
        for stem, circuit in circuits.items():
            pn.save(circuit, tmp_path / f"{stem}.c")
        sources, built = [f"./{stem}.c" for stem in circuits], tmp_path / "built.so"
        words = [program("gcc"), *STRICT, "-shared", "-fPIC", "-nostdlib", "-o", built, *sources]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        library = ctypes.CDLL(str(built))

        def caller(name, circuit):
            def call(*values):
                kind = ctypes.c_double if circuit.reals else ctypes.c_uint32
                y = (ctypes.c_uint32 * len(circuit.outputs))()
                library[name]((kind * len(values))(*values), y)
                return list(y)

            return call

        return list(map(caller, names or circuits, circuits.values()))

    return build


def gate(weights, bias=0, *, real=True):
    """Outputs for a sum above 0, and for one of 0 or more."""
    builder = pn.Builder("gate")
    inputs = [builder.input(f"x{n}", real=real) for n in range(len(weights))]
    for tie in ("low", "high"):
        builder.output(builder.unit(f"tie_{tie}", weights, inputs=inputs, bias=bias, on_tie=tie))
    return builder.build()


def test_random_circuits_agree_with_the_oracle(compiled):
    rng = random.Random(0)
    circuits = {f"net{n}": random_circuit(rng, reals=n % 4) for n in range(12)}
    for circuit, call in zip(circuits.values(), compiled(circuits), strict=True):
        for _ in range(60):
            row = [rng.choice(NUMBERS if port.real else (0, 1)) for port in circuit.inputs]
            assert call(*row) == list(oracle(circuit, [Fraction(repr(x)) for x in row])), row


def test_a_double_stands_for_its_shortest_decimal(compiled):
    levels = [Fraction("0.1"), Fraction("13.5"), Fraction(1, 3), Fraction(10**23)]
    cuts = [(weight, level) for level in levels for weight in (1, -3)]
    circuits = {f"cut{n}": gate([w], -w * level) for n, (w, level) in enumerate(cuts)}
    *tests, add = compiled(circuits | {"add": gate([1, 1, 1, -1])})
    for (weight, level), call in zip(cuts, tests, strict=True):
        for x in (math.nextafter(level, 0), float(level), math.nextafter(level, math.inf)):
            excess = weight * (Fraction(repr(x)) - level)
            assert call(x) == [excess > 0, excess >= 0]
    assert add(0.1, 0.2, 0, 0.3) == [0, 1]
    # Two short parts of a double's decimal add up to it only if every digit is the same.
    rng = random.Random(1)
    doubles = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(100)]
    doubles += [2.0**n for n in range(-1074, 1024, 19)]
    doubles += [1e23, 562949953421312.25, 562949953421312.75, 1.7976931348623157e308]
    for x in filter(math.isfinite, doubles):
        digits, _, exponent = repr(x).partition("e")
        leading = float(f"{digits[:9]}e{exponent or 0}") if "." in digits[:9] else x // 1e6 * 1e6
        rest = Fraction(repr(x)) - Fraction(repr(leading))
        for nudge in (0, 5e-324, -5e-324):
            excess = Fraction(repr(float(rest))) - rest + Fraction(repr(nudge))
            assert add(leading, float(rest), nudge, x) == [excess > 0, excess >= 0], x


def test_a_bus_is_its_number_and_a_sign_may_be_minus_one(compiled):
    builder = pn.Builder("signs", signals="bipolar")
    builder.output(builder.unit("y", {builder.input("a"): 1, builder.input("b"): -1}, bias=-1))
    adder, signs = compiled({"adder": pn.load("adder4"), "signs": builder.build()})
    assert all(adder(a, 9, 1) == [(a + 10) % 16, a > 5] for a in range(16))
    assert [signs(1, 0), signs(1, -1), signs(-1, -1), signs(1, 1)] == [[1], [1], [0], [0]]


def test_any_names_compile(compiled, tmp_path):
    texts = ["*/ oops /*", "what??/", "end\\", "é\u202e", "/*/"]
    rows = [[text, n / 2] for n, text in enumerate(texts)] * 2
    circuit = pn.train(rows, ["no */", "no */", "yes", "yes", "yes"] * 2).to_circuit("a */ b")
    stems = {"sin": "sin_", "int": "int_", "main": "main_", "2 é-b": "circuit_2___b", "s": "s"}
    for call in compiled(dict.fromkeys(stems, circuit), stems.values()):
        assert call(0, 0, 0, 0, 0, 100) == [1]
    text = (tmp_path / "s.c").read_text("utf-8")
    assert 'x[0]  1 if x1 is "* / oops / *", else 0' in text
    assert 'y[0]  1 if y is "yes", 0 if it is "no * /"' in text


def test_the_widest_sum_is_exact_and_a_wider_one_is_refused(compiled, tmp_path):
    half = 2**100 - 2
    (call,) = compiled({"wide": gate([half, -half + 1, 1], -1, real=False)})
    assert [call(1, 1, 0), call(1, 1, 1), call(0, 1, 1)] == [[0, 1], [1, 1], [0, 0]]
    for circuit in (gate([2 * half, -2 * half + 1, 1], real=False), gate([10**309, 1])):
        with pytest.raises(FormatError, match="the sum of unit 'tie_low' needs"):
            pn.save(circuit, tmp_path / "wider.c")
    with pytest.raises(FormatError, match="the bus 'x0' has 33 bits"):
        pn.save(gate([1]), tmp_path / "wider.c", width={"x0": 33})
    assert not (tmp_path / "wider.c").exists()
