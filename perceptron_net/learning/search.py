"""Finding the structure: comparing learners, and making a circuit of the network that wins."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.datasets.circuits import circuit_codes
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.scores import Vote
from perceptron_net.learning.assembly import Assembly, assembled, true_size
from perceptron_net.learning.choice import choose
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import LayeredNetwork, output_units
from perceptron_net.learning.learners import constant, linear, rules
from perceptron_net.learning.naming import with_telling_names
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome, Score
from perceptron_net.learning.recoding import ranked
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.schedule import contest
from perceptron_net.learning.scoring import own_vote, with_scores
from perceptron_net.learning.trials import Trial

# Shrinking often halves a network, so one past the budget is tried first, by these factors.
_SHRINKAGES = (2, 1.4, 1)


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
    budgeted = options.limits_units or options.max_units is not None

    @cache
    def size(number: int, network: LayeredNetwork) -> float:
        if not budgeted:
            return network.units
        return true_size(network, ports.of_target(number), options, sample.exact)

    def size_of_trial(number: int, trial: Trial) -> float:
        return size(number, trial.tried()) if budgeted else trial.units

    @cache
    def built(*networks: LayeredNetwork) -> Assembly:
        return assembled(networks, sample, ports, options.part(0.9, 1), logic)

    slacks = _SHRINKAGES if logic or options.limits_units else (1,)
    for slack in (math.inf,) * sample.exact + slacks:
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
    scores = dict.fromkeys(
        Score(target.name, trial.method, trial.units, trial.accuracy, trial in chosen)
        for target, own in zip(ports.schema.targets, contests, strict=True)
        for trial in own.trials
    )
    methods = tuple(
        trial.method if options.method else _method(trial, circuit, positions)
        for trial, (_, positions) in zip(chosen, ports.schema.target_positions, strict=True)
    )
    return Outcome(with_scores(named, sample, ports, votes), methods, tuple(scores))


def _method(trial: Trial, circuit: Circuit, positions: Sequence[int]) -> str:
    """What the winner turned out to be. Its scores may rank the rows, yet give them one label."""
    outputs = (circuit.output_signals[position] for position in positions)
    if all(_is_constant(circuit, signal) for signal in outputs):
        return constant.METHOD
    is_vote = trial.method in (rules.METHOD, rules.BESIDE_A_GATE)
    if is_vote and trial.final().units <= output_units(classes := trial.held.classes[0]):
        return linear.METHODS[classes != 2]
    return trial.method


def _is_constant(circuit: Circuit, signal: int) -> bool:
    if signal < circuit.first_unit:
        return signal < FIRST_INPUT
    return not circuit.units[signal - circuit.first_unit].sources


def _votes(
    networks: Sequence[LayeredNetwork], trials: Sequence[Trial], renamed: dict[str, str],
    sample: Sample, ports: Ports,
) -> list[Vote | None]:  # fmt: skip
    votes = []
    for network, trial, names in zip(networks, trials, ports.signal_names(networks), strict=True):
        kept = {signal: renamed[name] for signal, name in enumerate(names) if name in renamed}
        votes.append(own_vote(network, 0, trial.calibrations[0], kept, sample))
    return votes
