"""Each output of a circuit as a sum of products."""

from collections.abc import Iterator, Sequence

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import quoted
from perceptron_net.formats.two_level import irredundant_cubes
from perceptron_net.logic.cells import AND, FALSE, TRUE, Cells
from perceptron_net.logic.lowering import lower
from perceptron_net.logic.small_cones import support_of, truth_tables


def output_cubes(circuit: Circuit, *, inverted: bool = False) -> Iterator[list[str]]:
    """For each output, or its inverse, cubes over all of the circuit's inputs."""
    lowered = lower(circuit)
    cells, size = lowered.cells, 0
    for name, output in zip(circuit.output_names, lowered.outputs, strict=True):
        literal = output ^ inverted
        products = _as_written(cells, literal)
        if products is None:
            support, cone = support_of(cells, [literal])
            what = f"inputs under output {quoted(name)} to write it as a sum of products"
            limits.require(
                len(support), limits.TWO_LEVEL_INPUTS, what, circuit.location, "Use .blif."
            )
            (table,) = truth_tables(cells, support[::-1], cone, [literal])
            cubes = irredundant_cubes(table, len(support), circuit.location)
            products = [(support, cube) for cube in cubes]
        size += len(products) * (cells.inputs + len(lowered.outputs))
        limits.require(size, limits.PLA_BYTES, "bytes in a PLA", circuit.location, "Use .blif.")
        yield [_widened(cube, nodes, cells.inputs) for nodes, cube in products]


def _widened(cube: str, nodes: Sequence[int], inputs: int) -> str:
    signs = ["-"] * inputs
    for node, sign in zip(nodes, cube, strict=True):
        signs[node - 1] = sign
    return "".join(signs)


def _as_written(cells: Cells, literal: int) -> list[tuple[list[int], str]] | None:
    """If a literal is already an OR of ANDs of inputs, the inputs and the cube of each AND."""
    products = []
    for inverse in _factors(cells, literal ^ 1):
        factors = _factors(cells, inverse ^ 1)
        nodes = [factor >> 1 for factor in factors]
        if max(nodes, default=0) >= cells.first:
            return None
        if FALSE not in factors and len(set(nodes)) == len(nodes):
            products.append((nodes, "".join("10"[factor & 1] for factor in factors)))
    return products


def _factors(cells: Cells, literal: int) -> Sequence[int]:
    """Literals whose AND is this one."""
    found, pending, seen = [], [literal], {TRUE}
    while pending:
        if (literal := pending.pop()) not in seen:
            seen.add(literal)
            position = (literal >> 1) - cells.first
            if position >= 0 and not literal & 1 and cells.cells[position][0] == AND:
                pending += cells.cells[position][2:0:-1]
            else:
                found.append(literal)
    return found
