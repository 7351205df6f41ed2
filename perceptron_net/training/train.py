"""From a data set to a gate for each target."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED, Dataset
from perceptron_net.datasets.matrix import Matrix
from perceptron_net.datasets.schema import Target, spelt
from perceptron_net.errors import DataError, OptionError, option, quoted
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import number_in
from perceptron_net.progress import Progress
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.many_classes import ManyClasses
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.options import Options
from perceptron_net.training.rules.driver import RuleResult, solve
from perceptron_net.training.starts import first_weights
from perceptron_net.training.training_set import TrainingSet


def train_gates(data: Dataset, options: Options, progress: Progress) -> Iterator[GateFit]:
    names, starts = iter(data.schema.gate_names), iter(first_weights(data.schema, options))
    with data.naming_cells():
        everything = Matrix(data.schema.with_products(data.points))
    turns = _turns(data, options.order) if isinstance(options.order, tuple) else None
    for target, codes in zip(data.schema.targets, data.codes, strict=True):
        own, matrix = data, everything
        if not (used := codes != SKIPPED).all():
            own, matrix, codes = data.rows(used), Matrix(everything.values[used]), codes[used]
        _refuse_misfits(own, matrix, target, options)
        low = target.labels[0] if len(target.labels) == 2 and not target.rest else None
        order = None if turns is None else np.argsort(turns[used], kind="stable")
        together = len(target.labels) > 2 and options.argmax
        runs = [target.gate_codes] if together else [[code] for code in target.gate_codes]
        for gate_codes in runs:
            signs = (codes == gate_codes[0]).view(np.int8) * 2 - 1
            labels = codes.astype(np.int16) if together else signs
            start = tuple(islice(starts, len(gate_codes)))
            error = _error(target) if options.update == "error" else 1
            kind = ManyClasses if together else TrainingSet
            examples = kind(matrix, labels, options, start, order, error)
            least = _minimal(examples, progress) if options.minimal else None
            rule = "minimal" if least else options.rule_for(*matrix.values.shape)
            with own.naming_cells():
                solution = least or solve(rule, examples, progress)
            for position, code in enumerate(gate_codes):
                yield GateFit(
                    **vars(solution), name=next(names), target=target.name, low=low,
                    high=target.labels[code], rule=rule, skipped=len(used) - len(codes), data=own,
                    examples=examples, position=position, classes=target.labels if together else (),
                )  # fmt: skip


def _turns(data: Dataset, order: tuple[int, ...]) -> Array:
    """When each row comes in a pass. Those that a table only implies are last."""
    turns, numbers = {number: turn for turn, number in enumerate(order)}, data.row_numbers.tolist()
    faults = {
        "names {} more than once": {n for turn, n in enumerate(order) if turns[n] != turn},
        "names {}, which it does not train on": turns.keys() - numbers,
        "leaves out {}": set(numbers) - turns.keys() - {0},
    }
    for fault, rows in faults.items():
        if rows:
            what = fault.format(f"row {min(rows)}")
            raise OptionError(f"{option('order')} {what}. Give each row once.", data.location)
    return np.array([turns.get(number, len(order)) for number in numbers])


def _numbers(target: Target) -> list[Number]:
    """The labels as numbers, if they all are."""
    found = [number_in(spelt(label), ".") for label in target.labels]
    return [] if None in found else [number for number in found if number is not None]


def _error(target: Target) -> Number:
    """|t − o| on a mistake. Labels that are not two numbers count as 0 and 1."""
    numbers = _numbers(target)
    return (max(numbers) - min(numbers) or 1) if len(numbers) == 2 else 1


def _refuse_misfits(data: Dataset, matrix: Matrix, target: Target, options: Options) -> None:
    """Options that make no sense with these rows."""
    name, many, numbers = quoted(target.name), len(target.labels) > 2, _numbers(target)
    if not len(data.points):
        raise DataError(f"no row is left to train {name} on.", data.location)
    if options.minimal and not matrix.signals:
        raise OptionError(
            f"{option('minimal', True)} needs inputs that are all bits.", data.location
        )
    if many and options.argmax and options.on_tie == "low":
        raise OptionError(
            f"{option('on_tie', 'low')} cannot go with the argmax rule for the classes of {name}: "
            f"the first of those that tie wins. See {option('multiclass', 'one-vs-rest')}."
        )
    if options.rule == "delta" and many and numbers and not options.multiclass:
        counted = max(numbers) - min(numbers) == len(numbers) - 1
        fractions = any(number.denominator > 1 for number in numbers)
        if fractions or (len(numbers) == len(data.points) and not counted):
            raise DataError(
                f"{name} seems to hold measurements, and there is no regression here: the delta "
                "rule trains a gate, on targets of −1 and 1. If they are classes, give "
                f"{option('multiclass', 'one-vs-rest')}.",
                data.location,
            )


def _minimal(examples: TrainingSet, progress: Progress) -> RuleResult | None:
    """The least integer weights, with the bias halfway between the sums on either side."""
    from perceptron_net.threshold.minimal import smallest_found

    gate, proved = smallest_found(examples.matrix.values == 1, examples.labels > 0, progress)
    if gate is None:
        return None
    weights, threshold = gate
    bipolar = examples.matrix.signals == "bipolar"
    bias = sum(weights) + 1 - 2 * threshold if bipolar else Fraction(1, 2) - threshold
    kept = "minimal" if proved else "smallest"
    return RuleResult((Linear(weights, bias),), kept, "converged", None, None)
