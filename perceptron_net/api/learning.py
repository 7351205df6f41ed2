"""`learn`, and its result."""

from collections.abc import Callable, Iterable

from numpy.typing import ArrayLike

from perceptron_net.api.datasets import TestRows, encode, training_data
from perceptron_net.api.tables import TableLike
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import TrainingData, labels_for
from perceptron_net.datasets.schema import Label
from perceptron_net.learning.learn import layer_widths, learn_network
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.result import LearnedCircuit
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.options import Choice, ColumnChoice, Reading


class Learned(LearnedCircuit):
    """What `learn` returns. Each accuracy is the circuit's own, measured when it is first read."""

    def predict(self, rows: TableLike | ArrayLike) -> Array:
        """The label for each row: (n,), or (n, targets) for several."""
        schema = self.data.train.schema
        return labels_for(schema, circuit_codes(self.circuit, encode(schema, rows)))


def learn(
    data: TableLike | ArrayLike, labels: TableLike | ArrayLike | None = None, *,
    # The network.
    hidden: int | Iterable[int] | None = None, max_units: int | None = None,
    max_fanin: int | None = None, max_weight: int | None = None,
    # The run.
    effort: float = 1, seed: int = 0, jobs: int | None = None,
    # The rows and columns.
    target: Choice = (), inputs: Choice = (), ignore: Choice = (), categorical: Choice = (),
    positive: Label | None = None, test: TestRows | None = None,
    holdout: float | str | None = None,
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
    keyword is the option of `pnet learn`. `on_read` is shown the encoded rows before the run.
    `progress` may be called from any thread.
    """
    given = dict(locals())
    options = LearnOptions(max_units, max_fanin, max_weight, effort, seed, jobs)
    widths = None if hidden is None else layer_widths(hidden)
    rows = training_data(
        data, labels, Reading.among(given), ColumnChoice.among(given), positive=positive,
        test=test, holdout=holdout, seed=options.seed, note=note or unheard,
    )  # fmt: skip
    if on_read:
        on_read(rows)
    return Learned(**vars(learn_network(rows, widths, options, progress)))
