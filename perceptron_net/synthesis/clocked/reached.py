"""A circuit's step as a function that matters only in the states that can be reached."""

from dataclasses import replace

import numpy as np

from perceptron_net.circuit.cubes import DONT_CARE, Cubes
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import FALSE, TRUE
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.reachable import reachable_states
from perceptron_net.synthesis.conversion import circuit_of
from perceptron_net.synthesis.network import Assembler

# Together these keep a search that fails to a few seconds.
_STATES = 1 << 14
_STATE_BITS = 1 << 19  # In all of the states.
_TRANSITIONS = 1 << 25
_WIRES_EVALUATED = 1 << 34


def few_states(circuit: Circuit) -> Array | None:
    """The states that can be reached, the start first, or None if they are too many to search."""
    transitions = min(_TRANSITIONS, _WIRES_EVALUATED // (circuit.wires + len(circuit.delays)))
    most = min(_STATES, _STATE_BITS // len(circuit.delays), transitions >> len(circuit.input_names))
    try:
        return reachable_states(circuit, most) if most else None
    except LimitError:
        return None


def step_within(circuit: Circuit, states: Array) -> Specification:
    """`states` are distinct."""
    step, inputs = step_of(circuit), len(circuit.input_names)
    if len(states) == 1 << len(circuit.delays):
        return Specification(step)
    assembler = Assembler(len(step.input_names))
    reached = _one_of(states, assembler, assembler.input_literals[inputs:])
    care = assembler.finish([reached] * len(step.output_names))
    # The cubes say only which rows matter, so their values are left low.
    cubes = Cubes(
        step.input_names, step.output_names,
        np.pad(states, ((0, 0), (inputs, 0)), constant_values=DONT_CARE),
        np.zeros((len(states), len(step.output_names)), np.uint8),
        sets=(0, 1), bipolar=False, path=circuit.name, lines=np.arange(len(states)),
    )  # fmt: skip
    binary = replace(step, bipolar=False)
    return Specification(step, circuit_of(care, binary), len(states) << inputs, cubes=cubes)


def _one_of(states: Array, assembler: Assembler, bits: range) -> int:
    """The literal that is high in just these states: a decision diagram, from its last bit up."""
    rest = dict.fromkeys(map(bytes, states), TRUE)  # By the bits that are still to be tested.
    for bit in reversed(bits):
        chosen = {}
        for head in dict.fromkeys(state[:-1] for state in rest):
            low, high = rest.get(head + b"\0", FALSE), rest.get(head + b"\1", FALSE)
            both = assembler.unit((bit, high), (1, 1), 2)
            chosen[head] = low if low == high else assembler.unit((both, low, bit), (2, 1, -1), 1)
        rest = chosen
    return rest[b""]
