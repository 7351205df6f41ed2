"""What netlist writers share: names that are fit to write, and a circuit's logic and latches."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.transforms import constants_as_units

Spelling = Callable[[str], str]
"""Gives the nearest name that a format can hold, which for most is the name itself."""


def spelling(forbidden: str = "", reserved: str = "(?!)") -> Spelling:
    """Replaces blanks and `forbidden` characters, and alters names that start as `reserved`."""
    unfit = re.compile(rf"[\s\x00-\x1f\x7f-\x9f\ufeff\ud800-\udfff{re.escape(forbidden)}]")
    starts_badly = re.compile(reserved).match

    def spell(name: str) -> str:
        name = unfit.sub("_", name) or "_"
        return f"_{name}" if starts_badly(name) else name

    return spell


def distinct_names(wanted: Sequence[str], spell: Spelling, taken: set[str]) -> list[str]:
    """A free name for each, added to `taken`. Names that need no change get first choice."""
    names = [""] * len(wanted)
    spelt = list(map(spell, wanted))
    for position, name in enumerate(wanted):
        if name == spelt[position] and name not in taken:
            names[position] = claim_name(name, taken)
    for position, name in enumerate(spelt):
        if not names[position]:
            # Trying _2, _3... for each of many equal names would be quadratic, so add the position.
            names[position] = claim_name(f"{name}_{position}" if name in taken else name, taken)
    return names


@dataclass(frozen=True)
class Names:
    """What a file calls each port bit and each signal. A unit is called after its first output."""

    inputs: list[str]
    outputs: list[str]
    signals: list[str]
    taken: set[str]


def names_for(circuit: Circuit, spell: Spelling, *, pass_through: bool = True) -> Names:
    """Distinct names. With `pass_through`, an output may share the name of its input or state."""
    taken: set[str] = set()
    ports = [*circuit.input_names, *circuit.output_names, *circuit.state_names]
    distinct = list(dict.fromkeys(ports)) if pass_through else ports
    names = distinct_names(distinct, spell, taken)
    if pass_through:
        names = list(map(dict(zip(distinct, names, strict=True)).__getitem__, ports))
    rest = iter(names)
    inputs, outputs, state = (
        [next(rest) for _ in side]
        for side in (circuit.input_names, circuit.output_names, circuit.state_names)
    )
    taken.update(name.rpartition("[")[0] for name in names)  # The buses keep their names too.

    shown = dict(zip(reversed(circuit.output_signals), reversed(outputs), strict=True))
    units = range(circuit.first_unit, len(circuit.names))
    inner = iter(distinct_names([circuit.names[s] for s in units if s not in shown], spell, taken))
    signals = ["", "", *inputs, *state, *(shown.get(signal) or next(inner) for signal in units)]
    return Names(inputs, outputs, signals, taken)


def as_netlist(
    circuit: Circuit, spell: Spelling
) -> tuple[Circuit, Names, list[tuple[str, str, int | None]]]:
    """The logic without its latches, its names, and each latch's name, source and start."""
    if not circuit.clocked:
        return circuit, names_for(circuit, spell), []
    circuit = constants_as_units(circuit)
    names = names_for(circuit, spell)
    latches = [
        (names.signals[signal], names.signals[delay.source], delay.start)
        for signal, delay in enumerate(circuit.delays, circuit.first_state)
    ]
    return replace(step_of(circuit), outputs=circuit.outputs), names, latches


def file_text(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n"
