"""Finding the structure: comparing learners, and making a circuit of the network that wins."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.scores import Vote
from perceptron_net.learning.choice import choose
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.cuts import with_round_levels
from perceptron_net.learning.layered_network import LayeredNetwork
from perceptron_net.learning.naming import with_telling_names
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome, Score
from perceptron_net.learning.recoding import ranked
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.schedule import contest
from perceptron_net.learning.scoring import own_vote, with_scores
from perceptron_net.learning.shrinking import bounded, obeys, shrunk, unit_limits
from perceptron_net.learning.trials import Trial

# Shrinking often halves a network, so one past the budget is tried first, by these factors.
_SHRINKAGES = (2, 1.4, 1)
# Past these, synthesis would take longer than the learning did.
_MOST_WIRES_TO_BREAK_UP = 5000
_MOST_WIRES_TO_SHRINK, _MOST_FAN_IN_TO_SHRINK = 5000, 100


def with_any_structure(sample: Sample, ports: Ports, options: LearnOptions) -> Outcome:
    """The best circuit found. If floats cost an exact fit, the ranks of the values give one."""
    found, values = _search(sample, ports, options), ports.recoding.values

    def mistakes(outcome: Outcome) -> int:
        answers = circuit_codes(outcome.circuit, Dataset(ports.schema, values, ()))
        return int(sample.wrong(np.column_stack(answers)).sum())

    if options.method or not (sample.exact and sample.reals.any() and mistakes(found)):
        return found
    ranks = ranked(values, sample.reals)
    by_rank = replace(sample, points=ranks.points, ranks=True)
    return min(found, _search(by_rank, replace(ports, recoding=ranks), options), key=mistakes)


def _search(sample: Sample, ports: Ports, options: LearnOptions) -> Outcome:
    """A network for each target, side by side, and then shrunk together."""
    options.require_units(len(ports.schema.gate_names), "the outputs alone take")
    count = len(sample.classes)
    samples = [sample.target(number) for number in range(count)]
    # A table is first fitted in full, since its targets may share enough units to fit the budget.
    each = None if sample.exact or not options.max_units else options.max_units // count
    comparing = replace(options.part(0, 0.85), max_units=each)
    contests = [
        contest(samples[n], comparing.part(n / count, (n + 1) / count)) for n in range(count)
    ]
    logic = any(own.logic for own in contests)

    @cache
    def size(number: int, network: LayeredNetwork) -> float:
        if not options.limits_units and options.max_units is None:
            return network.units
        if _wires_past_limits(network, options) > _MOST_WIRES_TO_BREAK_UP and not sample.exact:
            return math.inf
        return len(bounded(ports.of_target(number).circuit([network]), options).units)

    def size_of_trial(number: int, trial: Trial) -> float:
        bound = options.limits_units or options.max_units is not None
        return size(number, trial.tried()) if bound else trial.units

    @cache
    def built(*networks: LayeredNetwork) -> tuple[Circuit, bool]:
        """The circuit, and whether its units are still those of the networks."""
        circuit = ports.circuit([with_round_levels(own, sample.points) for own in networks])
        allowed = options.most_units
        lean = len(circuit.units) <= min(sum(network.units for network in networks), allowed)
        if lean and obeys(circuit, options) and not logic:
            return circuit, True
        rebuilt = bounded(circuit, options)
        if logic or not obeys(circuit, options):
            rebuilt = _smaller(rebuilt, sample, options.part(0.9, 1))
        if obeys(circuit, options) and len(circuit.units) <= len(rebuilt.units):
            return (rebuilt, False) if sample.exact else (circuit, True)
        return rebuilt, False

    shrinks = logic or options.limits_units
    for slack in (math.inf,) * sample.exact + (_SHRINKAGES if shrinks else (1,)):
        chosen, networks, left = [], [], slack * options.most_units
        for number, (trials, judge, _) in enumerate(contests):
            allowed = left / (count - number)
            chosen.append(choose(trials, judge, allowed, partial(size_of_trial, number)))
            network = chosen[-1].final()
            fits = size(number, network) <= allowed and size(number, network) < math.inf
            networks.append(network if fits else chosen[-1].tried())
            left -= size(number, networks[-1])
        circuit, intact = built(*networks)
        if len(circuit.units) <= options.most_units:
            break
    circuit = ports.finished(circuit)
    named = with_telling_names(circuit, ports.schema)
    votes: Sequence[Vote | None] = [None] * count
    if intact and ports.scored:
        renamed = dict(zip(circuit.names, named.names, strict=True))
        votes = _votes(networks, chosen, renamed, sample, ports)
    scores = tuple(
        Score(target.name, trial.method, trial.units, trial.accuracy, trial in chosen)
        for target, own in zip(ports.schema.targets, contests, strict=True)
        for trial in own.trials
    )
    methods = tuple(trial.method for trial in chosen)
    return Outcome(with_scores(named, sample, ports, votes), methods, scores)


def _votes(
    networks: Sequence[LayeredNetwork], trials: Sequence[Trial], renamed: dict[str, str],
    sample: Sample, ports: Ports,
) -> list[Vote | None]:  # fmt: skip
    votes = []
    for network, trial, names in zip(networks, trials, ports.signal_names(networks), strict=True):
        kept = {signal: renamed[name] for signal, name in enumerate(names) if name in renamed}
        votes.append(own_vote(network, 0, trial.calibrations[0], kept, sample))
    return votes


def _wires_past_limits(network: LayeredNetwork, options: LearnOptions) -> int:
    total, allowed = 0, unit_limits(options)
    for layer in (*network.layers, *network.outputs):
        fan_in = np.count_nonzero(layer.weights, axis=1)
        heavy = np.abs(layer.weights).max(axis=1, initial=0) > min(
            allowed.weight, sys.float_info.max
        )
        total += int(fan_in[heavy | (fan_in > allowed.fan_in)].sum())
    return total


def _smaller(circuit: Circuit, sample: Sample, options: LearnOptions) -> Circuit:
    """The circuit shrunk, unless it is too small to gain, or too dense for the search."""
    fan_ins = [len(u.sources) for u in circuit.units if circuit.reals.isdisjoint(u.sources)]
    if len(fan_ins) <= len(circuit.output_names) + 1 or not options.effort:
        return circuit
    dense = sum(fan_ins) > _MOST_WIRES_TO_SHRINK or max(fan_ins) > _MOST_FAN_IN_TO_SHRINK
    return circuit if dense and not sample.exact else shrunk(circuit, sample, options)
