"""From a data set to a whole network."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from perceptron_net import limits
from perceptron_net.datasets.dataset import SKIPPED, Dataset, TrainingData
from perceptron_net.datasets.matrix import blocks, checked_floats
from perceptron_net.datasets.schema import FeatureKind, Schema, kinds_of
from perceptron_net.errors import DataError, OptionError, option, quoted
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.given_layers import with_layers
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.recoding import rescaled
from perceptron_net.learning.result import LearnedCircuit
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.schedule import SMALL_TABLE
from perceptron_net.learning.search import with_any_structure
from perceptron_net.learning.weighting import ClassWeight, class_factors
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress

_TOO_FEW_TO_HOLD_BACK = 20
_NEARLY_COMPLETE = 0.75
_PROGRESS_STEPS = 1000
_MOST_REPEATED = 100_000  # Rows.


def learn_network(
    rows: TrainingData, widths: list[int] | None, options: LearnOptions, progress: Progress,
    weights: Array | None = None, class_weight: ClassWeight | None = None,
) -> LearnedCircuit:  # fmt: skip
    """With `widths`, hidden layers of those; without, the structure is learned too.

    `weights` has one for each training row.
    """
    sample, ports = _prepared(*_counted(rows.train, weights, class_weight), options)
    _require_method(sample, widths, options.method)
    if rows.test:  # A bad cell is found now, and not when the work is done.
        _require_floats(rows.test)
    watched = replace(options, checkpoint=_reporter(progress))
    # The library's own threads would make sums depend on the number of cores.
    with threadpool_limits(1):
        if widths is None:
            found = with_any_structure(sample, ports, watched)
        else:
            found = with_layers(sample, ports, widths, watched)
    watched.checkpoint(1)
    return LearnedCircuit(found, rows, sample, ports, options.seed)


def layer_widths(hidden: int | Iterable[int]) -> list[int]:
    single = isinstance(hidden, str) or not np.iterable(hidden)
    widths: list[int] = [hidden] if single else list(hidden)  # type: ignore[list-item, arg-type]
    if not widths:
        raise OptionError(f"{option('hidden')} needs the width of one or more layers.")
    return [whole_option("hidden", width, 1, limits.HIDDEN_UNITS) for width in widths]


def _require_method(sample: Sample, widths: list[int] | None, method: str | None) -> None:
    needs = None
    if widths and method not in (None, "backpropagation"):
        needs = f"to find the structure itself. Leave out {option('hidden')}"
    elif method in ("parity", "staircase") and sample.reals.any():
        needs = "inputs that are all bits"
    elif method in ("parity", "annealing") and max(sample.classes) > 2:
        needs = f"targets of two classes. See {option('positive')}"
    if needs:
        raise OptionError(f"{option('method', method)} needs {needs}.")


def _counted(
    data: Dataset, weights: Array | None, class_weight: ClassWeight | None
) -> tuple[Dataset, Array]:
    """The rows that count for something, and for how much.

    Where they are too few to hold any back, whole weights are taken as numbers of equal rows.
    """
    _require_floats(data)
    weights = np.ones(len(data.points)) if weights is None else weights
    few = np.count_nonzero(weights) < _TOO_FEW_TO_HOLD_BACK
    if few and not (weights % 1).any() and 0 < weights.sum() <= _MOST_REPEATED:
        data = data.rows(np.repeat(np.arange(len(weights)), weights.astype(np.intp)))
        weights = np.ones(len(data.points))
    weights = weights * class_factors(data, weights, class_weight)
    if not weights.any():
        raise DataError("every row's weight is zero, so none is left to train on.", data.location)
    if not weights.all():
        data, weights = data.rows(weights > 0), weights[weights > 0]
    weights = weights / weights.max()
    return data, weights / weights.mean()


def _kinds(data: Dataset) -> tuple[FeatureKind, ...]:
    """Among real inputs, a column of 0 and 1 is real too: it may yet hold a 2."""
    kinds = kinds_of(data.points)
    if "real" not in kinds:
        return kinds
    inputs = data.schema.inputs
    return tuple("binary" if x.values or x.words else "real" for x in inputs for _ in x.features)


def _require_floats(data: Dataset) -> None:
    with data.naming_cells():
        for rows in blocks(*data.points.shape) if data.points.dtype.kind in "fO" else ():
            checked_floats(data.points[rows], rows.start)


def _prepared(data: Dataset, weights: Array, options: LearnOptions) -> tuple[Sample, Ports]:
    """The labelled rows for the learners, and what turns their networks into circuits."""
    kinds, labels = _kinds(data), np.column_stack(data.codes)
    for target, codes in zip(data.schema.targets, labels.T, strict=True):
        if (codes == SKIPPED).all():
            raise DataError(f"no row is left to train {quoted(target.name)} on.", data.location)
    reals, labelled = (
        np.array(kinds) == "real",
        slice(None) if data.labelled.all() else data.labelled,
    )
    values = data.points if reals.any() else (data.points > 0).view(np.uint8)
    recoding = rescaled(values[labelled], reals, whole_weights=options.max_weight is None)
    classes = tuple(len(target.labels) for target in data.schema.targets)
    few = (labels != SKIPPED).sum(axis=0).max() < _TOO_FEW_TO_HOLD_BACK
    exact = bool(few) or (not reals.any() and _is_a_table(values, labels, data.schema))
    sample = Sample(recoding.points, labels[labelled], classes, reals, weights[labelled], exact)
    if not exact and len(sample) <= SMALL_TABLE:  # The order of so few rows would sway the result.
        sample = sample.rows(np.lexsort([*sample.points.T, *sample.labels.T]))
    # An exact fit leaves no rows to calibrate on, and floats cannot add up shifted inputs.
    return sample, Ports(data.schema, kinds, recoding, scored=not (exact or recoding.shifted))


def _is_a_table(bits: Array, labels: Array, schema: Schema) -> bool:
    """Whether the rows give one answer for nearly every case, which leaves little to guess.

    Categories are seldom logic, so with those it takes every case.
    """
    choices = [len(item.values) or 2 for item in schema.inputs]
    cases, needed = math.prod(choices), 1 if max(choices) > 2 else _NEARLY_COMPLETE
    if len(bits) / cases < needed:
        return False
    packed = np.packbits(bits, axis=1)
    distinct = len(np.unique(packed, axis=0))
    consistent = distinct == len(np.unique(np.column_stack([packed, labels]), axis=0))
    return consistent and distinct >= needed * cases


def _reporter(progress: Progress) -> Callable[[float], None]:
    shown = -1

    def report(share: float) -> None:
        nonlocal shown
        if (done := int(share * _PROGRESS_STEPS)) > shown:
            shown = done
            progress(done, _PROGRESS_STEPS)

    return report
