"""Between circuits, which have names, and the bare networks that synthesis works on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from perceptron_net import limits
from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.logic.lowering import require_bits
from perceptron_net.synthesis.margins import Margin
from perceptron_net.synthesis.network import ExactNetwork


def network_of(circuit: Circuit) -> ExactNetwork:
    require_bits(circuit, "synthesis")
    return ExactNetwork(len(circuit.input_names), exact_form(circuit), circuit.output_signals)


def circuit_of(network: ExactNetwork, like: Circuit, margin: Margin | None = None) -> Circuit:
    """The network behind the ports of `like`, with thresholds that mean "at least"."""
    units = []
    for unit in network.units:
        sources, weights, threshold, _ = unit
        whole = sum(weights) - 2 * threshold if like.bipolar else -threshold
        bias = margin.bias(unit) if margin else whole
        units.append(Unit("", sources, weights, bias, True, like.bipolar, as_threshold=True))
    return replace(with_ports_of(like, units, network.outputs), on_tie="high")


def with_ports_of(like: Circuit, units: Sequence[Unit], outputs: Sequence[int]) -> Circuit:
    """`like` with other units, each named after the output that it drives, or else numbered."""
    limits.require(len(units), limits.UNITS, "units in the result")
    limits.require(sum(len(unit.sources) for unit in units), limits.WIRES, "wires in the result")
    taken = {*like.input_names, *like.output_names, *(p.name for p in like.inputs + like.outputs)}
    output_of = dict(zip(reversed(outputs), reversed(like.output_names), strict=True))
    numbers = iter(range(1, len(units) + 1))
    named = tuple(
        unit.rewired(output_of.get(signal) or claim_name(f"u{next(numbers)}", taken), unit.sources)
        for signal, unit in enumerate(units, like.first_unit)
    )
    remaining = iter(outputs)
    ports = tuple(replace(p, signals=tuple(islice(remaining, p.width))) for p in like.outputs)
    return replace(like, outputs=ports, units=named, instances=(), on_tie=None, location=None)
