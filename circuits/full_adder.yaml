# h1 adds a and b, and h2 adds the carry in. At most one of them carries.
name: full_adder
description: Adds three bits with two half adders
inputs: [a, b, cin]
outputs: {sum: h2.sum, cout: cout}
units:
  h1: {use: half_adder, inputs: {x1: a, x2: b}}
  h2: {use: half_adder, inputs: {x1: h1.sum, x2: cin}}
  cout: {gate: or, inputs: [h1.carry, h2.carry]}
expect:
  - {a: 0, b: 0, cin: 0, sum: 0, cout: 0}
  - {a: 0, b: 0, cin: 1, sum: 1, cout: 0}
  - {a: 0, b: 1, cin: 0, sum: 1, cout: 0}
  - {a: 0, b: 1, cin: 1, sum: 0, cout: 1}
  - {a: 1, b: 0, cin: 0, sum: 1, cout: 0}
  - {a: 1, b: 0, cin: 1, sum: 0, cout: 1}
  - {a: 1, b: 1, cin: 0, sum: 0, cout: 1}
  - {a: 1, b: 1, cin: 1, sum: 1, cout: 1}
