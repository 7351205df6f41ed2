"""The smallest, or shallowest, threshold network that can be found for a function."""

import math
import random
from dataclasses import replace
from typing import Literal

from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import OptionError, listed, quoted
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import load_specification
from perceptron_net.formats.specification import Specification, as_specification
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.compiled import interpreted
from perceptron_net.simulation.engines import plain_program
from perceptron_net.simulation.patterns import every_row
from perceptron_net.synthesis.circuits import circuit_of, network_of
from perceptron_net.synthesis.gates import as_cells, lightest, within_limits
from perceptron_net.synthesis.kernel.state import EXHAUSTIVE_INPUTS, WORDS
from perceptron_net.synthesis.nand import from_nands
from perceptron_net.synthesis.network import Limits, Network, tidied
from perceptron_net.synthesis.search import Search
from perceptron_net.synthesis.starts import starts
from perceptron_net.synthesis.strategy import Goal, best_network
from perceptron_net.verification.equivalence import equivalent

_SECONDS_TO_CONFIRM = 1.0


def synthesize(
    source: Circuit | Specification | PathLike,
    *,
    max_fanin: int = 16,
    max_weight: int = 255,
    goal: Goal = "units",
    basis: Literal["threshold", "nand"] = "threshold",
    effort: float = 1,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Circuit:
    """A circuit with the source's ports that is proved equal to it on the rows that matter.

    `effort` scales the search, and 0 leaves it out. The same seed gives the same circuit.

    >>> synthesize(load("xor_nand"))
    <Circuit xor_nand: (x1, x2) -> (y), 2 units>
    """
    _check_options(max_fanin, max_weight, goal, basis, effort)
    if not isinstance(source, Circuit | Specification):
        source = load_specification(source)
    wanted = as_specification(source)
    limits = Limits(2, 1) if basis == "nand" else Limits(max_fanin, max_weight)
    written = network_of(wanted.circuit)
    original = tidied(written)
    search = Search(limits, random.Random(seed), _care_words(wanted.care), jobs)
    field = starts(original, wanted.care, limits, shallow=goal == "depth")
    network = best_network(field, search, goal, effort, progress)
    if basis == "nand":
        # The search counts inverters as free, so here the source's own cells may do better.
        options = [from_nands(*as_cells(n), wanted.circuit) for n in (network, original)]
        result = min(
            options, key=lambda c: network_of(c).depth if goal == "depth" else len(c.units)
        )
    else:
        network = within_limits(_with_least_weights(network, limits), limits)
        if goal == "units" and written.obeys(limits):
            # Merging the source's equal units can make a weight too heavy, and so cost units.
            network = min(network, written, key=lambda n: len(n.units))
        result = circuit_of(network, wanted.circuit)
    if not all(Limits(max_fanin, max_weight).allow(unit.weights) for unit in result.units):
        raise AssertionError("a bug in synthesis gave a circuit that breaks its limits")

    # Every step was proved as it was taken. This is a second opinion, from other code.
    verdict = equivalent(wanted, result, timeout=_SECONDS_TO_CONFIRM)
    if verdict.equivalent is False:
        raise AssertionError(f"a bug in synthesis gave a wrong circuit: {verdict.counterexample}")
    return result


def _check_options(max_fanin: int, max_weight: int, goal: str, basis: str, effort: float) -> None:
    for name, value, choices in (
        ("goal", goal, ("units", "depth")),
        ("basis", basis, ("threshold", "nand")),
    ):
        if value not in choices:
            raise OptionError(
                f"the {name} cannot be {quoted(value)}. Choose from {listed(choices)}."
            )
    if max_fanin < 2 or max_weight < 1:
        raise OptionError("a unit needs a fan-in of 2 or more, and a weight of 1 or more.")
    if basis == "nand" and max_weight < 2:
        raise OptionError("the NAND unit has weights of -2, so --max-weight must be 2 or more.")
    if not (math.isfinite(effort) and effort >= 0):
        raise OptionError(f"the effort must be a number, 0 or more, not {effort}.")


def _care_words(care: Circuit | None) -> Array | None:
    if care is None or len(care.input_names) > EXHAUSTIVE_INPUTS:
        return None
    return interpreted(plain_program(care)).run(every_row(len(care.input_names)).words(0, WORDS))


def _with_least_weights(network: Network, limits: Limits) -> Network:
    units = []
    for unit in network.units:
        weights, threshold = lightest(unit.weights, unit.threshold, limits)
        units.append(unit._replace(weights=weights, threshold=threshold))
    return tidied(replace(network, units=tuple(units)))
