"""`pn.evaluate` and `pn.simulate` beside what one would write in NumPy or plain Python."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import perceptron_net as pn
from benchmarks.harness import Result, Setting, race
from perceptron_net.logic.lowering import lower

DENSE_ROWS = 50_000
SHAPE = (784, 512, 256, 10)


def run(setting: Setting) -> Iterator[Result]:
    rng = np.random.default_rng(setting.seed)
    sizes = list(zip(SHAPE[1:], SHAPE, strict=False))
    yield _dense("the binarised MNIST network", *_mnist(setting.corpus), np.float32, 1.2, rng)
    matrices = [rng.integers(-128, 128, size) for size in sizes]
    biases = [rng.integers(-128, 128, size[0]) for size in sizes]
    yield _dense("784-512-256-10, 8-bit weights", matrices, biases, np.float32, 1.2, rng)
    for kind, places in (("4-place decimal", 4), ("17-digit", 20)):
        matrices = [rng.normal(size=size).round(places) for size in sizes]
        # The extra half place keeps NumPy's rounding away from ties, where it would be wrong.
        biases = [(rng.normal(size=size[0]).round(4) + 5e-5).round(5) for size in sizes]
        yield _dense(f"784-512-256-10, {kind} weights", matrices, biases, np.float64, 1.5, rng)
    yield from _netlist(setting.corpus / "epfl/multiplier.aig", rng)
    yield _one_row()


def _mnist(corpus: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The four hidden blocks, with each batch normalisation folded into a whole threshold."""
    saved, matrices, biases = np.load(corpus / "bnn/mnist.npz"), [], []
    for block in range(4):
        keys = ("lin/W", "lin/b", "bn/gamma", "bn/beta", "bn/avg_mean", "bn/avg_var")
        weights, bias, gamma, beta, mean, variance = (saved[f"blocks/{block}/{k}"] for k in keys)
        sign = np.sign(gamma)
        matrices.append((weights * sign[:, None]).astype(int))
        biases.append(
            np.floor(sign * (bias - mean + beta * np.sqrt(variance + 2e-5) / gamma)).astype(int)
        )
    return matrices, biases


def _dense(name: str, matrices, biases, dtype, slower: float, rng) -> Result:
    circuit = pn.from_layers(matrices, biases, signals="bipolar")
    rows = rng.choice([-1, 1], (DENSE_ROWS, matrices[0].shape[1])).astype(dtype)
    layers = [
        (m.T.astype(dtype, order="C"), b.astype(dtype))
        for m, b in zip(matrices, biases, strict=True)
    ]

    def theirs() -> np.ndarray:
        values = rows
        for matrix, bias in layers:
            values = values @ matrix
            values += bias
            np.copysign(1, values, out=values)
        return values

    pn.evaluate(circuit, rows)
    return race(
        f"{DENSE_ROWS:,} rows of {name}", f"NumPy {np.dtype(dtype).name}",
        lambda: pn.evaluate(circuit, rows), theirs, agree=np.array_equal,
        target=1 / slower, rounds=7,
    )  # fmt: skip


def _netlist(path: Path, rng) -> Iterator[Result]:
    circuit = pn.load(path)
    lowered = lower(circuit)
    rows = rng.integers(0, 2, (1_000_000, len(circuit.input_names)), np.uint8)
    # Freeing each array after its last use keeps the peer in the cache, which is its best case.
    alive, last_read_here = {literal >> 1 for literal in lowered.outputs}, []
    for _, a, b, _ in reversed(lowered.cells.cells):
        last_read_here.append({a >> 1, b >> 1} - alive)
        alive |= last_read_here[-1]
    last_read_here.reverse()

    def theirs() -> np.ndarray:
        columns = np.ascontiguousarray(np.packbits(rows, axis=0).T).view(np.uint64)
        values = [np.zeros_like(columns[0]), *columns]
        for (_, a, b, _), dead in zip(lowered.cells.cells, last_read_here, strict=True):
            left, right = values[a >> 1], values[b >> 1]
            if a & b & 1:
                values.append(~(left | right))
            else:
                values.append((~left if a & 1 else left) & (~right if b & 1 else right))
            for node in dead:
                values[node] = None
        outputs = np.array([~values[o >> 1] if o & 1 else values[o >> 1] for o in lowered.outputs])
        return np.unpackbits(outputs.view(np.uint8), axis=1).T

    fresh = [pn.load(path) for _ in range(3)]
    for call, ours in (("first call", fresh.pop), ("later calls", lambda: circuit)):
        pn.evaluate(circuit, rows)
        yield race(
            f"A million rows of multiplier, {call}", "NumPy on packed words",
            lambda ours=ours: pn.evaluate(ours(), rows), theirs, agree=np.array_equal,
            target=3, rounds=3,
        )  # fmt: skip


def _one_row(repeats: int = 50_000) -> Result:
    circuit, inputs = pn.load("half_adder"), {"x1": 1, "x2": 0}
    units = [
        (
            unit.name,
            [(circuit.names[s], w) for s, w in zip(unit.sources, unit.weights, strict=True)],
            unit.bias,
        )
        for unit in circuit.units
    ]

    def plain() -> dict[str, int]:
        values = dict(inputs)
        for name, wires, total in units:
            for source, weight in wires:
                total += weight * values[source]
            values[name] = 1 if total > 0 else 0
        return {"sum": values["sum"], "carry": values["carry"]}

    return race(
        "`pn.simulate`, one row of the half adder", "a plain Python loop",
        lambda: [pn.simulate(circuit, inputs) for _ in range(repeats)],
        lambda: [plain() for _ in range(repeats)], target=1 / 5,
    ).per(repeats, repeats)  # fmt: skip
