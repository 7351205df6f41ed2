# A full adder of two units, whose carry comes back one step later. The numbers arrive low bit
# first, so the first sequence below is 3 + 1 = 4.
name: serial_adder
description: Adds two numbers of any length, a bit at each step (clocked)
inputs: [a, b]
outputs: [sum]
delays:
  carry: more
units:
  more: {weights: {a: 1, b: 1, carry: 1}, bias: -1.5}
  sum: {weights: {a: 1, b: 1, carry: 1, more: -2}, bias: -0.5}
expect:
  - {a: [1, 1, 0], b: [1, 0, 0], sum: [0, 0, 1]}
  - {a: [1, 1, 1, 0], b: [1, 1, 1, 0], sum: [0, 1, 1, 1]}
