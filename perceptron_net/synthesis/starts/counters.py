"""Rebuilding trees of adders and of XOR gates from wide counters.

Each adder is a linear equation. Where adding up the equations of a tree cancels every inner wire,
and leaves each output with a place value of its own, the outputs are the binary digits of a sum of
the tree's inputs. That algebra is the proof, and any circuit for those digits may take its place.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import networkx as nx

from perceptron_net.circuit.constructions import Terms
from perceptron_net.logic.cells import FALSE, Cells
from perceptron_net.numeric.exact import common_denominator
from perceptron_net.synthesis.cell_mapping import emit_cell
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits
from perceptron_net.synthesis.starts.adders import Adder

_CONE_WORK = 300_000

AddUp = Callable[[Assembler, Terms, int, int, Limits], list[int]]
"""Builds the digits of a sum, given its terms, its offset and how many digits are wanted."""


@dataclass(frozen=True)
class _Sum:
    """The literal at each place of `digits` is that binary digit of `terms + offset`."""

    terms: dict[int, int]  # By node.
    offset: int
    digits: dict[int, int]
    adders: Sequence[Adder]


def with_counters(
    cells: Cells,
    outputs: Sequence[int],
    adders: Sequence[Adder],
    plain: Sequence[int],
    limits: Limits,
    add_up: AddUp,
    *,
    unshare: bool,
) -> ExactNetwork:
    """A network for the outputs with their sums rebuilt, given what `find_adders` found.

    With `unshare`, an XOR tree reads past XOR gates that others share, where its counter has room.
    """
    if unshare:
        adders = _unshared(adders, limits)
    read_by_others = {literal >> 1 for literal in outputs}
    read_by_others.update(o >> 1 for node in plain for o in cells.cells[node - cells.first][1:])
    sums = list(_sums(adders, read_by_others))
    while not nx.is_directed_acyclic_graph(graph := _graph(cells, plain, sums)):
        # A sum that is fed by its own low digits cannot be worked out all at once.
        cycles = [part for part in nx.strongly_connected_components(graph) if len(part) > 1]
        tangled = {~item for cycle in cycles for item in cycle if item < 0}
        sums = [
            part
            for number, whole in enumerate(sums)
            for part in (map(_single, whole.adders) if number in tangled else [whole])
        ]

    assembler = Assembler(cells.inputs)
    made = dict(enumerate((FALSE, *assembler.input_literals)))
    plain_nodes = set(plain)
    for item in nx.topological_sort(graph):
        if item < 0:
            whole, terms = sums[~item], Counter[int]()
            for node, weight in whole.terms.items():
                terms[made[node]] += weight
            digits = add_up(assembler, terms, whole.offset, max(whole.digits) + 1, limits)
            made.update({own >> 1: digits[place] ^ own & 1 for place, own in whole.digits.items()})
        elif item in plain_nodes:
            kind, *operands = cells.cells[item - cells.first]
            made[item] = emit_cell(
                assembler, kind, [made[o >> 1] ^ o & 1 for o in operands], limits
            )
    return assembler.finish([made[literal >> 1] ^ literal & 1 for literal in outputs])


def _graph(cells: Cells, plain: Sequence[int], sums: Sequence[_Sum]) -> "nx.DiGraph[int]":
    """What needs what: nodes by their numbers, and sum k as ~k."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    for node in plain:
        graph.add_edges_from((o >> 1, node) for o in cells.cells[node - cells.first][1:])
    for number, whole in enumerate(sums):
        graph.add_edges_from((node, ~number) for node in whole.terms)
        graph.add_edges_from((~number, literal >> 1) for literal in whole.digits.values())
    return graph


def _unshared(adders: Sequence[Adder], limits: Limits) -> list[Adder]:
    opened: dict[int, tuple[set[int], int]] = {}  # An XOR's leaves, and whether it is inverted.
    result = []
    for adder in adders:
        if adder.carry is None:
            leaves, inverted = set[int](), adder.sum & 1
            for literal in adder.inputs:
                inner, flipped = opened.get(literal >> 1, ({literal >> 1}, 0))
                leaves, inverted = leaves ^ inner, inverted ^ flipped ^ literal & 1
            if 0 < len(leaves) <= limits.fan_in + 1 - len(leaves).bit_length():
                opened[adder.sum >> 1] = (leaves, inverted)
                adder = Adder(
                    tuple(2 * leaf for leaf in sorted(leaves)), adder.sum & ~1 | inverted, None
                )
        result.append(adder)
    return result


