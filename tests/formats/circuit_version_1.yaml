version: 1
name: sample
description: "Every feature of the format"
signals: bipolar
inputs: {a: 2, "on": 1, height: real}
outputs: {y: y, flags: [h.carry, any, 1]}
units:
  h: {use: half_adder, inputs: {x1: "a[0]", x2: "a[1]"}}
  any: {gate: or, inputs: ["a[0]", "a[1]", "on"]}
  twice: {inputs: ["on", "on"], weights: [1, 1], threshold: 2, on_tie: high}
  y: {weights: {height: 1/3, h.sum: 0.1, twice: 1180591620717411303424}, threshold: 1180591620717411303424, on_tie: low}
expect:
  - {a: 1, "on": 1, height: -0.3, y: -1, flags: 6}
  - {a: 3, "on": 1, height: 0.31, y: 1, flags: 7}
parts:
  half_adder:
    name: half_adder
    description: "Adds two bits with five NAND units"
    inputs: [x1, x2]
    outputs: [sum, carry]
    units:
      n1: {weights: {x1: -2, x2: -2}, bias: 3}
      n2: {weights: {x1: -2, n1: -2}, bias: 3}
      n3: {weights: {x2: -2, n1: -2}, bias: 3}
      sum: {weights: {n2: -2, n3: -2}, bias: 3}
      carry: {inputs: [n1, n1], weights: [-2, -2], bias: 3}
    expect:
      - {x1: 0, x2: 0, sum: 0, carry: 0}
      - {x1: 0, x2: 1, sum: 1, carry: 0}
      - {x1: 1, x2: 0, sum: 1, carry: 0}
      - {x1: 1, x2: 1, sum: 0, carry: 1}
