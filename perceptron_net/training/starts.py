"""The first weights of each gate, from what `--start` says."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from perceptron_net.datasets.dataset import UNSEEN, Dataset, TrainingData
from perceptron_net.datasets.schema import Label, Schema, Target, in_order, plain, spelt
from perceptron_net.errors import OptionError, listed, option, plural, quoted, suggestion
from perceptron_net.numeric.exact import Number, format_number, simplest
from perceptron_net.numeric.spelling import number_in
from perceptron_net.training.options import Options, Start

Weights = tuple[Number, ...]
"""A weight for each feature, and then the bias."""


def first_weights(schema: Schema, options: Options) -> list[Weights]:
    """For each of the schema's gates."""
    width, gates, start = len(schema.features), len(schema.gate_names), options.start
    winnow = options.rule == "winnow"
    zero = (0,) * (width + 1)
    usual = (*[1] * width, -width) if winnow else zero
    if start == "random":
        found = [gate for target in schema.targets for gate in _random(target, width, options)]
    elif isinstance(start, str):
        found = [zero if "start" in options.given else usual] * gates
    else:
        numbers = _for_each_gate(start, schema, options.fixed_bias)
        found = [_complete(given, usual, schema.features, options.fixed_bias) for given in numbers]
    if winnow and any(min(gate[:-1]) <= 0 or gate[-1] >= 0 for gate in found):
        raise OptionError(f"Winnow's {option('start')} is weights above 0, then a bias below 0.")
    return found


def _random(target: Target, width: int, options: Options) -> list[Weights]:
    """Hundredths. Each run draws afresh from the seed, so it does not depend on the others."""
    random, gates = Random(options.seed), len(target.gate_codes)
    drawn = [
        tuple(simplest(Fraction(random.randint(-99, 99), 100)) for _ in range(width + 1))
        for _ in range(gates if options.argmax else 1)
    ]
    return drawn if options.argmax else drawn * gates


def _for_each_gate(
    starts: Sequence[Start], schema: Schema, fixed_bias: bool
) -> list[Weights | dict[str, Number]]:
    """Which gate each of the starts is for. A gate that has none gets no numbers."""
    names, size = schema.gate_names, len(schema.features) + 1
    if any(start.owner for start in starts):
        found = {_gate_named(start.owner, schema): start.numbers for start in starts}
        if len(found) < len(starts):
            raise OptionError(f"{option('start')} names an output or a class twice.")
        return [found.get(gate, {}) for gate in range(len(names))]
    groups = [start.numbers for start in starts]
    sizes = (size, size - 1) if fixed_bias else (size,)
    if not all(isinstance(group, dict) or len(group) in sizes for group in groups):
        # One long list, or weights and a bias that were given apart.
        flat = [n for group in groups if isinstance(group, tuple) for n in group]
        fitting = (n for n in sizes if len(flat) in (n, n * len(names)))
        if any(isinstance(group, dict) for group in groups) or not (each := next(fitting, 0)):
            return groups  # `_complete` says which has too many numbers, or too few.
        groups = [tuple(flat[first : first + each]) for first in range(0, len(flat), each)]
    if len(groups) not in (1, len(names)):
        raise OptionError(
            f"{option('start')} has weights for {len(groups)} gates, but the data has "
            f"{plural(len(names), 'gate')}: {listed(names)}."
        )
    return groups * (len(names) // len(groups))


def _gate_named(name: str | None, schema: Schema) -> int:
    """A gate goes by its own name, or among one target's many classes by its label."""
    names, (target, *others) = schema.gate_names, schema.targets
    if name in names:
        return names.index(name)
    if name and not others and len(names) > 1 and (code := target.code(name)) is not None:
        return code
    fault = (
        f"names {quoted(name)}, which is no output or class" if name else "leaves a gate unnamed"
    )
    raise OptionError(f"{option('start')} {fault}. The gates are {listed(names)}.")


def _complete(
    given: Weights | dict[str, Number], usual: Weights, features: Sequence[str], fixed_bias: bool
) -> Weights:
    """What is left out has its `usual` value."""
    width = len(features)
    if isinstance(given, tuple):
        if len(given) != width + 1 and not (fixed_bias and len(given) == width):
            raise OptionError(
                f"{option('start')} has {plural(len(given), 'number')}, but needs {width + 1}: "
                f"{plural(width, 'weight')}, then the bias. Put ; between those of several gates."
            )
        return (*given, *usual[len(given) :])
    # An input may itself be called b.
    places = {"b": width, "bias": width} | {name: place for place, name in enumerate(features)}
    for name in given.keys() - places:
        raise OptionError(
            f"{option('start')} names {quoted(name)}, which is no input.{suggestion(name, places)} "
            f"The names are {listed(features)} and 'bias'."
        )
    if len(numbers := {places[name]: number for name, number in given.items()}) < len(given):
        raise OptionError(f"{option('start')} gives the bias twice.")
    return tuple(numbers.get(place, number) for place, number in enumerate(usual))


def gives_classes(options: Options) -> bool:
    """Whether the start could be that of many classes, which the rows need not all have."""
    return isinstance(options.start, tuple) and len(options.start) > 2


def with_started_classes(data: TrainingData, options: Options) -> TrainingData:
    """The data, with any class added that the start has weights for but no row has."""
    schema, starts = data.train.schema, options.start
    if isinstance(starts, str) or not gives_classes(options) or len(schema.targets) > 1:
        return data
    old, codes = schema.targets[0], data.train.codes[0]
    seen = Target(old.name, tuple(old.labels[code] for code in np.unique(codes[codes >= 0])))
    apart = all(isinstance(s.numbers, tuple) and len(s.numbers) == 1 for s in starts)
    if len(starts) <= len(old.labels) or (apart and len(schema.features) > 1):
        return data
    names = [start.owner for start in starts if start.owner] or _counted_classes(seen, len(starts))
    known = {code for name in names if (code := seen.code(name)) is not None}
    if len(known) < len(seen.labels):
        raise OptionError(
            f"{option('start')} has weights for {len(starts)} classes, and the rows have "
            f"{listed(map(spelt, seen.labels))}. Put each class's label before its weights, as in "
            f'"{spelt(seen.labels[0])}:1,0,0;other:0,1,0;...".'
        )
    absent = (_label(name) for name in names if seen.code(name) is None)
    target = Target(old.name, in_order({*seen.labels, *absent}))
    moved = np.array([UNSEEN if (c := target.code(x)) is None else c for x in old.labels], np.int16)

    def recoded(rows: Dataset) -> Dataset:
        codes = np.where(rows.codes[0] < 0, rows.codes[0], moved[rows.codes[0].clip(0)])
        return replace(rows, schema=replace(schema, targets=(target,)), codes=(codes,))

    return TrainingData(recoded(data.train), data.test and recoded(data.test))


def _counted_classes(seen: Target, count: int) -> list[str]:
    """Classes counted from 0, 1, A or a, if just one of those ways has all the labels seen."""
    ways = (range(count), range(1, count + 1), ascii_uppercase[:count], ascii_lowercase[:count])
    labels = set(map(spelt, seen.labels))
    fitting = [names for way in ways if labels <= set(names := list(map(str, way)))]
    return fitting[0] if len(fitting) == 1 else []


def _label(name: str) -> Label:
    number = number_in(name, ".")
    return plain(number) if number is not None and format_number(number) == name else name
