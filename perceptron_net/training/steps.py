"""The table that students fill in by hand: a line for every row that a run visits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from perceptron_net.alignment import Cell
from perceptron_net.datasets.matrix import Matrix
from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import KernelSum, Linear
from perceptron_net.training.options import ONE_GATE_RULES
from perceptron_net.training.rules.driver import with_run
from perceptron_net.training.rules.history import Log
from perceptron_net.training.rules.run import Run
from perceptron_net.training.trace import is_small_dual, last_epoch_shown, readable
from perceptron_net.training.training_set import Sums

STEP_LINES = 20_000
STEP_CELLS = 2_000_000  # A kernel's line counts as all the values that its sum reads.


class Slot(NamedTuple):
    """What a cell holds: its kind, for which gate of the run, and of which input or row."""

    kind: str
    gate: int = 0
    place: int = 0


class Heading(NamedTuple):
    """A column. Its name alone is not enough, since an input may be called `sum` or `b`."""

    kind: str
    name: str


Line = dict[Heading, tuple[Slot, Cell]]


@dataclass(frozen=True)
class Visit:
    """`index` is the row's place in `gate.rows`, and `row` the user's number for it.

    `sums` come from the model `before`, and each of the three has an item for each gate of the run.
    `rival` is the class that an argmax update subtracted from. `tie` says that the row was a
    mistake at a sum of 0, or level with its rival. `error` is the delta rule's, or else t − o.

    In batch order, a row that is `updated` goes into the one update at the pass's last visit.
    """

    epoch: int
    index: int
    row: int
    inputs: tuple[Number, ...]
    sums: tuple[Number, ...]
    prediction: Label
    target: Label
    error: Number
    updated: bool
    tie: bool
    rival: int | None
    before: Sums
    after: Sums


def visits(gate: GateFit) -> Iterator[Visit]:
    """Each visit of the gate's run, which is made again for this, one row at a time."""
    if gate.run is None:
        return
    run = gate.run.again()
    after, pending = run.last(), False
    for visit in range(visits_shown(gate)):
        before, epoch = after, run.epochs + 1
        index, log = run.visit_one()
        if run.visits == visit:  # In floats, added in another order, it may end a little sooner.
            return
        pending |= bool(len(log.rows) or gate.options.penalty)
        if pending and not (gate.options.batch and run.cursor.place):
            after, pending = run.last(), False
        yield _visit(gate, epoch, index, log, before, after)


def visits_shown(gate: GateFit) -> int:
    """How many visits a table of the run has, if no limit cuts it short."""
    if gate.run is None or not (last := last_epoch_shown(gate)):
        return gate.run.visits if gate.run else 0
    return int(gate.record.visits[last - 1]) + 1 if gate.record.restarts else last * len(gate.rows)


def visit_from(gate: GateFit, before: Sums, index: int, epoch: int = 1) -> Visit:
    """What the gate's rule does at row `index` from any weights, such as a student's own.

    In batch order, `after` has this row's share of the pass's update. A kernel's sum gains the row
    as one more term. Under the dual rules, the row's α grows by `gate.examples.step` if `updated`.
    """
    options, row = gate.options, gate.rows[index : index + 1]
    if gate.run is None or options.scale or options.penalty:
        plain = f"with no {option('scale', True)} or {option('penalty')}"
        raise OptionError(f"a visit can be replayed only for a rule that makes updates, {plain}.")
    starts = [(*f.weights, f.bias) for f in before if isinstance(f, Linear)]
    if options.kernel:  # The rule needs only the sums, so they stand as biases beside no input.
        starts = [(0, function.exact_sum(row[0])) for function in before]
    options = replace(
        options, kernel=None, order="cyclic", rate=gate.run.rate, given=options.given | {"rate"}
    )
    alone = replace(
        gate.examples, matrix=Matrix(row if not gate.options.kernel else np.zeros((1, 1), int)),
        labels=gate.examples.labels[index : index + 1], options=options, start=tuple(starts),
        order=None,
    )  # fmt: skip
    rule = gate.rule if gate.rule in ONE_GATE_RULES else "primal"
    run, (_, log) = with_run(rule, alone, Run.visit_one)
    after = list(run.last() if len(log.rows) else before)
    for number, old in enumerate(before):
        if isinstance(old, KernelSum) and len(log.rows):
            amount = alone.step * int(alone.moves(run.history, number)[0])
            after[number] = replace(
                old, bias=simplest(old.bias + amount * (not options.fixed_bias)),
                support=np.vstack([old.support, row]), coefficients=(*old.coefficients, amount),
            )  # fmt: skip
    return _visit(gate, epoch, index, log, before, tuple(after))


