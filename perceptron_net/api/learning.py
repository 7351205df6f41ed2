"""`learn`, and its result."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.api.datasets import TestRows, encode, training_data
from perceptron_net.api.tables import TableLike, as_table, is_table
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import TrainingData, labels_for
from perceptron_net.datasets.schema import Label
from perceptron_net.datasets.scores import circuit_scores, probabilities
from perceptron_net.datasets.words import as_read_by
from perceptron_net.errors import DataError, OptionError, option, plural, quoted
from perceptron_net.learning.learn import layer_widths, learn_network
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.result import LearnedCircuit
from perceptron_net.learning.weighting import ClassWeight, checked_weights
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.options import Choice, ColumnChoice, Reading


class Learned(LearnedCircuit):
    """What `learn` returns. Each accuracy is the circuit's own, measured when it is first read."""

    def predict(self, rows: TableLike | ArrayLike) -> Array:
        """The label for each row: (n,), or (n, targets) for several."""
        schema = as_read_by(self.circuit, self.data.train.schema)
        return labels_for(schema, circuit_codes(self.circuit, encode(schema, rows)))

    def decision_function(self, rows: TableLike | ArrayLike) -> Array:
        """The log-odds: (n,) for the second of two classes, or else (n, outputs)."""
        scores = np.hstack(self._scores(rows))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, rows: TableLike | ArrayLike) -> Array:
        """The chance of each of `classes`. The largest is that of the label from `predict`."""
        return np.hstack(list(map(probabilities, self._scores(rows))))

    def _scores(self, rows: TableLike | ArrayLike) -> list[Array]:
        schema = as_read_by(self.circuit, self.data.train.schema, scores=True)
        return circuit_scores(self.circuit, encode(schema, rows, labelled=False))


def learn(
    data: TableLike | ArrayLike, labels: TableLike | ArrayLike | None = None, *,
    # The network.
    hidden: int | Iterable[int] | None = None, method: str | None = None,
    max_units: int | None = None, max_fanin: int | None = None, max_weight: int | None = None,
    # The run.
    effort: float = 1, seed: int = 0, jobs: int | None = None,
    # The rows and columns.
    target: Choice = (), inputs: Choice = (), ignore: Choice = (), categorical: Choice = (),
    positive: Label | None = None, test: TestRows | None = None,
    holdout: float | str | None = None, class_weight: ClassWeight | None = None,
    weights: str | ArrayLike | None = None,
    # Reading a file.
    header: bool | None = None, dialect: str | None = None, delimiter: str | None = None,
    decimal: str | None = None, skip: int | None = None, sheet: str | None = None,
    encoding: str | None = None, transpose: bool = False, missing: str | None = None,
    note: Listener | None = None, progress: Progress = silent,
    on_read: Callable[[TrainingData], object] | None = None,
) -> Learned:  # fmt: skip
    """Learn a circuit of step units from (rows, labels), a table, its file or a data frame.

    >>> xor = learn([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], hidden=[2])
    >>> len(xor.circuit.units), xor.accuracy, xor.predict([[1, 0]]).tolist()
    (3, 1.0, [1])

    `hidden` gives the width of each hidden layer; without it, the structure is learned too. Each
    keyword is the option of `pnet learn`. `weights` is a column's name, or a number for each row.
    `on_read` is shown the encoded rows before the run. `progress` may be called from any thread.
    """
    given = dict(locals())
    options = LearnOptions(max_units, max_fanin, max_weight, effort, seed, jobs, method)
    widths = None if hidden is None else layer_widths(hidden)
    reading, choice = Reading.among(given), ColumnChoice.among(given)
    if isinstance(weights, str):
        if labels is not None or not is_table(data):
            raise OptionError(f"{option('weights')} can name a column only of a single table.")
        data = as_table(data, reading, note)
        if isinstance(test, str | os.PathLike):
            test = as_table(test, reading, note)
        column = data.column(weights)
        ignored = [ignore] if isinstance(ignore, str | int) else list(ignore)
        reading, choice = Reading(missing=missing), replace(choice, ignore=[*ignored, column.name])
        weights = checked_weights(column.numbers(), f"the weights in {quoted(weights)}")
    rows = training_data(
        data, labels, reading, choice, positive=positive, test=test, holdout=holdout,
        seed=options.seed, note=note or unheard,
    )  # fmt: skip
    counts = None if weights is None else _row_weights(weights, rows, split=holdout is not None)
    if on_read:
        on_read(rows)
    return Learned(**vars(learn_network(rows, widths, options, progress, counts, class_weight)))


def _row_weights(weights: ArrayLike, rows: TrainingData, split: bool) -> Array:
    """Those of the training rows. One that the table only implies, whose number is 0, weighs 1."""
    values, train = checked_weights(weights, "the weights of the rows"), rows.train
    parts = [train, rows.test] if split and rows.test else [train]
    count = (
        max(part.row_numbers.max() for part in parts) if train.lines is None else len(train.lines)
    )
    if values.shape != (count,):
        raise DataError(f"there are {plural(count, 'row')}, but the weights are {values.shape}.")
    return np.append(1.0, values)[train.row_numbers]
