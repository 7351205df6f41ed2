"""The lines of Berkeley's formats, which a PLA shares with BLIF and the other netlists."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from perceptron_net.errors import FormatError, Location, listed, quoted, suggestion


def statements(text: str, path: str) -> Iterator[tuple[list[str], Location]]:
    """The words of each line that has any. `#` starts a comment, and `\\` joins the next line."""
    words: list[str] = []
    start = 0
    for number, whole in enumerate([*text.split("\n"), ""], 1):
        line = whole.partition("#")[0].rstrip()
        start = start if words else number
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield words, Location(path, start)
            words = []


def unknown_directive(word: str, known: Sequence[str], at: Location) -> FormatError:
    hint = suggestion(word, known) or f" The known ones are {listed(known, 12)}."
    return FormatError(f"unknown directive {quoted(word)}.{hint}", at)


def escaped(text: str) -> str:
    """The text in ASCII, with `é` as `%C3%A9`: ABC reads nothing else in BENCH and PLA files."""
    return re.sub(r"[^\x00-\x7f]+", lambda match: quote(match[0]), text)


def unescaped(text: str) -> str:
    return re.sub(r"%[C-F][0-9A-F](?:%[89AB][0-9A-F])+", lambda match: unquote(match[0]), text)
