"""Reading the circuit file described in docs/circuit-format.md."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.diagnostics import Diagnostics
from perceptron_net.circuit.model import HIGH, Circuit
from perceptron_net.errors import (
    CircuitError,
    DataError,
    FormatError,
    Location,
    PerceptronNetError,
    closest,
    listed,
    quoted,
    suggestion,
)
from perceptron_net.files import from_system
from perceptron_net.formats.yaml_migration import migrate
from perceptron_net.formats.yaml_parts import Chain, inside_part, require_room
from perceptron_net.formats.yaml_tree import Section, line_of, parse
from perceptron_net.numeric.exact import parse_number

Resolve = Callable[[str, Location, Sequence[str], Chain], Circuit]
"""Finds a part outside the file, by its name, place of use, the file's own parts and the chain."""
Defaults = Sequence[tuple[str, str]]
"""Keys, such as `on_tie`, with their values wherever a file or its own parts leave them out."""

_CIRCUIT_KEYS = (
    "name", "description", "version", "signals", "on_tie", "update",
    "inputs", "outputs", "delays", "start", "units", "parts", "expect", "ranges", "encoding",
)  # fmt: skip
_WEIGHTED_KEYS = frozenset(("weights", "inputs", "bias", "threshold", "on_tie", "each"))
_GATE_KEYS = frozenset(("gate", "inputs", "each", "on_tie"))
_PART_KEYS = frozenset(("use", "inputs", "each"))
_UNIT_KEYS = sorted(_WEIGHTED_KEYS | _GATE_KEYS | _PART_KEYS)
_RANGE = re.compile(r"\[?(-?[0-9]{1,9}) *: *(-?[0-9]{1,9})\]?")
# Slips that stop the parser, and what was meant: `a: 0,5` and `a:1`.
_MENDS = ((r"(: +[-+]?\d+),(?=\d)", r"\1."), (r"(\w):(?=\S)", r"\1: "))


def read(
    text: str, path: str, resolve: Resolve, chain: Chain = (), defaults: Defaults = ()
) -> Circuit:
    """The circuit in `text`, which came from `path`."""
    diagnostics = Diagnostics()
    text, tree = _parse_past_slips(text, path, diagnostics)
    if not isinstance(tree, Section):
        diagnostics.raise_any()
        found = "is empty" if not tree else "is not a circuit"
        message = f"the file {found}. It needs the keys `inputs`, `outputs` and `units`."
        raise FormatError(message, Location(path, 1))

    migrate(tree, path)
    sections = [tree] if defaults else []
    for section in sections:  # The list grows as parts are found.
        section.update({key: value for key, value in defaults if not section.get(key)})
        if isinstance(parts := section.get("parts"), Section):
            sections += [part for part in parts.values() if isinstance(part, Section)]

    def outside(
        name: str, copies: int, at: Location, known: Sequence[str], chain: Chain
    ) -> Circuit:
        return resolve(name, at, known, inside_part(chain, name, (path, name), copies, at))

    try:
        return _Reader(path, outside, chain, diagnostics).circuit(
            tree, from_system(PurePath(path).stem), Location(path)
        )
    except PerceptronNetError as error:
        for each in (error, *error.others):
            at = each.location
            if at and at.path == path and at.line and each.culprit:
                each.location = Location(path, line_of(each.culprit, text, at.line))
        raise


def _parse_past_slips(text: str, path: str, diagnostics: Diagnostics) -> tuple[str, Any]:
    """The text and its tree, with each slip of typing recorded and mended, to find the rest."""
    while True:
        with diagnostics:
            return text, parse(text, path)
        lines, at = text.split("\n"), diagnostics.found[-1].location
        row = min((at and at.line) or 1, len(lines)) - 1
        tries = (re.sub(slip, meant, lines[row], count=1) for slip, meant in _MENDS)
        if (mended := next((line for line in tries if line != lines[row]), None)) is None:
            raise diagnostics.gathered()
        text = "\n".join([*lines[:row], mended, *lines[row + 1 :]])


