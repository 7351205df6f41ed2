"""Where a circuit of two inputs is high, with the line of each unit in its first layer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Unit
from perceptron_net.circuit.transforms import flatten
from perceptron_net.circuit.values import input_index
from perceptron_net.circuit.values import spelt as spelt_values
from perceptron_net.datasets.circuits import port_schema, stored_schema
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Schema, spelt
from perceptron_net.drawing.labels import INK, MUTED, short_name
from perceptron_net.drawing.plots import plane
from perceptron_net.drawing.plots.axes import literally
from perceptron_net.errors import OptionError, listed, option, plural
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import evaluate

_MOST_NAMED = 8  # Lines beyond this many are thin and have no names.
_MOST_IN_LEGEND = 20
_FEW_ROWS = 16  # So few may well leave out the shape that the lines make.
_DASHES = ("-", "--", ":", "-.")

_Lines = dict[str, tuple[Array, float]]
"""By unit, the normal and offset of the line on which its sum is 0."""


def draw_regions(
    circuit: Circuit,
    ax: Axes | None = None,
    *,
    at: Mapping[str, object] | None = None,
    data: Dataset | None = None,
) -> Axes:
    sliced, schema = _sliced(circuit, at or {}), plane_schema(circuit, at or {})
    lines = _first_layer(sliced)
    if data is not None:
        places, wanted = _rows(data, schema, sliced.input_names)
    else:
        places = _corners(circuit, sliced)
        wanted = evaluate(sliced, places) > 0
    total, shown = len(places), plane.sampled_rows(len(places))
    view = _view(places, lines)

    # A class is a pattern of outputs. The common ones keep their colours from plot to plot.
    width = len(sliced.output_names)
    usual = np.eye(width, dtype=bool)
    if len(schema.targets) > 1 or width == 1:
        usual = np.vstack([np.zeros(width, bool), usual])
    codes = {pattern.tobytes(): code for code, pattern in enumerate(usual)}

    def coded(patterns: Array) -> Array:
        rows = np.ascontiguousarray(patterns).view(f"V{width}").ravel()
        distinct, which = np.unique(rows, return_inverse=True)
        found = [codes.setdefault(pattern.tobytes(), len(codes)) for pattern in distinct]
        return np.array(found, np.intp)[which]

    ax = ax or plane.current_axes()
    shaded = plane.shade(ax, view, lambda points: coded(evaluate(sliced, points) > 0))
    classes = np.full(len(shown), -1) if wanted is None else coded(wanted[shown])
    names = [_class_name(schema, sliced, np.frombuffer(pattern, bool)) for pattern in codes]
    keys: dict[str, tuple[Any, ...]] = {
        names[code]: (Patch(color=plane.region_colour(code)),) for code in shaded
    }
    for code in np.unique(classes).tolist():
        name, known = (names[code], code) if code >= 0 else ("rows", None)
        marks = plane.mark_rows(
            ax, places[shown][classes == code], known, plane.mark_size(total), name
        )
        keys[name] = (*keys.get(name, ()), marks)
    keys = dict(list(keys.items())[:_MOST_IN_LEGEND])
    legend = [*keys.items(), *_draw_lines(ax, view, lines)]
    plane.frame(ax, view, sliced.input_names, places[shown])
    plane.add_legend(ax, [key for _, key in legend], [name for name, _ in legend], total)
    values = {name: input_index(circuit).number(name, value) for name, value in (at or {}).items()}
    title = short_name(circuit.name) + (f" at {short_name(spelt_values(values))}" if at else "")
    literally(ax.set_title(title, size=11, color=INK))
    return ax


def plane_schema(circuit: Circuit, at: Mapping[str, object]) -> Schema:
    """The circuit's encoding, with only the columns that give the free inputs."""
    schema = stored_schema(circuit) or port_schema(
        circuit.input_names, circuit.output_names, circuit.bipolar
    )
    free = set(_sliced(circuit, at).input_names)
    return replace(schema, inputs=tuple(x for x in schema.inputs if free.intersection(x.features)))