def _visit(gate: GateFit, epoch: int, index: int, log: Log, before: Sums, after: Sums) -> Visit:
    examples, row, updated = gate.examples, gate.rows[index], bool(len(log.rows))
    if gate.exact:
        sums = tuple(function.exact_sum(row) for function in before)
    else:
        sums = tuple(to_number(function.sums(row[None])[0]) for function in before)
    label, rival = int(examples.labels[index]), None
    if gate.classes:
        labels, answer = gate.classes, sums.index(max(sums))
        rival = int(log.rivals[0]) if updated else None
        tie = rival is not None and sums[label] == sums[rival]
        error: Number = int(answer != label)
    else:
        labels = (f"not {spelt(gate.high)}" if gate.low is None else gate.low, gate.high)
        answer = int((sums[0] or examples.tie) > 0)
        tie = updated and sums[0] == 0 and gate.rule not in ("hebb", "delta")
        error = label - sums[0] if gate.rule == "delta" else ((label > 0) - answer) * examples.error
    return Visit(
        epoch, index, int(gate.row_numbers[index]), tuple(map(to_number, row)), sums,
        labels[answer], labels[max(label, 0)], error, updated, tie, rival, before, after,
    )  # fmt: skip


def step_table(runs: Iterable[GateFit]) -> tuple[list[str], list[list[Cell]]]:
    """A header and lines. The runs follow one another, and share the limits above."""
    runs = list(runs)
    if any(gate.run is None for gate in runs):
        raise OptionError("there are no steps: the weights were solved for directly.")
    return as_rows([line for gate in runs for line in _lines(gate, len(runs))])


def as_rows(lines: list[dict[Heading, Cell]]) -> tuple[list[str], list[list[Cell]]]:
    headings = list(dict.fromkeys(heading for line in lines for heading in line))
    return [h.name for h in headings], [[line.get(h) for h in headings] for line in lines]


def _lines(gate: GateFit, runs: int) -> Iterator[dict[Heading, Cell]]:
    alpha: dict[Slot, Number] = defaultdict(int)
    pending: list[Slot] = []
    rounded, cells = ("sum", "error", "weight", "b") if gate.rule == "delta" else (), 0
    for count, visit in enumerate(visits(gate)):
        if count >= STEP_LINES // runs or cells >= STEP_CELLS // runs:
            return
        pending += raised_alphas(gate, visit)
        while pending and visit.after is not visit.before:
            slot = pending.pop()
            alpha[slot] = simplest(alpha[slot] + gate.examples.step)
        line = step_line(gate, visit, alpha, named=runs > 1)
        cells += len(line) + sum(f.support.size for f in visit.after if isinstance(f, KernelSum))
        yield {
            heading: readable(cast(Number, cell)) if heading.kind in rounded else cell
            for heading, (_, cell) in line.items()
        }


def raised_alphas(gate: GateFit, visit: Visit) -> list[Slot]:
    """Each α to which this visit adds `gate.examples.step`."""
    own = int(gate.examples.labels[visit.index]) if gate.classes else 0
    moved = (own, visit.rival) if visit.updated else ()
    return [Slot("α", number, visit.index) for number in moved if number is not None]


def step_line(gate: GateFit, visit: Visit, alpha: Mapping[Slot, Number], *, named: bool) -> Line:
    """A visit's cells, unrounded. If `named`, the first says which run they belong to."""
    marks = [f"[{spelt(label)}]" for label in gate.classes] or [""]
    line: Line = {}

    def add(slot: Slot, cell: Cell, name: str | None = None) -> None:
        line[Heading(slot.kind, slot.kind if name is None else name)] = slot, cell

    if named:
        add(Slot("gate"), gate.run_name)
    add(Slot("epoch"), visit.epoch)
    add(Slot("row"), visit.row)
    for place, name in enumerate(gate.features):
        add(Slot("input", 0, place), visit.inputs[place], name)
    for number, mark in enumerate(marks):
        add(Slot("sum", number), visit.sums[number], f"sum{mark}")
    for kind, cell in _outcome(gate, visit).items():
        add(Slot(kind), cell)
    rows = {visit.index: "(row)"} if gate.options.kernel else {}
    if is_small_dual(gate):
        rows = dict(enumerate(map(str, gate.row_numbers)))
    for number, (mark, function) in enumerate(zip(marks, visit.after, strict=True)):
        for place, row in rows.items():
            add(slot := Slot("α", number, place), alpha.get(slot, 0), f"α{mark}{row}")
        for place, weight in enumerate(function.weights if isinstance(function, Linear) else ()):
            add(Slot("weight", number, place), weight, f"w{mark}({gate.features[place]})")
        add(Slot("b", number), function.bias, f"b{mark}")
    return line


def _outcome(gate: GateFit, visit: Visit) -> dict[str, Cell]:
    """The cells between the sums and the new weights."""
    cells: dict[str, Cell] = {"prediction": visit.prediction, "target": visit.target}
    if gate.rule == "delta":  # Its error is from a target of ±1, whatever the labels are.
        cells = {name: 1 if label == gate.high else -1 for name, label in cells.items()}
    if gate.rule == "delta" or (gate.options.update == "error" and not gate.classes):
        cells["error"] = visit.error
    cells["update"] = "yes" if visit.updated else "no"
    if gate.run and gate.run.mistake_driven:
        cells["why"] = "tie" if visit.tie else "wrong" if visit.updated else None
    return cells
