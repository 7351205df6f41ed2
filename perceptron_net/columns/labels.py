"""Labels, from a column or an array, as positions among a target's classes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from perceptron_net.columns.rows import FEW_CLASSES
from perceptron_net.datasets.dataset import SKIPPED, UNSEEN
from perceptron_net.datasets.matrix import CellError
from perceptron_net.datasets.schema import Label, Schema, Target, plain, spelt
from perceptron_net.errors import (
    DataError,
    Location,
    PerceptronNetError,
    listed,
    option,
    plural,
    quoted,
)
from perceptron_net.numeric.arrays import exact_array, frame_names
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import number_in
from perceptron_net.tables.cells import ArrayCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.frames import numbered
from perceptron_net.tables.spelling import DONT_CARES


def identifier_error(column: Column) -> DataError:
    name = quoted(column.name)
    return DataError(
        f"column {name} has different text on every row, such as {quoted(column.cells.text(0))}, "
        f"so it is an identifier. Leave it out with {option('ignore', column.name)}, "
        f"or keep it with {option('categorical')}.",
        Location(column.path),
    )


def plain_numbers(texts: Sequence[str]) -> dict[str, Label]:
    """The number that each numeral spells, unless one such as `007` would lose its spelling."""
    numbers = {text: n for text in texts if (n := number_in(text, ".")) is not None}
    faithful = all(format_number(number) == text for text, number in numbers.items())
    return {text: plain(number) for text, number in numbers.items()} if faithful else {}


def _labels_in(
    column: Column, categorical: bool, *, known: Sequence[Label] = (), skip: bool = False
) -> tuple[Array, list[Label | None]]:
    """A code for each row, and the label of each code.

    That is None for a don't-care, and with `skip` for a missing label.
    """
    codes, texts = column.categories()
    gaps = {texts[code] for code in np.unique(codes[column.missing_rows()])}.difference(known)
    # Any two labels will do, but a word among more numbers, or a NaN, is a slip.
    suspect = len(texts) > 2 or "nan" in map(str.lower, texts)
    words = categorical or any(isinstance(label, str) for label in known)
    if column.kind == "number" and suspect and not words and not (skip and gaps):
        column.numbers()  # It names the first cell that is no number.
    if "" in texts and not skip:
        raise column.missing_error(int(np.argmax(codes == texts.index(""))))
    labels: dict[str, Label | None] = {**plain_numbers(texts)}
    if isinstance(cells := column.cells, ArrayCells):
        # A frame's labels come back as they were given, so True and "1" keep their types.
        firsts = cells.values[np.unique(codes, return_index=True)[1]].tolist()
        labels |= {t: v for t, v in zip(texts, firsts, strict=True) if isinstance(v, Label)}
    free = DONT_CARES if column.kind == "bit" and not categorical else ()
    labels |= {text: None for text in texts if text.lower() in free and text not in known}
    labels |= dict.fromkeys(gaps if skip else ())
    return codes, [labels.get(text, text) for text in texts]


def column_codes(target: Target, column: Column, skip: bool) -> Array:
    """Each row's position in a known target's labels. With `skip`, a label may be missing."""
    try:
        return _label_codes(target, *_labels_in(column, False, known=target.labels, skip=skip))
    except CellError as error:
        raise column.error(error.row, error.reason) from None


def column_target(
    column: Column, positive: Label | None, categorical: bool
) -> tuple[Target, Array]:
    """The target that a column holds, and each row's position in its labels."""
    codes, found = _labels_in(column, categorical)
    labels = [label for label in found if label is not None]
    at, name = Location(column.path), quoted(column.name)
    if not labels:
        raise DataError(
            f"every row of {name} is a don't-care. Leave it out with {option('ignore')}.", at
        )
    spellings: dict[str, str] = {}
    for label in labels if len(labels) > 2 and not categorical else ():
        if isinstance(label, str) and spellings.setdefault(label.lower(), label) != label:
            raise DataError(
                f"the labels {listed([spellings[label.lower()], label])} in {name} differ only in "
                f"letter case. Spell them alike, or keep them apart with {option('categorical')}.",
                at,
            )
    if len(labels) > FEW_CLASSES and not categorical and positive is None:
        if column.kind == "text" and len(labels) == len(column):
            raise identifier_error(column)
        if column.kind == "number" and any("." in spelt(x) or "/" in spelt(x) for x in labels):
            raise DataError(
                f"column {name} holds {len(labels):,} different measurements, but a target holds "
                f"classes. Choose another with {option('target')}, or keep it with "
                f"{option('categorical')}.",
                at,
            )
    try:
        target = Target.of(column.name, labels, positive)
    except PerceptronNetError as error:
        raise type(error)(error.message, at, error.culprit) from None
    return target, _label_codes(target, codes, found)


