"""What a model knows of its data: how columns become features, and what its labels are."""

from collections.abc import Container, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, combinations, combinations_with_replacement, islice, pairwise
from typing import Literal

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import bit_names
from perceptron_net.circuit.names import claim_name
from perceptron_net.datasets.matrix import Signals, are_bits, checked_floats
from perceptron_net.errors import DataError, OptionError, listed, option, quoted, suggestion
from perceptron_net.numeric.arrays import widened
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH, number_in

Label = str | bool | int | float | Fraction
FeatureKind = Literal["binary", "bipolar", "real"]
Term = tuple[int, ...]
"""A product, as the positions of its factors."""

_HIGH = ("1", "true", "yes", "+")
_OPPOSITES: dict[str, Label] = {
    "0": 1, "-1": 1, "1": 0, "+": "-", "-": "+", "true": "false", "false": "true",
    "yes": "no", "no": "yes", "t": "f", "f": "t", "y": "n", "n": "y",
}  # fmt: skip


class LoneLabelError(DataError):
    """Every row has one label, which is the `culprit`."""


def plain(number: Number) -> int | float | Fraction:
    """An exact number as a float, if that float's shortest decimal is the very number."""
    if isinstance(number, int) or number.numerator.bit_length() > 1000:
        return number
    rounded = float(number)
    same = Decimal(repr(rounded)).as_integer_ratio() == number.as_integer_ratio()
    return rounded if same else number


def spelt(label: Label) -> str:
    return str(label) if isinstance(label, str | bool) else format_number(to_number(label))


def in_order(labels: Iterable[Label]) -> tuple[Label, ...]:
    """Sorted, numbers first. Of two, the high one is last."""

    def rank(label: Label) -> tuple[object, ...]:
        if isinstance(label, str) and not _is_numeral(label):
            return 1, label.casefold(), label
        return 0, number_in(label, ".") if isinstance(label, str) else label, spelt(label)

    ordered = sorted(labels, key=rank)
    if len(ordered) == 2:
        ordered.sort(key=lambda label: spelt(label).lower() in _HIGH)
    return tuple(ordered)


@dataclass(frozen=True)
class Input:
    """A column of numbers, or of these `values`: two are one bit, and any others a bit each.

    With a `width`, the numbers are whole, and the circuit reads their bits. With `words`, they are
    truth values: one bit, whose low and high the data spelt so.
    """

    name: str
    values: tuple[str, ...] = ()
    fill: str | None = None  # What stands in for a missing value, as a cell would hold it.
    width: int | None = None
    bipolar: bool = False  # Whether the bits of that width are −1 and +1.
    words: tuple[str, ...] = ()
    unread: bool = field(default=False, compare=False)  # By the circuit at hand. It is not stored.

    @staticmethod
    def of_truth(name: str, word: str) -> "Input":
        """A column of truth values, of which `word` is one."""
        return Input(name, words=tuple(map(str, in_order([word, *_opposite(word)]))))

    @property
    def marked(self) -> tuple[str, ...]:
        """The values that have a bit."""
        return self.values[1:] if len(self.values) == 2 else self.values

    @property
    def features(self) -> list[str]:
        marks = [f"{self.name}={value}" for value in self.marked]
        return marks or bit_names(self.name, self.width or 1)

    def value_of(self, bits: Iterable[object]) -> str:
        """The category that sets these bits. The first of two sets none."""
        marks = zip(self.marked, bits, strict=True)
        return next((value for value, bit in marks if bit == 1), self.values[0])

    def value_for(self, text: str) -> str | None:
        """The category that a cell stands for, or None if training saw no such one."""
        if text in self._known:
            return text
        # A model that knows only plain numbers, such as 7, takes 07 for that too.
        if self._plain_numbers and (number := number_in(text, ".")) is not None:
            text = format_number(number)
        text = text.lower() if text.lower() in TRUTH else text
        return text if text in self._known else None

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def _plain_numbers(self) -> bool:
        numbers = ((number_in(value, "."), value) for value in self.values)
        return all(n is None or format_number(n) == value for n, value in numbers)


