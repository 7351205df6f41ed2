"""Reading the circuit file described in docs/circuit-format.md."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import (
    CircuitError,
    FormatError,
    Location,
    PerceptronNetError,
    listed,
    quoted,
    suggestion,
)
from perceptron_net.formats.yaml_tree import Section, line_of, parse

VERSION = 1

Resolve = Callable[[str, Location, Sequence[str]], Circuit]
"""Finds a part outside the file, given its name, where it is used, and the file's own parts."""

_CIRCUIT_KEYS = (
    "name", "description", "version", "signals", "on_tie",
    "inputs", "outputs", "units", "parts", "expect",
)  # fmt: skip
_WEIGHTED_KEYS = frozenset(("weights", "inputs", "bias", "threshold", "on_tie", "each"))
_GATE_KEYS = frozenset(("gate", "inputs", "each", "on_tie"))
_PART_KEYS = frozenset(("use", "inputs", "each"))
_UNIT_KEYS = sorted(_WEIGHTED_KEYS | _GATE_KEYS | _PART_KEYS)


def read(text: str, path: str, resolve: Resolve) -> Circuit:
    """The circuit in `text`, which came from `path`."""
    tree = parse(text, path)
    try:
        return _Reader(path, resolve).file(tree)
    except PerceptronNetError as error:
        at = error.location
        if at and at.path == path and at.line and error.culprit:
            error.location = Location(path, line_of(error.culprit, text, at.line))
        raise


