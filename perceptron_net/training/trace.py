"""The textbook's step table and Gram matrix, derived from the history of a run."""

from dataclasses import dataclass
from fractions import Fraction

from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.models.kernels import Kernel

TRACE_STEPS = 10_000
TRACE_CELLS = 200_000
SMALL_DUAL_ROWS = 16  # With no more rows than this, a dual run shows all of α and the Gram matrix.


@dataclass(frozen=True)
class Update:
    """The model after an update. Epochs and rows count from 1, and update 0 is the start."""

    update: int
    epoch: int | None
    row: int | None
    weights: tuple[Number, ...] | None
    bias: Number
    alpha: tuple[Number, ...] | None


def is_small_dual(gate: GateFit) -> bool:
    return gate.rule in ("dual", "kernel") and len(gate.labels) <= SMALL_DUAL_ROWS


def steps(gate: GateFit) -> list[Update]:
    """The start and each update, up to the limits above."""
    options, record = gate.options, gate.record
    width = (1 if options.kernel else len(gate.features)) * gate.examples.gates
    moves = gate.examples.moves(record, gate.position)
    count = min(record.recorded, TRACE_STEPS, TRACE_CELLS // width)
    planes = [] if options.kernel else gate.after(range(count + 1))
    numbers, small = gate.row_numbers, is_small_dual(gate)
    alpha: list[Number] = [0] * len(gate.labels)
    bias: Number = 0
    table = []
    for update in range(count + 1):
        epoch = number = weights = None
        if update:
            row = int(record.rows[update - 1])
            epoch, number = int(record.epochs[update - 1]) + 1, int(numbers[row])
            alpha[row] = simplest(alpha[row] + options.rate * abs(int(moves[update - 1])))
            if not options.fixed_bias:
                bias = simplest(bias + options.rate * int(moves[update - 1]))
        if planes and isinstance(plane := planes[update], Linear):
            weights, bias = plane.weights, plane.bias
        table.append(Update(update, epoch, number, weights, bias, tuple(alpha) if small else None))
    return table


def gram(gate: GateFit) -> list[list[Number]] | None:
    """The Gram matrix of a small dual or kernel run."""
    if not is_small_dual(gate):
        return None
    values, one = gram_matrix(gate.options.kernel or Kernel("linear"), gate.examples.seen)
    return [[simplest(Fraction(to_number(value), one)) for value in row] for row in values.tolist()]
