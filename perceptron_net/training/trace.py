"""The textbook's step table and Gram matrix, derived from the history of a run."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, log10

from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.models.kernels import Kernel

READABLE_PLACES = 6
TRACE_STEPS = 10_000
TRACE_CELLS = 200_000
SMALL_DUAL_ROWS = 16  # With no more rows than this, a dual run shows all of α and the Gram matrix.


@dataclass(frozen=True)
class Update:
    """The model after an update. Epochs and rows count from 1, and update 0 is the start.

    `rows` went into it, and `ties` are those that were mistakes at a sum of 0. `row` is None if it
    is a batch's. `error` is the delta rule's e, or for a batch Σe².
    """

    update: int
    epoch: int | None
    row: int | None
    rows: tuple[int, ...]
    ties: tuple[int, ...]
    error: Number | None
    weights: tuple[Number, ...] | None
    bias: Number
    alpha: tuple[Number, ...] | None


def is_small_dual(gate: GateFit) -> bool:
    return gate.rule in ("dual", "kernel") and len(gate.labels) <= SMALL_DUAL_ROWS


def last_epoch_shown(gate: GateFit) -> int | None:
    """A table ends where the weights repeat, unless a number of epochs was asked for."""
    return gate.repeat.epoch if "epochs" not in gate.options.given and gate.repeat else None


def readable(number: Number) -> Number:
    """Rounded to `READABLE_PLACES`, or to that many digits if it is small."""
    if not 1e-300 < (size := max(number, -number)) < 1e300:
        return number
    return simplest(round(Fraction(number), READABLE_PLACES - min(ceil(log10(size)), 0)))


def steps(gate: GateFit) -> list[Update]:
    """The start and each update, up to the limits above."""
    options, record, examples = gate.options, gate.record, gate.examples
    width = (1 if options.kernel else len(gate.features)) * examples.gates
    width += len(gate.labels) * record.batch
    moves, last = examples.moves(record, gate.position), last_epoch_shown(gate)
    count = min(record.recorded, TRACE_STEPS, TRACE_CELLS // width)
    planes = [] if options.kernel else gate.after(range(count + 1))
    numbers, small = gate.row_numbers, is_small_dual(gate)
    alpha: list[Number] = [0] * len(gate.labels)
    bias: Number = gate.decider.bias if gate.run is None else 0
    table = []
    for update in range(count + 1):
        entries = record.entries_of(update - 1) if update else slice(0)
        rows, losses = record.rows[entries], record.losses[entries]
        epoch = int(record.epochs[entries][0]) + 1 if update else None
        if epoch and last and epoch > last:
            break
        for row, move in zip(rows.tolist(), moves[entries].tolist(), strict=True):
            alpha[row] = simplest(alpha[row] + examples.step * abs(move))
            bias = simplest(bias + examples.step * move * (not options.fixed_bias))
        weights = error = None
        if planes and isinstance(plane := planes[update], Linear):
            weights, bias = plane.weights, plane.bias
        if update and gate.rule == "delta" and record.batch:
            error = to_number(losses.sum())
        elif update and gate.rule == "delta":
            error = int(gate.labels[rows[0]]) - planes[update - 1].exact_sum(gate.rows[rows[0]])
        named = tuple(numbers[rows].tolist())
        ties = numbers[rows[losses == 0]].tolist() if gate.run and gate.run.mistake_driven else ()
        only = named[0] if update and not record.batch else None
        amounts = tuple(alpha) if small else None
        table.append(Update(update, epoch, only, named, tuple(ties), error, weights, bias, amounts))
    return table


def gram(gate: GateFit) -> list[list[Number]] | None:
    """The Gram matrix of a small dual or kernel run."""
    if not is_small_dual(gate):
        return None
    values, one = gram_matrix(gate.options.kernel or Kernel("linear"), gate.examples.seen)
    return [[simplest(Fraction(to_number(value), one)) for value in row] for row in values.tolist()]
