"""A netlist's latches as delays. The one clock that they share is implicit, and so is left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import UNKNOWN
from perceptron_net.errors import FormatError, Location, listed, quoted
from perceptron_net.formats.covers import Cover
from perceptron_net.notes import Note


class Latch(NamedTuple):
    """A flip-flop. `start` is None if unknown, and `clock` is None if the file names none."""

    name: str
    source: str
    start: int | None
    at: Location
    clock: str | None = None
    rising: bool = True


def add_latches(builder: Builder, latches: Iterable[Latch]) -> list[str]:
    return [
        builder.delay(name, source, start=UNKNOWN if start is None else start, at=at)
        for name, source, start, at, _, _ in latches
    ]


def start_notes(circuit: Circuit, path: str) -> tuple[Note, ...]:
    if not circuit.unknown_starts:
        return ()
    message = f"the start of {listed(circuit.unknown_starts)} is unknown, and is taken as low."
    return (Note("assumed", message, Location(path)),)


def level_sensitive(name: str, fix: str, at: Location) -> FormatError:
    return FormatError(
        f"{quoted(name)} is a level-sensitive latch, but state changes only at the edge of a "
        f"clock. {fix}",
        at,
    )


def clock_signals(
    latches: Sequence[Latch], covers: Sequence[Cover], inputs: Iterable[str], outputs: Iterable[str]
) -> set[str]:
    """The clock and its copies, which the circuit leaves out. Anything but one clock is refused."""
    clocked = [latch for latch in latches if latch.clock]
    if not clocked:
        return set()
    copies = _copies(inputs, covers)
    edges: dict[tuple[str, bool], Latch] = {}
    for latch in clocked:
        if latch.clock not in copies:
            raise FormatError(
                f"{quoted(latch.name)} has a gated or derived clock, {quoted(latch.clock)}, which "
                "is no input. A circuit has one clock: use that, with an enable.",
                latch.at,
            )
        clock, same = copies[latch.clock]
        edges.setdefault((clock, same == latch.rising), latch)
    (clock, _), *others = edges
    if others:
        clocks = list(dict.fromkeys(name for name, _ in edges))
        fault = f"there are several clocks ({listed(clocks)})"
        fault = fault if clocks[1:] else f"both edges of the clock {quoted(clock)} are used"
        message = f"{fault}, but a circuit steps at one edge of one clock."
        raise FormatError(message, edges[others[0]].at)

    signals = {name for name, (root, _) in copies.items() if root == clock}
    readers = [(c.name, c.sources, c.at) for c in covers if c.name not in signals]
    readers += [(latch.name, [latch.source], latch.at) for latch in latches]
    readers += [(name, [name], clocked[0].at) for name in outputs]
    for name, sources, at in readers:
        if not signals.isdisjoint(sources):
            raise FormatError(
                f"the clock {quoted(clock)} is used as data, by {quoted(name)}. A circuit's clock "
                "is implicit, so it may drive only flip-flops.",
                at,
            )
    return signals


def _copies(inputs: Iterable[str], covers: Sequence[Cover]) -> dict[str, tuple[str, bool]]:
    """Inputs and their buffers and inverters, each with its input and whether it equals that."""
    readers = defaultdict(list)
    for cover in covers:
        if tuple(cover.cubes) in (("0",), ("1",)):
            readers[cover.sources[0]].append(cover)
    copies = {name: (name, True) for name in inputs}
    for name in (found := list(copies)):  # The list grows with each copy.
        root, same = copies[name]
        for cover in readers[name]:
            if cover.name not in copies:
                copies[cover.name] = root, same == ((cover.cubes[0] == "1") == cover.value)
                found.append(cover.name)
    return copies
