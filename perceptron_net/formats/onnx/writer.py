"""Writing a circuit as an ONNX model: a matrix product and a comparison for each block of units."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from onnx import TensorProto, helper

from perceptron_net import __version__, limits
from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, LOW, Circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.errors import FormatError, quoted
from perceptron_net.formats.onnx import metadata
from perceptron_net.formats.onnx.decimal_sums import (
    DECIMAL_SUMS,
    OWN_DOMAIN,
    WEIGHT_BITS,
    decimal_sums,
)
from perceptron_net.formats.onnx.graph import PRODUCER
from perceptron_net.formats.onnx.node import OPSET, Nodes
from perceptron_net.formats.whole_sums import numbers_of, reach_of, too_wide
from perceptron_net.numeric.exact import common_denominator, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.arrays import dense_runs

_IR_VERSION = 8  # The first with functions.
# Each type, with the largest sum up to which it holds every whole number.
_TYPES = ((np.float32, 1 << 24), (np.float64, 1 << 53), (np.int64, (1 << 63) - 1))
_DOUBLE = 1 << 53


class _Signals(Nodes):
    """A graph in which each signal is a column: of `x` if it is real, else of a tensor of bools."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__()
        self.circuit = circuit
        self.bytes = 0
        self.unit_names: dict[str, list[str]] = {}
        inputs = range(FIRST_INPUT, circuit.first_unit)
        zero = np.zeros((), np.float64 if circuit.reals else np.float32)
        bits = self.add("Greater", "x", zero) if len(circuit.reals) < len(inputs) else "x"
        self.columns = {s: ("x" if s in circuit.reals else bits, s - FIRST_INPUT) for s in inputs}
        self.widths = dict.fromkeys(("x", bits), len(inputs))

    def gather(self, signals: Sequence[int], dtype: type) -> tuple[str, dict[int, int]]:
        """One tensor of these signals, and the column of each in it."""
        by_tensor = defaultdict(list)
        for signal in sorted(set(signals), key=self.columns.__getitem__):
            by_tensor[self.columns[signal][0]].append(signal)
        pieces = []
        for name, wanted in by_tensor.items():
            columns = np.array([self.columns[signal][1] for signal in wanted])
            whole = len(columns) == self.widths[name]
            pieces.append(
                self.cast(name if whole else self.add("Gather", name, columns, axis=1), dtype)
            )
        order = (signal for wanted in by_tensor.values() for signal in wanted)
        joined = self.add("Concat", *pieces, axis=1) if pieces[1:] else pieces[0]
        return joined, {signal: column for column, signal in enumerate(order)}

    def add_block(self, units: Mapping[int, ExactUnit], real: bool, strict: bool) -> None:
        reach = max(map(reach_of, units.values()))
        fitting = [dtype for dtype, largest in _TYPES if reach <= largest]
        dtype = fitting[0] if fitting and not real else np.float64
        # Even a constant reads a column, since that gives it a value for each row.
        sources = [source for unit in units.values() for source in unit.sources] or [FIRST_INPUT]
        values, row_of = self.gather(sources, dtype)

        def arrays(rows: Sequence[Sequence[float]]) -> tuple[Array, Array]:
            """The matrix and the thresholds, from each unit's weights followed by its threshold."""
            self.bytes += len(row_of) * len(units) * np.dtype(dtype).itemsize
            limits.require(self.bytes, limits.FILE_BYTES, "bytes of weights", self.circuit.location)
            matrix = np.zeros((len(row_of), len(units)), dtype)
            for column, (unit, row) in enumerate(zip(units.values(), rows, strict=True)):
                matrix[[row_of[source] for source in unit.sources], column] = row[:-1]
            return matrix, np.array([row[-1] for row in rows], dtype)

        add = self.add
        if real:
            parts = zip(*(self._in_doubles(*item) for item in units.items()), strict=True)
            (high, top), (low, bottom) = map(arrays, parts)
            sums = add(DECIMAL_SUMS, values, high, -top, low, -bottom, domain=OWN_DOMAIN)
            bits = add("Greater" if strict else "GreaterOrEqual", sums, np.zeros(()))
        elif fitting:
            matrix, thresholds = arrays(list(map(numbers_of, units.values())))
            bits = add("GreaterOrEqual", add("MatMul", values, matrix), thresholds)
        else:
            halves = zip(*(self._in_halves(*item) for item in units.items()), strict=True)
            (high, top), (low, bottom) = map(arrays, halves)
            ahead = add("Sub", add("MatMul", values, high), top)
            bits = add("GreaterOrEqual", ahead, add("Sub", bottom, add("MatMul", values, low)))
        self.columns.update({signal: (bits, column) for column, signal in enumerate(units)})
        self.widths[bits] = len(units)
        self.unit_names[bits] = [self.circuit.names[signal] for signal in units]

    def _in_halves(self, signal: int, unit: ExactUnit) -> tuple[list[int], list[int]]:
        """The high and the low digits of a unit's numbers, which doubles can each sum exactly.

        Training in floats leaves decimals of 17 digits, which pass 64 bits once they are whole.
        """
        numbers, reach = numbers_of(unit), reach_of(unit)
        base = 1 << 52 - len(numbers).bit_length()
        fractional = False
        if signal >= self.circuit.first_unit:
            written = self.circuit.units[signal - self.circuit.first_unit]
            fractional = common_denominator([*written.weights, written.bias]) > 1
        if reach > (base << 51 if fractional else _TYPES[-1][1]):
            raise too_wide(
                self.circuit, signal, reach.bit_length() + 1, "ONNX's widest number has 64"
            )
        return [n - n % base for n in numbers], [n % base for n in numbers]

    def _in_doubles(self, signal: int, unit: ExactUnit) -> tuple[list[float], list[float]]:
        """The leading digits of a unit's numbers and the rest, scaled to keep sums finite."""
        sizes = list(map(abs, unit.weights))
        if (spread := max(sizes) // min(sizes)) > _DOUBLE:
            raise too_wide(self.circuit, signal, spread.bit_length(), "a double has 53")
        scale = 1 << sum(sizes).bit_length()
        far = scale << 1023  # The largest power of two in a double.
        threshold = Fraction(min(max(unit.threshold, -far), far), scale)
        if abs(unit.threshold) > _DOUBLE * sum(sizes) and not any(
            abs(level) < 1 << 1023 and to_number(float(level)) == level
            for level in (Fraction(unit.threshold, size) for size in (1, *sizes))
        ):
            raise FormatError(
                f"unit {quoted(self.circuit.names[signal])} tells apart inputs past 2^53 by more "
                "digits than ONNX's float64 holds. Subtract an offset from them, or round them.",
                self.circuit.location,
            )
        step = max(scale >> WEIGHT_BITS, 1)
        numbers = [*(Fraction(weight, scale) for weight in unit.weights), threshold]
        leading = [round(Fraction(weight, step)) * step / scale for weight in unit.weights]
        leading.append(float(threshold))
        return leading, [
            float(n - Fraction(high)) for n, high in zip(numbers, leading, strict=True)
        ]


def write(circuit: Circuit) -> bytes:
    if not circuit.input_names:
        raise FormatError("an ONNX model needs an input, and this has none.", circuit.location)
    graph = _Signals(circuit)
    units = dict(enumerate(exact_form(circuit), circuit.first_unit))
    units |= {s: ExactUnit((), (), 1 - s) for s in (LOW, HIGH) if s in circuit.output_signals}
    level, layers = levels(circuit), defaultdict(list)
    for signal, unit in units.items():
        layers[level[signal], not circuit.reals.isdisjoint(unit.sources), unit.strict].append(
            signal
        )
    for (_, real, strict), layer in sorted(layers.items()):
        for run in dense_runs(layer, units):
            graph.add_block({signal: units[signal] for signal in run}, real, strict)

    bits, column = graph.gather(circuit.output_signals, np.float32)
    bits = graph.add("Gather", bits, np.array([column[s] for s in circuit.output_signals]), axis=1)
    if circuit.bipolar:
        graph.add("Sub", graph.add("Mul", bits, np.array(2, np.float32)), np.ones((), np.float32))
    graph.nodes[-1].output[0] = "y"
    given = TensorProto.DOUBLE if circuit.reals else TensorProto.FLOAT
    x, y = (
        helper.make_tensor_value_info(name, dtype, ["rows", len(names)], ", ".join(names))
        for name, dtype, names in (
            ("x", given, circuit.input_names),
            ("y", TensorProto.FLOAT, circuit.output_names),
        )
    )
    functions = [decimal_sums()] if any(real for _, real, _ in layers) else []
    model = helper.make_model(
        helper.make_graph(graph.nodes, circuit.name or "circuit", [x], [y], graph.constants),
        ir_version=_IR_VERSION,
        opset_imports=[
            helper.make_opsetid("", OPSET),
            *(helper.make_opsetid(f.domain, 1) for f in functions),
        ],
        functions=functions,
        producer_name=PRODUCER,
        producer_version=__version__,
        doc_string=circuit.description,
    )
    if circuit.encoding or circuit.reals:
        helper.set_model_props(model, {metadata.KEY: metadata.to_text(circuit, graph.unit_names)})
    return bytes(model.SerializeToString())
