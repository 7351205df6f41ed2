# The bias fires the unit, and the input silences it.
name: not
description: An inverter
inputs: [x]
outputs: [y]
units:
  y: {weights: {x: -2}, bias: 1}
expect:
  - {x: 0, y: 1}
  - {x: 1, y: 0}
