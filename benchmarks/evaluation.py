"""`pn.evaluate` and `pn.simulate` beside what one would write in NumPy or plain Python."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import perceptron_net as pn
from benchmarks.harness import Result, Setting, race
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.logic.lowering import lower


def run(setting: Setting) -> Iterator[Result]:
    yield from _netlist(setting.corpus / "epfl/multiplier.aig", np.random.default_rng(setting.seed))
    yield _one_row()
    yield _iteration()


def _iteration() -> Result:
    circuit = pn.make("adder", 8)
    table, inputs, outputs = pn.truth_table(circuit), input_index(circuit), output_index(circuit)

    def row_by_row() -> list[dict]:
        rows = (row for piece in table.pieces() for row in zip(*piece, strict=True))
        return [inputs.values(a.tolist()) | outputs.values(b.tolist()) for a, b in rows]

    return race(
        "Iterating an 8-bit adder's truth table, a row", "adding up each bus bit by bit",
        lambda: list(table), row_by_row,
    ).per(len(table), len(table))  # fmt: skip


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
            rounds=3,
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
        lambda: [plain() for _ in range(repeats)],
    ).per(repeats, repeats)  # fmt: skip
