"""`DecimalSums`, the function with which a written model weighs real inputs.

As a double, 5.1 is a little under 5.1, and would miss a threshold of 5.1. So each input is
corrected to its shortest decimal. Inputs and weights are then split into leading digits, whose
sum is exact, and the rest. A sum that only the rounding of that rest keeps from 0 is 0.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from perceptron_net.formats.onnx.node import OPSET, Nodes

OWN_DOMAIN, DECIMAL_SUMS = "perceptron_net", "DecimalSums"
WEIGHT_BITS = 25  # In the leading digits of a unit's weights together. An input's have 27.
_EXACT_POWERS = 22  # Of ten, in a double.
_SMALLEST, _LARGEST = 1e-6, 2.0**53  # Between these, the exact powers reach all 17 digits.


class _Body(Nodes):
    def number(self, value: object) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(value, np.float64)))

    def halves(self, value: str) -> tuple[str, str]:
        """Veltkamp's split into two parts whose products are exact."""
        spread = self.add("Mul", value, self.number(2**27 + 1))
        high = self.add("Sub", spread, self.add("Sub", spread, value))
        return high, self.add("Sub", value, high)

    def correction(self, x: str) -> str:
        """The shortest decimal of `x`, less `x`."""
        add, number, parts = self.add, self.number, self.halves(x)
        logarithm = add("Div", add("Log", add("Abs", x)), number(np.log(10)))
        exponent = add("Round", add("Sub", logarithm, number(0.5)))
        powers, result = number([10**n for n in range(_EXACT_POWERS + 1)]), number(0)
        for digits in (18, 17, 16, 15):  # Any shorter decimal is also one of 15 digits.
            places = add("Sub", number(digits - 1), exponent)
            places = add("Clip", places, number(0), number(_EXACT_POWERS))
            scale = add("Gather", powers, self.cast(places, np.int64))
            product = add("Mul", x, scale)
            lost = product  # Dekker's product: this ends as the rounded less the true one.
            for factor in self.halves(scale):
                for part in parts:
                    lost = add("Sub", lost, add("Mul", part, factor))
            gap = add("Add", add("Sub", add("Round", product), product), lost)
            gap = add("Div", add("Sub", gap, add("Round", gap)), scale)
            result = add("Where", add("Equal", add("Add", x, gap), x), gap, result)
        return result


def decimal_sums() -> onnx.FunctionProto:
    """`x @ (weights + low_weights) + biases + low_biases`."""
    body = _Body()
    add, number = body.add, body.number
    size = add("Abs", "x")
    top = add("Clip", add("ReduceMax", size, axes=[1]), number(0), number(1e290))
    shift = add("Mul", top, number(2**27))
    high = add("Sub", add("Add", "x", shift), shift)
    low = add("Add", add("Sub", "x", high), body.correction("x"))
    whole = add("Add", "weights", "low_weights")
    # A runtime would fuse an Add into the product, and round in another order.
    leading = add("Sub", add("MatMul", high, "weights"), add("Neg", "biases"))
    rest = add("Add", add("MatMul", low, whole), add("MatMul", high, "low_weights"))
    sums = add("Add", leading, add("Add", rest, "low_biases"))

    known = add("And", add("Less", number(_SMALLEST), size), add("Less", size, number(_LARGEST)))
    doubt = add("Mul", size, add("Where", known, number(2.0**-100), number(2.0**-53)))
    rounding = number(2.0**-48)
    doubt = add("Add", doubt, add("Mul", add("Abs", low), rounding))
    noise = add("MatMul", add("Abs", high), add("Mul", add("Abs", "low_weights"), rounding))
    noise = add("Add", noise, add("MatMul", doubt, add("Abs", whole)))
    result = add("Where", add("Greater", add("Abs", sums), noise), sums, number(0))
    inputs = ["x", "weights", "biases", "low_weights", "low_biases"]
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_function(OWN_DOMAIN, DECIMAL_SUMS, inputs, [result], body.nodes, opsets)
