"""One unit cannot learn XOR. A kernel can, and its result is a circuit like any other."""

from pathlib import Path

import perceptron_net as pn

data = Path(__file__).parent / "data" / "xor.csv"
print("Separable by one unit:", pn.train(data).separable)

fit = pn.train(data, rule="kernel")
print("With the kernel (x·z + 1)²: alpha =", fit.alpha, "and bias =", fit.bias)

circuit = fit.to_circuit()
print(pn.truth_table(circuit))
print(len(circuit.units), "units, proved equal to XOR:", bool(pn.equivalent(circuit, "xor")))
