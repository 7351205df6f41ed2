"""One run as an exercise: its right answer, and the lines that a student is given to work in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

from perceptron_net import limits
from perceptron_net.datasets.schema import spelt
from perceptron_net.errors import OptionError, option
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.steps import Line, Visit, step_line, visit_from, visits, visits_shown

# A sheet's length is rounded up to a multiple of these, so that it does not say when the run ends.
_PASSES_AT_ONCE, _LINES_AT_ONCE = 5, 20

ROW_DATA = ("gate", "epoch", "row", "input", "target")

_NO_VISITS = "it visits no rows"
_NOT_BY_HAND = {
    ("rule", "lp"): _NO_VISITS,
    ("rule", "margin"): _NO_VISITS,
    ("order", "random"): "a student cannot know which row comes next",
}


def refuse_unworkable(options: Mapping[str, object]) -> None:
    for (name, word), reason in _NOT_BY_HAND.items():
        if str(options[name]).lower() == word:
            raise OptionError(f"a worksheet cannot go with {option(name, word)}: {reason}.")


def require_short(lines: int) -> None:
    fix = f"Give fewer rows, or {option('epochs')}."
    limits.require(lines, limits.WORKSHEET_LINES, "lines in a worksheet", None, fix)


@dataclass(frozen=True, eq=False)
class Exercise:
    """`key` is the right answer. Among several runs each is `named`, in a column of its own."""

    gate: GateFit
    key: list[Visit]
    named: bool

    @staticmethod
    def of_runs(runs: tuple[GateFit, ...]) -> "list[Exercise]":
        require_short(lines := sum(map(visits_shown, runs)))
        cells = lines * len(runs[0].features) * max(gate.examples.gates for gate in runs)
        limits.require(cells, limits.WORKSHEET_WEIGHTS, "weights in a worksheet")
        for gate in runs:
            if gate.failure:
                raise OptionError(gate.failure)
        return [Exercise(gate, list(visits(gate)), len(runs) > 1) for gate in runs]

    @property
    def restarts(self) -> bool:
        """Whether the next row depends on the work so far, so that it cannot be given."""
        return self.gate.options.order == "restart"

    @property
    def open_ended(self) -> bool:
        """Whether the student must find out when to stop."""
        return bool(self.gate.run and self.gate.run.mistake_driven)

    @property
    def given(self) -> tuple[str, ...]:
        """The kinds of cell that are filled in already."""
        return ("gate",) if self.restarts else ROW_DATA

    @cached_property
    def one_pass(self) -> list[int]:
        """The rows' indices, in the order of a pass that is not shuffled."""
        order = self.gate.examples.order
        return list(range(len(self.gate.rows))) if order is None else order.tolist()

    @cached_property
    def turns(self) -> list[tuple[int, int]]:
        """The epoch and the row's index on each line of the sheet, spare ones included."""
        turns, options = [(visit.epoch, visit.index) for visit in self.key], self.gate.options
        if self.restarts:
            return turns + turns[-1:] * (_LINES_AT_ONCE - len(turns) % _LINES_AT_ONCE)
        needed, random = self.key[-1].epoch, Random(options.seed)
        passes = (needed // _PASSES_AT_ONCE + 1) * _PASSES_AT_ONCE if self.open_ended else needed
        for epoch in range(needed + 1, min(passes, options.epochs or passes) + 1):
            rows = self.one_pass
            rows = random.sample(rows, len(rows)) if options.order == "shuffle" else rows
            turns += [(epoch, index) for index in rows]
        return turns

    def line(self, visit: Visit) -> Line:
        """A visit's cells, but with every α as 0."""
        return step_line(self.gate, visit, {}, named=self.named)

    @cached_property
    def first_visits(self) -> list[Visit]:
        """A visit to each row from the start, which has the row's own cells."""
        return [visit_from(self.gate, self.key[0].before, n) for n in range(len(self.gate.rows))]

    @property
    def targets(self) -> list[str]:
        return [spelt(visit.target) for visit in self.first_visits]
