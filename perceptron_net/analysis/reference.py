"""What a marker's files must equal. A table is read once, and the same way for all of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from perceptron_net.analysis.marking import load_answer
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import output_index
from perceptron_net.errors import DataError, PerceptronNetError
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import is_table, load_specification
from perceptron_net.formats.specification import Specification


def load_reference(
    path: PathLike,
    answers: Iterable[Circuit | PathLike],
    *,
    parts: PathLike | None = None,
    reading: Mapping[str, Any] | None = None,
    choice: Mapping[str, Any] | None = None,
    note: Callable[[str], None] | None = None,
) -> Specification:
    """As `load_specification`, with the `answers` saying which columns are buses and outputs.

    They may only add to the outputs that the table has by itself, so none can make its task easier.
    """
    if not is_table(path):
        return load_specification(path, note=note)

    from perceptron_net.formats.tabular import from_table
    from perceptron_net.tables.reading.reader import read_table
    from perceptron_net.tables.selection import select_columns

    table, choice = read_table(path, **reading or {}), choice or {}
    if note:
        for text in table.notes:
            note(text)
    targets = [column.name for column in select_columns(table, **choice).targets]
    with suppress(DataError):  # Then the answers' ports are wrong, which each is told in its turn.
        return from_table(table, choice, _typical(answers, parts, targets))
    return from_table(table, choice, None)


def _typical(
    answers: Iterable[Circuit | PathLike], parts: PathLike | None, outputs: Sequence[str]
) -> Circuit | None:
    """A circuit with the commonest ports, among those that load and have these outputs."""
    votes: Counter[object] = Counter()
    example = {}
    for answer in answers:
        with suppress(PerceptronNetError):
            circuit = load_answer(answer, parts)
            if output_index(circuit).fields.keys() >= set(outputs):
                ports = frozenset(circuit.input_names), frozenset(circuit.output_names)
                votes[ports] += 1
                example[ports] = circuit
    return example[max(example, key=votes.__getitem__)] if example else None
