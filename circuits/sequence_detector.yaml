# A chain of delays holds the last two inputs, and one unit matches the pattern: a weight of +1
# where it has a 1, and -1 where it has a 0. Matches may overlap.
name: sequence_detector
description: Fires when its last three inputs were 1, 0, 1 (clocked)
inputs: [x]
outputs: [found]
delays:
  one_ago: x
  two_ago: one_ago
units:
  found: {weights: {two_ago: 1, one_ago: -1, x: 1}, bias: -1.5}
expect:
  - {x: [1, 0, 1, 0, 1], found: [0, 0, 1, 0, 1]}
  - {x: [0, 1, 1, 1, 0, 0, 1], found: [0, 0, 0, 0, 0, 0, 0]}
