"""`train`: from data to a gate for each target."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED
from perceptron_net.datasets.matrix import Matrix
from perceptron_net.datasets.schema import Label
from perceptron_net.errors import DataError, OptionError, quoted
from perceptron_net.progress import Progress, silent
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.keeping import Kept, kept_model
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.problem import Problem
from perceptron_net.training.results import Fit
from perceptron_net.training.running import PATIENT_EPOCHS, Run, idle_run, run_rule
from perceptron_net.training.task import Task, prepare
from perceptron_net.training.verdict import Judge


def train(
    data: Any,
    labels: Any = None,
    *,
    positive: Label | None = None,
    test: Any = None,
    holdout: float | str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Fit:
    """Train a gate for each target of (rows, labels), of a `Table`, or of the file that holds one.

    >>> fit = train([[3, 3], [4, 3], [1, 1]], [1, 1, -1], rule="dual")
    >>> fit.weights, fit.bias, fit.alpha
    ([1, 1], -3, [2, 0, 5])

    Each option is that of `pnet train`:

    - The model: `rule`, `kernel`, `degree`, `gamma`, `coef0`, `products`, `minimal`.
    - The run: `rate`, `start`, `order`, `seed`, `mistake`, `fixed_bias`, `epochs`, `tolerance`,
      `penalty`, `alpha`, `l1_ratio`, `keep`, `allow_errors`.
    - For a table: `target`, `inputs`, `ignore`, `categorical`, and those of `read_table`.

    `test` is a table, its file or a pair (rows, labels). Data that no gate fits is no error:
    see the result's `converged`, `separable` and `witness`.
    """
    task = prepare(data, labels, positive=positive, test=test, holdout=holdout, **options)
    return fit_task(task, progress)


def fit_task(task: Task, progress: Progress = silent) -> Fit:
    data, settings, gates = task.data, task.settings, []
    names = iter(data.schema.gate_names)
    with data.naming_cells():
        everything = Matrix(data.schema.with_products(data.points))
    for target, codes in zip(data.schema.targets, data.codes, strict=True):
        own, matrix = data, everything
        if not (used := codes != SKIPPED).all():
            own, matrix, codes = data.rows(used), Matrix(everything.values[used]), codes[used]
        if not len(codes):
            raise DataError(f"no row is left to train {quoted(target.name)} on.", data.location)
        if settings.minimal and not matrix.signals:
            raise OptionError("--minimal needs inputs that are all bits.", data.location)
        low = target.labels[0] if len(target.labels) == 2 and not target.rest else None
        rule = settings.rule_for(*matrix.values.shape)
        for code in target.gate_codes:
            judge = Judge(Problem(matrix, (codes == code).view(np.int8) * 2 - 1, settings))
            with own.naming_cells():
                run, kept = _learn(judge, rule, progress)
            gate = GateFit(
                name=next(names), target=target.name, high=target.labels[code], low=low, rule=rule,
                skipped=len(used) - len(codes), data=own, run=run, kept=kept, judge=judge,
            )  # fmt: skip
            gates.append(gate)
    return Fit(tuple(gates), settings, data, task.test)


def _learn(judge: Judge, rule: str, progress: Progress) -> tuple[Run, Kept]:
    problem, settings = judge.problem, judge.problem.settings
    if rule != "lp":
        run = run_rule(problem, rule, judge.hopeless, progress)
        kept = kept_model(run)
    elif plane := judge.verdict.plane:
        run = idle_run(problem, plane)
        kept = Kept("lp", plane, run.record.counts)
    else:  # The LP has no weights to offer, so a short run finds some to report.
        short = replace(problem, settings=replace(settings, epochs=PATIENT_EPOCHS))
        run = run_rule(short, "primal", judge.hopeless, progress)
        kept = kept_model(run)
    if settings.minimal and (least := _minimal(problem, progress)):
        return run, kept._replace(how=least[0], decider=least[1])
    return run, kept


def _minimal(problem: Problem, progress: Progress) -> tuple[str, Linear] | None:
    """The least integer weights, with the bias halfway between the sums on either side."""
    from perceptron_net.threshold.minimal import smallest_found

    found, proved = smallest_found(problem.matrix.values == 1, problem.labels > 0, progress)
    if found is None:
        return None
    weights, threshold = found
    how = "minimal" if proved else "smallest"
    if problem.matrix.signals == "bipolar":
        return how, Linear(weights, sum(weights) + 1 - 2 * threshold)
    return how, Linear(weights, Fraction(1, 2) - threshold)
