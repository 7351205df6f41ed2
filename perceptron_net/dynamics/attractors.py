"""Where every state of a clocked circuit ends: its fixed points and cycles, with their basins."""

from collections.abc import Mapping
from dataclasses import dataclass

from perceptron_net import limits
from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.dynamics.basins import basins
from perceptron_net.dynamics.patterns import as_pattern
from perceptron_net.dynamics.successors import successors
from perceptron_net.errors import OptionError, listed, option, plural
from perceptron_net.numeric.options import whole_option
from perceptron_net.progress import Progress


@dataclass(frozen=True, slots=True)
class Attractor:
    """A cycle of `period` states, in which `basin` states end, its own among them.

    `states` are patterns, in the order in which they follow. A vast cycle has only its first ones.
    """

    period: int
    basin: int
    states: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Attractors:
    """The `attractors` with the largest basins, largest first, out of `count` in all.

    `periods` says how many of them all have each period; a fixed point has period 1. A pattern has
    a sign for each of `state_names`.
    """

    state_names: tuple[str, ...]
    count: int
    periods: dict[int, int]
    attractors: tuple[Attractor, ...]

    @property
    def summary(self) -> str:
        fixed = self.periods.get(1, 0)
        kinds = ((fixed, "fixed point"), (self.count - fixed, "cycle"))
        ends = " and ".join(plural(count, kind) for count, kind in kinds if count)
        return f"{1 << len(self.state_names):,} states end in {ends}"

    def __repr__(self) -> str:
        return f"<Attractors: {self.summary}>"


def find_attractors(
    circuit: Circuit, fixed: Mapping[str, object], top: int, progress: Progress
) -> Attractors:
    bits, top = len(circuit.delays), whole_option("top", top, 1, limits.LISTED_ATTRACTORS)
    fix = "To follow one state to its end, use `pnet run`."
    limits.require(bits, limits.STATE_BITS, "state bits to try every state", circuit.location, fix)
    found = basins(successors(_without_inputs(circuit, fixed), progress), top, progress)
    attractors, room = [], limits.LISTED_CYCLE_STATES
    signs = str.maketrans("01", as_pattern(circuit, (0, 1)))
    for first, period, basin in found.largest.tolist():
        more = min(period - 1, room)
        room -= more
        states = (f"{n:0{bits}b}"[::-1].translate(signs) for n in found.states(first, 1 + more))
        attractors.append(Attractor(period, basin, tuple(states)))
    count = sum(found.periods.values())
    return Attractors(circuit.state_names, count, found.periods, tuple(attractors))


def _without_inputs(circuit: Circuit, fixed: Mapping[str, object]) -> Circuit:
    held = with_inputs_held(circuit, fixed)
    if free := [port.name for port in held.inputs]:
        low = input_index(held).low
        example = {**fixed, **{port.name: 0 if port.width > 1 else low for port in held.inputs[:8]}}
        raise OptionError(
            f"where a state ends depends on the inputs, and nothing holds {listed(free)}. "
            f"Give each a value, as with {option('fixed', example)}.",
            circuit.location,
        )
    return held
