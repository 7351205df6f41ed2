"""The search's own simplex and CDCL beside HiGHS and CaDiCaL, on seeded problems of its sizes.

Run it as `python -m benchmarks.solvers`. The tests compare the answers on the same problems.
"""

import random
import time

import highspy
import numpy as np
from pysat.solvers import Cadical195

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.logic.cells import AND, XOR
from perceptron_net.numeric.compiling import entry_point
from perceptron_net.synthesis.cell_mapping import as_cells
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.search.kernel import cdcl, simplex
from perceptron_net.synthesis.search.kernel.state import STATE
from perceptron_net.synthesis.search.walks import Walk, loaded


@entry_point
def own_simplex(state, rows):
    """Whether the first rows can be fitted. They come four at a time, as in the search."""
    simplex.start_program(state)
    while state.rows < rows:
        state.rows = min(state.rows + 4, rows)
        if not simplex.solve(state, 1e9):
            return False
    return True


own_cdcl = entry_point(cdcl.never_both)


@entry_point
def idle(state):
    """Times the call from Python, which the search does not pay."""


def linear_program(seed):
    """Signed rows, the columns' costs, and a state that holds both. Some have no solution."""
    rng = np.random.default_rng(seed)
    columns, rows = rng.integers(4, 24), rng.integers(4, 60)
    signals = np.hstack([rng.choice([-1, 1], (rows, columns - 1)), np.ones((rows, 1), int)])
    labels = np.where(signals @ rng.integers(-4, 5, columns) > 0, 1, -1)
    labels[: seed % 3] *= -1
    signed, costs = signals * labels[:, None], np.append(rng.uniform(0.2, 3, columns - 1), 0.01)
    state = np.zeros(1, STATE)[0]
    state["columns"], state["cost"][:columns] = columns, costs
    state["signed"][:columns, :rows] = signed.T
    return signed, costs, state


def highs(signed, costs):
    """The least cost, or None."""
    program, (rows, columns) = highspy.Highs(), signed.shape
    program.setOptionValue("output_flag", False)
    program.setOptionValue("presolve", "off")
    parts, matrix = np.arange(2 * columns), np.hstack([signed, -signed]).astype(float)
    program.addVars(len(parts), np.zeros(len(parts)), np.full(len(parts), np.inf))
    program.changeColsCost(len(parts), parts, np.tile(costs, 2))
    program.addRows(
        rows, np.ones(rows), np.full(rows, np.inf), matrix.size,
        np.arange(rows) * len(parts), np.tile(parts, rows), matrix.ravel(),
    )  # fmt: skip
    program.run()
    solved = program.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return program.getObjectiveValue() if solved else None


def question(seed):
    """A network, and a state that holds it. Can its two outputs be high together?

    The first is a random network's. The second is the inverse of that in a copy, in which up to
    two thresholds have moved, so the answer is often no and takes some conflicts to find.
    """
    rng = random.Random(seed)
    inputs, size = rng.randint(8, 18), rng.randint(6, 24)
    first, units = inputs + 2, []
    for signal in range(first, first + size):
        sources = tuple(rng.sample(range(max(2, signal - 20), signal), rng.randint(2, 7)))
        weights = tuple(rng.choice([-5, -3, -2, -1, 1, 1, 2, 4]) for _ in sources)
        units.append(ExactUnit(sources, weights, sum(weights) // 2 + rng.randint(0, 1)))
    moved = rng.sample(range(size), seed % 3)
    for number, (sources, weights, threshold, _) in enumerate(units[:size]):
        copied = tuple(source + size * (source >= first) for source in sources)
        units.append(ExactUnit(copied, weights, threshold + (number in moved)))
    units.append(ExactUnit((first + 2 * size - 1,), (-1,), 0))
    network = ExactNetwork(inputs, tuple(units), (first + size - 1, first + 2 * size))
    return network, loaded(Walk(network, Limits(16, 255), 0, seed))


def clauses_of(network):
    """Clauses that hold when every output is high. Node n is variable n + 1."""
    cells, outputs = as_cells(network)

    def variable(literal):
        return -(literal // 2 + 1) if literal & 1 else literal // 2 + 1

    clauses = [[-1], *([variable(output)] for output in outputs)]
    for node in cells.cone(outputs):
        kind, *operands = cells.cells[node - cells.first]
        y, (a, b, c) = node + 1, map(variable, operands)
        if kind == AND:
            clauses += [[-y, a], [-y, b], [y, -a, -b]]
        elif kind == XOR:
            clauses += [[-y, a, b], [-y, -a, -b], [y, -a, b], [y, a, -b]]
        else:
            for p, q in ((a, b), (a, c), (b, c)):
                clauses += [[-y, p, q], [y, -p, -q]]
    return clauses


def cadical(clauses):
    with Cadical195(bootstrap_with=clauses) as solver:
        return solver.solve()


def main():
    seconds = dict.fromkeys(("simplex", "HiGHS", "CDCL", "CaDiCaL", "call"), 0.0)
    for seed in range(-1, 300):  # The first compiles, and does not count.
        signed, costs, program = linear_program(abs(seed))
        network, state = question(abs(seed))
        for name, solver, *arguments in (
            ("simplex", own_simplex, program, len(signed)),
            ("HiGHS", highs, signed, costs),
            ("CDCL", own_cdcl, state, *(signal - 2 for signal in network.outputs), 2000),
            ("CaDiCaL", cadical, clauses_of(network)),
            ("call", idle, state),
        ):
            started = time.process_time()
            solver(*arguments)
            seconds[name] += (time.process_time() - started) * (seed >= 0)
    call = seconds.pop("call")
    for name in ("simplex", "CDCL"):
        seconds[name] -= call
    for name, total in seconds.items():
        print(f"{name}: {total / 300 * 1e6:,.0f} µs of processor time for a problem")


if __name__ == "__main__":
    main()