def _sums(adders: Sequence[Adder], read_by_others: set[int]) -> Iterator[_Sum]:
    """Every adder, in the largest trees that prove to be sums."""
    readers: dict[int, list[int]] = defaultdict(list)
    for number, adder in enumerate(adders):
        for literal in adder.inputs:
            readers[literal >> 1].append(number)
    wires: nx.MultiDiGraph[int] = nx.MultiDiGraph()
    wires.add_nodes_from(range(len(adders)))
    for number, adder in enumerate(adders):
        for node in (literal >> 1 for literal in (adder.sum, adder.carry) if literal):
            if node not in read_by_others and len(readers[node]) == 1:
                (reader,), carries = readers[node], node != adder.sum >> 1
                ripples = carries or (adder.carry is None and adders[reader].carry is None)
                wires.add_edge(number, reader, node=node, carries=carries, ripples=ripples)

    # The ways of grouping are tried in turn, each on the adders that are not yet in a group.
    for groups in (_trees, _cones, _ripples):
        for group in groups(wires):
            if found := _as_sum({n: adders[n] for n in sorted(group)}, wires.subgraph(group)):
                wires.remove_nodes_from(group)
                yield found
    yield from (_single(adders[number]) for number in wires)


def _trees(wires: "nx.MultiDiGraph[int]") -> list[set[int]]:
    return list(nx.weakly_connected_components(wires))


def _ripples(wires: "nx.MultiDiGraph[int]") -> list[set[int]]:
    """The chains of carries, and the trees of XOR gates."""
    return _trees(nx.subgraph_view(wires, filter_edge=lambda *wire: wires.edges[wire]["ripples"]))


def _cones(wires: "nx.MultiDiGraph[int]") -> Iterator[set[int]]:
    """Each adder with all that feed it, largest first, if no two outputs share a place value."""
    budget = _CONE_WORK
    for last in reversed(list(nx.topological_sort(wires))):
        if last not in wires or budget < 0:
            continue
        places, pending, inner = {last: 0}, [last], 0
        for reader in pending:
            for maker, _, wire in wires.in_edges(reader, data=True):
                inner += 1
                if maker not in places:
                    places[maker] = places[reader] - wire["carries"]
                    pending.append(maker)
        budget -= len(places)
        # A ripple adder has no more adders than places, and is left whole for `_ripples`.
        if 2 * len(places) - inner <= 2 - min(places.values()) < len(places):
            yield set(places)


def _single(adder: Adder) -> _Sum:
    terms = {literal >> 1: -1 if literal & 1 else 1 for literal in adder.inputs}
    digits = {0: adder.sum} | ({} if adder.carry is None else {1: adder.carry})
    return _Sum(terms, sum(literal & 1 for literal in adder.inputs), digits, [adder])


def _equation(adder: Adder) -> Counter[int]:
    """Coefficients by node that add up to 0 (or, with no carry, to an even number). Node 0 is 1."""
    equation: Counter[int] = Counter()
    sides = [*((literal, 1) for literal in adder.inputs), (adder.sum, -1)]
    for literal, weight in sides + ([] if adder.carry is None else [(adder.carry, -2)]):
        equation[literal >> 1] += -weight if literal & 1 else weight
        equation[0] += weight * (literal & 1)
    return equation


def _as_sum(adders: dict[int, Adder], wires: "nx.MultiDiGraph[int]") -> _Sum | None:
    equations = {number: _equation(adder) for number, adder in adders.items()}
    # An XOR's equation holds only modulo 2, where + and − are the same. It cannot tell which sign
    # a term has, so XORs join the spanning tree last.
    inside: list[tuple[int, int, int]] = list(wires.edges(data="node"))
    graph: nx.Graph[int] = nx.empty_graph(adders)
    for a, b, node in inside:
        if not graph.has_edge(a, b):
            graph.add_edge(a, b, node=node, weight=None in (adders[a].carry, adders[b].carry))
    tree = nx.minimum_spanning_tree(graph)
    scale = {min(adders): Fraction(1)}
    for a, b in nx.bfs_edges(tree, min(adders)):
        node = tree.edges[a, b]["node"]
        scale[b] = -scale[a] * equations[a][node] / equations[b][node]
    factor = common_denominator(scale.values())
    total: Counter[int] = Counter()
    for number, equation in equations.items():
        total.update(
            {node: int(weight * scale[number] * factor) for node, weight in equation.items()}
        )

    inner = {node for _, _, node in inside}
    made = {literal >> 1 for a in adders.values() for literal in (a.sum, a.carry) if literal}
    digits = {}
    for node in made - inner:
        place = abs(weight := total.pop(node)).bit_length() - 1
        if weight == 0 or abs(weight) != 1 << place or place in digits:
            return None
        digits[place] = 2 * node + (weight > 0)  # w·x is −w·(not x) + w.
        total[0] += max(weight, 0)
    modulus = 2 << max(digits)
    dropped = [int(2 * scale[n] * factor) for n, adder in adders.items() if adder.carry is None]
    if any(weight % modulus for weight in (*dropped, *(total.pop(node) for node in inner))):
        return None
    offset = total.pop(0)
    return _Sum(dict(total), offset, digits, list(adders.values()))
