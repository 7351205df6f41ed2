"""Labels for new rows, from a model or from a circuit."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.api.datasets import encode
from perceptron_net.api.sources import CircuitLike, as_circuit
from perceptron_net.api.tables import TableLike, as_table, is_table
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.refusal import require_stateless
from perceptron_net.datasets.circuits import circuit_codes, port_schema, stored_schema
from perceptron_net.datasets.dataset import Dataset, accuracy_of, labels_for, percent
from perceptron_net.datasets.schema import Label
from perceptron_net.datasets.scores import (
    calibrated_votes,
    circuit_scores,
    for_each_class,
    probabilities,
)
from perceptron_net.datasets.words import as_read_by
from perceptron_net.errors import OptionError, option, plural
from perceptron_net.files import PathLike
from perceptron_net.formats.model_file import is_model, read_model, save_model
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.options import Reading
from perceptron_net.training.models.model import GateModel

if TYPE_CHECKING:
    from perceptron_net.api.training import Fit


class Model(GateModel):
    """Trained gates with their encoding: all that is needed to label new rows."""

    def predict(self, data: TableLike | ArrayLike) -> Array:
        """The labels for a table, a data frame or an array: (n,), or (n, targets) for several."""
        return labels_for(self.schema, self.codes(encode(self.read_schema, data, labelled=False)))

    def decision_values(self, data: TableLike | ArrayLike) -> Array:
        """The (n, gates) float sums. A gate is high above 0, and at 0 by its tie rule."""
        return self._sums(encode(self.read_schema, data, labelled=False))

    def _sums(self, dataset: Dataset) -> Array:
        with dataset.naming_cells():
            rows = self.schema.with_products(dataset.points)
            return np.column_stack([decider.sums(rows) for decider in self.deciders])

    def save(self, path: PathLike) -> None:
        """Write the model as versioned JSON, which `load_model` reads."""
        save_model(self, path)


def load_model(path: PathLike) -> Model:
    """The model that `pnet train --model` or `Fit.save` wrote. Nothing in the file is run."""
    return Model(**vars(read_model(path)))


def load_predictor(
    path: PathLike, input_bits: Signals | None = None, note: Listener | None = None
) -> Model | Circuit:
    if is_model(path):
        return load_model(path)
    return as_circuit(path, input_bits, note, caller="predict")


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """`predictions` is (n,), or (n, targets) for several. `accuracy` is None without labels.

    `rows` has each one's row number, which repeats where a row had don't-cares among its inputs.
    `ids` and `scores` are None unless they were asked for. `scores` has a column for each of
    `classes`, a (target, label). If `calibrated`, they are probabilities, and otherwise sums.
    """

    targets: tuple[str, ...]
    rows: Array
    predictions: Array
    accuracy: float | None
    labelled: int  # The rows that `accuracy` is a share of.
    classes: tuple[tuple[str, Label], ...] = ()
    scores: Array | None = None
    calibrated: bool = False
    ids: Array | None = None

    def __repr__(self) -> str:
        accuracy = "" if self.accuracy is None else f", {percent(self.accuracy)} right"
        return f"<Predictions for {plural(len(self.rows), 'row')}{accuracy}>"


def predict(
    model: "Model | Fit | CircuitLike",
    data: TableLike | ArrayLike,
    labels: ArrayLike | None = None,
    *,
    scores: bool = False,
    id: str | None = None,
    missing: str | None = None,
    note: Listener | None = None,
) -> Predictions:
    """The labels for a table, its file, a data frame or an array, with optional true `labels`.

    With `missing="skip"`, rows that lack an input are left out, and `note` is told how many.
    `scores` adds each class's score, and `id` the text of a column that names the rows.

    >>> predict("nand", [[0, 1], [1, 1]]).predictions.tolist()
    [1, 0]
    """
    source = load_predictor(model, note=note) if isinstance(model, str | os.PathLike) else model
    source = getattr(source, "model", source)  # A `Fit` holds its model.
    if id is not None and not is_table(data):
        raise OptionError(f"{option('id')} names a column, so it needs a table, not an array.")
    ids, sums, calibrated = None, [], False
    if missing is not None or id is not None:
        data = as_table(data, Reading(missing=missing), note)  # type: ignore[arg-type]
        # A row that the table only implies has the number 0, and no text.
        ids = None if id is None else np.array(["", *data.column(id).cells.texts()], object)
    if isinstance(source, Model):
        dataset = encode(source.read_schema, data, labels, note=note or unheard)
        codes = source.codes(dataset)
        if scores:
            values = source._sums(dataset)
            sums = [values[:, gates] for _, gates in source.by_target()]
    elif isinstance(source, Circuit):
        require_stateless(source, "predict")
        stored = stored_schema(source)
        schema = stored or port_schema(source.input_names, source.output_names, source.bipolar)
        schema = as_read_by(source, schema, scores=scores)
        dataset = encode(
            schema, data, labels, circuit=None if stored else source, note=note or unheard
        )
        codes = circuit_codes(source, dataset)
        if scores:
            sums = circuit_scores(source, dataset)
            calibrated = calibrated_votes(source, schema) is not None
    else:
        raise OptionError("predict needs a model, a circuit or the file of either, then the rows.")
    if scores and not calibrated:
        reason = "only a circuit that `learn` fitted to a sample has those, until it is rebuilt"
        (note or unheard)(Note("assumed", f"the scores are sums, not probabilities: {reason}."))
    targets, as_scores = dataset.schema.targets, probabilities if calibrated else for_each_class
    return Predictions(
        targets=tuple(target.name for target in targets),
        rows=dataset.row_numbers,
        predictions=labels_for(dataset.schema, codes),
        accuracy=accuracy_of(codes, dataset),
        labelled=int(dataset.labelled.sum()),
        classes=tuple((target.name, label) for target in targets for label in target.labels),
        scores=np.hstack(list(map(as_scores, sums))) if scores else None,
        calibrated=calibrated,
        ids=None if ids is None else ids[dataset.row_numbers],
    )
