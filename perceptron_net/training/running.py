"""Running a rule until it has a reason to stop."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.training import loops
from perceptron_net.training.learners import Dual, Learner, Primal
from perceptron_net.training.models.decision_functions import Decider, Linear
from perceptron_net.training.problem import VISIT_WORK, Problem, TooLargeForIntegers, Weights
from perceptron_net.training.record import Record

# Without --epochs a run gets this much work, counted in multiplications, or more on large data.
WORK_BUDGET = 1 << 35
PATIENT_EPOCHS = 100  # Before asking whether the data can be separated at all.
PLATEAU_EPOCHS = 5

Stop = Literal["clean", "epochs", "tolerance", "verdict", "budget"]


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run. `best` is the update after which a kernel run had the fewest errors."""

    problem: Problem
    record: Record
    last: Decider
    stop: Stop
    epochs: int
    visits: int
    work: int
    exact: bool
    best: int

    def history(self, stops: Array) -> tuple[Weights, Array]:
        """A linear run's weights after each of an ascending array of numbers of updates."""
        if not self.problem.settings.penalty:
            form = Weights(self.problem, self.exact)
            return form, form.replay(self.record.rows, stops)
        # A penalty acts between the mistakes too, so the run itself is made again.
        learner, history = Primal(self.problem, exact=False), []
        for stop in stops.tolist():
            while (missing := stop - int(learner.walk[loops.UPDATES])) > 0:
                left = self.epochs - int(learner.walk[loops.EPOCH])
                if left <= 0:
                    break
                learner.walk[loops.CLEAN] = 0
                learner.advance(min(left, missing), missing)
            history.append(learner.weights.copy())
        return learner.form, np.array(history)


def run_rule(problem: Problem, rule: str, hopeless: Callable[[], bool], progress: Progress) -> Run:
    """Train in integers if the sums fit. `hopeless` is asked once, if the run drags on."""
    kind = Primal if rule == "primal" else Dual
    try:
        return _drive(kind(problem, exact=True), hopeless, progress)
    except TooLargeForIntegers:
        return _drive(kind(problem, exact=False), hopeless, progress)


def _drive(learner: Learner, hopeless: Callable[[], bool], progress: Progress) -> Run:
    problem, walk = learner.problem, learner.walk
    settings, count = problem.settings, len(problem.labels)
    record = Record(problem, float(learner.sum_unit))
    plateau = _Plateau(settings.tolerance * 1.0 * count) if settings.tolerance is not None else None
    verdict_work, budget = _budgets(problem)
    asked, epochs = False, 0
    stop: Stop | None = None
    while stop is None:
        # Slices grow with the run, so that a short one is never charged for compiling.
        more = 1 if plateau else max(min(3 * epochs, 1 << 20), 4)
        if settings.epochs:
            more = min(more, settings.epochs - epochs)
        elif epochs < PATIENT_EPOCHS:
            more = min(more, PATIENT_EPOCHS - epochs)
        record.add(log := learner.advance(more))
        before, epochs = epochs, int(walk[loops.EPOCH])
        if plateau:
            plateau.add(float(log.losses.sum()) * float(learner.sum_unit), epochs > before)
        if walk[loops.CLEAN] and (last := _confirmed(learner, record)):
            stop = "clean"
        elif plateau and plateau.flat >= PLATEAU_EPOCHS:
            stop = "tolerance"
        elif settings.epochs:
            stop = "epochs" if epochs >= settings.epochs else None
            progress(epochs, settings.epochs)
        else:
            patient = learner.visits >= PATIENT_EPOCHS * count and learner.work >= verdict_work
            if not asked and (patient or learner.work >= budget // 4):
                asked = True
                stop = "verdict" if hopeless() else None
            elif learner.work >= budget:
                stop = "budget"
            progress(min(learner.work, budget), budget)
    if stop != "clean":
        last = _current(learner, record)
    assert last is not None
    totals = (epochs, learner.visits, learner.work)
    return Run(problem, record, last, stop, *totals, learner.exact, int(walk[loops.BEST]))


def _budgets(problem: Problem) -> tuple[int, int]:
    """The work that a verdict is likely to cost, and the work that the whole run may do."""
    count, width = problem.matrix.values.shape
    epoch = count * (width + VISIT_WORK)
    kernel = problem.settings.kernel
    large = min(count * epoch, 8 * WORK_BUDGET) if kernel else 1000 * epoch
    # Where Novikoff's theorem does not promise an end, patience is worth less.
    endless = problem.holds_a_bias or (kernel and not kernel.is_inner_product)
    least = WORK_BUDGET // 64 if endless else WORK_BUDGET
    return 30 * min(count, width) ** 2 * width, max(least, large)


def _current(learner: Learner, record: Record) -> Decider:
    problem = learner.problem
    if isinstance(learner, Primal):
        return learner.form.decider(learner.weights)
    if learner.exact or problem.settings.kernel or record.kept < record.updates:
        return problem.decider(record.counts())
    # Floats must be added in the primal rule's order to give its weights to the last digit.
    form = Weights(problem, exact=False)
    return form.decider(form.replay(record.rows, np.array([record.kept]))[0])


def _confirmed(learner: Learner, record: Record) -> Decider | None:
    """The model after a clean pass, if it is right as written; otherwise the run goes on."""
    problem, decider = learner.problem, _current(learner, record)
    if learner.exact:
        return decider
    signs = decider.signs(problem.matrix.values)
    if problem.settings.mistake == "prediction":
        signs[signs == 0] = 1
    wrong = np.flatnonzero(signs != problem.labels)
    if not len(wrong):
        return decider
    learner.walk[loops.CLEAN] = 0
    if not problem.settings.penalty:  # Rounding hid this mistake, and would hide it again.
        learner.walk[loops.FORCED] = wrong[0]
    return None


class _Plateau:
    """Counts passes in a row whose loss is not below the best so far by `tolerance`."""

    def __init__(self, tolerance: float) -> None:
        self.tolerance, self.best, self.loss, self.flat = tolerance, inf, 0.0, 0

    def add(self, loss: float, ends_pass: bool) -> None:
        self.loss += loss
        if ends_pass:
            self.flat = self.flat + 1 if self.loss > self.best - self.tolerance else 0
            self.best, self.loss = min(self.best, self.loss), 0.0


def idle_run(problem: Problem, decider: Linear) -> Run:
    """The run behind weights that were found with no update."""
    return Run(problem, Record(problem, 1.0), decider, "clean", 0, 0, 0, exact=True, best=0)
