# Boolean logic needs several gates for a vote; a perceptron needs one.
name: majority
description: High when at least two of three inputs are
inputs: [x1, x2, x3]
outputs: [y]
units:
  y: {weights: {x1: 2, x2: 2, x3: 2}, bias: -3}
expect:
  - {x1: 0, x2: 0, x3: 0, y: 0}
  - {x1: 0, x2: 0, x3: 1, y: 0}
  - {x1: 0, x2: 1, x3: 0, y: 0}
  - {x1: 0, x2: 1, x3: 1, y: 1}
  - {x1: 1, x2: 0, x3: 0, y: 0}
  - {x1: 1, x2: 0, x3: 1, y: 1}
  - {x1: 1, x2: 1, x3: 0, y: 1}
  - {x1: 1, x2: 1, x3: 1, y: 1}
