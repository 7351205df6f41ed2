"""Finding the structure: comparing learners, then refitting and shrinking the one chosen."""

import math
import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.learning.choice import ENOUGH_HELD_BACK, Learner, Trial, choose, compare
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import Candidate, Layer, LayeredNetwork
from perceptron_net.learning.learners import gate, layered, parity, staircase, trees
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome, Score
from perceptron_net.learning.recoding import ranked
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.shrinking import bounded, shrunk, unit_limits

COMMONEST = "commonest label"
# Shrinking often halves a network, so one past the budget is tried first, by these factors.
_SHRINKAGES = (2, 1.4, 1)
# Past these, synthesis would take longer than the learning did.
_MOST_WIRES_TO_BREAK_UP = 5000
_MOST_WIRES_TO_SHRINK, _MOST_FAN_IN_TO_SHRINK = 5000, 100
# A network that makes no mistake ends the search, if the slow learners could hardly beat its size.
# On a table they often do. On sampled rows, it takes many to show that no mistake was not luck.
_SMALL_ON_A_TABLE, _SMALL_ON_MANY_ROWS, _SMALL_ON_FEW_ROWS = 2, 12, 1  # Units.


def with_any_structure(sample: Sample, ports: Ports, options: LearnOptions) -> Outcome:
    """The best circuit found. If floats cost an exact fit, the ranks of the values give one."""
    found, values = _search(sample, ports, options), ports.recoding.values

    def mistakes(outcome: Outcome) -> int:
        answers = circuit_codes(outcome.circuit, Dataset(ports.schema, values, ()))
        return int(sample.wrong(np.column_stack(answers)).sum())

    if not (sample.exact and sample.reals.any() and mistakes(found)):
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
    trials = [_trials(samples[n], comparing.part(n / count, (n + 1) / count)) for n in range(count)]

    @cache
    def size(number: int, network: LayeredNetwork) -> float:
        if (options.max_units, options.max_fanin, options.max_weight) == (None, None, None):
            return network.units
        if _wires_past_limits(network, options) > _MOST_WIRES_TO_BREAK_UP and not sample.exact:
            return math.inf
        return len(bounded(ports.of_target(number).circuit([network]), options).units)

    @cache
    def refitted(number: int, candidate: Candidate) -> LayeredNetwork:
        if sample.exact or not candidate.refit:
            return candidate.network
        return candidate.refit(samples[number]).network

    @cache
    def built(*networks: LayeredNetwork) -> Circuit:
        return _smaller(bounded(ports.circuit(networks), options), sample, options.part(0.9, 1))

    for slack in (math.inf,) * sample.exact + _SHRINKAGES:
        chosen, networks, left = [], [], slack * options.most_units
        for number, tried in enumerate(trials):
            allowed = left / (count - number)
            chosen.append(choose(tried, allowed, partial(size, number)))
            network = refitted(number, chosen[-1].candidate)
            fits = size(number, network) <= allowed and size(number, network) < math.inf
            networks.append(network if fits else chosen[-1].candidate.network)
            left -= size(number, networks[-1])
        if len((circuit := built(*networks)).units) <= options.most_units:
            break
    scores = tuple(
        Score(target.name, t.candidate.method, t.units, 1 - t.errors / len(t.held), t in chosen)
        for target, tried in zip(ports.schema.targets, trials, strict=True)
        for t in tried
    )
    methods = tuple(trial.candidate.method for trial in chosen)
    return Outcome(ports.finished(circuit), methods, scores)


def _trials(sample: Sample, options: LearnOptions) -> list[Trial]:
    """The quick learners, and then the slow ones unless nothing is left to gain."""
    if sample.ranks:
        return compare([constant, trees.learn_tree], sample, options)
    quick = [constant, gate.learn, parity.learn, staircase.learn, trees.learn_tree]
    trials = compare(quick, sample, options.part(0, 0.1))
    small = _small_enough(trials[0].held, options)
    if any(not trial.errors and trial.units <= min(options.most_units, small) for trial in trials):
        return trials
    slow: list[Learner] = [layered.learn_narrow]
    if not sample.exact:
        slow += [layered.learn_wide, trees.learn_boosted]
    if sample.classes == (2,):
        from perceptron_net.learning.learners import annealing  # numba is slow to load.

        annealing.load()
        # Two runs, placed so that each is beside a learner that needs the interpreter lock.
        slow = [annealing.learn, *slow[:2], annealing.learn, *slow[2:]]
    return trials + compare(slow, sample, options.part(0.1, 1))


def _small_enough(held: Sample, options: LearnOptions) -> int:
    if options.max_fanin or options.max_weight:  # Breaking up its units may make any network large.
        return 0
    if held.exact:
        return _SMALL_ON_A_TABLE
    return _SMALL_ON_MANY_ROWS if len(held) >= ENOUGH_HELD_BACK else _SMALL_ON_FEW_ROWS


def constant(sample: Sample, options: LearnOptions) -> list[Candidate]:
    classes = sample.classes[0]
    low = (np.arange(classes) != np.bincount(sample.label).argmax())[int(classes == 2) :]
    network = LayeredNetwork(sample.reals, (), (Layer.of([], [], low),), one_hot=True)
    return [Candidate(COMMONEST, network, lambda rows: constant(rows, options)[0])]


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
