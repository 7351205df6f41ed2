"""`predict`: labels for new rows, from a model or from a circuit."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from perceptron_net import files
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike, as_circuit
from perceptron_net.datasets.circuits import circuit_codes, port_schema, stored_schema
from perceptron_net.datasets.dataset import accuracy_of, labels_for, percent
from perceptron_net.datasets.encoding import encode
from perceptron_net.errors import OptionError, plural
from perceptron_net.files import PathLike
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import TableLike, as_table
from perceptron_net.training.models.model import Model
from perceptron_net.training.models.model_file import FORMAT, load_model

if TYPE_CHECKING:
    from perceptron_net.training.fit import Fit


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
    model: "Model | Fit | CircuitLike",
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
    source = _load_either(model) if isinstance(model, str | os.PathLike) else model
    source = getattr(source, "model", source)  # A `Fit` holds its model.
    if missing is not None:
        data = as_table(data, missing=missing)  # type: ignore[arg-type]
    if isinstance(source, Model):
        dataset = encode(source.schema, data, labels)
        codes = source.codes(dataset)
    elif isinstance(source, Circuit):
        stored = stored_schema(source)
        schema = stored or port_schema(source.input_names, source.output_names, source.bipolar)
        dataset = encode(schema, data, labels, circuit=None if stored else source)
        codes = circuit_codes(source, dataset)
    else:
        raise OptionError("predict needs a model, a circuit or the file of either, then the rows.")
    for text in dataset.notes:
        note(text)
    names = tuple(target.name for target in dataset.schema.targets)
    answers, accuracy = labels_for(dataset.schema, codes), accuracy_of(codes, dataset)
    return Predictions(names, dataset.row_numbers, answers, accuracy, int(dataset.labelled.sum()))


def _load_either(path: PathLike) -> Model | Circuit:
    """A model may have any suffix, so it is known by how it starts."""
    if path == "-" or Path(path).suffix.lower() in (".json", ".model"):
        return load_model(path)
    if os.path.isfile(path) and FORMAT.encode() in files.read_bytes(path)[:100].replace(b"\0", b""):
        return load_model(path)
    return as_circuit(path)
