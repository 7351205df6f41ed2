"""Writing a circuit as an ONNX model: a matrix product and a comparison for each block of units."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from perceptron_net import __version__, limits
from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, LOW, Circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.errors import FormatError, quoted
from perceptron_net.formats.onnx.graph import DECIMAL_SUMS, OWN_DOMAIN
from perceptron_net.numeric.exact import common_denominator
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.arrays import dense_runs

_OPSET, _IR_VERSION = 13, 8  # Old enough for any runtime since 2021.
# Each type, with the largest sum up to which it holds every whole number.
_TYPES = ((np.float32, 1 << 24), (np.float64, 1 << 53), (np.int64, (1 << 63) - 1))
_DOUBLE = 1 << 53


class _Nodes:
    """Nodes and their constants, each with a numbered name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *operands: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def cast(self, name: str, dtype: type) -> str:
        return self.add("Cast", name, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name


class _Signals(_Nodes):
    """A graph in which each signal is a column: of `x` if it is real, else of a tensor of bools."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__()
        self.circuit = circuit
        self.bytes = 0
        inputs = range(FIRST_INPUT, circuit.first_unit)
        bits = (
            self.add("Greater", "x", np.zeros((), np.float32))
            if len(circuit.reals) < len(inputs)
            else "x"
        )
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
        reach = max(map(_reach, units.values()))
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
            matrix, thresholds = arrays([self._in_doubles(*item) for item in units.items()])
            sums = add(DECIMAL_SUMS, values, matrix, -thresholds, domain=OWN_DOMAIN)
            bits = add("Greater" if strict else "GreaterOrEqual", sums, np.zeros(()))
        elif fitting:
            matrix, thresholds = arrays(list(map(_numbers, units.values())))
            bits = add("GreaterOrEqual", add("MatMul", values, matrix), thresholds)
        else:
            halves = zip(*(self._in_halves(*item) for item in units.items()), strict=True)
            (high, top), (low, bottom) = map(arrays, halves)
            ahead = add("Sub", add("MatMul", values, high), top)
            bits = add("GreaterOrEqual", ahead, add("Sub", bottom, add("MatMul", values, low)))
        self.columns.update({signal: (bits, column) for column, signal in enumerate(units)})
        self.widths[bits] = len(units)

    def _in_halves(self, signal: int, unit: ExactUnit) -> tuple[list[int], list[int]]:
        """The high and the low digits of a unit's numbers, which doubles can each sum exactly.

        Training in floats leaves decimals of 17 digits, which pass 64 bits once they are whole.
        """
        numbers, reach = _numbers(unit), _reach(unit)
        base = 1 << 52 - len(numbers).bit_length()
        fractional = False
        if signal >= self.circuit.first_unit:
            written = self.circuit.units[signal - self.circuit.first_unit]
            fractional = common_denominator([*written.weights, written.bias]) > 1
        if reach > (base << 51 if fractional else _TYPES[-1][1]):
            raise self._too_wide(signal, reach.bit_length() + 1, "ONNX's widest number has 64")
        return [n - n % base for n in numbers], [n % base for n in numbers]

    def _in_doubles(self, signal: int, unit: ExactUnit) -> list[float]:
        sizes = list(map(abs, unit.weights))
        if (spread := max(sizes) // min(sizes)) > _DOUBLE:
            raise self._too_wide(signal, spread.bit_length(), "a double has 53")
        scale = 1 << max(max(sizes).bit_length() - 53, 0)
        far = scale << 1000  # No float32 input takes a sum this far.
        threshold = min(max(unit.threshold, -far), far)
        return [float(Fraction(number, scale)) for number in (*unit.weights, threshold)]

    def _too_wide(self, signal: int, bits: int, most: str) -> FormatError:
        return FormatError(
            f"the sum of unit {quoted(self.circuit.names[signal])} needs {bits:,} bits to be "
            f"exact, and {most}. On inputs that are bits, `pnet synth` can limit the weights.",
            self.circuit.location,
        )


def _reach(unit: ExactUnit) -> int:
    """A size past that of any sum."""
    return sum(map(abs, unit.weights)) + 1


def _numbers(unit: ExactUnit) -> list[int]:
    """The weights, and then the threshold, brought within the reach of the sum."""
    reach = _reach(unit)
    return [*unit.weights, min(max(unit.threshold, -reach), reach)]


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
    x, y = (
        helper.make_tensor_value_info(
            name, TensorProto.FLOAT, ["rows", len(names)], ", ".join(names)
        )
        for name, names in (("x", circuit.input_names), ("y", circuit.output_names))
    )
    functions = [_decimal_sums()] if any(real for _, real, _ in layers) else []
    model = helper.make_model(
        helper.make_graph(graph.nodes, circuit.name or "circuit", [x], [y], graph.constants),
        ir_version=_IR_VERSION,
        opset_imports=[
            helper.make_opsetid("", _OPSET),
            *(helper.make_opsetid(f.domain, 1) for f in functions),
        ],
        functions=functions,
        producer_name="perceptron-net",
        producer_version=__version__,
        doc_string=circuit.description,
    )
    return bytes(model.SerializeToString())


def _decimal_sums() -> onnx.FunctionProto:
    """`x @ weights + biases`, in which each float32 stands for its shortest decimal.

    As a float32, 5.1 is a little under 5.1, and would miss a threshold of 5.1. So each input is
    rounded to the fewest digits that give it back, and a sum that only rounding keeps from 0 is 0.
    """
    body = _Nodes()
    add = body.add

    def number(value: float) -> str:
        return add("Constant", value=numpy_helper.from_array(np.array(value, np.float64)))

    single, decimal = body.cast("x", np.float32), "x"
    logarithm = add("Div", add("Log", add("Abs", "x")), number(np.log(10)))
    exponent = body.cast(add("Floor", body.cast(logarithm, np.float32)), np.float64)
    for digits in (10, 9, 8, 7, 6):  # Any shorter decimal is also one of six digits.
        scale = add("Pow", number(10), add("Sub", number(digits - 1), exponent))
        rounded = add("Div", add("Round", add("Mul", "x", scale)), scale)
        decimal = add(
            "Where", add("Equal", body.cast(rounded, np.float32), single), rounded, decimal
        )
    sums = add("Add", add("MatMul", decimal, "weights"), "biases")
    sizes = add("MatMul", add("Abs", decimal), add("Abs", "weights"))
    noise = add("Mul", sizes, number(2.0**-48))
    result = add("Where", add("Greater", add("Abs", sums), noise), sums, number(0))
    opsets = [helper.make_opsetid("", _OPSET)]
    return helper.make_function(
        OWN_DOMAIN, DECIMAL_SUMS, ["x", "weights", "biases"], [result], body.nodes, opsets
    )
