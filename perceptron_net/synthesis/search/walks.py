"""One walk of the compiled search: a network goes into its state, and a better one comes out."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import FIRST_INPUT
from perceptron_net.numeric.compiling import announcing
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.listing import every_row
from perceptron_net.simulation.packing import aligned_zeros
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.search.kernel import state as kernel
from perceptron_net.synthesis.search.kernel.moves import walk

CAPACITY = Limits(kernel.FAN_IN, kernel.WEIGHT)
SIGNALS = kernel.SLOTS - kernel.PROOF_SLOTS - 200  # The rest is for units that the search proposes.

_WORK_BETWEEN_STOPS = 50_000_000  # The kernel returns this often, to see if it should stop.


@dataclass(frozen=True)
class Walk:
    """One walk over a network that fits the kernel."""

    network: ExactNetwork
    limits: Limits
    work: int
    seed: int
    arrivals: Sequence[int] | None = None  # The level of each input.
    deadlines: Sequence[int] | None = None  # The level that each output should not pass.
    rows: Array | None = None  # (inputs, words), in whole blocks: the only rows that matter.
    care: Array | None = None  # (outputs, words): which of those matter to each output.
    masks: ExactNetwork | None = None  # Without `rows`: high where each output matters.
    samples: Array | None = None  # Without `rows`: the ones to begin with, from an earlier walk.


class Walked(NamedTuple):
    network: ExactNetwork
    samples: Array | None  # The sample rows, which now include the walk's counterexamples.


@cache
def load_search() -> None:
    """Compile the search, or load it. On the main thread, Ctrl-C can interrupt that."""
    with announcing("Compiling the search, which takes a while. Later runs start at once."):
        walk(np.zeros(1, kernel.STATE)[0], 0)


def improve(plan: Walk, stop: threading.Event) -> Walked:
    """The best network that the walk meets before its work is done, or `stop` is set."""
    network = plan.network
    if not network.obeys(CAPACITY):
        return Walked(network, plan.samples)
    state = loaded(plan)
    while not stop.is_set() and state["work"] < plan.work:
        walk(state, min(plan.work, state["work"] + _WORK_BETWEEN_STOPS))
    if not state["work"]:
        return Walked(network, plan.samples)
    kept = state["kept"][: state["best_count"]].tolist()
    signal = {
        slot: number for number, slot in enumerate((*range(network.inputs), *kept), FIRST_INPUT)
    }
    units = tuple(
        ExactUnit(
            tuple(signal[slot] for slot in sources[:fan_in].tolist()),
            tuple(weights[:fan_in].tolist()),
            threshold,
        )
        for fan_in, threshold, sources, weights in state["best"][: len(kept)].tolist()
    )
    outputs = tuple(signal[s - FIRST_INPUT] for s in network.outputs)
    samples = state["values"][0, : network.inputs].copy()
    return Walked(ExactNetwork(network.inputs, units, outputs), samples)


def loaded(plan: Walk) -> kernel.SearchState:
    """The state from which the walk starts."""
    network, rng = plan.network, np.random.default_rng(plan.seed)
    state = aligned_zeros((1,), kernel.STATE)[0]
    units = list(network.units)
    for unit in plan.masks.units if plan.masks else ():  # These are numbered after the network's.
        sources = (s + len(network.units) * (s >= network.first_unit) for s in unit.sources)
        units.append(unit._replace(sources=tuple(sources)))
    inputs, size = network.inputs, network.inputs + len(units)
    if size > SIGNALS or not all(map(CAPACITY.allow_unit, units)):
        raise AssertionError("a bug in synthesis gave the search a network that does not fit it")
    state["inputs"], state["size"] = inputs, size
    state["random"] = rng.integers(1, 1 << 62)
    state["max_fan_in"] = min(plan.limits.fan_in, kernel.FAN_IN)
    state["max_weight"] = min(plan.limits.weight, kernel.WEIGHT)
    if margin := plan.limits.margin:
        state["max_load"], state["bipolar"] = margin.most_load, margin.bipolar
    state["best_lateness"] = 1 << 62
    state["present"][:size] = state["dirty"][inputs:size] = 1
    state["level"][:inputs] = plan.arrivals or 0
    given = plan.samples if plan.rows is None else plan.rows
    rows = _in_blocks(sample_rows(inputs, rng) if given is None else given)
    if len(rows) > kernel.BLOCKS:
        raise AssertionError("a bug in synthesis gave the search more rows than it has room for")
    state["next_sample"] = rng.integers(kernel.BLOCK_ROWS)
    state["blocks"], state["values"][: len(rows), :inputs] = len(rows), rows
    state["complete"] = plan.rows is not None or inputs <= kernel.EXHAUSTIVE_INPUTS
    for record, unit in zip(state["units"][inputs:size], units, strict=True):
        record["fan_in"], record["threshold"] = len(unit.sources), unit.threshold
        record["source"][: len(unit.sources)] = [s - FIRST_INPUT for s in unit.sources]
        record["weight"][: len(unit.sources)] = unit.weights
    outputs = [signal - FIRST_INPUT for signal in network.outputs]
    state["pinned"][outputs] = 1
    state["deadline"][outputs] = plan.deadlines or kernel.NO_DEADLINE
    state["matters"][: len(rows), outputs] = -1 if plan.care is None else _in_blocks(plan.care)
    if plan.masks:
        fixed = slice(inputs + len(network.units), size)
        state["fixed"][fixed], state["pinned"][fixed] = 1, 1
        state["deadline"][fixed] = kernel.NO_DEADLINE
        state["mask"][outputs] = [fixed.start + s - network.first_unit for s in plan.masks.outputs]
    return state


def _in_blocks(words: Array) -> Array:
    return words.view(np.int64).reshape(len(words), -1, kernel.WORDS).swapaxes(0, 1)


def sample_rows(inputs: int, rng: np.random.Generator) -> Array:
    """(inputs, words) of 4,096 rows: every row if they fit, and otherwise random ones."""
    if inputs <= kernel.EXHAUSTIVE_INPUTS:
        return every_row(inputs).words(0, kernel.WORDS)
    fair, a, b = rng.integers(0, 1 << 64, (3, inputs, kernel.WORDS), np.uint64)
    # Some rows are mostly low or mostly high, since even odds seldom switch a wide AND or OR.
    fair[:, 0::4] &= (a & b)[:, 0::4]
    fair[:, 1::4] |= (a | b)[:, 1::4]
    return np.asarray(fair)
