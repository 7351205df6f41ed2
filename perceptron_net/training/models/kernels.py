"""The kernels: in floats, exactly, and as a table of values on bits."""

from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from perceptron_net.datasets.matrix import CellError, Signals
from perceptron_net.errors import option
from perceptron_net.numeric.exact import Number, format_number, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.training.choices import KERNELS

TABLE_PLACES = 12  # On bits, an RBF or sigmoid value is a decimal of this many places.
_LARGEST_VALUE = 1e140  # Its square is still a float.


@dataclass(frozen=True)
class Kernel:
    """x·z, (γ x·z + c)^degree, exp(−γ‖x − z‖²) or tanh(γ x·z + c), where c is `coef0`.

    A kernel is a function of one number, its argument: ‖x − z‖² for `rbf`, and otherwise x·z.
    """

    name: str
    degree: int = 2
    gamma: Number = 1
    coef0: Number = 1

    @property
    def parameters(self) -> dict[str, Number]:
        return {parameter: getattr(self, parameter) for parameter in KERNELS[self.name]}

    @property
    def rational(self) -> bool:
        return self.name in ("linear", "poly")

    @property
    def is_inner_product(self) -> bool:
        """Whether it is x·z in some space of features, as margins and Novikoff's theorem need."""
        return self.name != "sigmoid" and (self.name != "poly" or self.coef0 >= 0)

    def __str__(self) -> str:
        gamma = "" if self.gamma == 1 else f"{format_number(self.gamma)} "
        sign = "−" if self.coef0 < 0 else "+"
        constant = format_number(self.coef0).removeprefix("-")
        inner = f"{gamma}x·z {sign} {constant}" if self.coef0 else f"{gamma}x·z"
        return {
            "linear": "x·z",
            "poly": f"({inner})^{self.degree}",
            "rbf": f"exp(−{gamma}‖x − z‖²)",
            "sigmoid": f"tanh({inner})",
        }[self.name]

    def floats(self, arguments: Array) -> Array:
        """The values at an array of float arguments."""
        if self.name == "linear":
            return arguments
        if self.name == "rbf":
            return np.asarray(np.exp(arguments * -float(self.gamma)))
        inner = arguments * float(self.gamma) + float(self.coef0)
        return np.asarray(inner**self.degree if self.name == "poly" else np.tanh(inner))

    def exact(self, argument: Number) -> Number:
        """The value at one argument; to `TABLE_PLACES` if it is irrational."""
        if self.name == "linear":
            return argument
        inner = self.gamma * argument
        if self.name == "poly":
            return simplest((inner + self.coef0) ** self.degree)
        if self.name == "rbf":
            value = _exp(-inner)
        else:
            power = _exp(2 * (inner + self.coef0))
            value = (power - 1) / (power + 1)
        return simplest(round(value, TABLE_PLACES))

    def upper_bounds(self, rows: Array, length: float | None = None) -> Array:
        """For `poly`: bounds on |K(row, z)|, where z has this length or is the row."""
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        with np.errstate(over="ignore"):
            products = lengths * (lengths if length is None else length)
            return np.asarray(
                (float(self.gamma) * products + abs(float(self.coef0))) ** self.degree
            )

    def refuse_overflow(self, rows: Array, length: float | None = None) -> None:
        if self.name == "poly":
            for row in np.flatnonzero(self.upper_bounds(rows, length) > _LARGEST_VALUE)[:1]:
                raise CellError(
                    row,
                    int(np.abs(rows[row]).argmax()),
                    f"the kernel {self} overflows. Lower {option('degree')} or {option('gamma')}, "
                    "or scale the column.",
                )

    def levels(self, arguments: Array, width: int, signals: Signals) -> Array:
        """The index into `values_on_bits` for each argument between two rows of bits."""
        if signals == "bipolar":
            arguments = arguments / 4 if self.name == "rbf" else (width - arguments) / 2
        return arguments.astype(np.intp)

    def counts_shared_ones(self, signals: Signals) -> bool:
        """Whether a level is the number of shared ones, rather than the Hamming distance."""
        return signals == "binary" and self.name != "rbf"


@lru_cache(maxsize=16)
def values_on_bits(kernel: Kernel, width: int, signals: Signals) -> tuple[Number, ...]:
    """The value between two rows of bits, at each level. Training, model and circuit share it."""
    arguments = list(range(width + 1))
    if signals == "bipolar":
        arguments = [4 * k if kernel.name == "rbf" else width - 2 * k for k in arguments]
    return tuple(map(kernel.exact, arguments))


def _exp(power: Number) -> Fraction:
    # Decimal rounds correctly, so every machine gets the same values. Beyond ±99, none of
    # the `TABLE_PLACES` would change.
    power, context = max(-99, min(power, 99)), Context(prec=40)
    return Fraction(context.exp(context.divide(Decimal(power.numerator), power.denominator)))


class KernelRows:
    """Fixed rows, prepared so that a kernel's arguments against them take one matrix product."""

    def __init__(self, kernel: Kernel, rows: Array) -> None:
        self.origin = None
        if kernel.name == "rbf" and len(rows):
            # Far from the origin, ‖x‖² + ‖z‖² − 2 x·z would cancel to noise.
            self.origin = rows[0]
            rows = rows - self.origin
            self.squares = np.einsum("ij,ij->i", rows, rows)
        self.columns = np.ascontiguousarray(rows.T)

    def arguments(self, points: Array) -> Array:
        """The (points, rows) array of arguments."""
        if self.origin is None:
            return np.asarray(points @ self.columns)
        points = points - self.origin
        distances = (-2 * points) @ self.columns
        distances += self.squares
        distances += np.einsum("ij,ij->i", points, points)[:, None]
        return np.asarray(np.maximum(distances, 0, out=distances))
