"""The models of a BLIF file, and opening those that others use through `.subckt`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import FormatError, Location, quoted, suggestion
from perceptron_net.formats.covers import Cover
from perceptron_net.formats.latches import Latch


class Use(NamedTuple):
    """A `.subckt` line. `pins` has the outer signal for ports of the model."""

    model: str
    pins: Mapping[str, str]
    at: Location


@dataclass
class BlifModel:
    name: str
    at: Location
    inputs: list[tuple[str, Location]] = field(default_factory=list)
    outputs: list[tuple[str, Location]] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)
    latches: list[Latch] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    ended: bool = False
    exdc: "BlifModel | None" = None  # A network whose outputs are high where these do not matter.

    def signals(self) -> set[str]:
        """Every name that the model drives or reads."""
        names = {name for name, _ in (*self.inputs, *self.outputs)}
        names.update(name for cover in self.covers for name in (cover.name, *cover.sources))
        names.update(name for latch in self.latches for name in (latch.name, latch.source))
        names.update(latch.clock for latch in self.latches if latch.clock)
        return names.union(self.clocks, *(use.pins.values() for use in self.uses))


def root_models(models: Mapping[str, BlifModel], path: str) -> list[BlifModel]:
    """Those in the file `path` that no other uses. Most tools put the top first, but not Yosys."""
    _require_sound(models)
    used = {use.model for model in models.values() for use in model.uses}
    roots = [model for name, model in models.items() if name not in used]
    return [model for model in roots if model.at.path == path] or roots


def flat_model(top: BlifModel, models: Mapping[str, BlifModel]) -> BlifModel:
    """The whole hierarchy as one model. A signal inside a use is named like `adder.2.carry`."""
    covers, latches, clocks, uses = [*top.covers], [*top.latches], [*top.clocks], [*top.uses]
    taken = top.signals() if uses else set()
    for number, use in enumerate(uses, 1):  # The list grows as inner uses are found.
        model = models[use.model]
        shared = {clock: clock for clock in model.clocks if clock not in use.pins}
        clocks += shared
        outer = {**shared, **use.pins}
        called = {
            name: outer.get(name) or claim_name(f"{model.name}.{number}.{name}", taken)
            for name in sorted(model.signals())
        }
        covers += (
            cover._replace(name=called[cover.name], sources=[called[s] for s in cover.sources])
            for cover in model.covers
        )
        latches += (
            Latch(called[name], called[source], start, at, clock and called[clock], rising)
            for name, source, start, at, clock, rising in model.latches
        )
        uses += (
            inner._replace(pins={port: called[signal] for port, signal in inner.pins.items()})
            for inner in model.uses
        )
    return replace(top, covers=covers, latches=latches, clocks=clocks, uses=[])


def _require_sound(models: Mapping[str, BlifModel]) -> None:
    """Refuse a wrong `.subckt`, and a hierarchy that is too large, before any of it is opened."""
    sizes: dict[str, int] = {}

    def size(model: BlifModel, users: tuple[str, ...]) -> int:
        if model.name not in sizes:
            limits.require(len(users), limits.PART_NESTING, "models inside one another", model.at)
            chain = (*users, model.name)
            total = len(model.inputs) + sum(1 + len(cover.sources) for cover in model.covers)
            total += 2 * len(model.latches)
            total += sum(1 + size(inner, chain) for inner in _used(model, models, chain))
            if model.uses:
                limits.require(total, limits.WIRES, "wires once models are opened", model.at)
            sizes[model.name] = total
        return sizes[model.name]

    for model in models.values():
        size(model, ())


def _used(
    model: BlifModel, models: Mapping[str, BlifModel], chain: tuple[str, ...]
) -> Iterator[BlifModel]:
    for name, pins, at in model.uses:
        if name not in models:
            hint = suggestion(name, models) or " Add it, or flatten the design before writing it."
            if name.startswith("$"):
                hint = " It is a cell of Yosys: run `techmap; dffunmap` before `write_blif`."
            raise FormatError(f"there is no model {quoted(name)}.{hint}", at)
        if name in chain:
            hops = " -> ".join((*chain, name))
            raise FormatError(f"model {quoted(name)} uses itself: {hops}. Remove one use.", at)
        ports = {*dict(models[name].inputs + models[name].outputs), *models[name].clocks}
        for pin in pins:
            if pin not in ports:
                message = f"model {quoted(name)} has no port {quoted(pin)}."
                raise FormatError(message + suggestion(pin, sorted(ports)), at)
        for port, _ in models[name].inputs:
            if port not in pins:
                message = f"model {quoted(name)} has nothing on its input {quoted(port)}."
                raise FormatError(f"{message} Add {port}=SIGNAL.", at)
        yield models[name]
