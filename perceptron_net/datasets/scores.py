"""A circuit's score for each class, which says how sure its answer is.

A learned circuit keeps a vote for each target in its `encoding`, whose sums are log-odds. For any
other circuit, the scores are the sums of its output units.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from perceptron_net.circuit.exact_form import exact_unit
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, Circuit, Port, per_circuit
from perceptron_net.datasets.circuits import circuit_codes, circuit_points
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.matrix import checked_floats
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.storage import read_field, read_list
from perceptron_net.errors import FormatError, PerceptronNetError
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges

_VALUES_AT_ONCE = 1 << 22
_JUST_AHEAD = 1e-9
_LARGEST = Fraction(10**300)  # It fits a float.


@dataclass(frozen=True, eq=False)
class Vote:
    """`scale * (weights @ signals + biases)` has a score for each of a target's outputs.

    The signals are the inputs and units that `reads` names, with bits as 0 and 1.
    """

    reads: tuple[str, ...]
    weights: Array
    biases: Array
    scale: float


def with_votes(circuit: Circuit, votes: Sequence[Vote]) -> Circuit:
    """For a circuit that keeps its schema. Numbers are text, which all formats keep as it is."""
    stored = [
        {
            "scale": f"{vote.scale:.5g}",
            "biases": [f"{bias:.15g}" for bias in vote.biases],
            "reads": list(vote.reads),
            "weights": [[f"{weight:.15g}" for weight in row] for row in vote.weights.tolist()],
        }
        for vote in votes
    ]
    return replace(circuit, encoding={**(circuit.encoding or {}), "scores": stored})


@per_circuit
def stored_votes(circuit: Circuit) -> tuple[Vote, ...] | None:
    """None if there are none, or if the units that they read are gone, as after synthesis."""
    if "scores" not in (circuit.encoding or {}):
        return None
    try:
        votes = tuple(map(_read_vote, read_list(circuit.encoding, "scores", dict)))
    except (PerceptronNetError, TypeError, ValueError, OverflowError):
        raise FormatError("in `encoding`, `scores` is damaged.", circuit.location) from None
    names = set(circuit.names[FIRST_INPUT:])
    return votes if all(names.issuperset(vote.reads) for vote in votes) else None


def _read_vote(fields: dict[str, object]) -> Vote:
    reads, rows = read_list(fields, "reads", str), read_list(fields, "weights", list)
    weights = np.array(rows, np.float64).reshape(len(rows), len(reads))
    biases = np.array(read_list(fields, "biases", str), np.float64).reshape(len(rows))
    vote = Vote(reads, weights, biases, float(read_field(fields, "scale", str)))
    if not np.isfinite(vote.scale * (weights.sum() + biases.sum())):
        raise ValueError
    return vote


def calibrated_votes(circuit: Circuit, schema: Schema) -> tuple[Vote, ...] | None:
    votes, widths = stored_votes(circuit), [len(target.gate_codes) for target in schema.targets]
    return votes if votes and [len(vote.biases) for vote in votes] == widths else None


def circuit_scores(circuit: Circuit, data: Dataset) -> list[Array]:
    """For each target, (rows, outputs) scores that agree with the circuit's answers."""
    schema, codes, points = data.schema, circuit_codes(circuit, data), circuit_points(circuit, data)
    signals = iter(circuit.output_signals)
    votes = calibrated_votes(circuit, schema) or [
        _of_outputs(circuit, [next(signals) for _ in target.gate_codes])
        for target in schema.targets
    ]
    found = []
    for vote, answers in zip(votes, codes, strict=True):
        scores = np.empty((len(points), len(vote.biases)))
        shown = _showing(circuit, vote.reads)
        for rows in ranges(len(points), _VALUES_AT_ONCE // (1 + len(vote.reads)) + 1):
            values = _values(shown, points[rows.start : rows.stop])
            scores[rows.start : rows.stop] = vote.scale * (values @ vote.weights.T + vote.biases)
        found.append(_agreeing(scores, answers))
    return found


def signal_values(circuit: Circuit, names: Sequence[str], points: Array) -> Array:
    """(rows, names) floats: a real input's value, or a bit as 0 or 1."""
    return _values(_showing(circuit, names), points)


def _showing(circuit: Circuit, names: Sequence[str]) -> tuple[Circuit, Array]:
    """The circuit with the named units as its outputs, and the signal of each name."""
    numbers = {name: signal for signal, name in enumerate(circuit.names)}
    signals = np.array([numbers[name] for name in names], np.intp)
    units = tuple(signals[signals >= circuit.first_unit].tolist())
    return replace(circuit, outputs=(Port("", units),), expect=()), signals


def _values(shown: tuple[Circuit, Array], points: Array) -> Array:
    from perceptron_net.simulation.evaluation import evaluate

    circuit, signals = shown
    values, is_input = np.empty((len(points), len(signals))), signals < circuit.first_unit
    if is_input.any():
        inputs = checked_floats(points[:, signals[is_input] - FIRST_INPUT])[0]
        is_real = np.isin(signals[is_input], list(circuit.reals))
        values[:, is_input] = np.where(is_real, inputs, inputs > 0)
    if not is_input.all():
        values[:, ~is_input] = evaluate(circuit, points) > 0
    return values


def _of_outputs(circuit: Circuit, signals: Sequence[int]) -> Vote:
    """Each output's sum, over its largest weight. On bits, 0 is halfway from low to high."""
    sums = [_scaled_sum(circuit, signal) for signal in signals]
    sources = sorted({source for terms, _ in sums for source in terms})
    weights = np.array([[terms.get(source, 0) for source in sources] for terms, _ in sums])
    names = tuple(circuit.names[source] for source in sources)
    return Vote(names, weights, np.array([bias for _, bias in sums]), scale=1)


def _scaled_sum(circuit: Circuit, signal: int) -> tuple[dict[int, float], float]:
    if signal < circuit.first_unit:
        return {signal: 1} if signal >= FIRST_INPUT else {}, (signal == HIGH) - 0.5
    unit = exact_unit(circuit.units[signal - circuit.first_unit], circuit.reals)
    largest = max(map(abs, unit.weights), default=1)
    bias = (Fraction(circuit.reals.isdisjoint(unit.sources), 2) - unit.threshold) / largest
    terms = {s: weight / largest for s, weight in zip(unit.sources, unit.weights, strict=True)}
    return terms, float(min(max(bias, -_LARGEST), _LARGEST))


def _agreeing(scores: Array, answers: Array) -> Array:
    """The circuit has the last word: on a tie, or where they differ, its answer is just ahead."""
    if scores.shape[1] == 1:
        signs = 2.0 * answers[:, None] - 1
        return np.asarray(signs * np.maximum(signs * scores, _JUST_AHEAD))
    own = np.arange(scores.shape[1]) == answers[:, None]
    rival = np.where(own, -math.inf, scores).max(axis=1)
    scores[own] = np.maximum(scores[own], rival + _JUST_AHEAD * (1 + np.abs(rival)))
    return scores


def for_each_class(scores: Array) -> Array:
    """With two classes, the low one scores the opposite of the high one."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def probabilities(scores: Array) -> Array:
    """(rows, classes), from (rows, outputs) log-odds."""
    scores = np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