class _Reader:
    """Reads one circuit. `outside` gives the parts that are not under its own `parts:`."""

    def __init__(
        self,
        path: str,
        outside: Callable[[str, int, Location, Sequence[str], Chain], Circuit],
        chain: Chain,
        diagnostics: Diagnostics,
    ) -> None:
        self.path = path
        self.outside = outside
        self.chain = chain
        self.parts = _empty_section(1)
        self.built: dict[str, Circuit] = {}
        self.built_units = 0
        self.diagnostics = diagnostics

    def circuit(self, section: Section, name: str, at: Location) -> Circuit:
        with (
            self.diagnostics
        ):  # A mistake that ends the reading still goes out with the earlier ones.
            return self.whole_circuit(self.with_known_keys(section, _CIRCUIT_KEYS), name, at)
        raise self.diagnostics.gathered()

    def whole_circuit(self, section: Section, name: str, at: Location) -> Circuit:
        self.parts = self.mapping(section, "parts", "each part's name to its circuit")
        builder = self.builder(section, name, at)
        units = self.mapping(section, "units", "each unit's name to its weights, gate or part")
        for port, width, where in self.ports(section, "inputs"):
            real = str(width).lower() == "real"
            builder.input(port, 1 if real or width is None else width, real=real, at=where)
        for port, source, where in self.ports(section, "outputs"):
            builder.output(port, self.sources(source or port, where), at=where)
        delays = self.mapping(section, "delays", "each delay's name to the signal that it follows")
        for delay, source in delays.items():
            builder.delay(delay, self.sources(source, where := self.at(delays, delay)), at=where)
        start = self.mapping(section, "start", "names to their values at step 0")
        for state, value in start.items():
            builder.start(state, value, at=self.at(start, state))
        uses = _copies_of_parts(units)
        for unit in units:
            with self.diagnostics:
                self.add_unit(builder, unit, units[unit], uses, self.at(units, unit))
                continue
            self.diagnostics.left_out.add(unit)
            _add_stand_in(builder, unit, units[unit], self.at(units, unit))
        rows = section.get("expect") or []
        for row in rows if isinstance(rows, list) else [None]:
            if not isinstance(row, Section):
                message = "`expect` is a list of rows, such as `- {a: 1, b: 0, y: 1}`."
                raise FormatError(message, self.at(section, "expect"))
            builder.expect(row, at=Location(self.path, row.line))
        circuit = builder.build(self.diagnostics)
        self.refuse_output_widths(section, units, circuit)
        for part in self.parts:  # A mistake in a part that nothing uses is still a mistake.
            self.part(part, uses[part], self.at(self.parts, part), (), self.chain)
        return circuit

    def builder(self, section: Section, name: str, at: Location) -> Builder:
        """An empty builder with the settings at the top of a circuit."""
        if not section.get("outputs"):
            raise FormatError(
                "the circuit has no outputs. Add a line such as `outputs: [y]`.",
                self.at(section, "outputs"),
            )
        self.mapping(section, "encoding", "`columns`, `inputs` and `targets`")
        try:
            return Builder(
                self.word(section, "name", name),
                signals=section.get("signals", "binary"),
                on_tie=section.get("on_tie"),
                update=section.get("update"),
                description=self.word(section, "description", ""),
                encoding=_with_typed_labels(section.get("encoding")) or None,
                ranges=self.ranges(self.mapping(section, "ranges", "each port to its range")),
                at=at,
            )
        except CircuitError as error:
            key = next(
                (k for k in ("signals", "update") if str(section.get(k)) == error.culprit), "on_tie"
            )
            raise CircuitError(error.message, self.at(section, key)) from None

    def ranges(self, section: Section) -> dict[str, tuple[int, int]]:
        ranges = {}
        for port, text in section.items():
            if not (match := _RANGE.fullmatch(str(text))):
                message = 'a range is written in quotes, most significant bit first: "4:1".'
                raise FormatError(message, self.at(section, port))
            ranges[port] = int(match[1]), int(match[2])
        return ranges

    def part(
        self, name: str, copies: int, at: Location, known: Sequence[str], chain: Chain
    ) -> Circuit:
        """The part that `use: name` means. `known` are nearer parts, to suggest for a mistake."""
        if name not in self.built:
            if name in self.parts:
                self.built[name] = self.own_part(name, copies, chain)
            else:
                self.built[name] = self.outside(name, copies, at, [*known, *self.parts], chain)
        require_room(chain, self.built[name], copies, at)
        return self.built[name]

    def own_part(self, name: str, copies: int, chain: Chain) -> Circuit:
        section = self.mapping(self.parts, name, "`inputs`, `outputs` and `units`")
        at = Location(self.path, section.line)
        inside = inside_part(chain, name, id(section), copies, at)
        part = _Reader(self.path, self.part, inside, Diagnostics()).circuit(section, name, at)
        self.built_units += len(part.units)
        limits.require(self.built_units, 3 * limits.UNITS, "units in all parts together", at)
        return part

    def refuse_output_widths(self, section: Section, units: Section, circuit: Circuit) -> None:
        """`outputs: {y: 1}`, written by analogy with `inputs`, would make y a constant."""
        for (name, source, at), port in zip(
            self.ports(section, "outputs"), circuit.outputs, strict=True
        ):
            if (
                source == "1"
                and port.signals == (HIGH,)
                and (name in units or name in circuit.state_names)
            ):
                raise FormatError(
                    f"output {quoted(name)} would be the constant 1, and not the unit of that "
                    f"name. An output takes no width: write {quoted(f'{name}: {name}')} for the "
                    f"unit, or {quoted(f'{name}: [1]')} for the constant.",
                    at,
                )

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

    def add_unit(
        self, builder: Builder, name: str, unit: object, uses: Counter[str], at: Location
    ) -> None:
        if not isinstance(unit, Section) or not unit:
            raise FormatError(
                f"unit {quoted(name)} must be a mapping, such as "
                "`{weights: {a: 1, b: 1}, bias: -1}` or `{gate: and, inputs: [a, b]}`.",
                at,
            )
        if not _WEIGHTED_KEYS.issuperset(unit):
            unit = self.with_known_keys(unit, _UNIT_KEYS, f" in unit {quoted(name)}")
        kind = "use" if "use" in unit else "gate" if "gate" in unit else "weights"
        allowed = _PART_KEYS if kind == "use" else _GATE_KEYS if kind == "gate" else _WEIGHTED_KEYS
        if not allowed.issuperset(unit):
            odd = next(key for key in unit if key not in allowed)
            message = f"unit {quoted(name)} has `{kind}`, so it cannot have `{odd}`. Remove one."
            raise FormatError(message, self.at(unit, odd))
        inputs, each = unit.get("inputs"), unit.get("each")
        if kind == "use":
            if isinstance(inputs, Section):
                inputs = {port: self.sources(source, at) for port, source in inputs.items()}
            else:
                inputs = self.sources(inputs or [], at)
            used = self.word(unit, "use", "")
            part = self.part(used, uses[used], self.at(unit, "use"), (), self.chain)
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

    def with_known_keys(self, section: Section, known: Sequence[str], within: str = "") -> Section:
        """The section with each misspelt key noted and mended, so that its value is read too."""
        mended = _empty_section(section.line)
        for key, value in section.items():
            meant = key
            if key not in known:
                hint = suggestion(key, known) or f" The keys are {listed(known, len(known))}."
                with self.diagnostics:
                    raise FormatError(
                        f"unknown key {quoted(key)}{within}.{hint}", self.at(section, key)
                    )
                # A looser guess could bring complaints about what the author never wrote.
                if not (meant := closest(key, known, 0.7)) or meant in section:
                    continue
            mended[meant], mended.lines[meant] = value, section.lines.get(key, section.line)
        return mended

    def mapping(self, section: Section, key: str, content: str) -> Section:
        value = section.get(key) or _empty_section(section.lines.get(key, section.line))
        if not isinstance(value, Section):
            raise FormatError(f"`{key}` must be a mapping: {content}.", self.at(section, key))
        return value

    def word(self, section: Section, key: str, default: str) -> str:
        if not isinstance(value := section.get(key, default), str):
            raise FormatError(f"`{key}` must be text. Put it in quotes.", self.at(section, key))
        return value

    def at(self, section: Section, key: str) -> Location:
        return Location(self.path, section.lines.get(key, section.line))