def array_targets(labels: Any, rows: int, positive: Label | None) -> Iterator[tuple[Target, Array]]:
    """The same for each column of (rows,) or (rows, targets) labels."""
    for name, values in _label_columns(labels, rows).items():
        codes, found = _distinct_labels(name, values)
        target = Target.of(name, found, positive)
        yield target, _label_codes(target, codes, found)


def given_codes(schema: Schema, labels: Any, rows: int) -> list[Array]:
    """The positions of an array of labels, if there is one, for each known target."""
    if labels is None:
        return []
    given, codes = _label_columns(labels, rows), []
    if len(given) != len(schema.targets):
        raise DataError(f"the labels need {plural(len(schema.targets), 'column')}.")
    for target in schema.targets if given.keys() == {t.name for t in schema.targets} else ():
        given[target.name] = given.pop(target.name)  # A frame of labels goes by name too.
    for target, values in zip(schema.targets, given.values(), strict=True):
        try:
            codes.append(_label_codes(target, *_distinct_labels(target.name, values)))
        except CellError as error:
            raise error.named(error.row + 1, target.name) from None
    return codes


def _label_columns(labels: Any, rows: int) -> dict[str, Array]:
    """Users' labels as one named array for each target."""
    array = exact_array(labels)
    if array.ndim not in (1, 2) or len(array) != rows or not array.size:
        raise DataError(
            f"there are {plural(rows, 'row')}, but the labels have shape {array.shape}. "
            "Give one label for each row."
        )
    array = array.reshape(rows, -1)
    defaults = numbered(array.shape[1], inputs=0)
    if isinstance(name := getattr(labels, "name", None), str):
        defaults = [name]
    return dict(zip(usable_names(labels) or defaults, array.T, strict=True))


def usable_names(frame: Any) -> list[str] | None:
    """A data frame's own names, if it has them and all differ."""
    names = frame_names(frame)
    return names if names and all(names) and len(set(names)) == len(names) else None


def _distinct_labels(name: str, values: Array) -> tuple[Array, list[Label]]:
    """A code for each value, and the label of each code."""
    codes = values != values[0]
    firsts = [0, int(codes.argmax())][: 1 + int(codes.any())]
    if (codes & (values != values[firsts[-1]])).any():  # Two labels need no sorting.
        keys = values.astype(str) if values.dtype == object else values
        _, found, codes = np.unique(keys, return_index=True, return_inverse=True)
        firsts = found.tolist()
    labels = [label.item() if isinstance(label, np.generic) else label for label in values[firsts]]
    for row, label in zip(firsts, labels, strict=True):
        if not isinstance(label, Label) or (isinstance(label, float) and not np.isfinite(label)):
            raise DataError(
                f"row {row + 1}, column {quoted(name)}: {quoted(label)} is not a label. "
                "Give text or a number, or remove the row."
            )
    return codes.view(np.uint8) if codes.dtype == bool else codes, labels


def _label_codes(target: Target, codes: Array, found: Sequence[Label | None]) -> Array:
    """Each row's position in the target's labels, given its position in `found`.

    None is a don't-care. A third label for a target that has two raises `CellError`.
    """
    spellings = {spelt(label) for label in found if label is not None}
    positions = [SKIPPED if label is None else target.code(label, spellings) for label in found]
    for code, (label, position) in enumerate(zip(found, positions, strict=True)):
        if position is None and label is not None and len(target.labels) == 2:
            low, high = (quoted(spelt(known)) for known in target.labels)
            reason = f"the label {quoted(spelt(label))} is new. The model knows {low} and {high}."
            raise CellError(int(np.argmax(codes == code)), 0, reason)
    return np.array([UNSEEN if p is None else p for p in positions], np.int16).take(codes)
