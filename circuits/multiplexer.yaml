# `chosen_b` fires y by itself; otherwise y needs a, and select to be low.
name: multiplexer
description: Chooses a when select is 0 and b when it is 1, in two units
inputs: [select, a, b]
outputs: [y]
units:
  chosen_b: {gate: and, inputs: [select, b]}
  y: {weights: {chosen_b: 4, a: 2, select: -2}, bias: -1}
expect:
  - {select: 0, a: 0, b: 0, y: 0}
  - {select: 0, a: 0, b: 1, y: 0}
  - {select: 0, a: 1, b: 0, y: 1}
  - {select: 0, a: 1, b: 1, y: 1}
  - {select: 1, a: 0, b: 0, y: 0}
  - {select: 1, a: 0, b: 1, y: 1}
  - {select: 1, a: 1, b: 0, y: 0}
  - {select: 1, a: 1, b: 1, y: 1}
