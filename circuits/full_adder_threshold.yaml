# The carry is a majority vote. The sum bit is what is left once the carry takes its 2.
# `on_tie: high` makes each threshold mean "at least".
name: full_adder_threshold
description: Adds three bits with two units, each high when its sum at least reaches its threshold
on_tie: high
inputs: [a, b, cin]
outputs: [sum, cout]
units:
  cout: {weights: {a: 1, b: 1, cin: 1}, threshold: 2}
  sum: {weights: {a: 1, b: 1, cin: 1, cout: -2}, threshold: 1}
expect:
  - {a: 0, b: 0, cin: 0, sum: 0, cout: 0}
  - {a: 0, b: 0, cin: 1, sum: 1, cout: 0}
  - {a: 0, b: 1, cin: 0, sum: 1, cout: 0}
  - {a: 0, b: 1, cin: 1, sum: 0, cout: 1}
  - {a: 1, b: 0, cin: 0, sum: 1, cout: 0}
  - {a: 1, b: 0, cin: 1, sum: 0, cout: 1}
  - {a: 1, b: 1, cin: 0, sum: 0, cout: 1}
  - {a: 1, b: 1, cin: 1, sum: 1, cout: 1}
