"""`predict`: labels for new rows, from a model or from a circuit."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import files
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.encoding import encode
from perceptron_net.errors import DataError, OptionError, plural
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import TableLike, as_table
from perceptron_net.training.models.model import Model, accuracy_of, labels_for, percent
from perceptron_net.training.models.model_file import FORMAT, bare_schema, load_model, schema_of
from perceptron_net.training.results import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """`predictions` is (n,), or (n, targets) for several. `accuracy` is None without labels.

    `rows` has each one's row number, which repeats where a row had don't-cares among its inputs.
    """

    targets: tuple[str, ...]
    rows: Array
    predictions: Array
    accuracy: float | None
    labelled: int  # The rows that `accuracy` is a share of.

    def __repr__(self) -> str:
        accuracy = "" if self.accuracy is None else f", {percent(self.accuracy)} right"
        return f"<Predictions for {plural(len(self.rows), 'row')}{accuracy}>"


def predict(
    model: Model | Fit | CircuitLike,
    data: TableLike | ArrayLike,
    labels: ArrayLike | None = None,
    *,
    missing: str | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> Predictions:
    """The labels for a table, its file, a data frame or an array, with optional true `labels`.

    With `missing="skip"`, rows that lack an input are left out, and `note` is told how many.

    >>> predict("nand", [[0, 1], [1, 1]]).predictions.tolist()
    [1, 0]
    """
    if isinstance(model, str | os.PathLike):
        model = _load_either(model)
    if isinstance(model, Fit):
        model = model.model
    if not isinstance(model, Model | Circuit):
        raise OptionError("predict needs a model, a circuit or the file of either, then the rows.")
    schema = model.schema if isinstance(model, Model) else schema_of(model)
    if missing is not None:
        data = as_table(data, missing=missing)  # type: ignore[arg-type]
    bare = model if isinstance(model, Circuit) and schema == bare_schema(model) else None
    dataset = encode(schema, data, labels, circuit=bare)
    for text in dataset.notes:
        note(text)
    codes = model.codes(dataset) if isinstance(model, Model) else _circuit_codes(model, dataset)
    names = tuple(target.name for target in schema.targets)
    answers = labels_for(schema, codes)
    return Predictions(
        names,
        dataset.row_numbers,
        answers,
        accuracy_of(codes, dataset),
        int(dataset.labelled.sum()),
    )


def _load_either(path: PathLike) -> Model | Circuit:
    """A model may have any suffix, so it is known by how it starts."""
    from perceptron_net.formats.registry import load

    if path == "-" or Path(path).suffix.lower() in (".json", ".model"):
        return load_model(path)
    if os.path.isfile(path) and FORMAT.encode() in files.read_bytes(path)[:100].replace(b"\0", b""):
        return load_model(path)
    return load(path)


def _circuit_codes(circuit: Circuit, data: Dataset) -> list[Array]:
    from perceptron_net.simulation.evaluation import evaluate

    try:
        high = iter(evaluate(circuit, data.points).T > 0)
    except DataError as error:
        raise DataError(error.message, data.location) from None
    outputs = [[next(high) for _ in target.gate_codes] for target in data.schema.targets]
    return [bits[0].astype(np.intp) if len(bits) == 1 else np.argmax(bits, 0) for bits in outputs]
