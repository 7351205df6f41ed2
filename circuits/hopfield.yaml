# Hebb's rule on the patterns ++++---- and ++--++--: the weight between two units is the sum, over
# the patterns, of the product of their values. Weights of 0 are left out. The two patterns and
# their opposites are the only fixed points. The net starts from the first, with x1 wrong.
name: hopfield
description: A Hopfield net of eight units that recalls two patterns (clocked)
signals: bipolar
update: in_order
on_tie: keep
outputs: [x1, x2, x3, x4, x5, x6, x7, x8]
start: {x2: 1, x3: 1, x4: 1}
units:
  x1: {weights: {x2: 2, x7: -2, x8: -2}}
  x2: {weights: {x1: 2, x7: -2, x8: -2}}
  x3: {weights: {x4: 2, x5: -2, x6: -2}}
  x4: {weights: {x3: 2, x5: -2, x6: -2}}
  x5: {weights: {x3: -2, x4: -2, x6: 2}}
  x6: {weights: {x3: -2, x4: -2, x5: 2}}
  x7: {weights: {x1: -2, x2: -2, x8: 2}}
  x8: {weights: {x1: -2, x2: -2, x7: 2}}
expect:
  - {x1: [-1, 1, 1], x2: [1, 1, 1], x3: [1, 1, 1], x5: [-1, -1, -1], x8: [-1, -1, -1]}
  # The second pattern, with x6 wrong.
  - {start: {x1: 1, x3: -1, x4: -1, x5: 1}, x3: [-1, -1, -1], x5: [1, 1, 1], x6: [-1, 1, 1]}
