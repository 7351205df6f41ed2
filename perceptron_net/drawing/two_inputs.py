"""A circuit as a plane of two inputs: its lines, its rows, and the part that is worth showing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Unit
from perceptron_net.circuit.transforms import flatten
from perceptron_net.datasets.circuits import port_schema, stored_schema
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Schema
from perceptron_net.errors import OptionError, listed, option
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import evaluate

_MOST_LINES_CROSSED = 50
_STRAY = 8  # A corner this many times further out than is usual comes of nearly parallel lines.
_NUDGE = 1e-7  # A step off a crossing, as a share of its distance from the origin.

Lines = dict[str, tuple[Array, float]]
"""By unit, the normal and offset of the line on which its sum is 0."""


def plane_schema(circuit: Circuit, at: Mapping[str, object]) -> Schema:
    """The circuit's encoding, with only the columns that give the free inputs."""
    schema = stored_schema(circuit) or port_schema(
        circuit.input_names, circuit.output_names, circuit.bipolar
    )
    free = set(sliced_to_plane(circuit, at).input_names)
    return replace(schema, inputs=tuple(x for x in schema.inputs if free.intersection(x.features)))


def sliced_to_plane(circuit: Circuit, at: Mapping[str, object]) -> Circuit:
    """The circuit on its two free inputs, as reals, with the others held."""
    flat = with_inputs_held(flatten(circuit), at)
    if len(names := flat.input_names) != 2:
        fix = ""
        if names[2:]:
            fix = f": {listed(names)}. Hold the others, as in {option('at', {names[-1]: 0})}"
        raise OptionError(
            f"regions need two free inputs, but the circuit has {len(names):,}{fix}.",
            circuit.location,
        )
    free, units = range(FIRST_INPUT, flat.first_unit), list(flat.units)
    # An output may be an input, which needs a unit to make it a bit again.
    direct = [signal for signal in free if signal in flat.output_signals]
    units += (Unit(flat.names[signal], (signal,), (2,), -1) for signal in direct)
    ends = {signal: number for number, signal in enumerate(direct, len(flat.names))}
    outputs = (replace(p, signals=tuple(ends.get(s, s) for s in p.signals)) for p in flat.outputs)
    inputs = (Port(flat.names[signal], (signal,), real=True) for signal in free)
    return Circuit(flat.name, tuple(inputs), tuple(outputs), tuple(units), flat.bipolar)


def first_layer(sliced: Circuit) -> Lines:
    lines = {}
    for unit in sliced.units:
        if max(unit.sources, default=sliced.first_unit) < sliced.first_unit:
            wires = list(zip(unit.sources, unit.weights, strict=True))
            normal = [sum(w for s, w in wires if s == axis) for axis in sorted(sliced.reals)]
            low = -1 if unit.bipolar else 0  # Held inputs are constants, and add to the bias.
            bias = unit.bias + sum(w * (s or low) for s, w in wires if s < FIRST_INPUT)
            # Dividing first keeps weights that no float could hold in range.
            scale = max(*normal, *(-weight for weight in normal))
            if scale and max(bias, -bias) < scale * 10**200:
                numbers = [float(Fraction(number, scale)) for number in (*normal, bias)]
                lines[unit.name] = np.array(numbers[:2]), numbers[2]
    return lines


def placed_rows(data: Dataset, schema: Schema, names: Sequence[str]) -> tuple[Array, Array | None]:
    """Each row's place, and the outputs that its labels ask for, if it has any."""
    places = data.points[:, list(map(data.schema.input_features.index, names))].astype(np.float64)
    if not data.codes:
        return places, None
    labelled = np.all([codes >= 0 for codes in data.codes], axis=0)
    pairs = zip(schema.targets, data.codes, strict=True)
    bits = [codes == code for target, codes in pairs for code in target.gate_codes]
    return places[labelled], np.column_stack(bits)[labelled]


def crossings(lines: Lines) -> list[tuple[Array, Array]]:
    """Where each two of the first lines meet, with their normals."""
    pairs = combinations(list(lines.values())[:_MOST_LINES_CROSSED], 2)
    return [
        (np.linalg.solve([first, second], [-a, -b]), np.array([first, second]))
        for (first, a), (second, b) in pairs
        if abs(np.linalg.det([first, second])) > 1e-9
    ]


def landmarks(sliced: Circuit) -> Array:
    """Points that a view should hold if no rows are known: above all, the corners of regions."""
    lines = first_layer(sliced)
    corners = _corners(sliced, lines)
    # Many lines may meet in one point, as those of three classes do.
    if len(corners) > 2 and not np.allclose(corners, corners[0], rtol=1e-6, atol=0):
        away = np.abs(corners - np.median(corners, axis=0))
        # Many corners may crowd on one side, but a line's only corners are no strays.
        own = (np.isclose(corners @ normal, -offset) for normal, offset in lines.values())
        nearest = [away[on].min(axis=0) for on in own if on.any()]
        usual = np.max([np.median(away, axis=0), *nearest], axis=0)
        near: Array = corners[((away <= _STRAY * usual) | (usual == 0)).all(axis=1)]
        return near if len(near) > 2 else corners
    if len(corners) > 2 and np.abs(corners[0]).min() > _NUDGE:
        return np.outer([0.5, 1.5], corners[0])  # Their classes lie around that point.
    # Where the lines cut the axes shows the scale of each input.
    cuts = [(axis, -b, normal @ axis) for normal, b in lines.values() for axis in np.eye(2)]
    found = [axis * b / w for axis, b, w in cuts if abs(w) > 1e-9]
    return np.vstack([corners, np.zeros(2), *found])


def _corners(sliced: Circuit, lines: Lines) -> Array:
    """The crossings at which the outputs depend on both lines."""
    if not (found := crossings(lines)):
        return np.empty((0, 2))
    sides = np.array(list(product((-1, 1), repeat=2)))
    around = [
        point + _NUDGE * (np.abs(point).max() or 1) * np.linalg.solve(normals, sides.T).T
        for point, normals in found
    ]
    outputs = evaluate(sliced, np.vstack(around)).reshape(len(found), 2, 2, -1)
    first, second = (np.diff(outputs > 0, axis=axis).any(axis=(1, 2, 3)) for axis in (1, 2))
    corners: Array = np.array([point for point, _ in found])[first & second]
    return corners
