"""The working of each step of a run: its formulas, with the row's numbers in them."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.page.run_equations import (
    dot,
    equals,
    figure,
    kernel_at,
    operand,
    product,
)
from perceptron_net.drawing.page.run_words import (
    error_values,
    formula,
    is_dual,
    judgement,
    penalty_of,
)
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.rules.penalty import Penalty
from perceptron_net.training.scaling import standardised
from perceptron_net.training.steps import Visit
from perceptron_net.training.trace import SMALL_DUAL_ROWS
from perceptron_net.training.training_set import Sums

FEW_FEATURES = 8  # Of more, a sum leaves out the inputs of 0, and only changed weights are worked.
MOST_TERMS = 16  # A longer sum is not written out.


class Change(NamedTuple):
    """A new value in one of the run's gates. `place` is its place in `Working.names`, if any."""

    gate: int
    place: int | None
    name: str
    equation: str


def as_the_rule_saw_it(gate: GateFit) -> GateFit:
    """The gate whose visits have the scaled rows, and the weights for those."""
    if gate.run is None or not gate.options.scale:
        return gate
    run, options = copy(gate.run), replace(gate.options, scale=False)
    run.examples = replace(gate.examples, matrix=gate.examples.seen, options=options)
    return replace(gate, examples=run.examples, run=run)


