"""Choosing the evaluator that will finish a job first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from perceptron_net import limits
from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import Circuit, per_circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.logic.lowering import lower
from perceptron_net.simulation.arrays import suits_popcount
from perceptron_net.simulation.program import Program, schedule, schedule_instructions

Engine = Literal["definition", "array", "popcount", "interpreted", "unrolled"]
"""The array evaluator without and with popcounts, then the compiled one's two kinds of kernel."""

_MOST_CELLS_UNROLLED = 1_000_000  # More would take LLVM minutes.


@dataclass(frozen=True)
class Cost:
    """Rough seconds on one core. Only the ratios between engines matter."""

    setup: float
    row: float

    def seconds(self, rows: int) -> float:
        return self.setup + rows * self.row


@per_circuit
def costs(circuit: Circuit) -> dict[Engine, Cost]:
    units, wires = len(circuit.units) + 1, circuit.wires
    ports = len(circuit.input_names) + len(circuit.output_names)
    layers = max(levels(circuit))
    found: dict[Engine, Cost] = {
        "definition": Cost(0, 3e-6 + 3e-7 * (units + ports) + 6e-8 * wires),
        "array": Cost(
            1e-4 + 5e-5 * layers + 4e-6 * units + 4e-7 * wires,
            3e-9 * units + 1e-9 * ports + 2e-11 * wires + 5e-12 * layers * (units + ports),
        ),
    }
    if counted := popcount_wires(circuit):
        products = found["array"]
        found["popcount"] = Cost(
            products.setup + 0.06 - 2e-7 * counted,
            products.row - 1.7e-11 * counted - 2e-9 * units * counted / wires,
        )
    if not circuit.reals and (cells := estimated_cells(circuit) + ports) <= limits.CELLS // 4:
        found |= compiled_costs(cells)
    return found


def compiled_costs(cells: int) -> dict[Engine, Cost]:
    found: dict[Engine, Cost] = {"interpreted": Cost(0.08 + 4e-6 * cells, 1.2e-12 * cells)}
    if cells <= _MOST_CELLS_UNROLLED:
        found["unrolled"] = Cost(0.08 + 5e-5 * cells, 3e-13 * cells)
    return found


@per_circuit
def popcount_wires(circuit: Circuit) -> int:
    """How many wires lead into units that can run by popcount."""
    units = exact_form(circuit)
    return sum(len(unit.sources) for unit in units if suits_popcount(unit, circuit.reals))


def takes_threads(circuit: Circuit, engine: Engine) -> bool:
    """Whether pieces gain from our threads. Matrix products bring their own."""
    if engine == "popcount":
        return popcount_wires(circuit) >= 0.9 * circuit.wires
    return engine in ("interpreted", "unrolled")


@per_circuit
def estimated_cells(circuit: Circuit) -> int:
    """About how many cells the circuit lowers to."""
    return sum(
        len(unit.weights) - 1
        if len(unit.weights) < 3
        else 3 * sum(map(int.bit_count, unit.weights))
        for unit in exact_form(circuit)
    )


def quickest(known: Mapping[Engine, Cost], rows: int, *, but: Engine | None = None) -> Engine:
    """The engine that takes least time over `rows`, setting up included."""
    return min((e for e in known if e != but), key=lambda engine: known[engine].seconds(rows))


@per_circuit
def plain_program(circuit: Circuit) -> Program:
    """The circuit's outputs as a program of plain cells."""
    lowered = lower(circuit)
    return schedule(lowered.cells, lowered.outputs)


@per_circuit
def unrolled_program(circuit: Circuit) -> Program:
    """The same as this processor's instructions, which other machines can run too."""
    from perceptron_net.simulation.jit import host  # LLVM is slow to load.

    lowered = lower(circuit)
    return schedule_instructions(lowered.cells, lowered.outputs, ternary=host().ternary)
