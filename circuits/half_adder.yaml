# Every unit is the same NAND. The first four make an XOR, and carry inverts n1.
name: half_adder
description: Adds two bits with five NAND units
inputs: [x1, x2]
outputs: [sum, carry]
units:
  n1: {weights: {x1: -2, x2: -2}, bias: 3}
  n2: {weights: {x1: -2, n1: -2}, bias: 3}
  n3: {weights: {x2: -2, n1: -2}, bias: 3}
  sum: {weights: {n2: -2, n3: -2}, bias: 3}
  carry: {inputs: [n1, n1], weights: [-2, -2], bias: 3}  # two parallel wires
expect:
  - {x1: 0, x2: 0, sum: 0, carry: 0}
  - {x1: 0, x2: 1, sum: 1, carry: 0}
  - {x1: 1, x2: 0, sum: 1, carry: 0}
  - {x1: 1, x2: 1, sum: 0, carry: 1}
