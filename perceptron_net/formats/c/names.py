"""Users' text in C: as the name of a function, and in comments."""

import re

from perceptron_net.errors import for_terminal

_KEYWORDS = """auto break case char const continue default do double else enum extern float for goto
    if inline int long register restrict return short signed sizeof static struct switch typedef
    union unsigned void volatile while asm typeof bool true false main linux unix"""
# C reserves its library's names in every file, and compilers know many without a header.
_MATHS = """c?a?(sin|cos|tan)h? atan2 c?exp exp2 exp10 expm1 frexp ilogb ldexp c?log log10 log1p
    log2 logb modf scalbl?n cbrt [cf]abs hypot c?pow c?sqrt erfc? [lt]?gamma ceil floor nearbyint
    l{0,2}(rint|round) trunc fmod remainder remquo copysign nan nextafter nexttoward fdim fmax fmin
    fma carg cimag conj cproj creal [jy][01n] signbit finite"""
_LIBRARY = """abort l{0,2}abs imaxabs l{0,2}div exit atexit (m|c|re)alloc alloca free s?rand qsort
    bsearch getenv system ato(f|i|l|ll) time clock signal raise remove rename r?index errno assert
    v?(f|s|sn)?w?(printf|scanf) f?(put|get)(c|s|char) f(open|close|read|write|flush|seek|tell)
    mem(chr|cmp|cpy|move|set) str(n?(cat|cmp|cpy)|r?chr|c?spn|len|pbrk|str|ftime|tok|dup)
    isw?(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper) isinf isnan
    tow?(lower|upper) fe(clear|raise|test|hold)except fe[gs]et(env|round|exceptflag) feupdateenv"""
_HEADERS = r"u?int\w*_t (U?INT|FLT|L?DBL|SIZE|PTRDIFF|SIG|WCHAR|WINT|DECIMAL)\w*_\w+"
_RESERVED = "|".join(
    [*f"{_KEYWORDS} {_LIBRARY} {_HEADERS}".split(), *(f"{name}[fl]?" for name in _MATHS.split())]
)
# Between the two characters that open or close a comment, or start a trigraph.
_MEANINGFUL_PAIR = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)")


def function_name(wanted: str) -> str:
    """The nearest name that a C program may give a function."""
    name = re.sub(r"\W", "_", wanted, flags=re.ASCII)
    if not name[:1].isalpha():
        return f"circuit_{name}"
    return f"{name}_" if re.fullmatch(_RESERVED, name) else name


def for_comment(text: str) -> str:
    return _MEANINGFUL_PAIR.sub(" ", for_terminal(text))
