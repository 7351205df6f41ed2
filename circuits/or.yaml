# Either input alone outweighs the bias.
name: or
description: OR in one unit
inputs: [x1, x2]
outputs: [y]
units:
  y: {weights: {x1: 2, x2: 2}, bias: -1}
expect:
  - {x1: 0, x2: 0, y: 0}
  - {x1: 0, x2: 1, y: 1}
  - {x1: 1, x2: 0, y: 1}
  - {x1: 1, x2: 1, y: 1}