@dataclass(frozen=True)
class Target:
    """A column of labels: (low, high) for one gate, or more for a gate each.

    With `rest`, the low label stands for every label but the high one.
    """

    name: str
    labels: tuple[Label, ...]
    rest: bool = False

    @staticmethod
    def of(name: str, found: Sequence[Label], positive: Label | None = None) -> "Target":
        if positive is None:
            see = f"{option('target')} and {option('positive')}"
            fix = f"A target holds classes, not measurements. See {see}."
            limits.require(len(found), limits.CLASSES, f"labels in {quoted(name)}", fix=fix)
        if len(found) == 1:
            found = [*found, *_opposite(found[0])]
        labels = in_order(found)
        if positive is not None:
            position = Target(name, labels).code(positive)
            if position is None:
                names = list(map(spelt, labels))
                raise OptionError(
                    f"{option('positive')} names {quoted(positive)}, which is not a label in "
                    f"{quoted(name)}."
                    f"{suggestion(str(positive), names)} The labels are {listed(names)}."
                )
            high = labels[position]
            if len(labels) == 2:
                return Target(name, (labels[1 - position], high))
            return Target(name, (f"not {spelt(high)}", high), rest=True)
        if len(labels) == 1:
            raise LoneLabelError(
                f"every row of {quoted(name)} has the label {quoted(spelt(labels[0]))}, so there "
                f"is nothing to tell apart. Check {option('target')}, or name it with "
                f"{option('positive')}.",
                culprit=spelt(labels[0]),
            )
        return Target(name, labels)

    @property
    def gate_codes(self) -> range:
        """For each gate, the position in `labels` of the label for which it is high."""
        return range(1, 2) if len(self.labels) == 2 else range(len(self.labels))

    def code(self, label: Label, beside: Container[str] = ()) -> int | None:
        """A label's position in `labels`, however its number or truth value is written.

        But `1.10` is no way to write `1.1` if that is itself among the spellings `beside` it.
        """
        spellings = list(map(spelt, self.labels))
        if spelt(label) in spellings:
            return spellings.index(spelt(label))
        two_classes = len(self.labels) == 2 and not self.rest
        for key in (_number_key, _truth_key) if two_classes else (_number_key,):
            keys = list(map(key, self.labels))
            if keys.count(key(label)) == 1:
                position = keys.index(key(label))
                if spellings[position] not in beside or not _is_numeral(label):
                    return position
        return 0 if self.rest else None


def _opposite(label: Label) -> list[Label]:
    if isinstance(label, bool):
        return [not label]
    other = _OPPOSITES.get(spelt(label).lower())
    return [] if other is None else [other]


def _number_key(label: Label) -> object:
    try:
        return to_number(label)
    except DataError:
        return label


def _is_numeral(label: Label) -> bool:
    """Whether this is text that spells a number, as `007` and `1.10` do."""
    return isinstance(label, str) and number_in(label, ".") is not None


def _truth_key(label: Label) -> object:
    return TRUTH.get(spelt(label).lower(), _number_key(label))


