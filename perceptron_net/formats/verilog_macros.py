"""Verilog's preprocessor: comments, macros, conditions and `include.

Yosys has one, but it opens any file that a macro spells. Here every file goes through `files`.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from perceptron_net import files, limits
from perceptron_net.errors import FormatError, Location, plural, quoted, suggestion

STRING = r'"(?:\\.|[^"\\\n])*"'
NAME = r"(?:[A-Za-z_][\w$]*|\\\S+)"
COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"

_LEAST_EXPANSION = 100  # What an expansion counts for, so that many short ones are refused soon.

_COMMENT_OR_TEXT = re.compile(rf"({COMMENT})|{STRING}|\\\S+")
_PRAGMA = re.compile(r"/[/*][ \t]*((?:synopsys|synthesis)\s[\w \t]*)(?:\*/)?")
_DIRECTIVE_OR_TEXT = re.compile(rf"`([\w$]*)|{STRING}|\\\S+")
_WORD = re.compile(r"[ \t]*([\w$]+)")
_DEFINITION = re.compile(r"[ \t]*([\w$]+)(?:\(([^)]*)\))?((?:\\\n|.)*)")
_FILE = re.compile(rf"[ \t]*(?:({STRING})|`([\w$]+))")
_REST_OF_LINE = re.compile(".*")
_OPENING = re.compile(r"\s*\(")
_PUNCTUATION = re.compile(rf"{STRING}|[][(){{}},]")
_CONDITIONS = ("ifdef", "ifndef", "elsif", "else", "endif")
# These have no bearing on what is computed. The first kind takes the rest of its line.
_IGNORED_LINES = ("timescale", "line", "pragma", "begin_keywords")
_IGNORED = ("resetall", "celldefine", "endcelldefine", "protect", "endprotect", "end_keywords")


@dataclass(frozen=True)
class Design:
    """Preprocessed text. Each of `starts` is a line of it, and the place that line came from."""

    text: str
    starts: list[tuple[int, Location]]

    @property
    def path(self) -> str:
        return self.starts[0][1].path

    def location(self, line: int) -> Location:
        """Where a line of the text came from. Line 0 stands for the whole design."""
        if not line:
            return Location(self.path)
        start, at = self.starts[bisect_right(self.starts, line, key=lambda pair: pair[0]) - 1]
        return Location(at.path, (at.line or 1) + line - start)

    def location_at(self, offset: int) -> Location:
        return self.location(self.text.count("\n", 0, offset) + 1)


class _Macro(NamedTuple):
    body: str
    parameters: dict[str, str] | None = None  # Each with its default.


def preprocess(text: str, path: str) -> Design:
    preprocessor = _Preprocessor()
    preprocessor.add_file(text, path, 0)
    if preprocessor.conditions:
        raise FormatError("this condition has no `endif.", preprocessor.conditions[-1].at)
    return Design("".join(preprocessor.pieces), preprocessor.starts)


def referrer(name: str, top: str, at: Location) -> str:
    """The file beside which `name` is found: the design, the one that names it, or "" for here.

    Icarus and Yosys look first in the folder where they run, which is usually the design's.
    """
    return next((user for user in (top, at.path, "") if files.find_named(name, user)), at.path)


def blanked(text: str) -> str:
    """Only the line breaks of the text, so that later lines keep their numbers."""
    return " " + "\n" * text.count("\n")


def _without_comment(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    pragma = _PRAGMA.fullmatch(match[1])  # Such as translate_off, which Yosys obeys.
    return f"/* {pragma[1]} */" if pragma else blanked(match[1])


class _Condition(NamedTuple):
    active: bool
    settled: bool  # No later branch can be taken.
    at: Location


class _Preprocessor:
    def __init__(self) -> None:
        self.macros = {"SYNTHESIS": _Macro("1"), "YOSYS": _Macro("1")}
        self.conditions: list[_Condition] = []
        self.pieces: list[str] = []
        self.starts: list[tuple[int, Location]] = []
        self.line = 1
        self.expanded = 0

    @property
    def active(self) -> bool:
        return not self.conditions or self.conditions[-1].active

    def emit(self, text: str) -> None:
        self.pieces.append(text if self.active else blanked(text))
        self.line += text.count("\n")

    def add_file(self, text: str, path: str, depth: int) -> None:
        self.starts.append((self.line, Location(path, 1)))
        self.add(_COMMENT_OR_TEXT.sub(_without_comment, text) + "\n", Location(path, 1), depth)

    def add(self, text: str, at: Location, depth: int) -> None:
        """Emit text that begins at `at`, and act on its directives."""
        limits.require(depth, limits.PART_NESTING, "macros and files inside one another", at)
        if depth:
            self.expanded += max(len(text), _LEAST_EXPANSION)
            limits.require(
                self.expanded, limits.MACRO_TEXT, "characters in macros and included files", at
            )
        done = position = counted = 0
        while match := _DIRECTIVE_OR_TEXT.search(text, position):
            position = match.end()
            if match[1] is not None:
                self.emit(text[done : match.start()])
                at = Location(at.path, (at.line or 1) + text.count("\n", counted, position))
                counted = position
                done = position = self.directive(match[1], text, position, at, depth)
                self.emit("\n" * text.count("\n", counted, position))
        self.emit(text[done:])

    def directive(self, word: str, text: str, position: int, at: Location, depth: int) -> int:
        """Act on the directive that ends at `position`, and return the end of its operands."""

        def operand(pattern: re.Pattern[str]) -> re.Match[str]:
            nonlocal position
            if not (match := pattern.match(text, position)):
                raise FormatError(f"`{word} is incomplete.", at)
            position = match.end()
            return match

        if word in _CONDITIONS:
            defined = word in ("else", "endif") or operand(_WORD)[1] in self.macros
            self.branch(word, defined != (word == "ifndef"), at)
        elif not self.active or word in _IGNORED:
            pass
        elif word in _IGNORED_LINES:
            operand(_REST_OF_LINE)
        elif word == "default_nettype":
            self.emit(f"`{word}")
        elif word == "undef":
            self.macros.pop(operand(_WORD)[1], None)
        elif word == "define":
            name, parameters, body = operand(_DEFINITION).groups()
            pairs = (item.partition("=") for item in (parameters or "").split(","))
            defaults = None if parameters is None else {key.strip(): v for key, _, v in pairs}
            self.macros[name] = _Macro(body.replace("\\\n", " ").strip(), defaults)
        elif word == "include":
            literal, macro = operand(_FILE).groups()
            name = (literal or self.macro(macro, at).body).strip('"')
            path = files.named(name, referrer(name, self.starts[0][1].path, at), at)
            self.emit("\n")
            self.add_file(files.read_text(path), path, depth + 1)
            self.starts.append((self.line, at))
        else:
            body, defaults = self.macro(word, at)
            if defaults is not None:
                operand(_OPENING)
                arguments, position = arguments_from(text, position, at)
                body = _substituted(body, defaults, arguments, at)
            self.add(body.replace("``", "").replace('`"', '"'), at, depth + 1)
        return position

    def branch(self, word: str, holds: bool, at: Location) -> None:
        if word in ("ifdef", "ifndef"):
            settled = not self.active
        elif self.conditions:
            _, settled, at = self.conditions.pop()
        else:
            raise FormatError(f"`{word} follows no `ifdef.", at)
        if word != "endif":
            self.conditions.append(_Condition(holds and not settled, holds or settled, at))

    def macro(self, name: str, at: Location) -> _Macro:
        if name not in self.macros:
            hint = suggestion(name, [*self.macros, "define", "include"])
            raise FormatError(f"there is no macro or directive {quoted(name)}.{hint}", at)
        return self.macros[name]


def arguments_from(text: str, start: int, at: Location) -> tuple[list[str], int]:
    """The arguments that begin at `start`, and the position after their closing bracket."""
    arguments, depth = [], 0
    for mark in _PUNCTUATION.finditer(text, start):
        if depth == 0 and mark[0] in ",)":
            arguments.append(text[start : mark.start()].replace("\n", " ").strip())
            start = mark.end()
            if mark[0] == ")":
                return arguments, start
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
    raise FormatError("a bracket here is not closed.", at)


def _substituted(body: str, defaults: dict[str, str], arguments: list[str], at: Location) -> str:
    if len(arguments) > len(defaults) or not all([*defaults.values()][len(arguments) :]):
        raise FormatError(f"this macro takes {plural(len(defaults), 'argument')}.", at)
    values = defaults | {
        name: text for name, text in zip(defaults, arguments, strict=False) if text
    }
    pieces = re.split(rf"(`[`\"]|{STRING}|[\w$]+)", body)
    size = sum(len(values.get(piece, piece)) for piece in pieces)
    limits.require(size, limits.MACRO_TEXT, "characters in macros and included files", at)
    return "".join(values.get(piece, piece) if piece else "" for piece in pieces)
