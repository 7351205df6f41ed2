"""The table that students fill in by hand: a line for every row that a run visits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from perceptron_net.alignment import Cell
from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.trace import SMALL_DUAL_ROWS, is_small_dual
from perceptron_net.training.training_set import Sums

STEP_LINES = 20_000
STEP_CELLS = 2_000_000  # A kernel's line counts as all the values that its sum reads.


@dataclass(frozen=True)
class Visit:
    """`index` is the row's place in `gate.rows`, and `row` the user's number for it.

    `sums` come from the model `before`, and each of the three has an item for each gate of the run.
    `rival` is the class that an argmax update subtracted from.
    """

    epoch: int
    index: int
    row: int
    inputs: tuple[Number, ...]
    sums: tuple[Number, ...]
    prediction: Label
    target: Label
    updated: bool
    rival: int | None
    before: Sums
    after: Sums


def visits(gate: GateFit) -> Iterator[Visit]:
    """Each visit of the gate's run, which is made again for this, one row at a time."""
    if gate.run is None:
        return
    run, numbers = gate.run.again(), gate.row_numbers
    labels = gate.classes or (
        f"not {spelt(gate.high)}" if gate.low is None else gate.low,
        gate.high,
    )
    after = run.last()
    for visit in range(gate.run.visits):
        before, epoch = after, run.epochs + 1
        index, log = run.visit_one()
        if run.visits == visit:  # In floats, added in another order, it may end a little sooner.
            return
        if len(log.rows) or gate.options.penalty:
            after = run.last()
        inputs = tuple(map(to_number, gate.rows[index]))
        if gate.exact:
            sums = tuple(function.exact_sum(gate.rows[index]) for function in before)
        else:
            sums = tuple(to_number(f.sums(gate.rows[index : index + 1])[0]) for f in before)
        answer = sums.index(max(sums)) if gate.classes else sums[0] >= 0
        target = labels[max(gate.examples.labels[index], 0)]
        rival = int(log.rivals[0]) if gate.classes and len(log.rows) else None
        yield Visit(
            epoch, index, int(numbers[index]), inputs, sums, labels[answer], target,
            bool(len(log.rows)), rival, before, after,
        )  # fmt: skip


def step_table(runs: Iterable[GateFit]) -> tuple[list[str], list[list[Cell]]]:
    """A header and lines. The runs follow one another, and share the limits above."""
    runs = list(runs)
    lines = [line for gate in runs for line in _lines(gate, len(runs))]
    keys = list(dict.fromkeys(key for line in lines for key in line))
    return [name for _, name in keys], [[line.get(key) for key in keys] for line in lines]


def _lines(gate: GateFit, runs: int) -> Iterator[dict[tuple[str, str], Cell]]:
    """A cell's key is its kind and its heading, since an input may be called `sum` or `b`."""
    marks = [f"[{spelt(label)}]" for label in gate.classes] or [""]
    alpha: list[list[Number]] = [[0] * len(gate.labels) for _ in marks]
    numbers, cells = gate.row_numbers[:SMALL_DUAL_ROWS], 0
    for count, visit in enumerate(visits(gate)):
        if count >= STEP_LINES // runs or cells >= STEP_CELLS // runs:
            return
        if visit.updated:
            own = gate.examples.labels[visit.index] if gate.classes else 0
            for moved in [own] if visit.rival is None else [own, visit.rival]:
                alpha[moved][visit.index] += gate.options.rate
        line: dict[tuple[str, str], Cell] = {("", "gate"): gate.run_name} if runs > 1 else {}
        line |= {("", "epoch"): visit.epoch, ("", "row"): visit.row}
        line |= {("input", name): x for name, x in zip(gate.features, visit.inputs, strict=True)}
        line |= {("", f"sum{mark}"): total for mark, total in zip(marks, visit.sums, strict=True)}
        line |= {("", "prediction"): visit.prediction, ("", "target"): visit.target}
        line["", "update"] = "yes" if visit.updated else "no"
        for mark, amounts, function in zip(marks, alpha, visit.after, strict=True):
            if is_small_dual(gate):
                line |= {("α", f"α{mark}{numbers[n]}"): a for n, a in enumerate(amounts)}
            elif gate.options.kernel:
                line["α", f"α{mark}(row)"] = amounts[visit.index]
            if isinstance(function, Linear):
                weights = zip(gate.features, function.weights, strict=True)
                line |= {("weight", f"w{mark}({name})"): weight for name, weight in weights}
            else:
                cells += function.support.size
            line["", f"b{mark}"] = function.bias
        cells += len(line)
        yield line
