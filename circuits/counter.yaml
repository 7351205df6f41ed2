# A bit flips when `enable` and every bit below it are high, which is the carry into it. Each sum
# is then its bit plus the carry in, less twice the carry out.
name: counter
description: Counts from 0 to 7 while enabled, and starts again (clocked)
inputs: [enable]
outputs: [count]
delays:
  count: [sum0, sum1, sum2]
units:
  carry0: {weights: {enable: 1, "count[0]": 1}, bias: -1.5}
  carry1: {weights: {enable: 1, "count[0..1]": 1}, bias: -2.5}
  carry2: {weights: {enable: 1, count: 1}, bias: -3.5}
  sum0: {weights: {"count[0]": 1, enable: 1, carry0: -2}, bias: -0.5}
  sum1: {weights: {"count[1]": 1, carry0: 1, carry1: -2}, bias: -0.5}
  sum2: {weights: {"count[2]": 1, carry1: 1, carry2: -2}, bias: -0.5}
expect:
  - {enable: 1, count: [0, 1, 2, 3, 4, 5, 6, 7, 0]}
  - {enable: [1, 0, 0, 1, 0], count: [0, 1, 1, 1, 2]}
