"""YAML as plain dicts, lists and strings, built from the C parser's events.

Every scalar stays the text that was written, so `on` and `010` are names and `0.1` is exact.
"""

import re
from typing import Any

import yaml

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location, quoted

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # PyYAML may be built without its C part.
_MERGE = object()


class Section(dict[str, Any]):
    """A mapping, with the line on which it starts and the line of each key."""

    __slots__ = ("line", "lines")
    line: int
    lines: dict[str, int]


class Quoted(str):
    """A label in quotes: the one place where `"1"` and `1` differ."""


def parse(text: str, path: str) -> Any:
    """The file's one document, or None if there is none."""
    # Text pasted from a web page brings these, and they would quietly become part of a name.
    if "\xa0" in text and (space := re.search(r"(?m)^[ \xa0]*\xa0|^[^\n#'\"]*[:,]\xa0", text)):
        message = (
            "this line has a no-break space, which YAML takes for a letter. Retype its spaces."
        )
        raise FormatError(message, Location(path, text.count("\n", 0, space.end()) + 1))
    try:
        return _build(_Parser(text), path)
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, path) from None


def _build(parser: Any, path: str) -> Any:
    documents: list[Any] = []
    inside: Any = documents
    key: Any = None  # In a mapping, the key whose value comes next.
    outer: list[tuple[Any, Any, str | None, int]] = []
    anchors: dict[str, tuple[Any, int]] = {}
    size = aliased = 0  # Values so far with aliases written out, and the part due to aliases.
    value: Any
    for event in iter(parser.get_event, None):
        kind = type(event)
        size += 1
        if kind is yaml.ScalarEvent:
            value = event.value
            if event.anchor or event.tag:
                _check_tag(event, path)
                anchors[event.anchor] = (value, 1)
            if not value and isinstance(key, str) and not event.style:
                _check_bare_key(key, _at(event, path))
            elif type(inside) is list and event.style and outer and outer[-1][1] == "labels":
                value = Quoted(value)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            outer.append((inside, key, event.anchor, size))
            if event.tag or len(outer) > limits.YAML_NESTING:
                _check_tag(event, path)
                limits.require(len(outer), limits.YAML_NESTING, "nested levels", _at(event, path))
            key = None
            if kind is yaml.SequenceStartEvent:
                inside = []
            else:
                inside = Section()
                inside.line, inside.lines = event.start_mark.line + 1, {}
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = inside
            inside, key, anchor, size_before = outer.pop()
            if anchor:
                anchors[anchor] = (value, size - size_before)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                message = f"*{event.anchor} has no complete &{event.anchor} before it."
                raise FormatError(message, _at(event, path))
            value, repeated = anchors[event.anchor]
            size, aliased = size + repeated, aliased + repeated
            limits.require(aliased, limits.ALIASED_VALUES, "values in aliases", _at(event, path))
        else:
            if kind is yaml.DocumentStartEvent and documents:
                message = "a second document starts here. Keep one circuit in a file."
                raise FormatError(message, _at(event, path))
            continue

        if type(inside) is list:
            inside.append(value)
        elif key is None:
            if type(value) is not str or value in inside.lines:
                raise _key_error(value, inside, _at(event, path))
            inside.lines[value] = event.start_mark.line + 1
            key = _MERGE if value == "<<" and not getattr(event, "style", None) else value
        else:
            if key is _MERGE:
                _merge(inside, value, _at(event, path))
            else:
                inside[key] = value
            key = None
    return documents[0] if documents else None


def _at(event: Any, path: str) -> Location:
    return Location(path, event.start_mark.line + 1)


def _check_tag(event: Any, path: str) -> None:
    if event.tag and not re.fullmatch(r"tag:yaml.org,2002:(str|int|float|map|seq)", event.tag):
        message = f"YAML reads {quoted(event.tag)} as a tag. If it is a name, put it in quotes."
        raise FormatError(message, _at(event, path))


def _check_bare_key(key: str, at: Location) -> None:
    """Explain `{a:1}` and `{a: 0,5}`, in which YAML sees a key with no value."""
    if ":" in key:
        spaced = quoted(key.replace(":", ": ", 1))
        message = f"{quoted(key)} is read as one word. Put a space after the colon: {spaced}."
        raise FormatError(message, at)
    if key.isdigit():
        message = f"{quoted(key)} has no value. If it ends a number such as 0,5, write 0.5."
        raise FormatError(message, at)


def _key_error(key: object, section: Section, at: Location) -> FormatError:
    if isinstance(key, str):
        first = section.lines[key]
        message = f"{quoted(key)} is repeated; it is first on line {first}. Rename or remove one."
        return FormatError(message, at)
    return FormatError("a key must be a name. If it holds brackets, put it in quotes.", at)


def _merge(section: Section, value: object, at: Location) -> None:
    for other in value if isinstance(value, list) else [value]:
        if not isinstance(other, Section):
            raise FormatError("`<<` merges a mapping, such as `<<: *name`.", at)
        for key, item in other.items():
            section.setdefault(key, item)


def _syntax_error(error: yaml.YAMLError, text: str, path: str) -> FormatError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        odd = re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, odd.start()) + 1 if odd else None
        return FormatError("a control character is not allowed in YAML.", Location(path, line))
    lines = text.split("\n")
    number = min(error.problem_mark.line, len(lines) - 1)
    opened = error.context_mark.line if error.context_mark else number
    in_flow = "flow" in (error.context or "")
    here, column = lines[number], error.problem_mark.column
    if "\t" in here[: len(here) - len(here.lstrip())]:
        message = "this line is indented with a tab, which YAML forbids. Use spaces."
    elif here.startswith("```"):
        message = "this line is a Markdown fence. Keep only the YAML between the fences."
    elif in_flow and (index := re.match(r"\[[^\[\]]*\]", here[column:])):
        bit = re.split(r"[\s,\[{]", here[:column])[-1] + index[0]
        message = f'inside brackets or braces, {bit} needs quotes: "{bit}".'
    elif in_flow:
        number = opened
        message = f"a bracket opened here is not closed, or lacks a comma ({error.problem})."
    else:
        for near in (number, opened, max(number - 1, 0)):
            if tight := re.match(r"\s*([^\s:#]+):(\S+)", lines[near]):
                number = near
                message = f"put a space after the colon: {quoted(f'{tight[1]}: {tight[2]}')}."
                break
        else:
            message = f"this is not valid YAML ({error.problem}). Check the indentation and quotes."
    return FormatError(message, Location(path, number + 1))


def line_of(word: str, text: str, start: int) -> int:
    """The line of `word` within the entry that begins on line `start`; else `start` itself."""
    parser = _Parser(text)
    indent = None
    for event in iter(parser.get_event, None):
        mark = event.start_mark
        if mark.line + 1 < start or not isinstance(event, yaml.ScalarEvent):
            continue
        if indent is None:
            indent = mark.column
        elif mark.line + 1 > start and mark.column <= indent:
            break
        if event.value == word:
            return int(mark.line) + 1
    return start
