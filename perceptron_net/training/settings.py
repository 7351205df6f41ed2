"""The options of training: their defaults, and the combinations that make no sense."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from perceptron_net import limits
from perceptron_net.errors import OptionError, PerceptronNetError, listed, quoted, suggestion
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.training.choices import CHOICES, KERNELS
from perceptron_net.training.models.kernels import Kernel

CAPPED_EPOCHS = 1000  # For runs that are not expected to end in a clean pass.

_LOOP_OPTIONS = (
    "rate", "start", "order", "mistake", "epochs", "tolerance", "penalty", "keep", "kernel",
)  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """How to train. Each field is an option of `pnet train`; `Settings.of` checks them."""

    rule: str | None = None  # None picks primal or dual by the shape of the data.
    kernel: Kernel | None = None  # Never the linear one, which is the dual rule itself.
    products: bool = False
    degree: int = 2
    rate: Number = 1
    start: str | tuple[Number, ...] = "zero"
    order: str = "cyclic"
    seed: int = 0
    mistake: str = "margin"
    fixed_bias: bool = False
    epochs: int | None = None
    tolerance: Number | None = None
    penalty: str | None = None
    alpha: Number = Fraction(1, 10_000)
    l1_ratio: Number = Fraction(15, 100)
    keep: str | None = None  # None keeps the last weights if they are right, else the best.
    allow_errors: bool = False
    minimal: bool = False

    @staticmethod
    def of(**options: Any) -> "Settings":
        """Settings from users' values, of which None means not given."""
        given = {
            name: _read(name, value)
            for name, value in options.items()
            if value is not None and value is not False
        }
        given = {name: value for name, value in given.items() if value != _PLAIN.get(name)}
        _refuse_conflicts(given)
        name = given.pop("kernel", "poly" if given.get("rule") == "kernel" else None)
        parameters = {key: given[key] for key in KERNELS[name or "linear"] if key in given}
        for key in ("degree", "gamma", "coef0"):
            used = key in parameters or (key == "degree" and "products" in given)
            if key in given and not used:
                users = [kernel for kernel, takes in KERNELS.items() if key in takes]
                also = ", or with --products" if key == "degree" else ""
                raise OptionError(f"--{key} goes only with --kernel {' or '.join(users)}{also}.")
        if name == "linear":
            given["rule"] = "dual"
        elif name:
            given |= {"rule": "kernel", "kernel": Kernel(name, **parameters)}
        if "epochs" in given and "allow_errors" not in given:
            given.setdefault("keep", "last")
        if given.keys() & {"allow_errors", "penalty"} and given.get("rule") != "lp":
            given.setdefault("epochs", CAPPED_EPOCHS)
        return Settings(**{key: given[key] for key in given.keys() - {"gamma", "coef0"}})

    def rule_for(self, rows: int, features: int) -> str:
        """The rule to run. The dual suits many features and few rows."""
        primal = self.penalty or self.start != "zero" or features <= rows
        return self.rule or ("primal" if primal else "dual")


OPTIONS = (*(field.name for field in fields(Settings)), "gamma", "coef0")
_PLAIN = {"rate": 1, "start": "zero", "order": "cyclic", "mistake": "margin"}
_RANGES: dict[str, tuple[Number, Number]] = {
    "rate": (Fraction(1, limits.OPTION_MAGNITUDE), limits.OPTION_MAGNITUDE),
    "gamma": (Fraction(1, limits.OPTION_MAGNITUDE), limits.OPTION_MAGNITUDE),
    "coef0": (-limits.OPTION_MAGNITUDE, limits.OPTION_MAGNITUDE),
    "start": (-limits.OPTION_MAGNITUDE, limits.OPTION_MAGNITUDE),
    "tolerance": (0, limits.OPTION_MAGNITUDE),
    "alpha": (0, limits.OPTION_MAGNITUDE),
    "l1_ratio": (0, 1),
    "holdout": (0, 1),
    "epochs": (1, limits.EPOCHS),
    "degree": (1, limits.DEGREE),
    "seed": (0, 2**128),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _read(name: str, value: Any) -> Any:
    if name not in OPTIONS:
        raise OptionError(f"there is no option {quoted(name)}.{suggestion(name, OPTIONS)}")
    if name in CHOICES:
        word = str(value).lower().replace("-", "")
        if word not in CHOICES[name]:
            raise OptionError(
                f"{flag(name)} cannot be {quoted(value)}.{suggestion(word, CHOICES[name])} "
                f"The choices are {listed(CHOICES[name])}."
            )
        return word
    if name == "start":
        return _start(value)
    return number_option(name, value) if name in _RANGES else bool(value) or None


def number_option(name: str, value: object) -> Number:
    """The exact value of an option, within its range."""
    try:
        number = to_number(value)
    except PerceptronNetError as error:
        raise OptionError(f"{flag(name)}: {error}") from None
    least, most = _RANGES[name]
    whole = name in ("epochs", "degree", "seed")
    if not least <= number <= most or (whole and not isinstance(number, int)):
        kind = "a whole number" if whole else "a number"
        shown = quoted(format_number(number))
        raise OptionError(
            f"{flag(name)} must be {kind} from {float(least):g} to {float(most):g}, not {shown}."
        )
    limits.require(number.denominator.bit_length(), 1000, f"binary places in {flag(name)}")
    return number


def _start(value: object) -> str | tuple[Number, ...]:
    if isinstance(value, str):
        if (word := value.strip().lower()) in ("zero", "random"):
            return word
        if word.isalpha():
            raise OptionError(
                f"--start cannot be {quoted(value)}. "
                "Give zero, random, or the weights and then the bias, such as 1,0.5,-1."
            )
        value = value.split(",")
    items = value if isinstance(value, Iterable) else [value]
    return tuple(number_option("start", item) for item in items)


def _refuse_conflicts(given: Mapping[str, Any]) -> None:
    def spelt(name: str) -> str:
        return f"{flag(name)} {given[name]}" if name in CHOICES else flag(name)

    def refuse(name: str, others: Collection[str], reason: str) -> None:
        for other in others:
            if name in given and other in given:
                raise OptionError(f"{spelt(other)} cannot go with {spelt(name)}: {reason}.")

    rule = given.get("rule")
    if rule == "lp":
        refuse("rule", _LOOP_OPTIONS, "the linear program makes no updates")
    if rule == "primal":
        refuse("rule", ["kernel"], "a kernel needs --rule kernel")
    if rule in ("dual", "kernel") or "kernel" in given:
        cause = "kernel" if "kernel" in given else "rule"
        refuse(cause, ["penalty"], "penalties are for the primal rule only")
        refuse(cause, ["start"], "the dual rule starts from α = 0")
        if given.get("kernel", "poly" if rule == "kernel" else "linear") != "linear":
            refuse(cause, ["products"], "a kernel makes its own features")
            refuse(cause, ["minimal"], "a kernel model is not a single unit")
    refuse("minimal", ["fixed_bias", "penalty", "keep"], "it chooses the weights and bias itself")
    if given.get("keep") == "averaged":
        refuse("keep", ["penalty"], "the average is of unshrunk weights")
    if "alpha" in given and "penalty" not in given:
        raise OptionError("--alpha is the strength of a penalty, so it needs --penalty.")
    if "l1_ratio" in given and given.get("penalty") != "elasticnet":
        raise OptionError("--l1-ratio goes only with --penalty elasticnet.")
