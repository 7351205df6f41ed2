"""Numbers, names and colours as they appear in pictures."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Context

from perceptron_net.errors import for_terminal
from perceptron_net.numeric.exact import Number, format_number

INK, MUTED, FAINT, PANEL = "#1c2430", "#566070", "#9aa3b0", "#f3f5f8"
LIT, LIT_FILL = "#c2570c", "#ffe0b3"

_LONGEST_NUMBER = 10
_LONGEST_NAME = 60
_INDEX = re.compile(
    r"(?<=[^\W\d_])_?([0-9]+(?:_[0-9]+)*)(?=$|\.\D|[, ])"  # As in x1, x_1 or h1_2.
    r"|(?<=\w)\[([0-9]+(?:\.\.[0-9]+)?)\]"  # As in a[0] or a[0..3].
)
_LOWERED = str.maketrans("0123456789_", "₀₁₂₃₄₅₆₇₈₉,")


def short_number(number: Number) -> str:
    """The number with a true minus sign: exact if that is short, else rounded and marked ≈."""
    text = format_number(number)
    if len(text) > _LONGEST_NUMBER:
        rounded = Context(prec=4).divide(number.numerator, number.denominator)
        text = f"≈{rounded:g}".replace("e+", "e")
    return text.replace("-", "−")


def short_name(name: str) -> str:
    """The name on one line, with the middle of a very long one left out."""
    text, half = for_terminal(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def with_subscripts(names: Iterable[str]) -> dict[str, str]:
    """Each name with its index lowered, as in x₁, except those that would then look the same."""
    lowered = {
        name: _INDEX.sub(lambda index: (index[1] or index[2]).translate(_LOWERED), name)
        for name in names
    }
    uses = Counter(lowered.values())
    return {name: new for name, new in lowered.items() if uses[new] == 1}
