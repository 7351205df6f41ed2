"""The states that can be reached from the start, with some inputs held still."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.state_machine import state_labels
from perceptron_net.dynamics.patterns import as_pattern, pattern_bits, pattern_values
from perceptron_net.errors import option, plural
from perceptron_net.logic.lowering import require_bits
from perceptron_net.progress import Progress
from perceptron_net.simulation.reachable import Transitions, transitions


@dataclass(frozen=True, eq=False, repr=False)
class Reachable:
    """The `states` as patterns, from the start on, and the step at which each can first occur.

    A pattern has a sign for each of `state_names`. `unknown_starts` names the state bits that were
    taken to start low.
    """

    states: tuple[str, ...]
    steps: tuple[int, ...]
    source: Specification = field(repr=False)
    fixed: Mapping[str, object]

    @property
    def reachable(self) -> int:
        return len(self.states)

    @property
    def state_names(self) -> tuple[str, ...]:
        return self.source.circuit.state_names

    @property
    def unknown_starts(self) -> tuple[str, ...]:
        return self.source.circuit.unknown_starts

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What each state is called: its name in a KISS2 file, or else its values."""
        circuit, labels = self.source.circuit, state_labels(self.source)
        if labels or len(state_ports(circuit)) == len(circuit.delays):
            return tuple(labels.get(pattern_bits(state), state) for state in self.states)
        return tuple(" ".join(map(str, pattern_values(circuit, s).values())) for s in self.states)

    @property
    def summary(self) -> str:
        bits = plural(len(self.state_names), "state bit")
        reached = f"{plural(self.reachable, 'state')} can be reached, with {bits}"
        return f"{reached}, in at most {plural(self.steps[-1], 'step')}"

    def __repr__(self) -> str:
        return f"<States: {self.summary}>"


def search(source: Specification, fixed: Mapping[str, object]) -> Iterator[Transitions]:
    """Every transition that can be taken. Their inputs are the bits that are not `fixed`."""
    circuit = with_inputs_held(source.circuit, fixed)
    require_bits(circuit, f"without {option('fixed')}, a search of the states")
    inputs, at = len(circuit.input_names), circuit.location
    fix = f"Hold some inputs still with {option('fixed')}."
    limits.require(inputs, limits.SEARCHED_INPUTS, "inputs to try in every state", at, fix)
    care, found = source.care and with_inputs_held(source.care, fixed), 1
    for piece in transitions(circuit, limits.REACHABLE_STATES, care=care):
        found += len(piece.firsts)
        limits.require(found << inputs, limits.SEARCHED_TRANSITIONS, "transitions to try", at, fix)
        yield piece


def reach(source: Specification, fixed: Mapping[str, object], progress: Progress) -> Reachable:
    circuit = source.circuit
    found, steps = [np.array([circuit.start], np.uint8)], [0]
    for piece in search(source, fixed):
        found.append(piece.next_states[piece.firsts])
        steps += [piece.depth + 1] * len(piece.firsts)
        progress(int(piece.sources[-1]), len(steps))
    states = tuple(as_pattern(circuit, row.tobytes()) for row in np.concatenate(found))
    return Reachable(states, tuple(steps), source, dict(fixed))
