# Two parallel wires of weight -2 add up to one wire of weight -4.
name: half_adder_merged
description: The half adder with its parallel wires merged
inputs: [x1, x2]
outputs: [sum, carry]
units:
  n1: {weights: {x1: -2, x2: -2}, bias: 3}
  n2: {weights: {x1: -2, n1: -2}, bias: 3}
  n3: {weights: {x2: -2, n1: -2}, bias: 3}
  sum: {weights: {n2: -2, n3: -2}, bias: 3}
  carry: {weights: {n1: -4}, bias: 3}
expect:
  - {x1: 0, x2: 0, sum: 0, carry: 0}
  - {x1: 0, x2: 1, sum: 1, carry: 0}
  - {x1: 1, x2: 0, sum: 1, carry: 0}
  - {x1: 1, x2: 1, sum: 0, carry: 1}