class Working:
    """It is given each visit in turn, and keeps the totals that a student would, such as α."""

    def __init__(self, gate: GateFit) -> None:
        self.gate, self.seen = gate, as_the_rule_saw_it(gate).rows
        self.rate = gate.run.rate if gate.run else 1
        self.scaling = standardised(gate.examples.matrix) if gate.options.scale else None
        self.features = list(map(short_name, gate.features))
        self.few = len(self.features) <= FEW_FEATURES
        self.listed_alpha = len(gate.rows) * (is_dual(gate) and len(gate.rows) <= SMALL_DUAL_ROWS)
        self.names = [
            *map(self._alpha_name, range(self.listed_alpha)),
            *(f"w({name})" for name in self.features if not gate.options.kernel),
            "bias" if "b" in self.features else "b",
        ]
        self.visits = self.updates = 0
        self.alpha: list[dict[int, Number]] = [{} for _ in gate.sums]  # By row.
        self.raised: list[tuple[int, int]] = []  # The gates and rows of the update in hand.
        self.delta: dict[tuple[int, int], Number] = {}  # A batch's Δ, by gate and place.
        self.drawn: dict[tuple[int, int], float] = defaultdict(float)  # The L1 penalty's q.

    def shortcuts(self) -> Iterator[str]:
        """What the sums may leave out."""
        dual = is_dual(self.gate)
        if self.gate.run and not (self.few or dual):
            yield "A sum leaves out the inputs that are 0."
        if self.gate.run and (len(self.seen) if dual else len(self.features)) > MOST_TERMS:
            yield f"Of more than {MOST_TERMS} terms, a sum shows only their total, and then b."

    def numbers(self, sums: Sums, alpha: list[dict[int, Number]] | None = None) -> list[list[str]]:
        """For each gate, what follows each of `names`."""
        listed = range(self.listed_alpha)
        return [
            [*(equals(own.get(row, 0)) for row in listed), *map(equals, _numbers(f))]
            for own, f in zip(alpha or self.alpha, sums, strict=True)
        ]

    def count(self, visit: Visit) -> int | None:
        """Count a visit, and give the number of the update that it ends, as a trace has it."""
        self.visits += 1
        ends = visit.after is not visit.before if self.gate.options.batch else visit.updated
        self.updates += ends
        return self.updates if ends else None

    def step(self, visit: Visit) -> dict[str, object]:
        """The working of the visit just counted. It need not be asked for if nothing changes."""
        terms = {row for own in self.alpha if len(own) <= MOST_TERMS for row in own}
        kernels = {row: self._kernel(row, visit) for row in sorted(terms)}
        return {
            "epoch": visit.epoch,
            "row": visit.row,
            "inputs": list(self._inputs(visit)),
            "kernels": [(f"K(x, {self._row_name(r)})", equals(*k)) for r, k in kernels.items()],
            "sums": [
                equals(total, self._sum(number, visit, kernels))
                for number, total in enumerate(visit.sums)
            ],
            "judgement": judgement(self.gate, visit),
            "right": visit.prediction == visit.target,
            "updated": visit.updated,
            "formula": formula(self.gate, visit),
            "factors": list(self._factors(visit)),
            "changes": [*self._alpha_changes(visit), *self._weight_changes(visit)],
        }

    def _row_name(self, row: int) -> str:
        return f"row {self.gate.row_numbers[row] or 'unlisted'}"

    def _alpha_name(self, row: int) -> str:
        return f"α({self._row_name(row)})"

    def _inputs(self, visit: Visit) -> Iterator[str]:
        for column, x in enumerate(visit.inputs):
            if self.scaling is None:
                yield equals(x)
                continue
            raw, mean, deviation = (
                operand(to_number(values[column]))
                for values in (
                    self.gate.rows[visit.index],
                    self.scaling.means,
                    self.scaling.deviations,
                )
            )
            yield equals(
                x, "" if (mean, deviation) == ("0", "1") else f"({raw} − {mean})/{deviation}"
            )

    def _kernel(self, row: int, visit: Visit) -> tuple[Number, str]:
        """K between a row and the one visited, and its working."""
        kernel = self.gate.options.kernel or Kernel("linear")
        other = list(map(to_number, self.seen[row]))
        pairs = zip(visit.inputs, other, strict=True)
        argument = sum((x - z) ** 2 if kernel.name == "rbf" else x * z for x, z in pairs)
        working = kernel_at(kernel, visit.inputs, other) if self.few else ""
        if kernel.rational or self.gate.examples.matrix.signals:
            return simplest(kernel.exact(argument)), working
        return to_number(kernel.floats(np.array([float(argument)]))[0]), working

    def _sum(self, number: int, visit: Visit, kernels: dict[int, tuple[Number, str]]) -> str:
        function, alpha = visit.before[number], self.alpha[number]
        if is_dual(self.gate) and len(alpha) <= MOST_TERMS:
            y = self.gate.examples.side(number)
            terms = [product(alpha[row], int(y[row]), kernels[row][0]) for row in sorted(alpha)]
            return " + ".join([*(terms or ["0"]), operand(function.bias)])
        if isinstance(function, Linear):
            pairs = [
                (w, x) for w, x in zip(function.weights, visit.inputs, strict=True) if x or self.few
            ]
            if 0 < len(pairs) <= MOST_TERMS:
                return f"{dot(*zip(*pairs, strict=True))} + {operand(function.bias)}"
        return f"{operand(simplest(visit.sums[number] - function.bias))} + {operand(function.bias)}"

    def _factors(self, visit: Visit) -> Iterator[tuple[str, str]]:
        """The letters of the update, with their values at this row."""
        gate, y = self.gate, int(self.gate.examples.labels[visit.index])
        if not visit.updated:
            return
        yield "η", equals(self.rate)
        if gate.classes or gate.rule == "winnow":
            return
        if gate.options.update == "error":
            answer, target = error_values(gate)[::y]
            yield "t − o", equals(visit.error, f"{figure(target)} − {operand(answer)}")
            return
        yield "y", equals(y)
        if gate.rule == "delta":
            yield "e", equals(visit.error, f"{figure(y)} − {operand(visit.sums[0])}")

    def _moves(self, visit: Visit) -> dict[int, Number]:
        """For each gate that the row moves, what multiplies η·x."""
        label = int(self.gate.examples.labels[visit.index])
        if not visit.updated:
            return {}
        if visit.rival is not None:
            return {label: 1, visit.rival: -1}
        by_error = self.gate.rule == "delta" or self.gate.options.update == "error"
        return {0: visit.error if by_error else label}

    def _alpha_changes(self, visit: Visit) -> Iterator[Change]:
        examples = self.gate.examples
        self.raised += [
            (number, visit.index) for number in self._moves(visit) if is_dual(self.gate)
        ]
        if visit.after is visit.before:
            return
        step = product(self.rate, examples.error) if examples.error != 1 else operand(self.rate)
        raised, self.raised = self.raised, []
        for number, row in raised:
            old = self.alpha[number].get(row, 0)
            self.alpha[number][row] = new = simplest(old + examples.step)
            place = row if self.listed_alpha else None
            yield Change(
                number, place, self._alpha_name(row), equals(new, f"{figure(old)} + {step}")
            )

    def _weight_changes(self, visit: Visit) -> Iterator[Change]:
        gate, moves, penalty = self.gate, self._moves(visit), penalty_of(self.gate)
        waits = gate.options.batch and visit.after is visit.before
        inputs = () if gate.options.kernel else visit.inputs
        free_bias = not (gate.options.fixed_bias or gate.rule == "winnow")
        for number, (before, after) in enumerate(zip(visit.before, visit.after, strict=True)):
            if not (number in moves or self.delta or penalty):
                continue
            values = zip(_numbers(before), _numbers(after), (*inputs, None), strict=True)
            for place, (old, new, x) in enumerate(values, self.listed_alpha):
                key, name = (number, place), self.names[place]
                moved = number in moves and (free_bias if x is None else self.few or x != 0)
                term, amount = self._term(moves[number], x) if moved else ("", 0)
                if waits:
                    if moved:
                        earlier = self.delta.get(key, 0)
                        self.delta[key] = total = simplest(earlier + amount)
                        yield Change(
                            number, None, f"Δ{name}", equals(total, figure(earlier) + term)
                        )
                    continue
                if gate.rule == "winnow" and x is not None and moved:
                    term = f"{'·' if moves[number] > 0 else '/'}{operand(self.rate)}" if x else ""
                if key in self.delta or (moved and gate.options.batch):
                    term = f" + {operand(self.delta.pop(key, 0))}{term}"
                if penalty and x is not None and (old or amount):
                    working = self._penalised(penalty, key, old, new, term, amount)
                    yield Change(number, place, name, equals(new, working))
                elif term:
                    yield Change(number, place, name, equals(new, operand(old) + term))

    def _term(self, factor: Number, x: Number | None) -> tuple[str, Number]:
        """What a row adds to a weight, or with no `x` to the bias: in writing, and in value."""
        rest = () if x is None else (x,)
        amount = simplest(self.rate * factor * (1 if x is None else x))
        if self.gate.classes:
            return f" {'+' if factor > 0 else '−'} {product(self.rate, *rest)}", amount
        return f" + {product(self.rate, factor, *rest)}", amount

    def _penalised(
        self,
        penalty: Penalty,
        key: tuple[int, int],
        old: Number,
        new: Number,
        term: str,
        amount: Number,
    ) -> str:
        factor = to_number(penalty.l2_factor)
        working = (operand(old) if factor == 1 else product(old, factor)) + term
        between = float(old) * penalty.l2_factor + float(amount)
        if not (penalty.l1_step and between):
            return working
        u, q = (operand(to_number(n)) for n in (self.visits * penalty.l1_step, self.drawn[key]))
        self.drawn[key] += float(new) - between
        if between > 0:
            return f"max(0, {working} − ({u} + {q}))"
        return f"min(0, {working} + ({u} − {q}))"


def _numbers(function: DecisionFunction) -> tuple[Number, ...]:
    """The weights, which a kernel's sum lacks, and then the bias."""
    return (*(function.weights if isinstance(function, Linear) else ()), function.bias)
