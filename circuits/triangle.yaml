# Each unit of the first layer draws a line, and the second layer keeps the points that
# are on the inner side of all three. A point exactly on a line is outside.
name: triangle
description: >-
  High strictly inside the triangle x > 0, y > 0, x + y < 1, in two layers over real inputs
inputs: {x: real, y: real}
outputs: [inside]
units:
  right_of: {weights: {x: 1}, bias: 0}
  above: {weights: {y: 1}, bias: 0}
  under: {weights: {x: -1, y: -1}, bias: 1}
  inside: {gate: and, inputs: [right_of, above, under]}
expect:
  - {x: 0.25, y: 0.25, inside: 1}
  - {x: 0.7, y: 0.3, inside: 0}
  - {x: 1/3, y: 0.666, inside: 1}
  - {x: -0.1, y: 0.5, inside: 0}
