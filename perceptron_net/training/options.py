"""The options of training: their defaults, and the combinations that make no sense."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from itertools import product
from typing import Any

from perceptron_net import limits
from perceptron_net.circuit.model import Tie
from perceptron_net.datasets.schema import spelt
from perceptron_net.errors import (
    OptionError,
    PerceptronNetError,
    listed,
    option,
    quoted,
    suggestion,
)
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.options import whole_option
from perceptron_net.training.choices import CHOICES, KERNELS
from perceptron_net.training.models.kernels import Kernel

CAPPED_EPOCHS = 1000  # For runs that are not expected to end in a clean pass.
ONE_GATE_RULES = ("hebb", "delta", "winnow")


@dataclass(frozen=True)
class Start:
    """First weights as they were written: for the output or class `owner`, if one was named."""

    owner: str | None
    numbers: tuple[Number, ...] | dict[str, Number]


@dataclass(frozen=True)
class Options:
    """How to train. Each field is an option of `pnet train`; `Options.of` checks them."""

    rule: str | None = None  # None picks primal or dual by the shape of the data.
    kernel: Kernel | None = None  # Never the linear one, which is the dual rule itself.
    products: bool = False
    degree: int = 2
    rate: Number = 1
    start: str | tuple[Start, ...] = "zero"
    order: str | tuple[int, ...] = "cyclic"  # A tuple has the user's numbers for the rows.
    seed: int = 0
    mistake: str = "margin"
    on_tie: Tie = "high"
    update: str = "label"
    fixed_bias: bool = False
    epochs: int | None = None
    tolerance: Number | None = None
    penalty: str | None = None
    alpha: Number = Fraction(1, 10_000)
    l1_ratio: Number = Fraction(15, 100)
    keep: str | None = None  # None keeps the last weights if they are right, else the best.
    allow_errors: bool = False
    minimal: bool = False
    multiclass: str | None = None  # None is argmax, where the rule has it.
    scale: bool = False
    given: frozenset[str] = frozenset()  # The options that were set, as rules' defaults differ.

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Options":
        """Options from users' values, of which None means not given."""
        read = {k: _read(k, v) for k, v in values.items() if v is not None and v is not False}
        given = {name: value for name, value in read.items() if value != _PLAIN.get(name)}
        _refuse_conflicts(given)
        if given.get("update") == "error":
            if read.get("mistake") == "margin":
                raise OptionError(
                    f"{option('mistake', 'margin')} cannot go with {option('update', 'error')}: "
                    "t − o is 0 whenever the answer is right."
                )
            given["mistake"] = "prediction"
        name = given.pop("kernel", "poly" if given.get("rule") == "kernel" else None)
        parameters = {key: given[key] for key in KERNELS[name or "linear"] if key in given}
        for key in given.keys() & {"degree", "gamma", "coef0"} - parameters.keys():
            if key != "degree" or "products" not in given:
                users = [option("kernel", k) for k, takes in KERNELS.items() if key in takes]
                users += [option("products", True)] * (key == "degree")
                raise OptionError(f"{option(key)} goes only with {' or '.join(users)}.")
        if name and given.get("rule") != "margin":
            given["rule"] = "dual" if name == "linear" else "kernel"
        if name and name != "linear":
            given["kernel"] = kernel = Kernel(name, **parameters)
            if given["rule"] == "margin" and not kernel.is_inner_product:
                raise OptionError(
                    f"the kernel {kernel} cannot go with {option('rule', 'margin')}: it is no "
                    "inner product, so there are no distances."
                )
        if "epochs" in given and "allow_errors" not in given:
            given.setdefault("keep", "last")
        if given.keys() & {"allow_errors", "penalty"}:
            given.setdefault("epochs", CAPPED_EPOCHS)
        kept = {key: given[key] for key in given.keys() - {"gamma", "coef0"}}
        return Options(**kept, given=frozenset(read))

    @property
    def argmax(self) -> bool:
        """Whether more than two classes are trained together."""
        able = self.rule not in ONE_GATE_RULES and not self.minimal
        return able and self.multiclass != "one-vs-rest"

    @property
    def batch(self) -> bool:
        return self.order == "batch"

    def rule_for(self, rows: int, features: int) -> str:
        """The rule to run. The dual suits many features and few rows."""
        primal = self.penalty or self.start != "zero" or features <= rows
        return self.rule or ("primal" if primal else "dual")


