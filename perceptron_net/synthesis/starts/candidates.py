"""Several different networks for one function. The search keeps whichever shrinks best."""

from collections.abc import Iterator
from itertools import product

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import TRUE
from perceptron_net.logic.lowering import lower_into
from perceptron_net.synthesis.cell_mapping import as_cells, within_limits
from perceptron_net.synthesis.network import Limits, Network
from perceptron_net.synthesis.shallow_sums import LOOKAHEAD, add_up_shallow
from perceptron_net.synthesis.starts.adders import find_adders
from perceptron_net.synthesis.starts.counters import with_counters
from perceptron_net.synthesis.starts.decision_diagram import MULTIPLEXER, from_diagram
from perceptron_net.synthesis.starts.recognition import with_recognised
from perceptron_net.synthesis.sums import FULL_ADDER, add_up


def starts(source: Network, care: Circuit | None, limits: Limits, shallow: bool) -> list[Network]:
    """The source within the limits and its rebuilt forms, less those too large to win."""
    plain = within_limits(source, limits)
    rebuilt = [
        within_limits(found, limits)
        for found in _rebuilt(source, plain, care, limits, shallow)
        if found
    ]
    most = 2 * len(plain.units) + shallow * limits.fan_in  # Depth may cost a layer of units.
    hopeful = [network for network in rebuilt if len(network.units) <= most]
    distinct = list(dict.fromkeys([plain, *hopeful]))
    smallest = min(len(network.units) for network in distinct)
    return [network for network in distinct if len(network.units) <= 8 * smallest + 100]


def _rebuilt(
    source: Network, plain: Network, care: Circuit | None, limits: Limits, shallow: bool
) -> Iterator[Network | None]:
    cells, outputs = as_cells(source)
    cares = lower_into(cells, care, cells.input_literals).outputs if care else [TRUE] * len(outputs)
    for two_layers in (False, True)[: 1 + shallow]:
        yield with_recognised(plain, cells, outputs, cares, limits, two_layers)
    if limits.allow(MULTIPLEXER):
        yield from_diagram(cells, outputs, cares)
    builders = [add_up] if limits.allow(FULL_ADDER) else []
    if shallow and limits.allow(LOOKAHEAD):
        builders.append(add_up_shallow)
    adders, others = find_adders(cells, outputs) if builders else ([], [])
    if adders:
        for add, unshare in product(builders, (False, True)):
            yield with_counters(cells, outputs, adders, others, limits, add, unshare=unshare)