class _Reader:
    def __init__(self, path: str, resolve: Resolve) -> None:
        self.path = path
        self.resolve = resolve
        self.parts: dict[str, Section] = {}
        self.built: dict[str, Circuit] = {}
        self.least_units: dict[str, int] = {}

    def file(self, tree: object) -> Circuit:
        if not isinstance(tree, Section):
            found = "is empty" if not tree else "is not a circuit"
            raise FormatError(
                f"the file {found}. It needs the keys `inputs`, `outputs` and `units`.",
                Location(self.path, 1),
            )
        self.check_keys(tree, _CIRCUIT_KEYS)
        parts = self.mapping(tree, "parts", "each part's name to its circuit")
        self.parts = {
            name: self.mapping(parts, name, "`inputs`, `outputs` and `units`") for name in parts
        }
        # Sizes and nesting are checked first, since expanding a part can take seconds.
        for name in self.parts:
            self.measure(name, ())
        total = sum(self.least_units.values())
        limits.require(
            total, 3 * limits.UNITS, "units in all parts together", self.at(tree, "parts")
        )
        circuit = self.circuit(tree, PurePath(self.path).stem, Location(self.path))
        for name in self.parts:  # A mistake in a part that nothing uses is still a mistake.
            self.part(name, Location(self.path))
        return circuit

    def measure(self, name: str, users: tuple[str, ...]) -> int:
        """At least how many units a part of this file expands to."""
        at = Location(self.path, self.parts[name].line)
        if name in users:
            chain = " -> ".join((*users[users.index(name) :], name))
            message = f"part {quoted(name)} uses itself: {chain}. Remove one of these uses."
            raise CircuitError(message, at)
        limits.require(len(users) + 1, limits.PART_NESTING, "parts inside one another", at)
        if name not in self.least_units:
            total = 0
            for unit in self.mapping(self.parts[name], "units", "names to units").values():
                use = unit.get("use") if isinstance(unit, Section) else None
                inner = isinstance(use, str) and use in self.parts
                total += self.measure(unit["use"], (*users, name)) if inner else 1
            limits.require(total, limits.UNITS, "units once parts are expanded", at)
            self.least_units[name] = total
        return self.least_units[name]

    def part(self, name: str, at: Location) -> Circuit:
        if name not in self.built:
            if (section := self.parts.get(name)) is None:
                self.built[name] = self.resolve(name, at, list(self.parts))
            elif "parts" in section:
                self.built[name] = _Reader(self.path, lambda n, at, _: self.part(n, at)).file(
                    section
                )
            else:
                self.built[name] = self.circuit(section, name, Location(self.path, section.line))
        return self.built[name]

    def circuit(self, section: Section, name: str, at: Location) -> Circuit:
        self.check_keys(section, _CIRCUIT_KEYS)
        if (version := self.word(section, "version", str(VERSION))) != str(VERSION):
            raise FormatError(
                f"this is format version {quoted(version)}, but this release reads version "
                f"{VERSION}. Upgrade perceptron-net.",
                self.at(section, "version"),
            )
        if not section.get("outputs"):
            raise FormatError(
                "the circuit has no outputs. Add a line such as `outputs: [y]`.",
                self.at(section, "outputs"),
            )
        try:
            builder = Builder(
                self.word(section, "name", name),
                signals=section.get("signals", "binary"),
                on_tie=section.get("on_tie"),
                description=self.word(section, "description", ""),
                at=at,
            )
        except CircuitError as error:
            key = "signals" if str(section.get("signals")) == error.culprit else "on_tie"
            raise CircuitError(error.message, self.at(section, key)) from None

        for port, width, where in self.ports(section, "inputs"):
            real = str(width).lower() == "real"
            builder.input(port, 1 if real or width is None else width, real=real, at=where)
        for port, source, where in self.ports(section, "outputs"):
            builder.output(port, self.sources(source or port, where), at=where)
        units = self.mapping(section, "units", "each unit's name to its weights, gate or part")
        for unit in units:
            self.add_unit(builder, unit, units[unit], self.at(units, unit))
        rows = section.get("expect") or []
        for row in rows if isinstance(rows, list) else [None]:
            if not isinstance(row, Section):
                message = "`expect` is a list of rows, such as `- {a: 1, b: 0, y: 1}`."
                raise FormatError(message, self.at(section, "expect"))
            builder.expect(row, at=Location(self.path, row.line))
        return builder.build()

    def ports(self, section: Section, key: str) -> Iterator[tuple[str, Any, Location]]:
        """Each port's name, what follows its colon, and its place. A list may mix both forms."""
        value = section.get(key) or []
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, Section):
                yield from ((name, entry[name], self.at(entry, name)) for name in entry)
            elif isinstance(entry, str):
                if entry is value and "," in entry:
                    message = f"a list needs brackets: `{key}: [{entry}]`."
                    raise FormatError(message, self.at(section, key))
                yield entry, None, self.at(section, key)
            else:
                message = f"`{key}` lists names, such as `[a, b]`. A bus is written `name: ...`."
                raise FormatError(message, self.at(section, key))

    def add_unit(self, builder: Builder, name: str, unit: object, at: Location) -> None:
        if not isinstance(unit, Section) or not unit:
            raise FormatError(
                f"unit {quoted(name)} must be a mapping, such as "
                "`{weights: {a: 1, b: 1}, bias: -1}` or `{gate: and, inputs: [a, b]}`.",
                at,
            )
        kind = "use" if "use" in unit else "gate" if "gate" in unit else "weights"
        allowed = _PART_KEYS if kind == "use" else _GATE_KEYS if kind == "gate" else _WEIGHTED_KEYS
        if not allowed.issuperset(unit):
            self.check_keys(unit, _UNIT_KEYS, f" in unit {quoted(name)}")
            odd = next(key for key in unit if key not in allowed)
            message = f"unit {quoted(name)} has `{kind}`, so it cannot have `{odd}`. Remove one."
            raise FormatError(message, self.at(unit, odd))
        inputs, each = unit.get("inputs"), unit.get("each")
        if kind == "use":
            if isinstance(inputs, Section):
                inputs = {port: self.sources(source, at) for port, source in inputs.items()}
            else:
                inputs = self.sources(inputs or [], at)
            part = self.part(self.word(unit, "use", ""), self.at(unit, "use"))
            builder.part(name, part, inputs, each=each, at=at)
        elif kind == "gate":
            builder.gate(name, unit["gate"], self.sources(inputs or [], at), each=each, at=at)
        else:
            builder.unit(
                name,
                unit.get("weights", ()),
                inputs=None if inputs is None else self.sources(inputs, at),
                bias=unit.get("bias"),
                threshold=unit.get("threshold"),
                on_tie=unit.get("on_tie"),
                each=each,
                at=at,
            )

    def sources(self, value: Any, at: Location) -> Any:
        if isinstance(value, Section):
            raise FormatError(
                "signals are given as a name or a list, such as `[a, b]`, not as a mapping.", at
            )
        if isinstance(value, list):
            for item in value:
                if type(item) is not str:
                    self.sources(item, at)
        return value

    def check_keys(self, section: Section, known: Sequence[str], within: str = "") -> None:
        for key in section:
            if key not in known:
                hint = suggestion(key, known) or f" The keys are {listed(known, 12)}."
                raise FormatError(
                    f"unknown key {quoted(key)}{within}.{hint}", self.at(section, key)
                )

    def mapping(self, section: Section, key: str, content: str) -> Section:
        value = section.get(key)
        if not value:
            value = Section()
            value.line, value.lines = section.lines.get(key, section.line), {}
        if not isinstance(value, Section):
            raise FormatError(f"`{key}` must be a mapping: {content}.", self.at(section, key))
        return value

    def word(self, section: Section, key: str, default: str) -> str:
        if not isinstance(value := section.get(key, default), str):
            raise FormatError(f"`{key}` must be text. Put it in quotes.", self.at(section, key))
        return value

    def at(self, section: Section, key: str) -> Location:
        return Location(self.path, section.lines.get(key, section.line))
