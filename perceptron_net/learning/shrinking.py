"""Synthesis on a learned circuit: tidying it, holding it to the budgets, and shrinking it.

Synthesis works on bits. So the units that read real inputs, which are all in the first layer, stay
as they are, and it sees them as more inputs.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.logic.cells import FALSE
from perceptron_net.simulation.evaluation import evaluate
from perceptron_net.synthesis.conversion import circuit_of, network_of, with_ports_of
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits, tidied

_MOST_ROWS = 50_000
_CROSSES_PER_ROW, _EXTRA_CROSSES = 3, 2000  # A few rows leave the most room to go wrong.
_EFFORT = 0.15  # Of that of `synthesize`.
_ANY_WEIGHT = 1 << 4000


def unit_limits(options: LearnOptions) -> Limits:
    return Limits(options.max_fanin or sys.maxsize, options.max_weight or _ANY_WEIGHT)


def obeys(circuit: Circuit, options: LearnOptions) -> bool:
    """Whether no unit is too wide or too heavy."""
    allowed = unit_limits(options)
    return all(allowed.allow(unit.weights) for unit in circuit.units)


def bounded(circuit: Circuit, options: LearnOptions) -> Circuit:
    """The same function with no idle unit, and with those that are past a budget broken up."""

    def lower(network: ExactNetwork, _: object) -> ExactNetwork:
        network, limits = tidied(network), unit_limits(options)
        if all(limits.allow(unit.weights) for unit in network.units):
            return network
        from perceptron_net.synthesis.cell_mapping import within_limits

        return within_limits(network, limits)

    return _behind_the_reals(circuit, lower)


def shrunk(circuit: Circuit, sample: Sample, options: LearnOptions) -> Circuit:
    """A circuit that is no larger, with the same answers on the sample's rows.

    Free on all other rows, the search would save a few more units and lose accuracy. So unless the
    sample is exact, it also keeps the answers on rows that are each a cross between two of them.
    """
    from perceptron_net.synthesis.shrinking import shrink

    points, random = sample.points, np.random.default_rng(options.seed)
    if not sample.exact:
        wanted = _CROSSES_PER_ROW * len(points) + _EXTRA_CROSSES
        count = max(0, min(wanted, _MOST_ROWS - len(points)))
        one, other = points[random.integers(len(points), size=(2, count))]
        points = np.vstack(
            [points, np.where(random.integers(2, size=one.shape, dtype=bool), one, other)]
        )

    def search(network: ExactNetwork, front: Circuit) -> ExactNetwork:
        signals = np.arange(FIRST_INPUT, front.first_unit)
        bits = ~np.isin(signals, list(front.reals))
        rows = np.where(bits, points, 0).astype(np.uint8)
        if front.units:
            rows = np.column_stack([rows, evaluate(front, points) > 0])
        inputs = Port("x", tuple(range(FIRST_INPUT, network.first_unit)))
        shell = Circuit("", (inputs,), (Port("y", network.outputs),), ())
        result = shrink(
            circuit_of(network, shell), rows, max_fanin=options.max_fanin,
            max_weight=options.max_weight, effort=_EFFORT * options.effort, seed=options.seed,
            jobs=options.jobs, progress=lambda done, total: options.checkpoint(done / total),
        )  # fmt: skip
        return network_of(result)

    return _behind_the_reals(circuit, search)


def _behind_the_reals(
    circuit: Circuit, change: Callable[[ExactNetwork, Circuit], ExactNetwork]
) -> Circuit:
    """`change` gets the network of the other units, and the circuit of those that read reals."""
    inputs, exact = len(circuit.input_names), exact_form(circuit)
    reads_real = [not circuit.reals.isdisjoint(unit.sources) for unit in circuit.units]
    # Equal units on reals are made once.
    front = {exact[n]: circuit.units[n] for n in np.flatnonzero(reads_real).tolist()}
    assembler = Assembler(inputs + len(front))
    literals = [FALSE, FALSE ^ 1, *assembler.input_literals[:inputs]]
    literal_of = dict(zip(front, assembler.input_literals[inputs:], strict=True))
    for unit, real in zip(exact, reads_real, strict=True):
        sources = [literals[source] for source in unit.sources]
        literals.append(literal_of[unit] if real else assembler.unit(sources, *unit[1:3]))
    network = assembler.finish([literals[signal] for signal in circuit.output_signals])
    signals = range(circuit.first_unit, network.first_unit)
    shown = replace(circuit, units=tuple(front.values()), outputs=(Port("", tuple(signals)),))
    network = change(network, shown)

    read = {*network.outputs, *(source for unit in network.units for source in unit.sources)}
    kept = {
        signal: unit for signal, unit in zip(signals, shown.units, strict=True) if signal in read
    }
    assembler = Assembler(inputs + len(kept))
    new = dict(
        zip([*range(FIRST_INPUT, signals.start), *kept], assembler.input_literals, strict=True)
    )
    new |= dict.fromkeys(circuit.reals, FALSE)  # The search saw them as low, and may read them so.
    outputs = assembler.copy(network, [new.get(s, FALSE) for s in range(FIRST_INPUT, signals.stop)])
    rest = circuit_of(assembler.finish(outputs), circuit)
    whole = with_ports_of(circuit, [*kept.values(), *rest.units], rest.output_signals)
    return replace(whole, on_tie="high")
