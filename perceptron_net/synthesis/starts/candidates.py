"""Several different networks for one function. The search keeps whichever shrinks best."""

from collections.abc import Iterator
from itertools import product

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import TRUE
from perceptron_net.logic.lowering import lower_into
from perceptron_net.synthesis.cell_mapping import as_cells, within_limits
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.shallow_sums import LOOKAHEAD, add_up_shallow
from perceptron_net.synthesis.starts.adders import find_adders
from perceptron_net.synthesis.starts.chains import with_chains
from perceptron_net.synthesis.starts.counters import with_counters
from perceptron_net.synthesis.starts.decision_diagram import MULTIPLEXER, from_diagram
from perceptron_net.synthesis.starts.hidden_adders import uncovered
from perceptron_net.synthesis.starts.recognition import counting_in_two_layers, with_recognised
from perceptron_net.synthesis.sums import FULL_ADDER, add_up
from perceptron_net.verification.sat_sweeping import without_repeats

_WORTH_SWEEPING = range(100, 20_000)


def starts(
    source: ExactNetwork, care: Circuit | None, limits: Limits, shallow: bool
) -> list[ExactNetwork]:
    """The source within the limits and its rebuilt forms, less those too large to win."""
    plain, light = within_limits(source, limits), limits
    if limits.margin:  # A counter whose heaviest weight is w has a load of 4w − 3.
        light = Limits(limits.fan_in, min(limits.weight, (limits.margin.most_load + 3) // 4))
    rebuilt = [
        within_limits(found, limits)
        for found in _rebuilt(source, plain, care, light, shallow)
        if found
    ]
    smallest = min(len(network.units) for network in (plain, *rebuilt))
    most = min(2 * len(plain.units), 8 * smallest + 100)
    most += shallow * limits.fan_in  # Depth may cost a layer of units.
    return [network for network in dict.fromkeys([plain, *rebuilt]) if len(network.units) <= most]


def _rebuilt(
    source: ExactNetwork, plain: ExactNetwork, care: Circuit | None, limits: Limits, shallow: bool
) -> Iterator[ExactNetwork | None]:
    cells, outputs = as_cells(source)
    cares = lower_into(cells, care, cells.input_literals).outputs if care else [TRUE] * len(outputs)
    for two_layers in (False, True)[: 1 + shallow]:
        yield with_recognised(plain, cells, outputs, cares, limits, two_layers)
    if shallow:
        yield counting_in_two_layers(source, limits)
    if limits.allow(MULTIPLEXER):
        yield from_diagram(cells, outputs, cares)
    if len(source.units) in _WORTH_SWEEPING and len(cells.cells) <= 4 * len(source.units):
        cells, outputs = without_repeats(cells, outputs)
    yield with_chains(cells, outputs, limits)
    builders = [add_up] if limits.allow(FULL_ADDER) else []
    if shallow and limits.allow(LOOKAHEAD):
        builders.append(add_up_shallow)
    adders, others = find_adders(cells, outputs) if builders else ([], [])
    full = sum(len(adder.inputs) == 3 and adder.carry is not None for adder in adders)
    if len(cells.cells) in _WORTH_SWEEPING and 2 * full < len(others) < 10 * full:
        # Much of it is adders, so the rest may be too.
        cells, outputs = uncovered(cells, outputs)
        adders, others = find_adders(cells, outputs)
    if adders:
        for add, unshare in product(builders, (False, True)):
            yield with_counters(cells, outputs, adders, others, limits, add, unshare=unshare)
