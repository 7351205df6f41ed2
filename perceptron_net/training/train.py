"""From a data set to a gate for each target."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED, Dataset
from perceptron_net.datasets.matrix import Matrix
from perceptron_net.errors import DataError, OptionError, option, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.many_classes import ManyClasses
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.options import Options
from perceptron_net.training.rules.driver import RuleResult, solve
from perceptron_net.training.training_set import TrainingSet


def train_gates(data: Dataset, options: Options, progress: Progress) -> Iterator[GateFit]:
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
                solution = solve(rule, examples, progress)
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