OPTIONS = (*(field.name for field in fields(Options)[:-1]), "gamma", "coef0")
_MOST = limits.OPTION_MAGNITUDE
_PLAIN = {"rate": 1, "start": "zero", "order": "cyclic", "mistake": "margin", "update": "label"}
_UPDATING = "rate start order mistake update epochs tolerance penalty keep"
_ONE_GATE = "rule=hebb rule=delta rule=winnow"
# The settings on the left cannot go with those in the middle, for the reason on the right.
_CONFLICTS = (
    ("rule=lp", f"{_UPDATING} kernel scale", "the linear program makes no updates"),
    ("rule=margin", _UPDATING, "the widest margin is solved for, with no updates"),
    ("rule=margin", "scale", "a margin is a distance in the columns' own units"),
    ("rule=margin", "minimal", "each chooses the weights itself"),
    (f"rule=primal {_ONE_GATE}", "kernel", "only the dual rule takes a kernel"),
    ("kernel kernel=linear rule=dual rule=kernel", "start", "the dual rule starts from α = 0"),
    ("kernel kernel=linear rule=dual rule=kernel", "penalty", "it is for the primal rule only"),
    (_ONE_GATE, "penalty", "it is for the primal rule only"),
    ("rule=hebb", "mistake update tolerance", "it adds up every row, come what may"),
    ("rule=hebb", "order=restart order=random order=shuffle", "it adds up every row, in any order"),
    ("rule=delta", "update", "its error is the target, as ±1, less the sum"),
    ("rule=winnow", "update order=batch", "it multiplies the weights, and adds nothing"),
    ("order=batch", "penalty", "a penalty acts at every row"),
    ("rule=delta", "mistake order=restart order=random", "it updates at every row"),
    ("rule=delta", "keep=averaged", "its weights settle without an average"),
    ("rule=winnow", "mistake", "it updates on a wrong answer"),
    ("rule=winnow", "keep=averaged", "its weights are products, which it does not average"),
    ("rule=winnow", "scale", "it needs inputs of 0 and 1"),
    ("kernel rule=kernel", "products", "a kernel makes its own features"),
    ("kernel rule=kernel", "scale", "the scaling cannot be folded into a kernel"),
    ("kernel rule=kernel", "minimal", "a kernel model is not a single unit"),
    ("minimal", "fixed_bias penalty keep scale", "it chooses the weights and bias itself"),
    (f"minimal {_ONE_GATE}", "multiclass=argmax", "it finds one gate at a time"),
    ("scale", "fixed_bias", "centring the features moves the bias"),
    ("keep=averaged", "penalty", "the average is of unshrunk weights"),
)
_WHOLE = {"epochs": (1, limits.EPOCHS), "degree": (1, limits.DEGREE), "seed": (0, 2**128)}
_WHOLE["order"] = (1, 2**62)
_RANGES: dict[str, tuple[Number, Number]] = {
    **dict.fromkeys(["rate", "gamma"], (Fraction(1, _MOST), _MOST)),
    **dict.fromkeys(["coef0", "start"], (-_MOST, _MOST)),
    **dict.fromkeys(["tolerance", "alpha"], (0, _MOST)),
    "l1_ratio": (0, 1),
}


def _read(name: str, value: Any) -> Any:
    if name == "order" and (not isinstance(value, str) or re.search(r"\d", value)):
        rows = re.findall(r"[^,\s]+", value) if isinstance(value, str) else _items(value)
        return tuple(int(_number("order", row)) for row in rows)
    if name in CHOICES:
        letters = str(value).lower().replace("-", "").replace("_", "")
        word = next((word for word in CHOICES[name] if word.replace("-", "") == letters), letters)
        if word not in CHOICES[name]:
            raise OptionError(
                f"{option(name)} cannot be {quoted(value)}.{suggestion(word, CHOICES[name])} "
                f"The choices are {listed(CHOICES[name])}"
                + (", or row numbers such as 4,3,2,1." if name == "order" else ".")
            )
        return word
    if name == "start":
        return _start(value)
    return _number(name, value) if name in _RANGES | _WHOLE else bool(value) or None


