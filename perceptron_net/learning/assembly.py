"""From the networks that were chosen to one circuit that keeps to the budgets."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.cuts import with_round_levels
from perceptron_net.learning.layered_network import LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.shrinking import bounded, obeys, shrunk, unit_limits

# Past these, synthesis would take longer than the learning did.
_MOST_WIRES_TO_BREAK_UP = 5000
_MOST_WIRES_TO_SHRINK, _MOST_FAN_IN_TO_SHRINK = 5000, 100


class Assembly(NamedTuple):
    """If `intact`, the circuit's units are still those of the networks, and so are its votes."""

    circuit: Circuit
    intact: bool


def assembled(
    networks: Sequence[LayeredNetwork], sample: Sample, ports: Ports, options: LearnOptions,
    logic: bool,
) -> Assembly:  # fmt: skip
    """Synthesis shrinks only `logic`, and what a budget broke up."""
    circuit = ports.circuit([with_round_levels(network, sample.points) for network in networks])
    fits, units = obeys(circuit, options), len(circuit.units)
    has_idle_units = units > sum(network.units for network in networks)
    may_shrink = logic and _worth_shrinking(circuit, sample, options)
    if fits and not (has_idle_units or may_shrink or sample.exact or units > options.most_units):
        return Assembly(circuit, intact=True)
    rebuilt = bounded(circuit, options)
    if (logic or not fits) and _worth_shrinking(rebuilt, sample, options):
        rebuilt = shrunk(rebuilt, sample, options)
    if fits and len(rebuilt.units) >= units and not sample.exact:
        return Assembly(circuit, intact=True)
    return Assembly(rebuilt, intact=False)


def true_size(network: LayeredNetwork, ports: Ports, options: LearnOptions, exact: bool) -> float:
    """Its units, once those past a budget are broken up. Infinite if that would take too long."""
    if not exact and _wires_past_limits(network, options) > _MOST_WIRES_TO_BREAK_UP:
        return math.inf
    return len(bounded(ports.circuit([network]), options).units)


def _wires_past_limits(network: LayeredNetwork, options: LearnOptions) -> int:
    total, allowed = 0, unit_limits(options)
    for layer in (*network.layers, *network.outputs):
        fan_in = np.count_nonzero(layer.weights, axis=1)
        heavy = np.abs(layer.weights).max(axis=1, initial=0) > min(
            allowed.weight, sys.float_info.max
        )
        total += int(fan_in[heavy | (fan_in > allowed.fan_in)].sum())
    return total


def _worth_shrinking(circuit: Circuit, sample: Sample, options: LearnOptions) -> bool:
    """Not if it is too small to gain, or too dense for the search."""
    fan_ins = [len(u.sources) for u in circuit.units if circuit.reals.isdisjoint(u.sources)]
    if len(fan_ins) <= len(circuit.output_names) + 1 or not options.effort:
        return False
    dense = sum(fan_ins) > _MOST_WIRES_TO_SHRINK or max(fan_ins) > _MOST_FAN_IN_TO_SHRINK
    return sample.exact or not dense
