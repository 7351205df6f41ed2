"""The smallest, or shallowest, threshold network that can be found for a function."""

import random
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.pairing.ports import Pairing
from perceptron_net.circuit.specification import Specification
from perceptron_net.errors import OptionError, listed, option
from perceptron_net.numeric.options import effort_option
from perceptron_net.progress import Progress, silent
from perceptron_net.simulation.compiled import interpreted
from perceptron_net.simulation.engines import plain_program
from perceptron_net.simulation.listing import all_rows
from perceptron_net.synthesis.cell_mapping import with_least_weights, within_limits
from perceptron_net.synthesis.conversion import circuit_of, network_of
from perceptron_net.synthesis.margins import Margin
from perceptron_net.synthesis.nand import from_nands
from perceptron_net.synthesis.network import Limits, tidied
from perceptron_net.synthesis.search.kernel.state import WORDS
from perceptron_net.synthesis.search.known_rows import MOST_ROWS, KnownRows, outputs_on
from perceptron_net.synthesis.search.rounds import Search
from perceptron_net.synthesis.search.schedule import Goal, best_network
from perceptron_net.synthesis.search.walks import CAPACITY, SIGNALS, sample_rows
from perceptron_net.synthesis.starts.candidates import starts
from perceptron_net.synthesis.starts.recognition import recognised_on_rows
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.equivalence import prove_equal

Basis = Literal["threshold", "nand"]

_NAND_MARGIN = 1 / 7
_SECONDS_TO_CONFIRM = 1.0
_BATCHES_TO_CONFIRM = 64
_INPUTS_TO_LIST = 14  # Up to here, the rows that matter are found by trying them all.


@dataclass(frozen=True)
class Confirmation:
    """How a result was compared with its source: by a proof's `method`, or on so many `rows`."""

    proved: bool
    method: str
    rows: int | None = None


@dataclass(frozen=True)
class Options:
    """What `synthesize` takes, checked before any long work."""

    max_fanin: int
    max_weight: int
    margin: float
    goal: Goal
    basis: Basis
    effort: float
    seed: int
    jobs: int | None

    def __post_init__(self) -> None:
        for name, choices in (("goal", get_args(Goal)), ("basis", get_args(Basis))):
            if (value := getattr(self, name)) not in choices:
                given = option(name, value)
                raise OptionError(f"{given} is unknown. Choose from {listed(choices)}.")
        effort_option(self.effort)

    def limits(self, bipolar: bool) -> Limits:
        """What each unit of the result may be."""
        nand = self.basis == "nand"
        margin = None if self.margin == 0 else Margin(self.margin, bipolar and not nand)
        asked = Limits(self.max_fanin, self.max_weight, margin)
        if nand and self.margin > _NAND_MARGIN:
            given = option("margin", self.margin)
            raise OptionError(f"{given} cannot be met: NAND has a margin of 1/7.")
        if nand and self.max_weight < 2:
            name = option("max_weight")
            raise OptionError(f"NAND has weights of -2, so {name} must be 2 or more.")
        return asked


def confirmed(
    wanted: Specification, options: Options, progress: Progress
) -> tuple[Circuit, Confirmation]:
    """The network, and how it was confirmed."""
    asked, goal, effort = options.limits(wanted.circuit.bipolar), options.goal, options.effort
    limits = Limits(2, 1) if options.basis == "nand" else asked
    written = network_of(wanted.circuit)
    original = tidied(written, keep_signs=bool(limits.margin))
    care, known = wanted.care, _known_rows(wanted)
    search = Search(limits, effort, random.Random(options.seed), known, options.jobs)
    if care and not known and effort and len(care.units) < SIGNALS:
        search = replace(search, care=within_limits(tidied(network_of(care)), CAPACITY))
    if search.known and original.inputs > _INPUTS_TO_LIST:
        fitted = recognised_on_rows(original, search.known, limits)
        if 2 * len(fitted.units) < len(original.units):
            care = None  # The fit has used the don't-cares, and their circuit is large.
        original = min(fitted, original, key=lambda n: len(n.units))
    candidates = starts(original, care, limits, shallow=goal == "depth")
    network = best_network(candidates, search, goal, progress)
    if options.basis == "nand":
        # The search counts inverters as free, so here the source's own cells may do better.
        result = from_nands((network, original), wanted.circuit, search, shallow=goal == "depth")
    else:
        network = with_least_weights(network, limits)
        written = tidied(written, keep_signs=True) if limits.margin else written
        if goal == "units" and written.obeys(limits):
            # Merging the source's equal units can make a weight too heavy, and so cost units.
            network = min(network, written, key=lambda n: len(n.units))
        result = circuit_of(network, wanted.circuit, limits.margin)
    if not all(asked.allow(unit.weights) for unit in result.units):
        raise AssertionError("a bug in synthesis gave a circuit that breaks its limits")
    return result, confirm(wanted, result, search.known)


def proof(wanted: Specification, result: Circuit) -> Confirmation | None:
    """None if the prover runs out of time."""
    deadline = Deadline.start(_SECONDS_TO_CONFIRM, silent)
    verdict = prove_equal(wanted, Specification(result), Pairing(), deadline)
    if verdict.equivalent is False:
        raise AssertionError(f"a bug in synthesis gave a wrong circuit: {verdict.counterexample}")
    return Confirmation(True, verdict.method) if verdict else None


def confirm(wanted: Specification, result: Circuit, known: KnownRows | None = None) -> Confirmation:
    """Every rewrite was proved as it was made. This is a second opinion, from other code."""
    if proved := proof(wanted, result):
        return proved
    if known:  # Random rows would seldom be among those that matter.
        before, after = (outputs_on(network_of(c), known.rows) for c in (wanted.circuit, result))
        if ((before ^ after) & known.care).any():
            raise AssertionError("a bug in synthesis gave a circuit that is wrong on a listed row")
        return Confirmation(True, "exhaustion", len(known.rows))
    circuits = (wanted.circuit, result, *filter(None, [wanted.care]))
    kernels, rng = [interpreted(plain_program(c)) for c in circuits], np.random.default_rng(0)
    for _ in range(_BATCHES_TO_CONFIRM):
        rows = sample_rows(len(result.input_names), rng)
        before, after, *care = (kernel.run(rows) for kernel in kernels)
        if np.bitwise_and.reduce([before ^ after, *care]).any():
            raise AssertionError("a bug in synthesis gave a circuit that is wrong on a random row")
    return Confirmation(False, "random rows", _BATCHES_TO_CONFIRM * 64 * WORDS)


def _known_rows(wanted: Specification) -> KnownRows | None:
    """The rows on which some output matters, if there are don't-cares and the rows are few."""
    names, cubes = wanted.circuit.input_names, wanted.cubes
    if wanted.care is None or not names:
        return None
    if len(names) <= _INPUTS_TO_LIST:
        rows = all_rows(len(names))
    elif cubes and not cubes.total and wanted.rows is not None and wanted.rows <= MOST_ROWS:
        rows = cubes.plain_rows()[0][:, [cubes.inputs.index(name) for name in names]]
    else:
        return None
    care = outputs_on(network_of(wanted.care), rows)
    matters = care.any(axis=1)
    return KnownRows(rows[matters], care[matters]) if matters.any() else None
