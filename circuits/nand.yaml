# The sums are 3, 1, 1 and -1, so only the last row stays low.
# NAND is universal: any circuit can be built from this one unit.
name: nand
description: NAND in one unit, with weights -2, -2 and bias 3
inputs: [x1, x2]
outputs: [y]
units:
  y: {weights: {x1: -2, x2: -2}, bias: 3}
expect:
  - {x1: 0, x2: 0, y: 1}
  - {x1: 0, x2: 1, y: 1}
  - {x1: 1, x2: 0, y: 1}
  - {x1: 1, x2: 1, y: 0}
