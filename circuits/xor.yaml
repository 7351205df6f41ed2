# No single unit computes XOR, but two layers do: not both, and at least one.
name: xor
description: XOR in two layers, from NAND, OR and AND
inputs: [x1, x2]
outputs: [y]
units:
  h1: {gate: nand, inputs: [x1, x2]}
  h2: {gate: or, inputs: [x1, x2]}
  y: {gate: and, inputs: [h1, h2]}
expect:
  - {x1: 0, x2: 0, y: 0}
  - {x1: 0, x2: 1, y: 1}
  - {x1: 1, x2: 0, y: 1}
  - {x1: 1, x2: 1, y: 0}
