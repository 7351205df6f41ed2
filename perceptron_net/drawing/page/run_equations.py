"""Arithmetic written out, as a student would check it by hand."""

from collections.abc import Iterable

from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.drawing.labels import short_name
from perceptron_net.numeric.exact import Number, format_number
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.outcome import short

_LARGEST_IN_FULL = 2**63  # An exact run's whole numbers are never rounded.
_SURE_DIGITS = 14
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def figure(number: Number) -> str:
    """The number with a true minus sign. It begins with ≈ if it is rounded."""
    in_full = number.denominator == 1 and -_LARGEST_IN_FULL < number < _LARGEST_IN_FULL
    text = format_number(number) if in_full else short(number)
    if "≈" in text and number.denominator != 1:  # 0.0612 by hand is 0.06120000000000001 in floats.
        text = min(text, f"{float(number):.{_SURE_DIGITS}g}", key=len)
    return text.replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def class_name(label: Label) -> str:
    return short_name(label) if isinstance(label, str) else spelt(label).replace("-", "−")


def operand(number: Number) -> str:
    text = figure(number)
    return f"({text})" if number < 0 or "/" in text else text


def product(*numbers: Number) -> str:
    return "·".join(map(operand, numbers))


def dot(first: Iterable[Number], second: Iterable[Number]) -> str:
    return " + ".join(product(*pair) for pair in zip(first, second, strict=True))


def equals(number: Number, working: str = "") -> str:
    """What follows a name: `= 3 + 1·(−1)·1 = 2`, or `= 2`. It has ≈ if any number is rounded."""
    sides = [working, figure(number)] if working else [figure(number)]
    sign = "≈" if "≈" in "".join(sides) else "="
    return " ".join(f"{sign} {side.replace('≈', '')}" for side in sides)


def kernel_at(kernel: Kernel, x: Iterable[Number], z: Iterable[Number]) -> str:
    """The kernel's formula, with two rows in it."""
    if kernel.name == "linear":
        return dot(x, z)
    gamma = "" if kernel.gamma == 1 else f"{operand(kernel.gamma)}·"
    if kernel.name == "rbf":
        squares = (f"({operand(a)} − {operand(b)})²" for a, b in zip(x, z, strict=True))
        return f"exp(−{gamma}({' + '.join(squares)}))"
    inner = f"{gamma}({dot(x, z)})" if gamma else dot(x, z)
    inner += f" + {operand(kernel.coef0)}" if kernel.coef0 else ""
    if kernel.name == "sigmoid":
        return f"tanh({inner})"
    return f"({inner}){str(kernel.degree).translate(_RAISED)}"
