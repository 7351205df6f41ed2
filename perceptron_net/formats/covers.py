"""Covers, the sums of products in which Boolean formats give a signal, and the units they are."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.gates import tie_free
from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import CircuitError, Location, quoted, suggestion

SMALL = 8
"""A threshold function of up to this many inputs is one unit, and such a unit is one cover."""


class Cover(NamedTuple):
    """A signal that is `value` where any cube matches. A cube has 0, 1 or - for each source."""

    name: str
    sources: Sequence[str]
    cubes: Sequence[str]
    value: bool = True
    at: Location | None = None


_Shape = tuple[Mapping[int, int], int]
"""A weight for some positions among a cover's sources, and the sum at which the unit fires."""


def add_covers(builder: Builder, covers: Sequence[Cover], others: Iterable[str]) -> None:
    """Add each cover as one unit if possible, or else as a unit for each cube and an OR.

    `others` are the names of the netlist's remaining signals.
    """
    driven = {*others, *(cover.name for cover in covers)}
    taken = set(driven)
    products: dict[tuple[tuple[str, str], ...], str] = {}
    for cover in covers:
        name, sources, cubes, value, at = cover
        for source in sources:  # Checked here, since a unit drops a source that it ignores.
            if source not in driven:
                message = f"{quoted(name)} reads {quoted(source)}, which nothing drives."
                raise CircuitError(message + suggestion(source, sorted(driven)), at)
        if shape := _one_unit(tuple(cubes)):
            _add_unit(builder, name, sources, shape, value, at)
            continue
        terms: dict[tuple[str, str], None] = {}
        for number, cube in enumerate(cubes, 1):
            literals = tuple(pair for pair in zip(sources, cube, strict=True) if pair[1] != "-")
            if len(literals) > 1 and literals not in products:
                products[literals] = claim_name(f"{name}.{number}", taken)
                _add_unit(builder, products[literals], sources, _all_of(cube), True, at)
            terms[(products[literals], "1") if len(literals) > 1 else literals[0]] = None
        either = _any_of("".join(bit for _, bit in terms))
        _add_unit(builder, name, [source for source, _ in terms], either, value, at)


def _add_unit(
    builder: Builder,
    name: str,
    sources: Sequence[str],
    shape: _Shape,
    value: bool,
    at: Location | None,
) -> None:
    terms, threshold = shape
    if not value:
        terms, threshold = {position: -weight for position, weight in terms.items()}, 1 - threshold
    weights, bias = tie_free(tuple(terms.values()), threshold, bipolar=False)
    builder.unit(name, weights, inputs=[sources[position] for position in terms], bias=bias, at=at)


def _all_of(cube: str) -> _Shape:
    terms = {position: 1 if bit == "1" else -1 for position, bit in enumerate(cube) if bit != "-"}
    return terms, cube.count("1")


def _any_of(cube: str) -> _Shape:
    return _all_of(cube)[0], 1 - cube.count("0")


@lru_cache(maxsize=4096)
def _one_unit(cubes: tuple[str, ...]) -> _Shape | None:
    if not cubes:
        return {}, 1
    if not all(cube.strip("-") for cube in cubes):
        return {}, 0
    if len(set(cubes)) == 1:
        return _all_of(cubes[0])
    if all(len(cube.strip("-")) == 1 for cube in cubes):
        literals = {(len(cube.rstrip("-")) - 1, cube.strip("-")) for cube in cubes}
        if len(signs := dict(literals)) < len(literals):  # A source or its inverse: always true.
            return {}, 0
        return _any_of("".join(signs.get(position, "-") for position in range(len(cubes[0]))))
    support = [p for p, column in enumerate(zip(*cubes, strict=True)) if set(column) != {"-"}]
    return _by_training(cubes, support) if len(support) <= SMALL else None


def _by_training(cubes: Sequence[str], support: Sequence[int]) -> _Shape | None:
    # These load NumPy. Most netlists are plain gates, and never need it.
    from perceptron_net.circuit.cubes import as_matrix, covered
    from perceptron_net.simulation.listing import all_rows
    from perceptron_net.threshold.minimal import minimal_weights

    labels = covered(as_matrix(cubes, len(cubes[0]))[:, support[::-1]])
    if (found := minimal_weights(all_rows(len(support)), labels)) is None:
        return None
    weights, threshold = found
    return {p: int(w) for p, w in zip(support, weights, strict=True) if w}, int(threshold)