@dataclass(frozen=True)
class Schema:
    """`columns` names every column of the training table, for new files that have no header."""

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    columns: tuple[str, ...]
    products: tuple[Term, ...] = ()

    @cached_property
    def input_features(self) -> tuple[str, ...]:
        """The names of the encoded inputs, without their products."""
        taken: set[str] = set()
        return tuple(claim_name(name, taken) for item in self.inputs for name in item.features)

    @cached_property
    def features(self) -> tuple[str, ...]:
        names, taken = self.input_features, set(self.input_features)
        products = ("*".join(names[factor] for factor in term) for term in self.products)
        return (*names, *(claim_name(name, taken) for name in products))

    @cached_property
    def gate_names(self) -> tuple[str, ...]:
        """A target's name, or for each of its classes, the label."""
        taken, names = set(self.features), []
        for target in self.targets:
            if len(target.labels) == 2:
                names.append(target.name)
            elif len(self.targets) == 1 and all(
                isinstance(x, str) and not _is_numeral(x) for x in target.labels
            ):
                names += map(spelt, target.labels)
            else:
                names += (f"{target.name}={spelt(label)}" for label in target.labels)
        return tuple(claim_name(name or "y", taken) for name in names)

    @cached_property
    def input_positions(self) -> tuple[tuple[Input, range], ...]:
        """Each input, with its positions among the `input_features`."""
        return tuple(zip(self.inputs, _spans(len(x.features) for x in self.inputs), strict=True))

    @cached_property
    def target_positions(self) -> tuple[tuple[Target, range], ...]:
        """Each target, with its positions among the `gate_names`."""
        spans = _spans(len(target.gate_codes) for target in self.targets)
        return tuple(zip(self.targets, spans, strict=True))

    def with_input_names(self, names: Iterable[str]) -> "Schema":
        """A schema of arrays, whose inputs were only numbered, with these names for them."""
        inputs = tuple(replace(x, name=str(n)) for x, n in zip(self.inputs, names, strict=True))
        columns = tuple(item.name for item in inputs) + self.columns[len(inputs) :]
        return replace(self, inputs=inputs, columns=columns)

    def reading(self, read: Set[int]) -> "Schema":
        """For a model that reads only the encoded inputs at these positions."""
        inputs = (replace(x, unread=read.isdisjoint(span)) for x, span in self.input_positions)
        return replace(self, inputs=tuple(inputs))

    def with_products(self, points: Array) -> Array:
        """The features for rows of encoded inputs."""
        if not self.products:
            return points
        limits.require(
            len(points) * len(self.features), limits.FEATURE_CELLS, "values with their products"
        )
        exact = points.dtype == object
        floats = checked_floats(points)[0]
        if points.dtype == np.float32:
            floats = widened(points)
        factors = points if exact else floats
        with np.errstate(all="ignore"):
            products = np.column_stack([factors[:, term].prod(axis=1) for term in self.products])
            return np.hstack([factors, products if exact else _tidied(products)])


def _spans(sizes: Iterable[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _tidied(products: Array) -> Array:
    """Rounded to 14 digits, so that 0.1 × 0.3 is the float that stands for 0.03."""
    places = 13 - np.floor(np.log10(np.abs(products)))
    scale = 10.0 ** np.clip(places, 0, 22)
    return np.where(
        (places > 0) & (np.abs(products) > 1e-14), np.rint(products * scale) / scale, products
    )


def kinds_of(points: Array) -> tuple[FeatureKind, ...]:
    """What each column holds. A circuit has one kind of bit, so the other kind counts as real."""
    binary, bipolar = _bit_columns(points, "binary"), _bit_columns(points, "bipolar")
    if (bipolar & ~binary).any() and not (binary & ~bipolar).any():
        return tuple("bipolar" if bit else "real" for bit in bipolar)
    return tuple("binary" if bit else "real" for bit in binary)


def _bit_columns(points: Array, signals: Signals) -> Array:
    # The first rows rule out most columns of numbers, and spare a pass over the rest.
    bits = np.asarray(are_bits(points[:64], signals).all(axis=0))
    return np.asarray(are_bits(points, signals).all(axis=0)) if bits.any() else bits


def product_terms(
    inputs: Sequence[Input], kinds: Sequence[FeatureKind], degree: int
) -> tuple[Term, ...]:
    """The products of 2 to `degree` features, without those that repeat a bit or a category."""
    owners = [number for number, item in enumerate(inputs) for _ in item.features]
    choose = combinations_with_replacement if "real" in kinds else combinations
    terms = (term for size in range(2, degree + 1) for term in choose(range(len(kinds)), size))
    tried = list(islice(terms, limits.PRODUCT_FEATURES + 1))
    fix = f"Use {option('kernel', 'poly')} instead."
    limits.require(len(tried), limits.PRODUCT_FEATURES, "products", fix=fix)

    def is_new(term: Term) -> bool:
        bits = [owners[factor] for factor in term if kinds[factor] != "real"]
        return len(bits) == len(set(bits))

    return tuple(filter(is_new, tried))
