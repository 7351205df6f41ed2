# Two NOR gates feed each other, and each takes one step. A pulse must last two steps, to go round
# the loop. After a shorter one, or if set and reset fall at once, the gates chase each other:
# 00, 11, 00...
name: latch
description: Remembers one bit in two NOR gates (clocked)
update: together
inputs: [set, reset]
outputs: [q, not_q]
start: {not_q: 1}
units:
  q: {gate: nor, inputs: [reset, not_q]}
  not_q: {gate: nor, inputs: [set, q]}
expect:
  - {set: [1, 1, 0, 0, 0, 0, 0], reset: [0, 0, 0, 0, 1, 1, 0], q: [0, 0, 1, 1, 1, 0, 0]}
  - {set: [1, 0], reset: [1, 0], q: [0, 0, 1, 0, 1], not_q: [1, 0, 1, 0, 1]}
