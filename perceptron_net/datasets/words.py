"""A trained circuit's bits in the data's own words: `colour=red` for three inputs, and labels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_clocked_circuit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.datasets.schema import Input, Label, Schema, Target, spelt
from perceptron_net.datasets.scores import stored_votes
from perceptron_net.errors import DataError, listed, quoted, suggestion

_BITS = ("0", "1", "-1", "+1", "true", "false", "yes", "no", "high", "low")


@per_clocked_circuit
def unread_inputs(circuit: Circuit) -> frozenset[str]:
    """The input bits that no unit weighs, and that are no outputs."""
    step = step_of(circuit)
    read = set(step.output_signals).union(*(unit.sources for unit in exact_form(step)))
    return frozenset(n for s, n in enumerate(circuit.input_names, FIRST_INPUT) if s not in read)


def as_read_by(circuit: Circuit, schema: Schema, *, scores: bool = False) -> Schema:
    """The schema, knowing which columns this circuit's labels, or its `scores`, can do without."""
    votes = (stored_votes(circuit) or ()) if scores else ()
    unread = unread_inputs(circuit).difference(*(vote.reads for vote in votes))
    return schema.reading({n for n, name in enumerate(circuit.input_names) if name not in unread})


def category_bits(schema: Schema) -> set[str]:
    """The encoded names, such as `colour=red`."""
    spans = (positions for item, positions in schema.input_positions if item.values)
    return {schema.input_features[position] for positions in spans for position in positions}


def names_bits(schema: Schema, names: Iterable[str]) -> bool:
    """Whether the user names the bits of categories, and so is to be answered in bits."""
    return not category_bits(schema).isdisjoint(names)


def names_categories(schema: Schema, names: Collection[str]) -> bool:
    """Whether the user names a category by its column, and none by its bits."""
    starts = tuple(f"{item.name}=" for item in schema.inputs if item.values)
    return not names_bits(schema, names) and any(f"{name}=".startswith(starts) for name in names)


def as_bits(
    circuit: Circuit, schema: Schema, values: Mapping[str, object], *, outputs: bool = False
) -> dict[str, object]:
    """The values by the circuit's own names. With `outputs`, they may include labels."""
    ports = {*input_index(circuit).fields, *output_index(circuit).fields, *circuit.names}
    categories = {item.name: (item, span) for item, span in schema.input_positions if item.values}
    targets = {t.name: (t, span) for t, span in schema.target_positions if outputs}
    low, in_bits = -1 if circuit.bipolar else 0, names_bits(schema, values)
    result: dict[str, object] = {}
    for name, value in values.items():
        name, value = _regrouped(name, value, ports, [*categories, *targets])
        given = {name: value}
        if name in categories:
            item, span = categories[name]
            chosen = _category(item, value)
            marks = zip(span, item.marked, strict=True)
            given = {circuit.input_names[p]: 1 if mark == chosen else low for p, mark in marks}
        elif name in targets and not (in_bits and name in ports):
            target, span = targets[name]
            if (code := _label_code(target, value, may_be_bit=name in ports)) is not None:
                gates = zip(span, target.gate_codes, strict=True)
                given = {circuit.output_names[p]: 1 if own == code else low for p, own in gates}
        if not result.keys().isdisjoint(given):
            raise DataError(f"{quoted(name)} is set twice: as a column and bit by bit.")
        result |= given
    return result


def with_every_input(
    circuit: Circuit, schema: Schema, values: Mapping[str, object]
) -> dict[str, object]:
    """`as_bits` for a whole row, which need not have the columns that no unit reads."""
    bits = as_bits(circuit, schema, values)
    if names_bits(schema, values):
        return bits
    for item, span in as_read_by(circuit, schema).input_positions:
        names = [circuit.input_names[position] for position in span]
        if not bits.keys().isdisjoint((item.name, *names)):
            continue
        if item.unread:
            bits |= dict.fromkeys(names, "low")
        elif item.values:
            raise DataError(
                f"no value for input {quoted(item.name)}. Give one of {listed(item.values)}."
            )
    return bits


def in_words(schema: Schema, values: Mapping[str, Any]) -> dict[str, Any]:
    """A row by the inputs' names, with one value in place of the bits of each category."""
    words: dict[str, Label] = {}
    for item, span in schema.input_positions:
        if item.values:
            words[item.name] = item.value_of(values[schema.input_features[p]] for p in span)
    owner = {schema.input_features[p]: i.name for i, span in schema.input_positions for p in span}
    columns = (owner[name] if owner.get(name) in words else name for name in values)
    return {name: words[name] if name in words else values[name] for name in columns}


def labels_of(schema: Schema, outputs: Sequence[object]) -> dict[str, Label]:
    """Each target's label for a row of output bits. Of many classes, the first high one's."""
    labels = {}
    for target, span in schema.target_positions:
        high = (code for code, p in zip(target.gate_codes, span, strict=True) if outputs[p] == 1)
        labels[target.name] = target.labels[next(high, 0)]
    return labels


def _regrouped(
    name: str, value: object, ports: Collection[str], columns: Sequence[str]
) -> tuple[str, object]:
    """A command parts `income=<=50K` at the last sign, but the column's name ends at the first."""
    if name not in ports and name not in columns:
        for column in columns:
            if str(name).startswith(f"{column}="):
                return column, f"{name}={value}".removeprefix(f"{column}=")
    return name, value


def _category(item: Input, value: object) -> str:
    if (known := item.value_for(str(value))) is None:
        hint = suggestion(str(value), item.values) or f" They are {listed(item.values)}."
        raise DataError(f"{quoted(value)} is not a category of {quoted(item.name)}.{hint}")
    return known


def _label_code(target: Target, value: object, *, may_be_bit: bool) -> int | None:
    """The label's position, or None for what is no label but a bit."""
    code = replace(target, rest=False).code(value if isinstance(value, Label) else str(value))
    if code is None and not (may_be_bit and str(value).lower() in _BITS):
        labels = list(map(spelt, target.labels))
        raise DataError(
            f"{quoted(value)} is not a label of {quoted(target.name)}. They are {listed(labels)}."
        )
    return code
