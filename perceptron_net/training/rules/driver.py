"""Advancing a run until it has a reason to stop, and choosing the weights to keep."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from typing import TypeVar

from perceptron_net.progress import Progress
from perceptron_net.training.rules.delta import DeltaRun
from perceptron_net.training.rules.dual import DualRun
from perceptron_net.training.rules.fixed_point import NeedsFloats
from perceptron_net.training.rules.hebb import HebbRun
from perceptron_net.training.rules.margin import Widest, widest_margin
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.primal import PrimalRun
from perceptron_net.training.rules.run import VISIT_WORK, Run, Stop
from perceptron_net.training.rules.winnow import WinnowRun
from perceptron_net.training.training_set import Sums, TrainingSet

# Without --epochs a run gets this much work, counted in multiplications, or more on large data.
WORK_BUDGET = 1 << 35
PATIENT_EPOCHS = 100  # Before asking whether the data can be separated at all.
PLATEAU_EPOCHS = 5

_T = TypeVar("_T")
_RUNS: dict[str, type[Run]] = {
    "primal": PrimalRun, "dual": DualRun, "kernel": DualRun,
    "hebb": HebbRun, "delta": DeltaRun, "winnow": WinnowRun,
}  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class RuleResult:
    """`kept` says which weights `sums` are, such as "last" or "best".

    `run` is None for a rule that makes no updates. `kept_updates` is how many of them went into
    the weights, or None for all.
    """

    sums: Sums
    kept: str
    stop: Stop
    run: Run | None
    kept_updates: int | None
    widest: Widest | None = field(default=None, kw_only=True)


def solve(rule: str, examples: TrainingSet, progress: Progress) -> RuleResult:
    if rule == "lp" and examples.verdict.sums:
        return RuleResult(examples.verdict.sums, "lp", "converged", None, None)
    if rule == "margin" and (widest := widest_margin(examples, progress)):
        return RuleResult(widest.sums, "margin", "converged", None, None, widest=widest)
    if rule in ("lp", "margin"):
        # No weights are right on every row, so a short run finds some that are right on many.
        short = replace(examples.options, epochs=PATIENT_EPOCHS)
        rule, examples = "kernel" if short.kernel else "primal", replace(examples, options=short)
    run, stop = with_run(rule, examples, lambda run: _until_stopped(run, progress))
    run.release()
    keep = examples.options.keep or ("pocket" if run.mistake_driven else "last")
    if isinstance(run, PerceptronRun) and run.averaged:
        return RuleResult(run.average(), "averaged", stop, run, None)
    if keep == "last" or stop == "converged":
        return RuleResult(run.last(), "last", stop, run, None)
    sums, updates = run.best()
    return RuleResult(sums, "best", stop, run, updates)


def with_run(rule: str, examples: TrainingSet, job: Callable[[Run], _T]) -> tuple[Run, _T]:
    """Do a job on a new run: exactly if the numbers allow, and otherwise in floats."""
    why_floats = "the features are standardised" if examples.options.scale else None
    try:
        return (run := _RUNS[rule](examples, why_floats)), job(run)
    except NeedsFloats as reason:
        return (run := _RUNS[rule](examples, str(reason))), job(run)


def _until_stopped(run: Run, progress: Progress) -> Stop:
    options, count = run.examples.options, len(run.examples.labels)
    verdict_work, budget = _budgets(run)
    least_loss, loss, level_epochs = inf, 0.0, 0
    may_ask = run.mistake_driven  # For a verdict, which is no reason for other rules to stop.
    while True:
        # Slices grow with the run, so that a short one is never charged for compiling.
        before = run.epochs
        more = max(min(3 * before, 1 << 20), 4) if options.tolerance is None else 1
        if (last := options.epochs or PATIENT_EPOCHS) > before:
            more = min(more, last - before)
        log = run.advance(min(more, run.most_epochs - before))
        if stop := run.finished():
            return stop
        if run.epochs >= run.most_epochs:
            return "done"
        if options.tolerance is not None:
            loss += float(log.losses.sum()) * run.history.loss_unit
            if run.epochs > before:
                level = loss > least_loss - float(options.tolerance) * count
                level_epochs = level_epochs + 1 if level else 0
                least_loss, loss = min(least_loss, loss), 0
            if level_epochs >= PLATEAU_EPOCHS:
                return "tolerance"
        if options.epochs:
            progress(run.epochs, options.epochs)
            if run.epochs >= options.epochs:
                return "epochs"
            continue
        progress(min(run.work, budget), budget)
        if options.batch and run.cursor.place:  # Its update is half made.
            continue
        patient = run.visits >= PATIENT_EPOCHS * count and run.work >= verdict_work
        if may_ask and (patient or run.work >= budget // 4):
            may_ask = False
            if run.examples.verdict.separable is False:
                return "verdict"
        elif run.work >= budget:
            return "budget"


def _budgets(run: Run) -> tuple[int, int]:
    """The work that a verdict is likely to cost, and the work that the whole run may do."""
    count, width = run.examples.matrix.values.shape
    gates = run.examples.gates
    epoch = count * (width * gates + VISIT_WORK)
    large = min(count * epoch, 8 * WORK_BUDGET) if run.examples.options.kernel else 1000 * epoch
    # With a caveat, Novikoff's theorem does not promise that the run will end.
    least = WORK_BUDGET // 64 if run.caveat else WORK_BUDGET
    return 30 * min(count, width) ** 2 * width * gates**2, max(least, large)
