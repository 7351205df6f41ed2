"""From a data set to a whole network."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from perceptron_net import limits
from perceptron_net.datasets.dataset import SKIPPED, Dataset, TrainingData
from perceptron_net.datasets.matrix import blocks, checked_floats
from perceptron_net.datasets.schema import FeatureKind, kinds_of
from perceptron_net.errors import DataError, OptionError, option, quoted
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.given_layers import with_layers
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.recoding import rescaled
from perceptron_net.learning.result import LearnedCircuit
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.search import with_any_structure
from perceptron_net.numeric.options import whole_option
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress

_TOO_FEW_TO_HOLD_BACK = 20
_NEARLY_COMPLETE = 0.75
_PROGRESS_STEPS = 1000
_RARE = 0.1  # Of the rows.


def learn_network(
    rows: TrainingData, widths: list[int] | None, options: LearnOptions, progress: Progress
) -> LearnedCircuit:
    """With `widths`, hidden layers of those; without, the structure is learned too."""
    sample, ports = _prepared(rows.train, options)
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


def _kinds(data: Dataset) -> tuple[FeatureKind, ...]:
    """Among real inputs, a column that is nearly always 0 is real too: it may yet hold a 2."""
    kinds = kinds_of(data.points)
    if "real" not in kinds:
        return kinds
    named = [bool(item.values) for item in data.schema.inputs for _ in item.features]

    def is_a_bit(column: int) -> bool:
        return named[column] or _RARE < np.mean(data.points[:, column] == 1) < 1 - _RARE

    return tuple(
        "binary" if kind == "binary" and is_a_bit(n) else "real" for n, kind in enumerate(kinds)
    )


def _require_floats(data: Dataset) -> None:
    with data.naming_cells():
        for rows in blocks(*data.points.shape) if data.points.dtype.kind in "fO" else ():
            checked_floats(data.points[rows], rows.start)


def _prepared(data: Dataset, options: LearnOptions) -> tuple[Sample, Ports]:
    """The labelled rows for the learners, and what turns their networks into circuits."""
    _require_floats(data)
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
    cases = math.prod(len(item.values) or 2 for item in data.schema.inputs)
    exact = bool(few) or (not reals.any() and _is_a_table(values, labels, cases))
    sample = Sample(recoding.points, labels[labelled], classes, reals, exact)
    return sample, Ports(data.schema, kinds, recoding)


def _is_a_table(bits: Array, labels: Array, cases: int) -> bool:
    """Whether the rows give one answer for nearly every case, which leaves little to guess."""
    if len(bits) / cases < _NEARLY_COMPLETE:
        return False
    packed = np.packbits(bits, axis=1)
    distinct = len(np.unique(packed, axis=0))
    consistent = distinct == len(np.unique(np.column_stack([packed, labels]), axis=0))
    return consistent and distinct >= _NEARLY_COMPLETE * cases


def _reporter(progress: Progress) -> Callable[[float], None]:
    shown = -1

    def report(share: float) -> None:
        nonlocal shown
        if (done := int(share * _PROGRESS_STEPS)) > shown:
            shown = done
            progress(done, _PROGRESS_STEPS)

    return report