def _add_stand_in(builder: Builder, name: str, unit: object, at: Location) -> None:
    """A unit with the sources of one that has a mistake, so that theirs are found too."""
    if isinstance(unit, Section) and isinstance(weights := unit.get("weights"), Section):
        with suppress(PerceptronNetError):
            builder.unit(name, dict.fromkeys(weights, 1), each=unit.get("each"), at=at)


def _with_typed_labels(value: Any, key: str = "") -> Any:
    """In an encoding, a label without quotes may be a number or a bool. All else is text."""
    if isinstance(value, dict):
        return {name: _with_typed_labels(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_typed_labels(item, key) for item in value]
    if type(value) is str and key in ("labels", "rest"):
        if value in ("true", "false"):
            return value == "true"
        with suppress(DataError):
            return parse_number(value)
    return value


def _empty_section(line: int) -> Section:
    section = Section()
    section.line, section.lines = line, {}
    return section


def _copies_of_parts(units: Section) -> Counter[str]:
    """At least how many copies of each part the units make. Mistakes are reported later."""
    copies: Counter[str] = Counter()
    for unit in units.values():
        if isinstance(unit, Section) and isinstance(use := unit.get("use"), str):
            each = unit.get("each")
            plain = isinstance(each, str) and re.fullmatch(r"[1-9][0-9]{0,4}", each)
            copies[use] += int(plain[0]) if plain else 1
    return copies