def _number(name: str, value: object) -> Number:
    """The exact value of an option, within its range."""
    try:
        number = to_number(value)
    except PerceptronNetError as error:
        raise OptionError(f"{option(name)}: {error}") from None
    if name in _WHOLE:
        return whole_option(name, number, *_WHOLE[name])
    least, most = _RANGES[name]
    if not least <= number <= most:
        span, shown = f"from {float(least):g} to {float(most):g}", quoted(format_number(number))
        raise OptionError(f"{option(name)} must be a number {span}, not {shown}.")
    limits.require(number.denominator.bit_length(), 1000, f"binary places in {option(name)}")
    return number


def _start(value: Any) -> str | tuple[Start, ...]:
    """A word, or the numbers of one gate or of several."""
    if isinstance(value, str):
        if (word := value.strip().lower()) in ("zero", "random"):
            return word
        if word.isalpha():
            forms = "zero, random, or the weights and then the bias, such as 1,0.5,-1 or x1=1,b=-1"
            raise OptionError(f"{option('start')} cannot be {quoted(value)}. Give {forms}.")
        return tuple(map(_written_start, value.split(";")))
    items = list(value.values() if isinstance(value, Mapping) else _items(value))
    if not any(isinstance(item, Iterable) and not isinstance(item, str) for item in items):
        return (Start(None, _weights(value if isinstance(value, Mapping) else items)),)
    owners = map(spelt, value) if isinstance(value, Mapping) else [None] * len(items)
    return tuple(Start(owner, _weights(item)) for owner, item in zip(owners, items, strict=True))


def _written_start(text: str) -> Start:
    """Such as `1,0,-1` or `x1=1,b=-1`, perhaps after `OUTPUT:`."""
    owner, colon, rest = text.partition(":")
    if not colon or "," in owner or "=" in owner:
        owner, rest = "", text
    if "=" not in rest:
        return Start(owner.strip() or None, _weights(rest.split(",")))
    named: dict[str, str] = {}
    for pair in rest.split(","):
        name, _, number = map(str.strip, pair.rpartition("="))
        if not name or name in named:
            fault = f"names {quoted(name)} twice" if name else f"has no name for {quoted(number)}"
            raise OptionError(f"{option('start')} {fault}. Write it like x1=1,x2=0,bias=-1.")
        named[name] = number
    return Start(owner.strip() or None, _weights(named))


def _weights(value: object) -> tuple[Number, ...] | dict[str, Number]:
    if isinstance(value, Mapping):
        return {str(name): _number("start", item) for name, item in value.items()}
    return tuple(_number("start", item) for item in _items(value))


def _items(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _refuse_conflicts(given: Mapping[str, Any]) -> None:
    def written(name: str) -> str:
        chosen = given[name] is True or given[name] in CHOICES.get(name, ())
        return option(name, given[name] if chosen else None)

    settings = {*given, *(f"{name}={given[name]}" for name in given.keys() & CHOICES)}
    if "kernel=linear" in settings and given.get("rule") in (None, "dual", "kernel"):
        settings -= {"rule=kernel", "kernel"}  # It is the dual rule, and no more.
    for firsts, seconds, reason in _CONFLICTS:
        for pair in product(firsts.split(), seconds.split()):
            if settings.issuperset(pair):
                first, second = (written(setting.partition("=")[0]) for setting in pair)
                raise OptionError(f"{second} cannot go with {first}: {reason}.")
    if "alpha" in given and "penalty" not in given:
        raise OptionError(
            f"{option('alpha')} is a penalty's strength, and needs {option('penalty')}."
        )
    if "l1_ratio" in given and given.get("penalty") != "elasticnet":
        raise OptionError(f"{option('l1_ratio')} goes only with {option('penalty', 'elasticnet')}.")
