"""`train`: from data to a gate for each target."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.datasets.dataset import SKIPPED, Dataset
from perceptron_net.datasets.loading import TrainingData, load_training_data
from perceptron_net.datasets.matrix import Matrix
from perceptron_net.datasets.schema import Label
from perceptron_net.errors import DataError, OptionError, option, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.frames import TableLike
from perceptron_net.tables.selection import Choice
from perceptron_net.training.fit import Fit
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.many_classes import ManyClasses
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.options import OPTIONS, Options
from perceptron_net.training.rules import rule_named
from perceptron_net.training.rules.rule import RuleResult
from perceptron_net.training.training_set import TrainingSet

Amount = float | Fraction | str
"""A number, or text such as "1/3"."""

_READING = ("header", "dialect", "delimiter", "decimal", "skip", "sheet", "missing")


def train(
    data: TableLike | ArrayLike, labels: ArrayLike | None = None, *,
    # The model.
    rule: str | None = None, kernel: str | None = None, degree: int | None = None,
    gamma: Amount | None = None, coef0: Amount | None = None, products: bool = False,
    minimal: bool = False, multiclass: str | None = None, scale: bool = False,
    # The run.
    rate: Amount | None = None, start: str | Iterable[Amount | Iterable[Amount]] | None = None,
    order: str = "cyclic", seed: int = 0, mistake: str = "margin", fixed_bias: bool = False,
    epochs: int | None = None, tolerance: Amount | None = None, penalty: str | None = None,
    alpha: Amount | None = None, l1_ratio: Amount | None = None, keep: str | None = None,
    allow_errors: bool = False,
    # The rows and columns.
    target: Choice = (), inputs: Choice = (), ignore: Choice = (), categorical: Choice = (),
    positive: Label | None = None, test: TableLike | tuple[ArrayLike, ArrayLike] | None = None,
    holdout: float | str | None = None,
    # Reading a file.
    header: bool | None = None, dialect: str | None = None, delimiter: str | None = None,
    decimal: str | None = None, skip: int | None = None, sheet: str | None = None,
    missing: str | None = None,
    progress: Progress = silent, on_read: Callable[[TrainingData], object] | None = None,
) -> Fit:  # fmt: skip
    """Train a gate for each target of (rows, labels), a table, its file or a data frame.

    >>> fit = train([[3, 3], [4, 3], [1, 1]], [1, 1, -1], rule="dual")
    >>> fit.weights, fit.bias, fit.alpha
    ([1, 1], -3, [2, 0, 5])

    Each keyword is the option of `pnet train`. `on_read` is shown the encoded rows before the run.
    Data that no gate fits is no error: see the result's `converged`, `separable` and `witness`.
    """
    given = dict(locals())
    options = Options.of({name: given[name] for name in OPTIONS})
    rows = load_training_data(
        data, labels, target=target, inputs=inputs, ignore=ignore, categorical=categorical,
        positive=positive, test=test, holdout=holdout, seed=options.seed,
        product_degree=options.degree if options.products else None,
        reading={name: given[name] for name in _READING},
    )  # fmt: skip
    if on_read:
        on_read(rows)
    return Fit(tuple(_gates(rows.train, options, progress)), rows.train, rows.test, rows.notes)


def _gates(data: Dataset, options: Options, progress: Progress) -> Iterator[GateFit]:
    names = iter(data.schema.gate_names)
    with data.naming_cells():
        everything = Matrix(data.schema.with_products(data.points))
    for target, codes in zip(data.schema.targets, data.codes, strict=True):
        own, matrix = data, everything
        if not (used := codes != SKIPPED).all():
            own, matrix, codes = data.rows(used), Matrix(everything.values[used]), codes[used]
        if not len(codes):
            raise DataError(f"no row is left to train {quoted(target.name)} on.", data.location)
        if options.minimal and not matrix.signals:
            message = f"{option('minimal', True)} needs inputs that are all bits."
            raise OptionError(message, data.location)
        low = target.labels[0] if len(target.labels) == 2 and not target.rest else None
        rule = options.rule_for(*matrix.values.shape)
        for examples, gate_codes in _training_sets(matrix, codes, target.gate_codes, options):
            together = examples.gates > 1
            with own.naming_cells():
                solution = rule_named(rule, argmax=together).solve(examples, progress)
            if options.minimal:
                solution = _minimal(examples, solution, progress)
            for position, code in enumerate(gate_codes):
                yield GateFit(
                    **vars(solution), name=next(names), target=target.name, low=low,
                    high=target.labels[code], rule=rule, skipped=len(used) - len(codes), data=own,
                    examples=examples, position=position, classes=target.labels if together else (),
                )  # fmt: skip


def _training_sets(
    matrix: Matrix, codes: Array, gates: range, options: Options
) -> Iterator[tuple[TrainingSet, range]]:
    """One for all of a target's gates, or one for each, with the codes of their classes."""
    if len(gates) > 1:
        together = ManyClasses(matrix, codes.astype(np.int16), options, len(gates))
        if options.argmax:
            yield together, gates
            return
    for code in gates:
        if len(gates) > 1 and isinstance(options.start, tuple):
            options = replace(options, start=together.start[code])
        labels = (codes == code).view(np.int8) * 2 - 1
        yield TrainingSet(matrix, labels, options), range(code, code + 1)


def _minimal(examples: TrainingSet, solution: RuleResult, progress: Progress) -> RuleResult:
    """The least integer weights, with the bias halfway between the sums on either side."""
    from perceptron_net.threshold.minimal import smallest_found

    gate, proved = smallest_found(examples.matrix.values == 1, examples.labels > 0, progress)
    if gate is None:
        return solution
    weights, threshold = gate
    bipolar = examples.matrix.signals == "bipolar"
    bias = sum(weights) + 1 - 2 * threshold if bipolar else Fraction(1, 2) - threshold
    return replace(
        solution, sums=(Linear(weights, bias),), kept="minimal" if proved else "smallest"
    )
