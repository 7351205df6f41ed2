"""A network of cells that several circuits share."""

from collections.abc import Sequence

from perceptron_net import limits
from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import FALSE, TRUE, Cells
from perceptron_net.logic.lowering import lower_unit
from perceptron_net.memory import collector_paused
from perceptron_net.verification.deadline import Deadline

_WIDE = 8
_UNITS_BETWEEN_CHECKS = 1024


class Miter(Cells):
    """Wide units that list the same wires in another order are one here.

    Lowered apart they would be two different adder trees, which SAT is poor at comparing.
    """

    def __init__(self, inputs: int, deadline: Deadline) -> None:
        super().__init__(inputs)
        self._clock = deadline
        self._wide: dict[object, int] = {}

    def checkpoint(self) -> None:
        self._clock.check()
        limits.require(self.nodes, limits.PROOF_CELLS, "Boolean cells in a proof")

    @collector_paused()
    def outputs_of(self, circuit: Circuit, inputs: Sequence[int]) -> list[int]:
        """Add a circuit on these literals, and give the literal of each output bit."""
        signals = [FALSE, TRUE, *inputs]
        for sources, weights, threshold, _ in exact_form(circuit):
            literals = [signals[source] for source in sources]
            if not len(signals) % _UNITS_BETWEEN_CHECKS:
                self.checkpoint()
            if len(sources) <= _WIDE:
                signals.append(lower_unit(self, literals, weights, threshold))
                continue
            key = (threshold, *sorted(zip(literals, weights, strict=True)))
            if key not in self._wide:
                self.checkpoint()
                self._wide[key] = lower_unit(self, literals, weights, threshold)
            signals.append(self._wide[key])
        return [signals[signal] for signal in circuit.output_signals]
