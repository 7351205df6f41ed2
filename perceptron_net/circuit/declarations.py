"""Units and parts as they are declared, and the sources and weights that each one spells out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.gates import ONE_INPUT
from perceptron_net.circuit.model import Circuit, TieRule
from perceptron_net.circuit.scope import Scope, Source
from perceptron_net.errors import CircuitError, Location, listed, plural, quoted, suggestion
from perceptron_net.numeric.exact import Number

Weights = Number | list[Any]
"""One weight for all, or a list with an entry for each bit or for each source."""


class UnitDeclaration(NamedTuple):
    """A unit given by its weights, or by the name of a `gate`."""

    name: str
    sources: Sequence[Source]
    each: int | None
    at: Location | None
    gate: str | None = None
    weights: Weights = 0
    weight_per_source: bool = False
    bias: Number = 0
    as_threshold: bool = False
    on_tie: TieRule | None = None


class PartDeclaration(NamedTuple):
    """A use of another circuit, with sources by port name or in its port order."""

    name: str
    circuit: Circuit
    sources: Mapping[str, Source] | Sequence[Source]
    each: int | None
    at: Location | None


class DelayDeclaration(NamedTuple):
    name: str
    source: Source
    at: Location | None


class OutputDeclaration(NamedTuple):
    name: str
    source: Source
    at: Location | None


def delay_widths(delays: Sequence[DelayDeclaration], scope: Scope) -> dict[str, int]:
    """The width of each delay, once `scope` has every other name. A ring of delays is of bits."""
    sources = {delay.name: _names_in(delay.source) for delay in delays}
    widths: dict[str, int] = {}
    for delay in delays:
        waiting = [delay.name]
        while waiting:
            name = waiting[-1]
            if name not in widths:
                widths[name] = 1  # Until those that it reads are known.
                waiting += [s for s in sources[name] if s in sources and s not in widths]
                continue
            width = sum(widths.get(source) or scope.width(source) for source in sources[name])
            limits.require(width, limits.BUS_WIDTH, "bits in a bus", delay.at)
            widths[waiting.pop()] = width
    return widths


def _names_in(source: Source) -> list[str]:
    if isinstance(source, str) or not isinstance(source, Iterable):
        return [str(source)]
    return [name for item in source for name in _names_in(item)]


def unit_wires(
    unit: UnitDeclaration, scope: Scope
) -> list[tuple[tuple[int, ...], tuple[Number, ...]]]:
    """The sources and weights of each copy of a unit. A gate's weights are not filled in."""
    reader = f"unit {quoted(unit.name)}"
    groups = [scope.resolve(source, reader, unit.at) for source in unit.sources]
    fan_in = sum(map(len, groups)) if unit.each is None else len(groups)
    limits.require(fan_in * (unit.each or 1), limits.WIRES, "wires", unit.at)
    if unit.gate:
        _check_gate(unit, groups, fan_in)
    weights = _weights_by_group(unit, groups)
    if unit.each is None:
        return [(_joined(groups), _joined(weights))]
    for source, group in zip(unit.sources, groups, strict=True):
        if len(group) not in (1, unit.each):
            raise CircuitError(
                f"{reader} has each: {unit.each}, but {quoted(source)} has "
                f"{plural(len(group), 'bit')}. Each source needs {unit.each}, or 1 to share.",
                unit.at,
            )
    return [
        (
            tuple(group[copy % len(group)] for group in groups),
            tuple(group[copy % len(group)] for group in weights),
        )
        for copy in range(unit.each)
    ]


