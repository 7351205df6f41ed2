"""A circuit of AND and XOR gates, by simulated annealing on its mistakes plus a price per gate.

A move takes one wire, finds the rows on which it matters, and weighs every way of driving it from
another signal, or from one new gate; or it adds a product that covers rows where the wire is
wrong. The price falls as the circuit cools, so it grows from the coarsest rule to the finest.
"""

import numpy as np

from perceptron_net.learning.cuts import Cuts
from perceptron_net.learning.layered_network import Candidate, from_logic
from perceptron_net.learning.learners.annealing_moves import AND, XOR, State, anneal, new_state
from perceptron_net.learning.learners.annealing_units import as_units
from perceptron_net.learning.learners.parity import likeliest_parity
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.synthesis.network import Limits

_WORK = 7e7  # Signals visited, for 10,000 rows or more.
_STAGES = 10
_ROWS_PER_PRICE = 1000  # At first a gate must mend one row in this many, unless units are few.
_PRICE_OVER_HEAT = 3.6
_WORDS_AT_ONCE = 2e8  # Between two checkpoints.


def learn(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """The circuit at the end of each stage of cooling."""
    if sample.classes != (2,):
        return []
    sample = sample.unweighted()
    cuts, random = Cuts.of(sample), np.random.default_rng(options.seed)
    bits = cuts.bits(sample.points)
    state = new_state(bits, sample.label, random)
    _start_from(state, likeliest_parity(bits, sample.label, options) if sample.boolean else [])
    highest = max(len(sample) / min(_ROWS_PER_PRICE, 12 * options.most_units), 2)
    lowest = 0.3 if sample.exact else min(1.1, highest / 6)
    prices = np.geomspace(highest, lowest, 4 * _STAGES).reshape(_STAGES, -1)
    work = options.scaled(_WORK / _STAGES * min(1, len(sample) / 10_000) ** 0.7)
    candidates: list[Candidate] = []
    for stage, schedule in enumerate(prices):
        gates, wrong = _cool(state, schedule, work, random, options.part(stage / _STAGES, 1))
        candidates.append(_candidate(gates, cuts, schedule[-1], work, options))
        if not wrong or candidates[-1].network.units > 2 * options.most_units:
            break
    return candidates


def load() -> None:
    """Compile the moves, or load them, on the calling thread, where Ctrl-C can cut that short."""
    rows = np.zeros((1, 1), np.uint8)
    _start_from(new_state(rows, rows[0], np.random.default_rng(0)), [])


def _start_from(state: State, columns: list[int]) -> None:
    """The XOR of some inputs. If it is the wrong way up, the first moves mend that."""
    literal = 0
    for gate, column in enumerate(columns, state.inputs + 1):
        state.gates[gate] = literal, 2 * column + 2, XOR
        literal = 2 * gate
    state.gates[-1] = literal, 1, AND
    wrong, _ = anneal(state, 1.0, 0.0, 0, 0)
    state.gates[-1, 0] ^= 2 * wrong > np.bitwise_count(state.rows).sum()


def _cool(
    state: State, prices: Array, work: int, random: np.random.Generator, options: LearnOptions
) -> tuple[Array, int]:
    """Anneal at each price. Return the best gates on the way, at the last price, and their errors.

    Each is judged after some moves with no heat, which clear away the idle gates.
    """

    def moves(price: float, heat: float, amount: int) -> tuple[int, int]:
        pieces = 1 + int(amount * (len(state.rows) + 50) / _WORDS_AT_ONCE)
        for _ in range(pieces):
            options.checkpoint(0)
            counts = anneal(state, price, heat, amount // pieces, int(random.integers(1 << 31)))
        return counts

    found = []
    for step in range(len(prices) + 1):
        if step:
            moves(prices[step - 1], prices[step - 1] / _PRICE_OVER_HEAT, work // len(prices))
        warm = state.gates.copy()
        wrong, size = moves(prices[-1], 0.01, work // 30)
        found.append((wrong + prices[-1] * size, step, state.gates.copy(), wrong))
        state.gates[:] = warm
    return min(found)[2:]


def _candidate(
    gates: Array, cuts: Cuts, price: float, work: int, options: LearnOptions
) -> Candidate:
    def refit(sample: Sample) -> Candidate:
        sample, random = sample.unweighted(), np.random.default_rng(options.seed)
        state = new_state(cuts.bits(sample.points), sample.label, random)
        state.gates[:] = gates
        better, _ = _cool(state, np.full(6, price), 2 * work, random, options)
        return _candidate(better, cuts, price, work, options)

    limits = Limits(options.max_fanin or 32, options.max_weight or 255)
    network = as_units(gates.tolist(), len(cuts.columns), limits)
    return Candidate("annealed logic", cuts.behind(from_logic(network)), refit)
