"""What a marker's files must equal. A table is read once, and the same way for all of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from perceptron_net.analysis.marking import load_answer
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import output_index
from perceptron_net.errors import DataError, PerceptronNetError
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import SpecificationLike, is_table, load_specification
from perceptron_net.formats.specification import Specification

if TYPE_CHECKING:
    from perceptron_net.tables.frames import TableLike


def load_reference(
    source: SpecificationLike,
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
    if not is_table(source):
        return load_specification(source, choice=choice, note=note)

    from perceptron_net.tables.frames import as_table
    from perceptron_net.tables.selection import select_columns

    table = as_table(cast("TableLike", source), **reading or {})
    targets = [column.name for column in select_columns(table, **choice or {}).targets]
    with suppress(DataError):  # Then the answers' ports are wrong, which each is told in its turn.
        beside = _typical(answers, parts, targets)
        return load_specification(table, choice=choice, beside=beside, note=note)
    return load_specification(table, choice=choice, note=note)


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
