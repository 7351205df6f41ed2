"""Users' text in LaTeX that pdflatex compiles with no package."""

import re
import unicodedata

from perceptron_net.errors import for_terminal


def _commands(signs: str, names: str, form: str) -> dict[str, str]:
    return {sign: form % name for sign, name in zip(signs, names.split(), strict=True)}


_SIGNS = (
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: "{" + sign + "}" for sign in "[]*"}  # After \\, a bare [ or * would be an argument.
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
    | _commands(
        "\\^~<>|–—‘’“”°",
        "backslash asciicircum asciitilde less greater bar endash emdash quoteleft quoteright "
        "quotedblleft quotedblright degree",
        r"\text%s{}",
    )
    | _commands("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i", r"\%s{}")
    | _commands(
        "αβγδεζηθικλμµνξπρςστυφχψωϵϑϕΓΔΘΛΞΠΣΥΦΨΩ¬∧∨⊕≤≥≠×·±→←∑∞",
        "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho "
        "varsigma sigma tau upsilon varphi chi psi omega epsilon vartheta phi Gamma Delta Theta "
        "Lambda Xi Pi Sigma Upsilon Phi Psi Omega neg wedge vee oplus leq geq neq times cdot pm "
        "rightarrow leftarrow sum infty",
        "$\\%s$",
    )
    | _commands("₀₁₂₃₄₅₆₇₈₉", "0 1 2 3 4 5 6 7 8 9", "$_%s$")
    | _commands("⁰¹²³⁴⁵⁶⁷⁸⁹", "0 1 2 3 4 5 6 7 8 9", "$^%s$")
    | {"−": "$-$", "′": "$'$"}
)
_ACCENTS = _commands(
    "\u0300\u0301\u0302\u0303\u0304\u0305\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = = u . \" r H v d c",
    "\\%s",
)


def for_latex(text: str) -> str:
    """A letter that pdflatex has no font for is kept for XeTeX and LuaTeX, and else is its code."""
    letters = re.findall(r"(?s).[\u0300-\u036f]*", unicodedata.normalize("NFC", for_terminal(text)))
    return "".join(map(_letter, letters))


def _letter(letter: str) -> str:
    parts = letter if letter in _SIGNS else unicodedata.normalize("NFD", letter)
    base, marks = parts[0], parts[1:]
    if not (base.isascii() or base in _SIGNS) or not all(mark in _ACCENTS for mark in marks):
        codes = "".join(f"{{[}}U+{ord(sign):04X}{{]}}" for sign in letter)
        return rf"\ifdefined\Umathcode {letter.translate(str.maketrans(_SIGNS))}\else{codes}\fi{{}}"
    spelt = _SIGNS.get(base, base)
    for mark in marks:
        spelt = f"{_ACCENTS[mark]}{{{spelt}}}"
    return spelt