def _joined(groups: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
    return tuple([item for group in groups for item in group])


def _check_gate(unit: UnitDeclaration, groups: Sequence[tuple[int, ...]], fan_in: int) -> None:
    buses = [(s, len(g)) for s, g in zip(unit.sources, groups, strict=True) if len(g) > 1]
    if unit.each is None and buses and (len(buses) > 1 or unit.gate in ONE_INPUT):
        raise CircuitError(
            f"gate {quoted(unit.name)} reads {'the buses' if len(buses) > 1 else 'the bus'} "
            f"{listed(name for name, _ in buses)}. Add `each: {buses[0][1]}` for a gate on each bit"
            + ("." if unit.gate in ONE_INPUT else ", or list the bits for one wide gate."),
            unit.at,
        )
    if fan_in == 0 or (unit.gate in ONE_INPUT and fan_in != 1):
        wanted = "one input" if unit.gate in ONE_INPUT else "at least one input"
        raise CircuitError(
            f"gate {quoted(unit.name)} is `{unit.gate}`, which takes {wanted}, not {fan_in}.",
            unit.at,
        )


def _weights_by_group(
    unit: UnitDeclaration, groups: Sequence[tuple[int, ...]]
) -> list[list[Number]]:
    weights = unit.weights
    if not isinstance(weights, list):
        return [[weights] * len(group) for group in groups]
    if len(weights) != len(groups) and not unit.weight_per_source:
        bits = len(groups) if unit.each else sum(map(len, groups))
        if len(weights) != bits or any(isinstance(weight, list) for weight in weights):
            raise CircuitError(
                f"unit {quoted(unit.name)} has {plural(len(weights), 'weight')} for "
                f"{plural(bits, 'input')}. Give one weight for each, or a single number for all.",
                unit.at,
                culprit="weights",
            )
        remaining = iter(weights)
        return [[next(remaining) for _ in group] for group in groups]
    by_group = []
    for source, group, weight in zip(unit.sources, groups, weights, strict=True):
        if isinstance(weight, list) and len(weight) != len(group):
            raise CircuitError(
                f"unit {quoted(unit.name)} has {plural(len(weight), 'weight')} for "
                f"{quoted(source)}, which has {plural(len(group), 'bit')}. "
                "Give one weight for each bit, or a single number for all.",
                unit.at,
                culprit=str(source),
            )
        by_group.append(weight if isinstance(weight, list) else [weight] * len(group))
    return by_group


def part_wires(part: PartDeclaration, scope: Scope) -> list[list[int]]:
    """For each copy of a part, the signal on each of its input bits."""
    reader = f"part {quoted(part.name)}"
    copies: list[list[int]] = [[] for _ in range(part.each or 1)]
    for port, source in zip(part.circuit.inputs, _sources_in_order(part), strict=True):
        signals = scope.resolve(source, reader, part.at)
        if len(signals) not in (port.width, port.width * len(copies)):
            if part.each:
                fix = f" With each: {part.each} it may also take {port.width * part.each}."
            else:
                fix = " Use a slice such as a[0..3], or `each` to repeat the part."
            raise CircuitError(
                f"{reader} takes {plural(port.width, 'bit')} at {quoted(port.name)}, "
                f"but {quoted(source)} has {len(signals)}.{fix}",
                part.at,
                culprit=port.name,
            )
        for copy, inputs in enumerate(copies):
            start = copy * port.width % len(signals)
            inputs += signals[start : start + port.width]
    return copies


def _sources_in_order(part: PartDeclaration) -> Sequence[Source]:
    ports = [port.name for port in part.circuit.inputs]
    if not isinstance(part.sources, Mapping):
        if len(part.sources) != len(ports):
            raise CircuitError(
                f"part {quoted(part.name)} is given {plural(len(part.sources), 'input')}, "
                f"but takes {len(ports)}: {listed(ports)}.",
                part.at,
            )
        return part.sources
    known = set(ports)
    for name in part.sources:
        if name not in known:
            hint = suggestion(name, ports) or f" Its inputs are {listed(ports)}."
            raise CircuitError(
                f"part {quoted(part.name)} has no input {quoted(name)}.{hint}", part.at, name
            )
    if missing := [name for name in ports if name not in part.sources]:
        raise CircuitError(
            f"part {quoted(part.name)} has nothing on its input {listed(missing)}. "
            "Connect a signal, or the constant 0 or 1.",
            part.at,
        )
    return [part.sources[name] for name in ports]
