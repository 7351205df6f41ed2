"""A circuit in words, and why each row got its label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from perceptron_net import limits
from perceptron_net.api.datasets import encode
from perceptron_net.api.sources import CircuitLike, as_circuit
from perceptron_net.api.tables import TableLike, as_table
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.datasets.circuits import (
    circuit_codes,
    circuit_points,
    port_schema,
    stored_schema,
)
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import as_read_by
from perceptron_net.drawing.explanation.reading import read_rules
from perceptron_net.drawing.explanation.reasons import RowReasons, reasons_for
from perceptron_net.drawing.explanation.rules import Answer, Rule
from perceptron_net.drawing.explanation.text import answer_lines, row_lines, rule_lines
from perceptron_net.errors import for_terminal, plural
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.exact import to_number
from perceptron_net.tables.options import Reading


@dataclass(frozen=True, repr=False)
class Explanation:
    """It prints as text. `answers` has a part for each target, which may mention numbered `rules`.

    If the circuit is `too_large`, both are empty, and the `rows` have labels but no reasons.
    """

    units: int
    wires: int
    too_large: bool
    answers: list[Answer]
    rules: list[Rule]
    rows: list[RowReasons]

    def __repr__(self) -> str:
        parts = [*map(answer_lines, self.answers), *map(rule_lines, self.rules)]
        if self.too_large:
            size = f"{plural(self.units, 'unit')} and {plural(self.wires, 'wire')}"
            lines = [
                f"This network, of {size}, is too large to read as rules:",
                f"they would pass {limits.EXPLAINED_TERMS} lines, or "
                f"{limits.EXPLAINED_RULES} numbered rules.",
                "`pnet learn --max-units` gives a smaller one.",
            ]
            parts.append(iter(lines))
        parts += map(row_lines, self.rows)
        return "\n\n".join("\n".join(map(for_terminal, lines)) for lines in parts)


def explain(
    circuit: CircuitLike,
    data: TableLike | ArrayLike | None = None,
    *,
    missing: str | None = None,
    note: Listener | None = None,
) -> Explanation:
    """A small circuit as rules or a scorecard, and what decided each row of `data`.

    The rows are as `predict` takes them.

    >>> explain("nand")
    y is 1 if any of these is true:
      x1 is 0
      x2 is 0
    Otherwise, y is 0.
    """
    circuit = as_circuit(circuit, note=note, caller="explain")
    stored = stored_schema(circuit)
    schema = stored or port_schema(circuit.input_names, circuit.output_names, circuit.bipolar)
    rules, answers = (
        read_rules(circuit, schema) if circuit.wires <= limits.EXPLAINED_WIRES else ([], [])
    )
    terms = sum(len(r.terms) for r in (*rules, *(r for answer in answers for r in answer.rules)))
    if terms > limits.EXPLAINED_TERMS or len(rules) > limits.EXPLAINED_RULES:
        rules, answers = [], []
    rows = []
    if data is not None:
        if missing is not None:
            data = as_table(data, Reading(missing=missing), note)  # type: ignore[arg-type]
        dataset = encode(
            as_read_by(circuit, schema), data, labelled=False,
            circuit=None if stored else circuit, note=note or unheard,
        )  # fmt: skip
        codes = zip(*circuit_codes(circuit, dataset), strict=True)
        points = circuit_points(circuit, dataset)
        for number, point, own in zip(dataset.row_numbers, points, codes, strict=True):
            labels = {t.name: t.labels[code] for t, code in zip(schema.targets, own, strict=True)}
            facts = dict(_facts(circuit, schema, point)) if answers else {}
            rows.append(RowReasons(int(number), labels, reasons_for(rules, answers, facts)))
    return Explanation(len(circuit.units), circuit.wires, not answers, answers, rules, rows)


def _facts(circuit: Circuit, schema: Schema, point: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """The `Facts` of one row of inputs."""
    index, row = input_index(circuit), list(map(to_number, point))
    bits = [int(value == 1) for value in row]
    for name, (position, width, real) in index.fields.items():
        value = row[position] if real else index.value(name, bits)
        yield name, value if real or width > 1 else {value}
    for item, positions in schema.input_positions:
        if item.values:
            yield item.name, {v for v, p in zip(item.marked, positions, strict=True) if bits[p]}
        elif item.words and FIRST_INPUT + positions[0] not in circuit.reals:
            yield item.name, {item.words[bits[positions[0]]]}