def _sliced(circuit: Circuit, at: Mapping[str, object]) -> Circuit:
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


def _first_layer(sliced: Circuit) -> _Lines:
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


def _rows(data: Dataset, schema: Schema, names: Sequence[str]) -> tuple[Array, Array | None]:
    """Each row's place, and the outputs that its labels ask for, if it has any."""
    places = plane.in_plane(data.points[:, list(map(data.schema.input_features.index, names))])
    if not data.codes:
        return places, None
    labelled = np.all([codes >= 0 for codes in data.codes], axis=0)
    pairs = zip(schema.targets, data.codes, strict=True)
    bits = [codes == code for target, codes in pairs for code in target.gate_codes]
    return places[labelled], np.column_stack(bits)[labelled]


def _corners(circuit: Circuit, sliced: Circuit) -> Array:
    """The four rows of two bits, or none if an input is real."""
    if any(input_index(circuit).field(name)[2] for name in sliced.input_names):
        return np.empty((0, 2))
    low = -1.0 if circuit.bipolar else 0.0
    return np.array([[low, low], [low, 1], [1, low], [1, 1]])


def _view(places: Array, lines: _Lines) -> plane.View:
    """The rows, and near them the corners that a few lines make; or else where the lines meet."""
    some = list(lines.values())[:50]
    crossings = [
        np.linalg.solve([first, second], [-a, -b])
        for (first, a), (second, b) in combinations(some, 2)
        if abs(np.linalg.det([first, second])) > 1e-9
    ]
    if len(places):
        view = plane.View.around(places)
        near = [point for point in crossings if (abs(point - view.centre) < 1.5 * view.size).all()]
        few = 2 < len(lines) <= _MOST_NAMED and len(places) <= _FEW_ROWS
        return plane.View.around(np.vstack([places, *near])) if few else view
    # Many lines may meet in one point, as those of three classes do.
    if len(crossings) <= 2 or np.allclose(crossings, crossings[0], rtol=1e-6, atol=0):
        # Where the lines cut the axes shows the scale of each input.
        cuts = [(axis, -offset, normal @ axis) for normal, offset in some for axis in np.eye(2)]
        crossings += [np.zeros(2), *(axis * b / w for axis, b, w in cuts if abs(w) > 1e-9)]
    elif len(crossings) > 20:  # Lines that are nearly parallel cross far from the rest.
        crossings = list(np.percentile(crossings, [10, 90], axis=0))
    return plane.View.around(np.array(crossings))


def _class_name(schema: Schema, circuit: Circuit, pattern: Array) -> str:
    if len(pattern) == 1:
        target = schema.targets[0]
        return short_name(f"{target.name} = {spelt(target.labels[int(pattern[0])])}")
    high = [name for name, bit in zip(circuit.output_names, pattern, strict=True) if bit]
    return short_name(", ".join(high)) or "all low"


def _draw_lines(ax: Axes, view: plane.View, lines: _Lines) -> list[tuple[str, Any]]:
    """Draw the lines, and give their entries in the legend."""
    few, drawn = len(lines) <= _MOST_NAMED, []
    for number, (name, (normal, offset)) in enumerate(lines.items()):
        style: dict[str, Any] = {"color": MUTED, "linewidth": 0.5, "alpha": 0.6}
        if few:
            colour = (INK, MUTED)[number // len(_DASHES)]
            width = 1.4 if number < len(_DASHES) else 0.7
            style = {"color": colour, "linewidth": width, "linestyle": _DASHES[number % 4]}
        ends = plane.line_ends(view, normal, offset)
        drawn.append((short_name(name), ax.plot(*ends.T, gid=f"line{number}", **style)[0]))
    return drawn if few else [(plural(len(lines), "first-layer unit"), drawn[0][1])]
